// The Try view: what the hook would show for a prompt or a path, and why.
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
  { on: "command", label: "A command", ask: "Type a shell command", example: "git push --force", rows: 1 },
  { on: "error", label: "An error", ask: "Paste what a failed command printed", example: "ERROR: deadlock detected" },
];

// A prompt may hold anything, so it is kept as a draft and not in the browser's history.
const draft = draftFor("try", "", { minor: true });
const trial = (draft.values ??= { on: "prompt", text: "" });

export function tryView(root) {
  const box = h("textarea", { rows: 3, "aria-label": "What the session types, touches or sees", "data-search": true, spellcheck: "false", oninput }, trial.text);
  const choices = kinds.map(({ on, label }) => h("label", h("input", { type: "radio", name: "on", value: on, checked: on === trial.on, onchange: () => choose(on) }), h("span", label)));
  const result = h("div.result");
  fill(root, h("div.page", h("header", h("h1", "What would the agent be shown?"), h("p.muted", "This is what the hook gives a fresh session. Nothing is recorded.")),
    h("div.segments", { role: "radiogroup", "aria-label": "What the session does" }, choices), box, result));
  const load = loader(result);
  const runSoon = debounce(150, run);

  function oninput() {
    trial.text = box.value;
    keepDraft(draft);
    runSoon();
  }

  function choose(on) {
    trial.on = on;
    keepDraft(draft);
    run();
  }

  function run() {
    const { ask, example, rows = 3 } = kinds.find(({ on }) => on === trial.on);
    box.placeholder = example;
    box.rows = rows;
    load(null, async (signal) => fill(result, trial.text.trim() ? drawResult(await post("try", trial, signal))
      : empty(ask, "The answer comes as you type.")));
  }

  return run;
}

function verdict({ action, text, shown, omitted }) {
  if (action === "deny") return ["bad", "The hook refuses this call, every time."];
  if (action === "pause") return ["warn", "The hook pauses this call once, so that the agent reads this first."];
  if (!shown.length && text) return ["good", "The hook gives a notice."];
  if (!shown.length) return ["silent", "The hook says nothing."];
  const noun = shown.every((cause) => cause.key) ? "lesson" : "note";
  return ["good", `The hook shows ${count(shown.length, noun)}${omitted ? `, and counts ${number(omitted)} more` : ""}.`];
}

function drawResult(reply) {
  const [tone, words] = verdict(reply);
  const scale = Math.max(...[...reply.shown, ...reply.passed].map(({ score = 0, why }) => Math.max(score, 1.2 * (why?.needed ?? 0))));
  const causes = (title, name, list) => list.length > 0 && section(title, h(`ul.cards.${name}`, list.map((cause) => drawCause(cause, scale))));
  return [
    h("p.verdict", { class: tone, role: "status" }, words),
    h("div.columns", { class: !reply.text && "single" },
      h("div", causes("Shown, and why", "shown", reply.shown), causes("Not shown, and why not", "passed", reply.passed)),
      reply.text && section(`What the agent gets: ${number(reply.text.length)} of ${number(reply.budget)} characters`, h("pre.output", reply.text))),
  ];
}

function drawCause({ key, description, rule, reason, score = 0, why }, scale) {
  const title = withCode(description);
  return h("li.card.cause",
    h("h3", key ? h("a", { href: href("lessons", { id: key, as_of: "", valid_at: "" }), "data-step": true }, title) : title, rule && tag("rule", "good")),
    h("p.reason", sentence(reason), key && why && reason !== why.reason && `; ${why.reason}`),
    why && [
      h("div.meter", { "--score": score / scale, "--needed": why.needed / scale, title: `Score ${score.toFixed(2)}; it needs ${why.needed}` }),
      h("div.terms", (why.terms ?? []).map(drawTerm), why.missing && h("span.muted", `lacks ${why.missing.join(", ")}`)),
    ]);
}

function drawTerm({ word, term, synonym, fields, points, lessons }) {
  return h("span.term", { title: `In ${count(lessons, "lesson")}` }, h("b", word), synonym && ` as ${term}`, ` in ${fields.join(", ")} `, h("b", `+${points.toFixed(2)}`));
}
