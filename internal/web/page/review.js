// The Review view: the queue beside the conflicts.
import { confirmButton, editButton, keepButton, retireButton } from "./actions.js";
import { get, loader } from "./api.js";
import { drawCandidates } from "./candidates.js";
import { drawConflict } from "./conflict.js";
import { append, fill, h } from "./dom.js";
import { byline, number, sentence } from "./format.js";
import { placeOf } from "./place.js";
import { prose } from "./prose.js";
import { href } from "./route.js";
import { empty, paged, reusing, tag, tags, withCode } from "./widgets.js";

const limit = 25;

export function reviewView(root) {
  const queue = h("section.queue");
  const conflicts = h("section.conflicts");
  const candidates = h("section.candidates");
  fill(root, h("div.page.columns", queue, conflicts, candidates));
  const loadCandidates = loader(candidates);
  const loadQueue = loader(queue);
  const loadConflicts = loader(conflicts);
  const heading = (title, n, help) => h("header", h("h1", title, h("span.count", number(n))), h("p.muted", help));

  async function drawQueue(signal) {
    const fetchPage = (offset, size = limit) => get("review", { limit: size, offset }, signal).then(({ entries, total }) => ({ items: entries, total }));
    const cards = () => [...queue.querySelectorAll(".entry")];
    const place = placeOf("queue");
    const found = await fetchPage(0, Math.max(limit, place.shown));
    // The next entry takes the place, and the focus, of one that has been dealt with.
    const at = cards().findIndex((card) => card.contains(document.activeElement));
    fill(queue, heading("Review queue", found.total, "Lessons that need a look: new ones, and those that may be out of date, did not help, were never shown or were not pushed."),
      found.total ? paged(h("ul.cards"), found, fetchPage, reusing(place, drawEntry), place) : empty("Nothing to review", "Every lesson is in order."));
    if (at >= 0) (cards()[at] ?? cards().at(-1))?.focus({ preventScroll: true });
  }

  async function drawConflicts(signal) {
    const found = await get("conflicts", {}, signal);
    root.classList.toggle("conflicted", found.length > 0);
    const place = placeOf("conflicts");
    const pageFrom = (offset, size = limit) => ({ items: found.slice(offset, offset + size), total: found.length });
    fill(conflicts, heading("Conflicts", found.length, "Changes that could not be merged. The versions that lose stay in history."),
      found.length ? paged(h("ul.cards"), pageFrom(0, Math.max(limit, place.shown)), pageFrom, reusing(place, drawConflict), place)
        : empty("No conflicts", "Every change has merged."));
  }

  return ({ epoch }) => Promise.all([loadQueue([epoch], drawQueue), loadConflicts([epoch], drawConflicts),
    loadCandidates([epoch], (signal) => drawCandidates(candidates, signal))]);
}

// An entry that is no lesson names the command that deals with it.
function drawNotice(entry) {
  return h("li.card.entry", { tabindex: -1, "data-step": true, "data-key": entry.id },
    h("div.tags", tag(entry.kind.replace("-", " "), "warn")),
    h("h2", withCode(entry.description)),
    h("ul.reasons", entry.reasons.map((reason) => h("li", withCode(sentence(reason))))));
}

function drawEntry(entry) {
  if (!entry.rev) return drawNotice(entry);
  const body = h("div");
  const text = h("details", h("summary", "Its text"), body);
  text.addEventListener("toggle", () => loader(body)(null, async () => append(body, prose((await get("lesson", { id: entry.id })).document))), { once: true });
  const onkeydown = (event) => event.key === "Enter" && event.target === event.currentTarget && text.toggleAttribute("open");
  return h("li.card.entry", { tabindex: -1, "data-step": true, "data-scope": true, "data-key": entry.id, onkeydown },
    h("div.tags", tag(entry.kind.replace("-", " "), { stale: "warn", "kept-back": "warn", new: "good" }[entry.kind] ?? "closed"), tags({ ...entry, code_changed: null }),
      h("span.muted", { title: entry.email }, byline(entry))),
    h("h2", h("a", { href: href("lessons", { id: entry.id, as_of: "", valid_at: "" }) }, withCode(entry.description))),
    h("ul.reasons", entry.reasons.map((reason) => h("li", withCode(/^[a-z]+ /.test(reason) ? sentence(reason) : reason)))),
    text,
    h("div.buttons", buttonsFor(entry)));
}

function buttonsFor(entry) {
  // Only another text frees a lesson here, since the page never shares.
  if (entry.kind === "kept-back") return editButton(entry);
  return [keepButton(entry), !entry.closed && [confirmButton(entry), editButton(entry), retireButton(entry)]];
}
