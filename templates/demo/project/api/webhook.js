export function handleWebhook(req) {
  verify(JSON.stringify(req.body), req.headers.signature);
  return enqueue(req.body);
}
