export function request(url) {
  return fetch(url, { signal: AbortSignal.timeout(5000) });
}
