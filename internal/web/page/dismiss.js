// The button with which a person says that a lesson's hint was not useful.
import { changeAtOnce } from "./change.js";
import { h } from "./dom.js";

export function dismissButton({ id, rev }) {
  const onclick = () => changeAtOnce("review", { action: "dismiss", id, rev }, () => `${id} now needs a stronger match, and is up for review`);
  return h("button", { title: "Its hint did not help: ask for a stronger match on this machine", onclick }, "Not useful");
}
