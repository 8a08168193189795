// Keeps what was typed into the editor until it is saved or discarded. A draft may
// hold private text, so it stays with this tab: the next server on this port could
// read localStorage.

const storageKey = "drafts";

function read() {
  try {
    return JSON.parse(sessionStorage.getItem(storageKey)) ?? [];
  } catch {
    return []; // the browser blocks site data
  }
}

// A draft is {id, text, merge, seen, since, open}; see editor.js.
const drafts = new Map(read().map((draft) => [draft.id, draft]));

function write() {
  try {
    sessionStorage.setItem(storageKey, JSON.stringify(allDrafts()));
  } catch {
    // The drafts are still in memory, and the page asks before it is left.
  }
  dispatchEvent(new Event("draftchange"));
}

export const allDrafts = () => [...drafts.values()];

export const draftOf = (id) => drafts.get(id);

export function keepDraft(draft) {
  drafts.set(draft.id, draft);
  write();
}

export function dropDraft(id) {
  drafts.delete(id);
  write();
}

addEventListener("beforeunload", (event) => drafts.size > 0 && event.preventDefault());
