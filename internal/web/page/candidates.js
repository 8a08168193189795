// Draws the lessons that `gitmem learn` and the hooks propose.
import { get } from "./api.js";
import { change, changeAtOnce } from "./change.js";
import { fill, h } from "./dom.js";
import { date, number } from "./format.js";
import { placeOf } from "./place.js";
import { dialog, paged, reusing, tag, withCode } from "./widgets.js";

const limit = 10;

// drawCandidates leaves the region empty if there are none.
export async function drawCandidates(region, signal) {
  const fetchPage = (offset, size = limit) => get("candidates", { limit: size, offset }, signal);
  const place = placeOf("candidates");
  const found = await fetchPage(0, Math.max(limit, place.shown));
  region.hidden = !found.total;
  fill(region, found.total > 0 && [
    h("header", h("h1", "Candidates", h("span.count", number(found.total))),
      h("p.muted", "Proposed from history and conversations. None is recalled or synced until you accept it.")),
    paged(h("ul.cards"), found, fetchPage, reusing(place, drawCandidate), place)]);
}

function drawCandidate({ id, kind, draft, evidence, private: isPrivate }) {
  const reject = () => changeAtOnce("candidates", { action: "reject", id }, () => "Rejected; it will not be proposed again");
  return h("li.card.candidate", { tabindex: -1, "data-step": true, "data-key": id },
    h("div.tags", tag(kind), isPrivate && tag("private")),
    h("h2", { dir: "auto" }, withCode(draft.description)),
    h("ul.reasons", evidence.map((one) => h("li", h("span.muted", `${one.commit?.slice(0, 7) ?? "A conversation"}, ${date(one.time)}: `), withCode(one.quote)))),
    h("div.buttons", h("button", { onclick: () => accept(id, draft, isPrivate) }, "Accept…"), h("button", { onclick: reject }, "Reject")));
}

function accept(id, draft, isPrivate) {
  const description = h("input", { value: draft.description, required: true });
  const body = h("textarea", { rows: 10 }, draft.body);
  dialog({
    title: "Make this a lesson",
    body: [h("label.field", "Description", description), h("label.field", "Text", body),
      isPrivate && h("p.muted", "It comes from a conversation, so it stays private until you share it.")],
    verb: "Accept",
    submit: () => change("candidates", { action: "accept", id, description: description.value, body: body.value }, (lesson) => `Added ${lesson.id}`),
  });
}
