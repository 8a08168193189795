// The dialog in which a lesson is edited, or a conflict merged by hand.
//
// Its draft is {id, text, merge, seen, since, open}. seen lists the revs that the
// person has been shown, since is the one they began from, and open is whether the
// dialog should come back after a reload.
import { get } from "./api.js";
import { change } from "./change.js";
import { marked } from "./diff.js";
import { fill, h } from "./dom.js";
import { draftOf, dropDraft, keepDraft } from "./drafts.js";
import { dialog, toast } from "./widgets.js";

export const revsOf = (conflict) => [conflict.rev, ...conflict.others.map((other) => other.rev)];

// editLesson opens the editor on a lesson's draft, if it has one, or on its file.
export async function editLesson(id) {
  try {
    const draft = draftOf(id);
    if (draft) return open(draft, (await present(draft)).beside);
    const { source, rev } = await get("lesson", { id });
    open({ id, text: source, merge: false, seen: [rev], since: rev }, []);
  } catch (error) {
    toast(error.message, { failed: true });
  }
}

export function mergeByHand(conflict) {
  const { id, rev, current, others } = conflict;
  if (draftOf(id)) return editLesson(id);
  open({ id, text: current || others[0].text, merge: true, seen: revsOf(conflict), since: rev }, otherVersions(conflict));
}

const version = (title, text, diff, side) => h("div.field", title, text ? marked(text, diff, side) : h("p.deleted", "This side removed the lesson."));

const otherVersions = ({ others }) => others.map((other) => version("The other version", other.text, other.diff, "new"));

// present finds what saving a draft would replace now: {merge, seen}, and in beside
// the versions to show next to it. seen is missing if the lesson is gone.
async function present({ id, merge, since }) {
  const conflict = merge && (await get("conflicts")).find((found) => found.id === id);
  if (conflict) {
    const inUse = conflict.rev !== since && version("In use now", conflict.current, conflict.others[0].diff, "old");
    return { merge, seen: revsOf(conflict), beside: [inUse, otherVersions(conflict)] };
  }
  try {
    const lesson = await get("lesson", { id, since });
    return { merge: false, seen: [lesson.rev], beside: [(merge || lesson.rev !== since) && version("In use now", lesson.source, lesson.diff ?? "", "new")] };
  } catch (error) {
    if (error.status !== 404) throw error;
    return { beside: [] };
  }
}

function open(draft, versions) {
  if (document.querySelector("dialog[open]")) return; // a second click was quicker than the server
  const { id } = draft;
  const box = h("textarea", { name: "text", rows: 16, spellcheck: "false", dir: "auto", oninput: keep }, draft.text);
  const beside = h("div.beside", versions);

  function keep() {
    Object.assign(draft, { text: box.value, open: true });
    keepDraft(draft);
  }

  function onclose() {
    if (draftOf(id)) keepDraft({ ...draft, open: false });
  }

  async function submit({ text }) {
    try {
      if (draft.merge) await change("resolve", { id, seen: draft.seen, text }, () => `Resolved ${id}`);
      else await change("edit", { id, rev: draft.seen[0], text }, (reply) => `Saved ${id}${reply.merged ? ", merged with a change made meanwhile" : ""}`);
    } catch (error) {
      throw error.status === 404 || error.status === 409 ? await catchUp() : error;
    }
    dropDraft(id);
  }

  // catchUp shows what has changed, so that the next save can go through.
  async function catchUp() {
    const now = await present(draft);
    if (now.seen) Object.assign(draft, { merge: now.merge, seen: now.seen });
    keep();
    fill(beside, now.beside);
    return new Error(now.seen
      ? `${id} has changed since you began. Your text is kept. Compare it with what is in use now; saving again replaces that.`
      : `${id} has been removed. Your text is kept: restore the lesson, then continue the draft.`);
  }

  dialog({
    title: draft.merge ? `Merge ${id} by hand` : `Edit ${id}`,
    body: h("div.versions.merge", h("label.field", "The new version", box), beside),
    verb: draft.merge ? "Save and resolve" : "Save",
    submit,
    onclose,
  });
  if (draftOf(id)) keep();
}

export function draftBanner(draft) {
  function discard() {
    dropDraft(draft.id);
    toast(`Discarded your draft of ${draft.id}`, { undo: () => keepDraft(draft) });
  }
  return h("div.banner.warn.draft", `Your draft of ${draft.id} is not saved.`,
    h("button", { onclick: () => editLesson(draft.id) }, "Continue"), h("button", { onclick: discard }, "Discard"));
}
