// A lesson's triggers: on its page with how often each fired, and in the editor as they are checked.
import { loader, post } from "./api.js";
import { debounce, fill, h } from "./dom.js";
import { count, date, number, sentence } from "./format.js";
import { withCode } from "./widgets.js";

// triggersOf says when the agent is shown a lesson.
export function triggersOf(lesson) {
  const { triggers, fired, outcomes } = lesson;
  const results = [
    outcomes.paused > 0 && `It paused ${count(outcomes.paused, "call")}: ${number(outcomes.heeded)} heeded, ${number(outcomes.passed_over)} passed over.`,
    outcomes.noted > 0 && `It gave a note on ${count(outcomes.noted, "edit")}: ${number(outcomes.amended)} amended.`,
  ];
  const shown = fired.count ? `Shown ${count(fired.count, "time")} on this machine, last on ${date(fired.last)}.` : "Never shown on this machine.";
  return h("section.when", h("h2", "When it is shown"),
    triggers.length ? h("ul", triggers.map(drawLine)) : h("p", withCode(withoutTriggers(lesson))),
    h("p.muted", [shown, ...results].filter(Boolean).join(" ")),
    cuesOf(lesson.cues));
}

function withoutTriggers({ sensitive, pinned }) {
  if (sensitive) return "It is sensitive, so only a search shows it.";
  if (pinned) return "It is pinned, so every session starts with it.";
  return "It has no `when` line, so gitmem guesses from its text.";
}

function drawLine({ key, line, kind, problem, fired }) {
  const often = fired ? `fired ${count(fired.count, "time")}` : "not fired yet";
  const special = { always: "listed at every start", never: "only for a search or a prompt" };
  const note = problem ? `does not work: ${problem}` : kind ? special[kind] ?? often : "only text, not a trigger";
  return h("li", { class: problem && "broken" }, h("code", line),
    h("span", { title: fired && `Last on ${date(fired.last)}` }, key !== "when" && `from ${key}; `, note));
}

function cuesOf(cues) {
  if (!cues?.length) return null;
  const group = ([kind, found]) => [h("dt", sentence(kind.replaceAll("_", " "))),
    h("dd", found.map(({ text, warned }) => h("span", h("code", text), warned && " (warned against)")))];
  return h("details.cues", h("summary", `${count(cues.length, "cue")} taken from its text`),
    h("p.muted", "A call that uses one of these may bring the lesson up."),
    h("dl", [...Map.groupBy(cues, (cue) => cue.kind)].map(group)));
}

const headerOf = (text) => /^\s*---.*?(\n---|$)/s.exec(text)?.[0] ?? "";

// checker returns a region that says what an agent would be told of the triggers in a box.
// A check runs when the typing pauses, and the next one cancels it.
export function checker(id, box) {
  const region = h("div.check", { role: "status" });
  const load = loader(region);
  const check = () => box.isConnected && load([headerOf(box.value)], async (signal) => {
    try {
      fill(region, drawCheck(await post("check", { id, text: box.value }, signal)));
    } catch (error) {
      if (signal.aborted) return;
      fill(region, h("p.notice.warn", sentence(error.message)));
    }
  });
  box.addEventListener("input", debounce(300, check));
  queueMicrotask(() => {
    box.closest("dialog")?.addEventListener("close", () => load(null, () => {}));
    check(); // by now the dialog has filled the box
  });
  return region;
}

function drawCheck({ when, advice, problems, fired, of }) {
  const tried = of > 0 && `They would have fired on ${number(fired)} of ${count(of, "recent commit")}.`;
  return [
    when.length > 0 && !problems.length && h("p.notice.good", "No problem was found in the ", h("code", "when"), " lines. ", tried),
    advice.map((text) => h("p.notice.warn", withCode(text))),
  ];
}
