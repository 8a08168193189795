// The button with which a person says that a lesson's hint was not useful.
import { changeAtOnce } from "./change.js";
import { h } from "./dom.js";

export function dismissButton({ id, rev }) {
  const onclick = () => changeAtOnce("review", { action: "dismiss", id, rev }, () => `${id} will be suggested less readily on this machine, and is now in Review`);
  return h("button", { title: "It was suggested and did not help. Suggest it less readily on this machine", onclick }, "Not useful");
}
