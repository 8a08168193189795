// Keeps what was typed into a form until it is sent or discarded. A draft may hold
// private text, so it stays with this tab: the next server on this port could read
// localStorage.
//
// A draft is {kind, id, values, open, minor}, and whatever its form needs to come back.
// values holds the text of the form's fields by name, and open is whether its dialog
// should come back after a reload. A minor one is a few words, of which no banner tells.

const storageKey = "drafts";

const keyOf = ({ kind, id }) => `${kind} ${id}`;

function read() {
  try {
    return JSON.parse(sessionStorage.getItem(storageKey)) ?? [];
  } catch {
    return []; // the browser blocks site data
  }
}

const drafts = new Map(read().filter((draft) => draft.values).map((draft) => [keyOf(draft), draft]));

function write() {
  try {
    sessionStorage.setItem(storageKey, JSON.stringify(allDrafts()));
  } catch {
    // The drafts are still in memory, and the page asks before it is left.
  }
  dispatchEvent(new Event("draftchange"));
}

export const allDrafts = () => [...drafts.values()];

export const draftOf = (kind, id) => drafts.get(keyOf({ kind, id }));

export const isKept = (draft) => drafts.get(keyOf(draft)) === draft;

// draftFor returns the kept draft of a form, or else a new one, with these properties.
export const draftFor = (kind, id, properties) => Object.assign(draftOf(kind, id) ?? { kind, id }, properties);

export function keepDraft(draft) {
  drafts.set(keyOf(draft), draft);
  write();
}

export function dropDraft(draft) {
  drafts.delete(keyOf(draft));
  write();
}

addEventListener("beforeunload", (event) => allDrafts().some((draft) => !draft.minor) && event.preventDefault());
