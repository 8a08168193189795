// The buttons that change a lesson. Each names the version that the person saw.
import { change, changeAtOnce } from "./change.js";
import { dialog } from "./dialog.js";
import { fill, h } from "./dom.js";
import { draftFor } from "./drafts.js";
import { editLesson } from "./editor.js";
import { date, dateProblem } from "./format.js";
import { lessonHref, route } from "./route.js";

const decision = (action, { id, rev, kind, reasons }, values) => ({ action, id, rev, kind, reasons, ...values });

// draftOn returns the draft of a decision on a lesson. Its subject is what the form needs of that.
function draftOn(action, { id, rev, kind, reasons, description, rules }) {
  return draftFor(action, id, { minor: true, subject: { id, rev, kind, reasons, description, rules } });
}

// decide sends a draft's decision. If the person has typed on, the next one is about the new version.
async function decide({ kind, subject }, values, wording) {
  subject.rev = (await change("review", decision(kind, subject, values), wording)).rev;
}

export function askToConfirm(lesson) {
  const draft = draftOn("confirm", lesson);
  dialog({
    title: "Confirm this lesson",
    body: [
      h("p", h("b", lesson.description)),
      h("p.muted", "This records that it is still true of the code as it is today. If it points to code that is gone, that pointer is dropped."),
      h("label.field", "How do you know? (optional)", h("input", { name: "evidence", autocomplete: "off" })),
    ],
    verb: "Confirm",
    submit: (values) => decide(draft, values, () => `Confirmed ${lesson.id}`),
    draft,
  });
}

// A lesson's date stands for the start of that day in UTC.
const isFuture = (day) => Date.parse(day) > Date.now();

export function askToRetire(lesson) {
  const draft = draftOn("retire", lesson);
  const effect = h("p.muted");
  const box = h("input", { name: "invalid_at", type: "date", oninput: describe });
  function describe() {
    const later = !dateProblem(box) && isFuture(box.value);
    fill(effect, later ? `The agent is still shown it until ${date(box.value)}.` : "The agent is no longer shown it.", " It stays in the store, and in views of the past.");
  }
  dialog({
    title: "Retire this lesson",
    body: [
      h("p", h("b", lesson.description)),
      lesson.rules && h("p.notice.warn", `A rule names this lesson, and will no longer show it: ${lesson.rules.join(", ")}.`),
      effect,
      h("label.field", "When does it stop being true? (today if empty)", box),
      h("label.field", "Why? (optional)", h("input", { name: "reason", autocomplete: "off" })),
    ],
    verb: "Retire",
    tone: "danger",
    async submit(values) {
      if (dateProblem(box)) throw new Error(dateProblem(box));
      const done = isFuture(box.value) ? `${lesson.id} retires on ${date(box.value)}, and is shown until then` : `Retired ${lesson.id}`;
      await decide(draft, values, () => done);
    },
    draft,
  });
  describe();
}

function restore({ id, rev, description, superseded_by: successors }) {
  function restored(reply) {
    // A lesson that leaves an archive folder gets another id.
    if (reply.id !== id && route().params.id === id) location.hash = lessonHref(reply.id);
    return `Restored ${reply.id}`;
  }
  if (!successors) return changeAtOnce("restore", { id, rev }, restored);
  dialog({
    title: "Restore this lesson",
    body: [h("p", h("b", description)), h("p.muted", `It will no longer be replaced by ${successors.join(", ")}, so the agent may be shown both.`)],
    verb: "Restore",
    submit: () => change("restore", { id, rev }, restored),
  });
}

function button(label, key, title, onclick) {
  return h("button", { "data-press": key, "aria-keyshortcuts": key, title: `${title} (${key})`, onclick }, label);
}

export const confirmButton = (lesson) => button("Confirm", "c", "Record that it still holds", () => askToConfirm(lesson));

export const retireButton = (lesson) => button("Retire", "r", "Close it as no longer true", () => askToRetire(lesson));

export const restoreButton = (lesson) => button("Restore", "b", "Bring it back", () => restore(lesson));

export const editButton = (lesson) => button("Edit", "i", "Change its file", () => editLesson(lesson.id));

export const keepButton = (entry) => button("Keep", "e",
  entry.kind === "new" && entry.by_teammate ? "Confirm it for the whole team" : "Take it off your queue as it is",
  () => changeAtOnce("review", decision("keep", entry), () => `Kept ${entry.id}`));
