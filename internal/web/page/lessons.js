// The Lessons view: filters, a list, and the chosen lesson.
import { get, loader } from "./api.js";
import { debounce, fill, h } from "./dom.js";
import { count, number, sentence } from "./format.js";
import { drawLesson } from "./lesson.js";
import { placeOf } from "./place.js";
import { adjust, href, lessonHref, route } from "./route.js";
import { command, store } from "./store.js";
import { empty, paged, tags, withCode } from "./widgets.js";

const sideBySide = matchMedia("(min-width: 761px)");
const limit = 100;
const facetsInSidebar = 10;

export function lessonsView(root) {
  const searchSoon = debounce(120, (q) => root.isConnected && adjust({ q, id: "" }));
  const search = h("input", {
    type: "search", placeholder: "Search lessons", "aria-label": "Search lessons", "data-search": true, autocomplete: "off",
    oninput: () => searchSoon(search.value),
  });
  const sidebar = h("aside.facets", { "aria-label": "Filters" });
  const menus = h("div.menus");
  const total = h("p.total", { role: "status" });
  const results = h("div.results");
  const reader = h("div.reader", { tabindex: -1 });
  const back = h("button.back", { "data-press": "Escape", onclick: backToList }, "← All lessons");
  fill(root, sidebar, h("section.list", { "aria-label": "Lessons" }, h("div.search", search, menus, total), results), h("div.pane", back, reader));
  const loadList = loader(results);
  const loadLesson = loader(reader);
  let shownID, firstID;
  // The places of what is drawn. A hidden element is not scrolled, and says 0.
  let listPlace = {};
  let readerPlace = {};
  results.onscroll = () => results.checkVisibility() && (listPlace.scroll = results.scrollTop);
  reader.onscroll = () => reader.checkVisibility() && (readerPlace.scroll = reader.scrollTop);

  function backToList() {
    const row = results.querySelector("[aria-current]");
    if (!sideBySide.matches) location.hash = href("lessons", { id: "" });
    root.classList.remove("reading");
    row?.focus();
  }

  function focusReader() {
    root.classList.add("reading");
    reader.focus();
  }

  function drawRow(lesson) {
    const link = h("a.row", {
      href: lessonHref(lesson.key), class: !lesson.holds && "lapsed", "data-step": true, "data-key": lesson.key,
      onstep: () => sideBySide.matches && adjust({ id: lesson.key }),
      onclick: (event) => event.detail === 0 && focusReader(), // by keyboard
    }, h("span.title", { dir: "auto" }, withCode(lesson.description)), h("span.id", lesson.id), h("span.tags", tags(lesson)));
    return h("li", link);
  }

  async function drawList(query, signal) {
    const place = placeOf("lessons", query);
    const fetchPage = (offset, size = limit) => get("lessons", { ...query, limit: size, offset }, signal).then((reply) => ({ ...reply, items: reply.lessons }));
    const found = await fetchPage(0, Math.max(limit, place.shown));
    const filters = filtersOf(found, query);
    fill(sidebar, filters.map(drawFacet));
    fill(menus, filters.map(drawMenu));
    fill(total, count(found.total, "lesson"), query.q && found.total > 1 && ", best first");
    const hadFocus = results.contains(document.activeElement);
    fill(results, found.total ? paged(h("ul.rows"), found, fetchPage, drawRow, place) : nothingFound(query, found));
    listPlace = place;
    results.scrollTop = place.scroll;
    if (hadFocus && !results.contains(document.activeElement)) results.querySelector("a, button")?.focus({ preventScroll: true });
    firstID = found.lessons[0]?.key;
  }

  function markChosen() {
    for (const row of results.querySelectorAll(".row")) row.ariaCurrent = [shownID, store.personal && `personal:${shownID}`].includes(row.dataset.key) ? "true" : null;
  }

  async function showLesson({ id, as_of, valid_at, epoch }) {
    const chosen = id || (sideBySide.matches && firstID);
    shownID = chosen;
    markChosen();
    await loadLesson([chosen, as_of, valid_at, epoch], async (signal) => {
      if (!chosen) return fill(reader);
      const place = placeOf("lesson", chosen);
      const { scroll } = place;
      await drawLesson(reader, { id: chosen, as_of, valid_at }, signal, scroll > 0);
      readerPlace = place;
      reader.scrollTop = scroll;
    });
  }

  return async (params) => {
    const { id, q, topic, type, status, as_of, valid_at, epoch } = params;
    const query = { q, topic, type, status, as_of, valid_at };
    if (document.activeElement !== search) search.value = q ?? "";
    const listWasHidden = !results.checkVisibility();
    root.classList.toggle("reading", Boolean(id));
    if (listWasHidden) results.scrollTop = listPlace.scroll;
    if (id) showLesson(params);
    await loadList([query, epoch], (signal) => drawList(query, signal));
    if (root.isConnected) await showLesson({ ...route().params, epoch });
  };
}

