// Draws unified diffs, by themselves or as marks on two whole texts.
import { h } from "./dom.js";
import { command } from "./store.js";

const maxLines = 1500;

// parse returns a diff's lines as {sign, text, old, new}, with "@" for a gap. A
// line that replaces another also has the range of it that differs.
function parse(diff) {
  const lines = [];
  let at;
  for (const line of diff.split("\n")) {
    const hunk = line.match(/^@@ -(\d+)\S* \+(\d+)/);
    if (hunk) {
      if (at) lines.push({ sign: "@", text: "" });
      at = { old: Number(hunk[1]), new: Number(hunk[2]) };
    } else if (at && /^[-+ ]/.test(line)) {
      const sign = line[0];
      lines.push({ sign, text: line.slice(1), old: sign === "+" ? null : at.old++, new: sign === "-" ? null : at.new++ });
    }
  }
  for (const run of lines.map((line) => line.sign).join("").matchAll(/(-+)(\+*)/g)) {
    const [, removed, added] = run;
    for (let i = 0; i < Math.min(removed.length, added.length); i++) narrow(lines[run.index + i], lines[run.index + removed.length + i]);
  }
  return lines;
}

// narrow sets the differing range of two lines, in whole words.
function narrow(a, b) {
  const [x, y] = [a, b].map((line) => line.text.split(/(\s+)/));
  const shorter = Math.min(x.length, y.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && x[head] === y[head]) head++;
  while (head + tail < shorter && x.at(-1 - tail) === y.at(-1 - tail)) tail++;
  if (head + tail === 0) return;
  a.range = [x.slice(0, head).join("").length, x.slice(0, x.length - tail).join("").length];
  b.range = [y.slice(0, head).join("").length, y.slice(0, y.length - tail).join("").length];
}

function drawLine({ sign, text, range }) {
  const parts = range ? [text.slice(0, range[0]), h("mark", text.slice(...range)), text.slice(range[1])] : text;
  return h({ "+": "ins.line", "-": "del.line", "@": "div.line.gap", " ": "div.line" }[sign], parts);
}

export function unified(diff) {
  const lines = parse(diff);
  if (!lines.length) return h("p.muted", "The text is the same.");
  const rest = lines.length - maxLines;
  return h("div.diff", lines.slice(0, maxLines).map(drawLine), rest > 0 && h("div.line.gap", `${rest} more lines; see ${command("diff")}`));
}

// marked draws the whole "old" or "new" text of a diff, with the lines that differ marked.
export function marked(text, diff, side) {
  const changed = new Map(parse(diff).filter((line) => line.sign !== " " && line[side]).map((line) => [line[side], line]));
  const parts = [];
  let same = [];
  text.replace(/\n$/, "").split("\n").forEach((line, i) => {
    if (!changed.has(i + 1)) return same.push(drawLine({ sign: " ", text: line }));
    parts.push(folded(same), drawLine(changed.get(i + 1)));
    same = [];
  });
  return h("div.diff.whole", parts, folded(same));
}

// folded hides the middle of a long run of unchanged lines.
function folded(lines) {
  const context = 3;
  if (lines.length <= 4 * context) return lines;
  const middle = lines.slice(context, -context);
  return [lines.slice(0, context), h("details", h("summary.line.gap", `${middle.length} unchanged lines`), middle), lines.slice(-context)];
}
