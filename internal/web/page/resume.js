// Brings back the forms whose drafts are kept.
import { askToConfirm, askToRetire } from "./actions.js";
import { askToAccept } from "./candidates.js";
import { h } from "./dom.js";
import { draftOf, dropDraft, keepDraft } from "./drafts.js";
import { editLesson } from "./editor.js";
import { toast } from "./widgets.js";

const forms = {
  edit: ({ id }) => editLesson(id),
  accept: ({ subject }) => askToAccept(subject),
  confirm: ({ subject }) => askToConfirm(subject),
  retire: ({ subject }) => askToRetire(subject),
};

export const resume = (draft) => forms[draft.kind](draft);

export function draftBanner(draft) {
  const name = draft.kind === "accept" ? `“${draft.values.description}”` : draft.id;
  function bringBack() {
    if (draftOf(draft.kind, draft.id)) toast(`You have begun another draft of ${name} since`, { failed: true });
    else keepDraft(draft);
  }
  function discard() {
    dropDraft(draft);
    toast(`Discarded your draft of ${name}`, { undo: bringBack });
  }
  return h("div.banner.warn.draft", `Your draft of ${name} is not saved.`,
    h("button", { onclick: () => resume(draft) }, "Continue"), h("button", { onclick: discard }, "Discard"));
}
