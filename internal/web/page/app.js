// Starts the page: shows the view that the address names, and watches the memory.
import { get, queryOf } from "./api.js";
import { dropStrayClicks } from "./clicks.js";
import { fill, h } from "./dom.js";
import { allDrafts } from "./drafts.js";
import { count, date, sentence } from "./format.js";
import { graphView } from "./graph.js";
import { listenForKeys, showHelp } from "./keys.js";
import { lessonsView } from "./lessons.js";
import { drawLead, outcomesView } from "./outcomes.js";
import { bookmark, placeOf } from "./place.js";
import { draftBanner, resume } from "./resume.js";
import { reviewView } from "./review.js";
import { adjust, moment, onRedraw, redraw, route } from "./route.js";
import { command, store } from "./store.js";
import { switchTheme } from "./theme.js";
import { timelineView } from "./timeline.js";
import { tryView } from "./try.js";

// A view fills the element that it is given, and returns update(params), which resolves
// when it is drawn. params.epoch changes when the memory has, so that whatever depends
// on params is loaded again.
const views = new Map([["lessons", lessonsView], ["graph", graphView], ["timeline", timelineView], ["review", reviewView], ["try", tryView], ["outcomes", outcomesView]]);
const pollEvery = 5000;

const main = document.querySelector("main");
const lead = document.getElementById("lead");
const visited = new Map(); // a view that is left is kept as it is, for Back
let current = {};
let overview = { name: "", problems: [] };
let drawnRevision, unreachable;
let epoch = 0;

function show() {
  const { view, params } = route();
  const name = views.has(view) ? view : "lessons";
  const isNew = !visited.has(name);
  if (current.name !== name) switchTo(name);
  placeOf("view", name).params = params;
  const drawn = current.update({ ...params, epoch, today: overview.today });
  if (isNew) keepScrolling(current, drawn);
  drawFrame();
  return drawn;
}

// keepScrolling scrolls a view to where it was before a reload, once it is drawn, and follows it from then on.
async function keepScrolling({ name, root }, drawn) {
  await drawn;
  root.scrollTop ||= placeOf("view", name).scroll;
  root.onscroll = () => root.isConnected && (placeOf("view", name).scroll = root.scrollTop);
}

function switchTo(name) {
  const hadFocus = main.contains(document.activeElement);
  if (current.root) current.returnTo = bookmark(current.root);
  current = visited.get(name) ?? { name, root: h(`div.view.${name}`) };
  visited.set(name, current);
  main.replaceChildren(current.root);
  if (hadFocus) main.focus();
  current.update ??= views.get(name)(current.root);
  current.returnTo?.();
}

function drawFrame() {
  for (const link of document.querySelectorAll("[data-view]")) {
    // Another view's tab leads back to where the person left it, and this one's to its beginning.
    const left = link.dataset.view === current.name ? {} : placeOf("view", link.dataset.view).params;
    const query = queryOf({ ...left, ...moment() });
    link.href = `#/${link.dataset.view}${query && "?"}${query}`;
    link.ariaCurrent = link.dataset.view === current.name ? "page" : null;
  }
  document.title = [sentence(current.name), overview.name, "gitmem"].filter(Boolean).join(" · ");
  lead.hidden = current.name !== "lessons";
  fill(document.getElementById("project"), overview.name);
  const badge = fill(document.getElementById("conflict-count"), overview.conflicts);
  badge.hidden = !overview.conflicts;
  badge.title = count(overview.conflicts ?? 0, "conflict");
  const banners = document.getElementById("banners");
  const wanted = h("div", pastBanner(), stateBanners(), allDrafts().filter((draft) => !draft.open && !draft.minor).map(draftBanner));
  if (wanted.textContent !== banners.textContent) fill(banners, wanted); // or each poll would be read aloud
}

function pastBanner() {
  const { as_of, valid_at } = moment();
  if ((!as_of && !valid_at) || current.name === "timeline") return null;
  if (current.name === "review" || current.name === "try" || current.name === "outcomes") return h("div.banner.past", "This view is always of the present.");
  const parts = [valid_at && `what was true on ${date(valid_at)}`, as_of && `as recorded by ${date(as_of)}`];
  return h("div.banner.past", `Showing ${valid_at ? "" : "the memory "}${parts.filter(Boolean).join(", ")}.`,
    h("button", { onclick: () => adjust({ as_of: "", valid_at: "" }) }, "Back to the present"));
}

function stateBanners() {
  if (unreachable) return h("div.banner.failed", unreachable);
  const [problem, ...more] = overview.problems;
  return [
    problem && h("div.banner.warn", problem, more.length > 0 && ` (and ${more.length} more; see ${command("status")})`),
    // Nothing is redrawn under a reader's eyes, or under a half-typed merge.
    drawnRevision !== overview.revision && h("div.banner", "The memory has changed.", h("button", { onclick: redraw }, "Show it as it is now")),
  ];
}

async function readOverview() {
  try {
    overview = await get("overview");
    store.personal = Boolean(overview.personal);
    unreachable = null;
  } catch (error) {
    unreachable = error.message;
  }
}

async function reload() {
  main.ariaBusy = "true";
  await readOverview();
  drawnRevision = overview.revision;
  epoch++;
  drawLead(lead);
  const drawn = show();
  main.ariaBusy = null; // each region now says so for itself
  await drawn;
}

async function poll() {
  if (!document.hidden) {
    await readOverview();
    drawFrame();
  }
  setTimeout(poll, pollEvery);
}

document.getElementById("skip").onclick = () => main.focus();
document.getElementById("theme").onclick = switchTheme;
document.getElementById("help").onclick = showHelp;
onRedraw(reload);
await Promise.all([readOverview(), drawLead(lead)]); // so that the list does not move under the pointer
drawnRevision = overview.revision;
show();
addEventListener("hashchange", show);
addEventListener("draftchange", drawFrame);
listenForKeys();
dropStrayClicks();
allDrafts().filter((draft) => draft.open).forEach(resume);
setTimeout(poll, pollEvery);