// filtersOf gives each filter's choices. The one with the value "" is its default.
function filtersOf(found, query) {
  const countOf = (value) => found.statuses.find((status) => status.value === value)?.count ?? 0;
  const others = found.statuses.filter(({ value }) => !["current", "all", "removed"].includes(value) && (value !== "active" || countOf(value) !== countOf("current")));
  const filters = [
    { name: "status", choices: [{ value: "", label: "Current", count: countOf("current") },
      ...others.map((status) => ({ ...status, label: sentence(status.value) })), { value: "all", label: "Any status", count: countOf("all") },
      // Counting these takes the whole history, so it waits until they are asked for.
      ...(query.as_of ? [] : [{ value: "removed", label: "Removed" }])] },
    { name: "topic", choices: [{ value: "", label: "Any topic" }, ...found.topics] },
    { name: "type", choices: [{ value: "", label: "Any type" }, ...found.types] },
  ];
  for (const filter of filters) {
    filter.chosen = query[filter.name]?.toLowerCase() ?? "";
    if (!filter.choices.some(({ value }) => value === filter.chosen)) filter.choices.push({ value: filter.chosen, count: 0 });
  }
  return filters.filter(({ choices }) => choices.length > 1);
}

function drawFacet({ name, chosen, choices }) {
  const buttons = choices.map(({ value, label = value, count: n }) => h("button", {
    "aria-pressed": String(value === chosen), "data-key": `${name}:${value}`, title: label,
    onclick: () => adjust({ [name]: value === chosen ? "" : value, id: "" }),
  }, h("span", label.split("/").map((part, i) => [i > 0 && ["/", h("wbr")], part])), n !== undefined && h("span.n", number(n))));
  const rest = buttons.splice(facetsInSidebar);
  const open = rest.some((button) => button.ariaPressed === "true");
  return h("div.facet", { role: "group", "aria-label": name }, h("h2", name), buttons,
    rest.length > 0 && h("details", { open }, h("summary", `${rest.length} more`), rest));
}

function drawMenu({ name, chosen, choices }) {
  return h("select", { "aria-label": name, "data-key": name, onchange: (event) => adjust({ [name]: event.target.value, id: "" }) },
    choices.map(({ value, label = value }) => h("option", { value, selected: value === chosen }, label)));
}

function nothingFound(query, found) {
  if (query.status === "removed") return empty(query.q || query.topic || query.type ? "No removed lesson matches" : "No lesson has been removed");
  if (found.statuses.length) return empty("No lesson has this status", h("button", { onclick: () => adjust({ status: "all" }) }, "Show any status"));
  if (query.q || query.topic || query.type) {
    return empty("No lesson matches", h("button", { onclick: () => adjust({ q: "", topic: "", type: "" }) }, "Clear the search and filters"));
  }
  if (query.as_of) return empty("Nothing had been recorded yet");
  if (store.personal) {
    return empty("No personal lessons yet", "These apply in all of your projects. Write one with ", h("code", command("add")),
      ", or copy a project's lesson here with ", h("code", "gitmem promote ID"), ".");
  }
  return empty("No lessons yet", "The agent writes them as it works. You can also use ", h("code", command("add")), " or ", h("code", command("import")), ".");
}
