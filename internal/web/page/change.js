// Sends a change to the server, redraws, and offers to take the change back.
import { post } from "./api.js";
import { holdClicks } from "./clicks.js";
import { redraw } from "./route.js";
import { toast } from "./widgets.js";

const underWay = new Set(); // the ids of changes that are not yet drawn

const showFailure = (error) => toast(error.message, { failed: true });

// change posts to a route, and says wording(reply) when that has worked. It returns the reply.
export async function change(route, body, wording) {
  underWay.add(body.id);
  const sent = post(route, body);
  // A refusal may mean that the page is behind.
  holdClicks(sent.then(redraw, redraw).finally(() => underWay.delete(body.id)));
  const reply = await sent;
  const undo = () => change("undo", { id: reply.id, ...reply.undo }, () => `Took back the change of ${reply.id}`).catch(showFailure);
  toast(wording(reply), { undo: reply.undo && undo });
  return reply;
}

// changeAtOnce is change for a button that asks nothing first, and so may be pressed twice.
export function changeAtOnce(route, body, wording) {
  if (!underWay.has(body.id)) change(route, body, wording).catch(showFailure);
}
