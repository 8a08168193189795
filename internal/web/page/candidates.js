// Draws the lessons that `gitmem learn` and the hooks propose.
import { get } from "./api.js";
import { change, changeAtOnce } from "./change.js";
import { dialog } from "./dialog.js";
import { fill, h } from "./dom.js";
import { draftFor, keepDraft } from "./drafts.js";
import { editLesson, newDraft } from "./editor.js";
import { date, number } from "./format.js";
import { placeOf } from "./place.js";
import { paged, reusing, tag, withCode } from "./widgets.js";

const limit = 10;

// drawCandidates leaves the region empty if there are none.
export async function drawCandidates(region, signal) {
  const fetchPage = (offset, size = limit) => get("candidates", { limit: size, offset }, signal);
  const place = placeOf("candidates");
  const found = await fetchPage(0, Math.max(limit, place.shown));
  region.hidden = !found.total;
  fill(region, found.total > 0 && [
    h("header", h("h1", "Proposed lessons", h("span.count", number(found.total))),
      h("p.muted", "These come from the project's history and your conversations. None is shown to an agent or synced until you accept it.")),
    paged(h("ul.cards"), found, fetchPage, reusing(place, drawCandidate), place)]);
}

function drawCandidate({ id, kind, draft, evidence, private: isPrivate }) {
  const reject = () => changeAtOnce("candidates", { action: "reject", id }, () => "Rejected; it will not be proposed again");
  return h("li.card.candidate", { tabindex: -1, "data-step": true, "data-key": id },
    h("div.tags", tag(kind), isPrivate && tag("private")),
    h("h2", { dir: "auto" }, withCode(draft.description)),
    h("ul.reasons", evidence.map((one) => h("li", h("span.muted", `${one.commit?.slice(0, 7) ?? "A conversation"}, ${date(one.time)}: `), withCode(one.quote)))),
    h("div.buttons", h("button", { onclick: () => askToAccept({ id, proposed: draft, isPrivate }) }, "Accept…"), h("button", { onclick: reject }, "Reject")));
}

export function askToAccept(subject) {
  const { id, proposed, isPrivate } = subject;
  dialog({
    title: "Make this a lesson",
    body: [h("label.field", "Description", h("input", { name: "description", value: proposed.description, autocomplete: "off", required: true })),
      h("label.field", "Text", h("textarea", { name: "body", rows: 10 }, proposed.body)),
      isPrivate && h("p.muted", "It comes from a conversation, so it stays private until you share it.")],
    verb: "Accept",
    submit: (values) => change("candidates", { action: "accept", id, ...values }, (lesson) => `Added ${lesson.id}`),
    draft: draftFor("accept", id, { subject }),
    handOver,
  });
}

// handOver moves what was typed during an Accept into a draft of the new lesson.
async function handOver(lesson, sent) {
  const draft = await newDraft(lesson.id);
  return ({ description, body }) => {
    const [, header, rest] = draft.values.text.match(/^(---\n.*?\n---\n)?(.*)$/s);
    const old = sent.body.trim();
    draft.values.text = (header ?? "").replace(/^description:.*$/m, () => `description: ${JSON.stringify(description)}`)
      + (old && rest.includes(old) ? rest.replace(old, () => body.trim()) : `${rest}\n${body}`);
    keepDraft(draft);
    return editLesson(lesson.id);
  };
}
