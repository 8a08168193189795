// Lists commits, each of which opens to show its differences.
import { get } from "./api.js";
import { unified } from "./diff.js";
import { append, h } from "./dom.js";
import { count, date } from "./format.js";
import { placeOf } from "./place.js";
import { lessonHref } from "./route.js";
import { paged, reusing, tag } from "./widgets.js";

const limit = 20;

// commits returns the history of one lesson, or without params.id of all.
export async function commits(params, signal) {
  const place = placeOf("history", params.id, params.as_of);
  const fetchPage = async (offset, size = limit) => {
    const { commits: items, total } = await get("history", { ...params, limit: size, offset }, signal);
    return { items, total };
  };
  const first = await fetchPage(0, Math.max(limit, place.shown));
  if (!first.total) return h("p.muted", "Nothing had been recorded yet.");
  // A first version's difference only repeats the text above it.
  const startsOpen = (commit) => params.id && commit === first.items[0] && commit.changes[0].action === "changed";
  return paged(h("ol.commits"), first, fetchPage, reusing(place, (commit) => h("li", draw(commit, params.id, startsOpen(commit)))), place);
}

function draw(commit, id, open) {
  const by = [commit.author, commit.client, commit.session && `session ${commit.session.slice(0, 8)}`];
  const details = h("details", { open }, h("summary",
    h("span.subject", commit.subject, commit.private && tag("private", "private")),
    h("span.meta", h("time", { datetime: commit.date, title: commit.date }, date(commit.date)), by.filter(Boolean).map((part) => ` · ${part}`),
      " · ", h("span.mono", commit.commit.slice(0, 7)))));
  const showChanges = () => append(details,
    commit.changes.map((change) => [
      change.id !== id && h("p.changed", `${change.action} `, h("a", { href: lessonHref(change.id) }, change.id)),
      unified(change.diff ?? ""),
    ]),
    commit.omitted && h("p.muted", `And ${count(commit.omitted, "more file")}.`));
  if (open) showChanges();
  else details.addEventListener("toggle", showChanges, { once: true });
  return details;
}
