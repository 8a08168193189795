// Small parts that several views use.
import { fill, h } from "./dom.js";
import { date, number } from "./format.js";

export const tag = (text, tone) => h("span.tag", { class: tone }, text);

export function tags(lesson) {
  const inactive = lesson.status !== "active";
  const endsLater = lesson.status !== "archived" && Date.parse(lesson.invalid_at) > Date.now();
  return [
    inactive && tag(endsLater ? `in force until ${date(lesson.invalid_at)}` : lesson.status, "closed"),
    !inactive && lesson.holds === false && tag("not in force", "closed"),
    lesson.code_changed && tag("code changed", "warn"),
    lesson.unlanded && tag(`from the unmerged branch ${lesson.unlanded}`, "warn"),
    lesson.pinned && tag("pinned", "good"),
    lesson.sensitive ? tag("sensitive", "private") : lesson.private && tag("private", "private"),
    lesson.global && tag("personal", "private"),
    lesson.topic && tag(lesson.topic),
    lesson.type && tag(lesson.type, "outline"),
  ];
}

// withCode shows the `code spans` of a one-line text as code.
export const withCode = (text) => text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? h("code", part) : part));

export const empty = (title, ...advice) => h("div.empty", h("b", title), h("p", advice));

export const section = (title, ...children) => h("section.section", h("h2", title), children);

// paged draws a list a page at a time. fetchPage(offset) gives {items, total}, as first is.
// place.shown follows the number of rows, so that a redraw can ask for as many.
export function paged(list, first, fetchPage, draw, place) {
  let shown = 0;
  const more = h("button.more", { onclick: next });
  function add({ items, total }) {
    const drawn = items.map(draw);
    list.append(...drawn);
    shown += items.length;
    place.shown = shown;
    more.hidden = shown >= total || !items.length;
    fill(more, `Show more (${number(total - shown)} left)`);
    return drawn[0];
  }
  async function next() {
    if (more.ariaBusy) return;
    more.ariaBusy = "true";
    try {
      add(await fetchPage(shown))?.querySelector("a, summary")?.focus();
    } catch (error) {
      toast(error.message, { failed: true });
    }
    more.ariaBusy = null;
  }
  add(first);
  return [list, more];
}

// reusing returns draw, but gives an unchanged item the element that it had at the
// last redraw, so that what the person has opened stays open.
export function reusing(place, draw) {
  const before = place.elements ?? new Map();
  const now = (place.elements = new Map());
  return (item) => {
    const key = JSON.stringify(item);
    now.set(key, before.get(key) ?? draw(item));
    return now.get(key);
  };
}

const warned = new Set();

// warn shows a warning until it is dismissed. once is for one that every poll may repeat.
export function warn(text, { once } = {}) {
  const warnings = document.getElementById("warnings");
  if ((once && warned.has(text)) || [...warnings.children].some((note) => note.firstChild.textContent === text)) return;
  warned.add(text);
  const note = h("div.toast.warning", h("span", text), h("button", { onclick: () => note.remove() }, "Dismiss"));
  warnings.append(note);
}

// toast says how an action went. undo, if given, is offered as a button.
export function toast(text, { failed, undo } = {}) {
  const undoAndClose = () => {
    note.remove();
    undo();
  };
  const note = h("div.toast", { class: failed && "failed" }, h("span", text), undo && h("button", { onclick: undoAndClose }, "Undo"));
  fill(document.getElementById("toasts"), note);
  setTimeout(() => note.remove(), failed || undo ? 15_000 : 4000);
}
