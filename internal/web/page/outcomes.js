// The Outcomes view: what was stopped, by which lessons, and what got through, with a chart by week.
import { get, loader } from "./api.js";
import { fill, h } from "./dom.js";
import { count, date, number } from "./format.js";
import { adjust, href } from "./route.js";
import { withCode } from "./widgets.js";

const stopped = (o) => o.heeded + o.amended;
const isEmpty = (o) => o.paused + o.noted + o.repeated === 0;

// The parts of a week's bar, from the bottom up.
const series = [
  { name: "stopped", label: "stopped or amended", title: "Stopped by", of: stopped },
  { name: "repeated", label: "corrected again", title: "Corrected again all the same", of: (o) => o.repeated },
  { name: "passed", label: "passed over", title: "Passed over", of: (o) => o.passed_over },
];

function headline(o) {
  if (isEmpty(o)) return "In the past month, no call was paused and no edit got a note.";
  const again = o.repeated ? `, and ${count(o.repeated, "correction")} repeated a lesson` : "";
  return `In the past month, ${count(stopped(o), "call")} ${stopped(o) === 1 ? "was" : "were"} stopped or amended${again}.`;
}

const ranked = (lessons, of) => lessons.filter(of).sort((a, b) => of(b) - of(a));
const nameOf = (lesson) => (lesson.rule ? `rule "${lesson.id}"` : lesson.id);

// drawLead fills the line above the lessons. It stays empty until there is something to tell.
export async function drawLead(element) {
  const found = await get("outcomes").catch(() => null); // the Outcomes view says why
  if (!found || isEmpty(found.outcomes)) return fill(element);
  const best = ranked(found.lessons, stopped).slice(0, 3).map((lesson) => `${nameOf(lesson)} (${number(stopped(lesson))})`);
  fill(element, h("div.banner", h("b", headline(found.outcomes)), best.length > 0 && h("span", `Stopped by ${best.join(", ")}.`),
    h("a", { href: "#/outcomes" }, "By week →")));
}

export function outcomesView(root) {
  const page = h("div.page");
  fill(root, page);
  const load = loader(page);
  return ({ team, epoch }) => load([team, epoch], async (signal) => {
    const found = await get("outcomes", {}, signal);
    const ofTeam = Boolean(team && found.team);
    const { outcomes, lessons, weeks, from } = ofTeam ? found.team : found;
    const scope = (label, value) => h("button", { class: ofTeam === Boolean(value) && "primary", "aria-pressed": String(ofTeam === Boolean(value)), "data-key": label, onclick: () => adjust({ team: value }) }, label);
    fill(page,
      h("header", h("div", h("h1", headline(outcomes)), h("p.muted", details(outcomes, from, ofTeam ? `in ${count(found.team.clones ?? 0, "clone")}` : "on this machine"))),
        found.team && h("div.buttons", scope("This machine", ""), scope("The team", "1"))),
      drawWeeks(weeks),
      h("div.rankings", series.map((part) => drawRanking(part, ranked(lessons, part.of)))));
  });
}

function details(o, from, place) {
  const unknown = o.paused - o.heeded - o.passed_over;
  return `Since ${date(from)} ${place}. ${count(o.paused, "pause")}: ${number(o.heeded)} heeded, ${number(o.passed_over)} passed over` +
    `${unknown > 0 ? `, ${number(unknown)} not known` : ""}. ${count(o.noted, "note")} on an edit: ${number(o.amended)} amended.`;
}

function drawWeeks(weeks) {
  const most = Math.max(1, ...weeks.map((week) => series.reduce((sum, part) => sum + part.of(week), 0)));
  const drawWeek = (week) => {
    const text = `Week of ${date(week.week)}: ${series.map((part) => `${number(part.of(week))} ${part.label}`).join(", ")}`;
    return h("li", { title: text },
      h("div.stack", { role: "img", "aria-label": text },
        series.map((part) => part.of(week) > 0 && h("i", { class: part.name, "--share": part.of(week) / most }, part.of(week) / most > 0.08 && number(part.of(week))))),
      h("span", date(week.week).replace(/ \d+$/, "")));
  };
  return h("section.card", h("h2", "By week"), h("ol.weeks", weeks.map(drawWeek)),
    h("ul.legend", series.map((part) => h("li", h("i", { class: part.name }), part.label))));
}

function drawRanking(part, lessons) {
  const drawRow = (lesson) => h("li", h("b", number(part.of(lesson))), lesson.rule ? nameOf(lesson)
    : h("a", { href: href("lessons", { id: lesson.id }), title: lesson.id, "data-step": true, dir: "auto" }, withCode(lesson.description)));
  return h("section.card.ranking", { class: part.name }, h("h2", part.title), lessons.length ? h("ul", lessons.map(drawRow)) : h("p.muted", "None."));
}
