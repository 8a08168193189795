// Draws a conflict's versions side by side, and resolves it.
import { changeAtOnce } from "./change.js";
import { marked } from "./diff.js";
import { h } from "./dom.js";
import { mergeByHand, revsOf, sideTitle } from "./editor.js";
import { minute } from "./format.js";
import { tag } from "./widgets.js";

export function drawConflict(conflict) {
  const { id, others } = conflict;

  function version(title, { rev, text, author, date }, diff, side) {
    const keep = () => changeAtOnce("resolve", { id, seen: revsOf(conflict), keep: rev }, () => `Resolved ${id}`);
    return h("div.version",
      h("div", h("h3", title, h("span.mono", rev.slice(0, 7))), h("p.by", author ? [author, " · ", h("time", { datetime: date }, minute(date))] : "Author unknown")),
      text ? marked(text, diff, side) : h("p.deleted", "This side removed the lesson."),
      h("button", { onclick: keep }, text ? "Keep this version" : "Remove the lesson"));
  }

  return h("li.card.conflict", { tabindex: -1, "data-step": true, "data-scope": true, "data-key": id },
    h("header", h("h2.mono", id), conflict.private && tag("private", "private"), h("button", { onclick: () => mergeByHand(conflict) }, "Merge by hand")),
    h("div.versions", version("In use now", { ...conflict, text: conflict.current }, others[0].diff, "old"),
      others.map((other, i) => version(sideTitle(conflict, i), other, other.diff, "new"))));
}
