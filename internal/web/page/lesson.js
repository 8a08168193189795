// Draws one lesson: its text, what is known of it, its links and its history.
import { confirmButton, editButton, restoreButton, retireButton } from "./actions.js";
import { get, loader } from "./api.js";
import { dismissButton } from "./dismiss.js";
import { fill, h } from "./dom.js";
import { byline, date, number, sentence, validity } from "./format.js";
import { commits } from "./history.js";
import { prose } from "./prose.js";
import { missingLesson } from "./removed.js";
import { href, lessonHref } from "./route.js";
import { triggersOf } from "./triggers.js";
import { section, tags, withCode } from "./widgets.js";

// Below a longer text, the rest of the page is out of sight.
const longBody = 1000;

// drawLesson fills a region. If whole is set it waits for every part first, so that
// the region is long enough to be scrolled to where it was.
export async function drawLesson(region, params, signal, whole) {
  let lesson;
  try {
    lesson = await get("lesson", params, signal);
  } catch (error) {
    if (error.status !== 404) throw error;
    return fill(region, await missingLesson(params, signal));
  }
  const links = h("div.links");
  const history = h("div.history");
  const author = h("span.muted.author");
  const known = facts(lesson);
  const body = prose(lesson.document);
  if (body.firstElementChild?.matches("h3") && body.firstElementChild.textContent === lesson.description.replaceAll("`", "")) body.firstElementChild.remove();
  const jump = (label, part) => h("button.quiet", { onclick: () => reveal(part) }, label);
  // These take longer on a large store, so the text need not wait for them.
  const own = { ...params, id: lesson.id };
  const parts = !lesson.own ? [] : [
    loader(links)(null, async () => fill(links, linksOf(await get("graph", { ...own, limit: 200 }, signal)))),
    loader(author)(null, async () => fill(author, authorOf(await get("author", own, signal)))),
    loader(history)(null, async () => fill(history, await commits(own, signal))),
  ];
  if (whole) await Promise.all(parts);
  signal.throwIfAborted();
  fill(region, h("article.lesson",
    h("header",
      h("div.above", h("span.id", { title: lesson.file }, lesson.id), buttons(lesson)),
      h("h1", { dir: "auto", class: lesson.description.length > 140 && "long" }, withCode(lesson.description)),
      h("div.below", h("div.tags", tags(lesson), author),
        lesson.body.length > longBody && h("div.jumps", known && jump("Details", known), lesson.own && [jump("Links", links), jump("History", history)]))),
    notices(lesson),
    triggersOf(lesson),
    body,
    known,
    !lesson.own ? h("p.muted", "Its links and history are in ", h("code", "gitmem --global ui"), ".") : [section("Links", links), section("History", history)],
    h("details.source", h("summary", "The file as it is written"), h("pre", lesson.source))));
}

const authorOf = (written) => byline(written) + (written.vetted_by ? `; confirmed by ${written.vetted_by}` : "");

function buttons(lesson) {
  return h("div.buttons", lesson.restorable && restoreButton(lesson), lesson.writable && confirmButton(lesson),
    lesson.editable && editButton(lesson), lesson.writable && [dismissButton(lesson), retireButton(lesson)]);
}

function reveal(part) {
  part.tabIndex = -1;
  part.focus({ preventScroll: true });
  (part.closest(".section") ?? part).scrollIntoView();
}

const commas = (parts) => parts.flatMap((part, i) => (i ? [", ", part] : [part]));

const lessonLinks = (ids, prefix) => commas(ids.map((id) => h("a", { href: lessonHref(prefix + id) }, id)));

function codeChange({ file, name, commit, successor }) {
  if (!name) return ["The code in ", h("code", file), " has changed since this was anchored to it."];
  return [h("code", name), " is gone", commit && [" since ", h("code", commit)], ".", successor && [" It may be ", h("code", successor), " now."]];
}

function notices({ own, superseded_by: successors, code_changed: change, warnings = [], invalid_at: ended, retired_reason: why }) {
  return [
    successors && h("p.notice", "Replaced by ", lessonLinks(successors, own ? "" : "personal:"), ended && ` on ${date(ended)}`, "."),
    why && h("p.notice", `Why it was retired: ${why}`),
    change && h("p.notice.warn", codeChange(change)),
    warnings.map(({ line, cause }) => h("p.notice.warn", line ? `Line ${line}: ${cause}` : sentence(cause))),
  ];
}

function facts(lesson) {
  const { confidence, confidence_today: today } = lesson;
  const rows = [
    ["Valid", validity(lesson)],
    ["Anchors", lesson.anchors?.map(anchor)],
    ["Keywords", lesson.keywords?.join(", ")],
    ["If", lesson.trigger],
    ["Then", lesson.action],
    ["Subtopic", lesson.subtopic],
    ["Project", lesson.project],
    ["Confidence", confidence && (today === confidence ? `${today}` : `${today} today; ${confidence} as written`)],
    ["Confirmed", date(lesson.last_confirmed)],
    ["Check again", lesson.reverify_after && `after ${date(lesson.reverify_after)}`],
    ["Archived", date(lesson.archived_on)],
    ["Evidence", lesson.evidence?.map((text) => h("div", text))],
  ].filter(([, value]) => value);
  return rows.length > 0 && h("dl.facts", rows.map(([name, value]) => [h("dt", name), h("dd", value)]));
}

function anchor({ file, from, to, commit }) {
  const lines = from ? `:${from}${to && to !== from ? `-${to}` : ""}` : "";
  return h("div", h("code", file + lines), commit && h("span.muted", " at ", h("span.mono", commit.slice(0, 7))));
}

const relations = [
  ["Links to", "links", "from"], ["Linked from", "links", "to"],
  ["Replaces", "supersedes", "from"], ["Replaced by", "supersedes", "to"], ["Mentions", "mentions", "from"],
];

function linksOf({ focus, nodes, edges, dangling, total }) {
  const byID = new Map(nodes.map((node) => [node.id, node]));
  const item = (node) => h("li", node.kind === "lesson"
    ? h("a", { href: lessonHref(node.id), class: !node.holds && "lapsed", title: node.id }, withCode(node.description))
    : h("a", { href: href("graph", { id: node.id }) }, node.id));
  const groups = relations.map(([name, kind, end]) => [name,
    edges.filter((edge) => edge.kind === kind && edge[end] === focus).map((edge) => item(byID.get(end === "from" ? edge.to : edge.from)))]);
  groups.push(["Leads nowhere", dangling.map(({ target }) => h("li", h("span.missing", target)))]);
  const drawn = groups.filter(([, items]) => items.length).map(([name, items]) => [h("dt", name), h("dd", h("ul", items))]);
  if (!drawn.length) return h("p.muted", "It links to no lesson, and none links to it.");
  return [h("dl.related", drawn), total > 1 && h("a.onward", { href: href("graph", { id: focus }) },
    total > nodes.length ? `See the ${number(total - 1)} links in the graph →` : "See it in the graph →")];
}
