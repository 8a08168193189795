// The dialog in which a lesson is edited, or a conflict merged by hand.
//
// Its draft also has {merge, seen, held, since}. seen lists the revs that the person
// has been shown, and held is that of the file's uncommitted text, if they were shown
// one. since is the rev that they began from.
import { get } from "./api.js";
import { change } from "./change.js";
import { dialog } from "./dialog.js";
import { marked } from "./diff.js";
import { fill, h } from "./dom.js";
import { draftFor, draftOf, keepDraft } from "./drafts.js";
import { minute } from "./format.js";
import { checker } from "./triggers.js";
import { toast } from "./widgets.js";

export const revsOf = (conflict) => [conflict.rev, ...conflict.others.map((other) => other.rev)];

// editLesson opens the editor on a lesson's draft, if it has one, or on its file.
export async function editLesson(id) {
  try {
    const draft = draftOf("edit", id);
    if (draft) return open(draft, (await present(draft)).beside);
    const fresh = await newDraft(id);
    open(draftOf("edit", id) ?? fresh, fresh.cause && h("p.notice.warn", `This text is not committed: ${fresh.cause}`));
  } catch (error) {
    toast(error.message, { failed: true });
  }
}

// newDraft returns a draft of a lesson's file as it is in the folder.
export async function newDraft(id) {
  await get("overview"); // which commits what it can of that
  const { source, rev, held } = await get("lesson", { id });
  return { kind: "edit", id, values: { text: held?.text ?? source }, merge: false, seen: [rev], held: held?.rev, cause: held?.cause, since: rev };
}

// mergeByHand opens the editor on a conflict. A draft of the lesson becomes the merge's text.
export function mergeByHand(conflict) {
  const { id, rev, current, others } = conflict;
  const begun = draftOf("edit", id);
  const draft = draftFor("edit", id, { merge: true, seen: revsOf(conflict), held: undefined });
  if (begun) return open(draft, [versionInUse(conflict), otherVersions(conflict)]);
  open(Object.assign(draft, { values: { text: current || others[0].text }, since: rev }), otherVersions(conflict));
}

// sideTitle names one of the versions that are not in use.
export function sideTitle({ others }, i) {
  const { author } = others[i];
  const title = author ? `${author}'s version` : "The other version";
  const alike = others.filter((other) => other.author === author);
  return alike.length > 1 ? `${title} ${alike.indexOf(others[i]) + 1}` : title;
}

const version = (title, text, diff, side) => h("div.field", title, text ? marked(text, diff, side) : h("p.deleted", "This side removed the lesson."));

const versionInUse = ({ current, others, author }) => version(`In use now${author ? `, by ${author}` : ""}`, current, others[0].diff, "old");

const otherVersions = (conflict) => conflict.others.map(({ text, diff, date }, i) => version(sideTitle(conflict, i) + (date ? `, of ${minute(date)}` : ""), text, diff, "new"));

// present finds what saving a draft would replace now: {merge, seen, held}, and in beside
// the versions to show next to it. seen is missing if the lesson is gone.
async function present({ id, merge, since, held }) {
  const conflict = merge && (await get("conflicts")).find((found) => found.id === id);
  if (conflict) {
    const inUse = conflict.rev !== since && versionInUse(conflict);
    return { merge, seen: revsOf(conflict), beside: [inUse, otherVersions(conflict)] };
  }
  try {
    const lesson = await get("lesson", { id, since });
    const inUse = (merge || lesson.rev !== since) && version("In use now", lesson.source, lesson.diff ?? "", "new");
    const inFolder = lesson.held && lesson.held.rev !== held && version("In the folder, not committed", lesson.held.text, lesson.held.diff, "new");
    return { merge: false, seen: [lesson.rev], held: lesson.held?.rev, beside: [inUse, inFolder] };
  } catch (error) {
    if (error.status !== 404) throw error;
    return { beside: [] };
  }
}

function open(draft, versions) {
  const { id } = draft;
  const box = h("textarea", { name: "text", rows: 16, spellcheck: "false", dir: "auto" });
  const beside = h("div.beside", versions);

  async function submit({ text }) {
    let reply;
    try {
      reply = draft.merge ? await change("resolve", { id, seen: draft.seen, text }, () => `Resolved ${id}`)
        : await change("edit", { id, rev: draft.seen[0], held: draft.held, text }, ({ merged }) => `Saved ${id}${merged ? ", merged with a change made meanwhile" : ""}`);
    } catch (error) {
      throw error.status === 404 || error.status === 409 ? await catchUp() : error;
    }
    // What was typed meanwhile goes on from the saved text, unless that has others' changes which the box lacks.
    Object.assign(draft, { merge: false, held: undefined }, !reply.merged && { seen: [reply.rev], since: reply.rev });
    fill(beside);
  }

  // catchUp shows what has changed, so that the next save can go through.
  async function catchUp() {
    const now = await present(draft);
    if (now.seen) Object.assign(draft, { merge: now.merge, seen: now.seen, held: now.held });
    keepDraft(Object.assign(draft, { values: { text: box.value }, open: box.isConnected }));
    fill(beside, now.beside);
    return Object.assign(new Error(now.seen
      ? `${id} has changed since you began. Your text is kept. Compare it with what is there now; saving again replaces that.`
      : `${id} has been removed. Your text is kept: restore the lesson, then continue the draft.`), { mustRead: true });
  }

  dialog({
    title: draft.merge ? `Merge ${id} by hand` : `Edit ${id}`,
    body: h("div.versions.merge", h("div.editing", h("label.field", "The new version", box), checker(id, box)), beside),
    verb: draft.merge ? "Save and resolve" : "Save",
    submit,
    draft,
  });
}
