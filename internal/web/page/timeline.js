// The Timeline view: a control for each time axis, when each lesson held, and what was recorded.
import { get, loader } from "./api.js";
import { axis } from "./axis.js";
import { fill, h } from "./dom.js";
import { count, date, dayNumber, dayText, endOfDay, localToday, number, validity } from "./format.js";
import { commits } from "./history.js";
import { placeOf } from "./place.js";
import { adjust, href, lessonHref } from "./route.js";
import { paged, withCode } from "./widgets.js";

const limit = 100;

export function timelineView(root) {
  const recorded = axis({ name: "as_of", title: "Recorded time", question: "What had been written down by", unset: "now", choose: (day) => adjust({ as_of: endOfDay(day) }) });
  const valid = axis({ name: "valid_at", title: "Valid time", question: "What was true on", unset: "that same day", choose: (valid_at) => adjust({ valid_at }) });
  const spans = h("section.card.spans");
  const log = h("div");
  fill(root, h("div.page", h("div.axes", recorded.element, valid.element), h("div.columns", spans, h("section.card.log", h("h2", "Changes recorded"), log))));
  const loadSpans = loader(spans);
  const loadLog = loader(log);
  let activity = {};

  async function draw({ as_of = "", valid_at = "", today: todayText, epoch }, signal) {
    const place = placeOf("spans", as_of);
    const fetchPage = (offset, size = limit) => get("lessons", { as_of, valid_at, status: "all", order: "valid", limit: size, offset }, signal)
      .then((reply) => ({ ...reply, items: reply.lessons }));
    const key = `${epoch} ${as_of}`;
    const [days, found] = await Promise.all([activity.key === key ? activity.days : get("timeline", { as_of }, signal), fetchPage(0, Math.max(limit, place.shown))]);
    activity = { key, days };
    const today = dayNumber(todayText);
    const then = as_of ? dayNumber(days.valid_on) : today;
    const span = spanOf([...days.valid, ...days.recorded], today);
    recorded.set(as_of, days.recorded, spanOf(days.recorded, localToday()), as_of ? dayNumber(days.recorded_on) : localToday());
    valid.set(valid_at, days.valid, span, then);
    const holding = found.statuses.find(({ value }) => value === "current")?.count ?? 0;
    const cursor = dayNumber(valid_at) || then;
    const share = (day) => Math.max(0, Math.min(1, (day - span[0]) / (span[1] + 1 - span[0])));
    fill(spans,
      h("header", h("h2", { role: "status" }, `${number(holding)} of ${count(found.total, "lesson")} in force on ${date(dayText(cursor))}`),
        holding > 0 && h("a", { href: href("lessons") }, "Browse them →")),
      found.lessons.some((lesson) => !lesson.valid_at) && h("p.muted", "A bar that fades in is a lesson that does not say since when it holds."),
      found.total > 0 && h("div.scale", h("span", date(dayText(span[0]))), h("span", date(dayText(span[1])))),
      paged(h("ul.bars", { "--cursor": share(cursor + 0.5) }), found, fetchPage, (lesson) => drawSpan(lesson, share), place));
  }

  return (params) => {
    const { as_of, valid_at, epoch } = params;
    return Promise.all([
      loadSpans([as_of, valid_at, epoch], (signal) => draw(params, signal)),
      loadLog([as_of, epoch], async (signal) => fill(log, await commits({ as_of }, signal))),
    ]);
  };
}

// spanOf starts a little before the first day, so that the slider can reach an empty memory.
function spanOf(days, today) {
  const numbers = days.map((day) => dayNumber(day.date)).filter(Number.isFinite);
  const first = numbers.reduce((a, b) => Math.min(a, b), today);
  const last = numbers.reduce((a, b) => Math.max(a, b), today);
  return [first - 1 - Math.floor((last - first) / 50), last];
}

function drawSpan(lesson, share) {
  const { valid_at: from, invalid_at: to } = lesson;
  const when = validity(lesson) || "no dates";
  return h("li", h("a", { href: lessonHref(lesson.key), class: !lesson.holds && "lapsed", title: `${lesson.id}: ${when}`, "data-step": true, "data-key": lesson.key },
    h("span.title", withCode(lesson.description)),
    h("span.track", { role: "img", "aria-label": `${when}${lesson.holds ? "" : ", not in force"}` },
      h("i", { class: !from && "undated", "--from": from ? share(dayNumber(from)) : 0, "--to": to ? share(dayNumber(to)) : 1 }))));
}
