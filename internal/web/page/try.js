// The Try view: what the hooks would tell a session, and why.
import { loader, post } from "./api.js";
import { debounce, fill, h } from "./dom.js";
import { draftFor, keepDraft } from "./drafts.js";
import { count, number, sentence } from "./format.js";
import { href } from "./route.js";
import { empty, section, tag, withCode } from "./widgets.js";

const kinds = [
  { on: "prompt", label: "A prompt", ask: "Type a prompt", example: "Add an index to the orders table" },
  { on: "read", label: "Reading a file", ask: "Type a path from the top of the project", example: "db/migrations/0042_users.sql", rows: 1 },
  { on: "edit", label: "Editing a file", ask: "Type a path, and below it any lines that go (-) and come (+)", example: "db/migrations/0042_users.sql\n-email text\n+email text not null" },
  { on: "command", label: "A command", ask: "Type a shell command, such as one that commits, pushes or deploys", example: "git push --force", rows: 1 },
  { on: "tool", label: "A tool", ask: "Type a tool's name, and below it any arguments as JSON", example: 'mcp__db__run_query\n{"sql": "delete from orders"}' },
  { on: "error", label: "An error", ask: "Paste what a failed command printed", example: "ERROR: deadlock detected" },
  { on: "answer", label: "An answer", ask: "Type the agent's last message of a turn", example: "Done. The failing test is pre-existing." },
  { on: "start", label: "The start" },
];

const kindOf = (on) => kinds.find((kind) => kind.on === on);

// A prompt may hold anything, so it is kept as a draft and not in the browser's history.
const draft = draftFor("try", "", { minor: true });
const trial = (draft.values ??= { on: "prompt", text: "" });
trial.before ??= [];

export function tryView(root) {
  const box = h("textarea", { rows: 3, "aria-label": "What the session types, touches or sees", "data-search": true, spellcheck: "false", oninput }, trial.text);
  const choices = kinds.map(({ on, label }) => h("label", h("input", { type: "radio", name: "on", value: on, checked: on === trial.on, onchange: () => update({ on }) }), h("span", label)));
  const earlier = h("ol.earlier", { "aria-label": "Earlier in the session" });
  const result = h("div.result");
  fill(root, h("div.page", h("header", h("h1", "What would the agent be shown?"), h("p.muted", "This is what the hooks give a new session of Claude Code. Nothing is run or recorded.")),
    earlier, h("div.segments", { role: "radiogroup", "aria-label": "What the session does" }, choices), box, result));
  const load = loader(result);
  const runSoon = debounce(150, run);

  function oninput() {
    trial.text = box.value;
    keepDraft(draft);
    runSoon();
  }

  function update(changes) {
    Object.assign(trial, changes);
    box.value = trial.text;
    keepDraft(draft);
    run();
  }

  function goOn({ on, text }) {
    update({ before: [...trial.before, { on, text }], text: "" });
    box.focus();
  }

  function drawEarlier({ on, text }, i) {
    const remove = () => update({ before: trial.before.toSpliced(i, 1) });
    return h("li", h("span.muted", `${i + 1}. ${kindOf(on).label}`), h("code", { title: text }, text), h("button.quiet", { onclick: remove }, "Remove"));
  }

  function run() {
    const asked = { ...trial };
    const { ask, example, rows = 3 } = kindOf(asked.on);
    Object.assign(box, { placeholder: example, rows, hidden: !ask });
    fill(earlier, ask && asked.before.map(drawEarlier));
    const next = ask && h("button", { title: "Take this as done, and try what the session does next", onclick: () => trial.text.trim() && goOn(trial) }, "Add a next step");
    load(null, async (signal) => fill(result, ask && !asked.text.trim() ? empty(ask, "The answer comes as you type.")
      : drawResult(asked.on, await post("try", asked, signal), next)));
  }

  return run;
}

function verdict(on, { action, text, shown, omitted }) {
  if (action === "deny") return ["bad", "The hook refuses this call, every time."];
  if (action === "pause" && on === "answer") return ["warn", "The hook holds up the end of the turn once, so that the agent reads this first."];
  if (action === "pause") return ["warn", "The hook pauses this call once, so that the agent reads this first."];
  if (!shown.length && text) return ["good", "The hook gives a notice."];
  if (!shown.length) return ["silent", "The hook says nothing."];
  const noun = shown.every((cause) => cause.key) ? "lesson" : "note";
  const lead = on === "edit" ? "The edit goes ahead, and the hook" : "The hook";
  return ["good", `${lead} shows ${count(shown.length, noun)}${omitted ? `, and counts ${number(omitted)} more` : ""}.`];
}

function drawResult(on, reply, next) {
  const [tone, words] = verdict(on, reply);
  const { steps, creates } = reply;
  const facts = [
    !reply.text && reply.passed.length > 0 && "The nearest misses are below.",
    creates && "This makes a new file.",
    steps && `This ${on === "prompt" ? "asks for" : "counts as"} the step${steps.length > 1 ? "s" : ""} ${steps.join(", ")}.`,
  ];
  const causes = (title, name, list) => list.length > 0 && section(title, h(`ul.cards.${name}`, list.map(drawCause)));
  return [
    h("div.verdict", { class: tone }, h("p", { role: "status" }, words, h("span", facts.filter(Boolean).map((fact) => ` ${fact}`))), next),
    h("div.columns", { class: !reply.text && "single" },
      h("div", causes("Shown, and why", "shown", reply.shown), causes("Not shown, and why not", "passed", reply.passed)),
      reply.text && section(`What the agent gets: ${number(reply.text.length)} of ${number(reply.budget)} characters`, h("pre.output", reply.text))),
  ];
}

function drawCause({ key, description, rule, reason, score = 0, why }) {
  const title = withCode(description);
  return h("li.card.cause",
    h("h3", key ? h("a", { href: href("lessons", { id: key, as_of: "", valid_at: "" }), "data-step": true }, title) : title, rule && tag("rule", "good")),
    h("p.reason", sentence(reason)),
    why?.terms?.length > 0 && drawScore(score, why));
}

// drawScore works out a score from its parts: points for each word, and factors on their sum.
function drawScore(score, why) {
  const sum = why.terms.reduce((total, term) => total + term.points, 0);
  const factors = [
    [why.common, "These words are common in any project"],
    [why.name, "They are in the lesson's name"],
    [why.form, why.section ? `Only section ${why.section} is scored` : "The lesson is very short"],
  ];
  const rest = score / factors.reduce((product, [factor]) => product * factor, sum);
  factors.push([rest, why.context ? "The session's files and the prompt's sentences weigh in" : "Only one sentence of the prompt counts in full"]);
  const row = (what, figure) => h("tr", h("td", what), h("td", figure));
  const total = (what, figure) => h("tr.sum", h("td", what), h("td", figure.toFixed(2)));
  return h("details.score", h("summary", "How it was scored"),
    h("table", h("tbody",
      why.terms.map(({ word, term, synonym, fields, points }) => row([h("b", word), synonym && ` as ${term}`, ` in ${fields.join(", ")}`], `+ ${points.toFixed(2)}`)),
      factors.filter(([factor]) => Number.isFinite(factor) && Math.abs(factor - 1) >= 0.02).map(([factor, what]) => row(what, `× ${factor.toFixed(2)}`)),
      total("Its score", score), row("The score that it needs", why.needed.toFixed(2)))),
    why.missing && h("p.muted", `It lacks these words: ${why.missing.join(", ")}.`));
}
