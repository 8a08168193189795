// The Graph view: what links to what, as a whole or around one node.
import { get, loader } from "./api.js";
import { fill, h } from "./dom.js";
import { count, number } from "./format.js";
import { picture } from "./picture.js";
import { placeOf } from "./place.js";
import { adjust, href, lessonHref } from "./route.js";
import { empty, paged, tag, tags, withCode } from "./widgets.js";

// More than this many nodes is a hairball, and slow to place.
const limit = 250;
const colors = 7;

export function graphView(root) {
  const find = h("input", { placeholder: "Centre on a lesson, tool, issue…", "aria-label": "Centre on a node", list: "graph-nodes", "data-search": true, autocomplete: "off" });
  const names = h("datalist", { id: "graph-nodes" });
  const scope = h("div.scope");
  const total = h("p.total", { role: "status" });
  const stage = h("div.stage");
  const legend = h("ul.legend");
  const card = h("aside.card.chosen", { hidden: true });
  const centre = (event) => {
    event.preventDefault();
    location.hash = href("graph", { id: find.value.trim() });
    find.blur();
  };
  fill(root, h("div.toolbar", h("form", { onsubmit: centre }, find, names), scope, total), h("div.board", stage, card), legend);
  const load = loader(stage);

  function choose(node) {
    card.hidden = !node;
    if (!node) return;
    const isLesson = node.kind === "lesson";
    fill(card, isLesson && h("span.id", node.id), h("h2", withCode(node.description || node.id)),
      h("div.tags", isLesson ? tags(node) : tag(node.kind), tag(count(node.degree, "neighbour"), "outline")),
      h("div.buttons", isLesson && h("a.button.primary", { href: lessonHref(node.id) }, "Read it"), h("a.button", { href: href("graph", { id: node.id }) }, "Centre on it")));
    // The card must not cover its node, or it would take the second half of a double click.
    card.classList.remove("low");
    const reach = node.radius + 4;
    card.classList.toggle("low", node.left + reach > card.offsetLeft && node.top - reach < card.offsetTop + card.offsetHeight);
  }

  function open(node) {
    location.hash = node.kind === "lesson" ? lessonHref(node.id) : href("graph", { id: node.id });
  }

  async function draw(query, signal) {
    choose(undefined);
    fill(total);
    const graph = await get("graph", { ...query, limit }, signal).catch((error) => {
      if (error.status !== 404) throw error;
      return { nodes: [], candidates: [] };
    });
    fill(legend);
    if (graph.candidates) return fill(stage, await candidates(query, graph, signal));
    if (!graph.nodes.length) {
      return fill(stage, empty("No links yet", "Lessons are joined by ", h("code", "[[links]]"), ", by replacing one another, and by the files, tools and issues they name."));
    }
    const topics = commonestTopics(graph.nodes);
    const colorOf = (node) => (node.kind === "lesson" ? `color${topics.indexOf(node.topic) + 1}` : "entity");
    fill(total, graph.total > limit ? `${limit} of ${number(graph.total)} nodes; centre on one to see others` : `${count(graph.total, "node")}, ${count(graph.edges.length, "link")}`,
      graph.unlinked > 0 && ` · ${count(graph.unlinked, "lesson")} without links`);
    fill(names, graph.nodes.map((node) => h("option", { value: node.id }, node.description)));
    const key = (look, text) => h("li", h("i", { class: look }), text);
    fill(legend, topics.map((topic, i) => key(`color${i + 1}`, topic)),
      graph.nodes.some((node) => colorOf(node) === "color0") && key("color0", topics.length ? "other lessons" : "lesson"),
      graph.nodes.some((node) => node.kind !== "lesson") && key("entity", "file, issue, tool or person"),
      graph.nodes.some((node) => !node.holds) && key("lapsed", "not in force"),
      graph.edges.some((edge) => edge.kind === "supersedes") && key("replaces", "replaces"));
    picture(stage, graph, { colorOf, choose, open, place: placeOf("graph", query) });
  }

  return ({ id, depth = "2", as_of, valid_at, epoch }) => {
    find.value = id ?? "";
    fill(scope, id && [
      h("select", { "aria-label": "Distance", "data-key": "depth", onchange: (event) => adjust({ depth: event.target.value }) },
        [1, 2, 3, 4].map((n) => h("option", { value: n, selected: `${n}` === depth }, `Within ${count(n, "link")}`))),
      h("a.button", { href: href("graph", { id: "", depth: "" }) }, "Whole graph"),
    ]);
    const query = { id, depth, as_of, valid_at };
    return load([query, epoch], (signal) => draw(query, signal));
  };
}

async function candidates(query, found, signal) {
  const text = query.id;
  if (!found.candidates.length) return empty(`Nothing in the graph matches ${text}`, "Try a word of a lesson's id or description, a file, a tool or an issue.");
  const row = (node) => h("li", h("a.row", { href: href("graph", { id: node.id }), "data-step": true, "data-key": node.id },
    h("span.title", withCode(node.description || node.title)), h("span.id", `${node.id} · ${count(node.degree, "neighbour")}`)));
  const pageOf = ({ candidates: items = [], total }) => ({ items, total });
  const fetchPage = (offset, size = limit) => get("graph", { ...query, limit: size, offset }, signal).then(pageOf);
  const place = placeOf("matching nodes", query);
  const first = place.shown > limit ? await fetchPage(0, place.shown) : pageOf(found);
  return h("div.candidates", h("h2", `${count(first.total, "node")} ${first.total === 1 ? "matches" : "match"} ${text}. Choose one to centre on.`),
    paged(h("ul.rows"), first, fetchPage, row, place));
}

function commonestTopics(nodes) {
  const counts = new Map();
  for (const { topic } of nodes) if (topic) counts.set(topic, (counts.get(topic) ?? 0) + 1);
  return [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a) || a.localeCompare(b)).slice(0, colors);
}
