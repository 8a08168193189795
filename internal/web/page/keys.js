// Keyboard shortcuts. Views take part through attributes: data-step marks what
// j and k move through, data-search the box for "/", and data-press a button's key.
import { dialog } from "./dialog.js";
import { h } from "./dom.js";
import { switchTheme } from "./theme.js";

const shortcuts = [
  [["1", "…", "6"], "Go to a view"],
  [["/"], "Search, or type a prompt"],
  [["j", "k"], "Next and previous lesson; in a list, the arrows too"],
  [["Enter"], "Open it, and move to its text"],
  [["c", "r"], "Confirm or retire it"],
  [["i", "b"], "Edit it; bring back one that is closed or removed"],
  [["e"], "Keep it, in the review queue"],
  [["u"], "Undo the last change"],
  [["+", "-", "0"], "Zoom the graph; the arrows move it"],
  [["Esc"], "Leave a box, or go back to the list"],
  [["t"], "Light or dark"],
  [["?"], "This list"],
];

export function showHelp() {
  const keys = (names) => names.map((name) => (name === "…" ? name : h("kbd", name)));
  dialog({ title: "Keyboard", body: h("dl.shortcuts", shortcuts.map(([names, what]) => [h("dt", keys(names)), h("dd", what)])) });
}

const visible = (selector) => [...document.querySelectorAll(selector)].filter((element) => element.getClientRects().length);

function step(by) {
  const stops = visible("[data-step]");
  let at = stops.findLastIndex((stop) => stop.contains(document.activeElement));
  if (at < 0) at = stops.findIndex((stop) => stop.ariaCurrent);
  const next = stops[Math.max(0, at + by)];
  if (!next) return visible(".more")[0]?.focus();
  next.focus();
  next.dispatchEvent(new Event("step"));
}

function focusSearch() {
  const [box] = visible("[data-search]");
  if (box) return box.focus();
  addEventListener("hashchange", () => visible("[data-search]")[0]?.focus(), { once: true });
  document.querySelector("[data-view]").click();
}

// press clicks the button for a key: that of the card with the focus, where there are cards.
function press(key) {
  const scope = document.querySelector("[data-scope]") ? document.activeElement.closest("[data-scope]") : document;
  const button = scope?.querySelector(`[data-press="${CSS.escape(key)}"]`);
  button?.click();
  return Boolean(button);
}

function act({ key, target, repeat }) {
  if (target.matches("textarea, select, input:not([type=range], [type=radio])")) {
    if (key === "Escape") target.blur();
    else if (target.matches("[type=search]") && (key === "ArrowDown" || key === "Enter")) {
      visible("[data-step]")[0]?.focus();
      document.activeElement.dispatchEvent(new Event("step"));
    } else return false;
    return true;
  }
  const arrow = target.matches("a[data-step], li[data-step]") && { ArrowDown: 1, ArrowUp: -1 }[key];
  if (key === "j" || key === "k" || arrow) step(arrow || (key === "j" ? 1 : -1));
  else if (key === "/") focusSearch();
  else if (key === "?") showHelp();
  else if (key === "t") switchTheme();
  else if (/^[1-6]$/.test(key)) document.querySelectorAll("[data-view]")[key - 1].click();
  else if (repeat && /^[a-z]$/.test(key)) return false; // a held key must not work through the queue
  else if (key === "u") document.querySelector("#toasts button")?.click();
  else return press(key);
  return true;
}

export function listenForKeys() {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.defaultPrevented) return;
    if (!document.querySelector("dialog[open]") && act(event)) event.preventDefault();
  });
}
