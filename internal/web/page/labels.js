// Breaks the titles of a graph's nodes into lines, and measures them.

export const lineHeight = 12;
const fontSize = 11;
const usualWidth = 96;
const maxLines = 3;

// labeller returns a function that gives a title's {lines, width, height}. No
// title is cut: one that would need many lines gets longer ones.
export function labeller() {
  const pen = document.createElement("canvas").getContext("2d");
  pen.font = `${fontSize}px ${getComputedStyle(document.body).fontFamily}`;
  const widthOf = (text) => pen.measureText(text).width;

  function wrap(words, width) {
    const lines = [""];
    for (const word of words) {
      if (lines.at(-1) && widthOf((lines.at(-1) + word).trimEnd()) > width) lines.push("");
      lines[lines.length - 1] += word;
    }
    return lines;
  }

  return (title) => {
    const words = title.split(/(?<=[ /_-])/);
    const whole = widthOf(title);
    const wanted = Math.min(maxLines, Math.ceil(whole / usualWidth));
    let lines = [title];
    // The narrowest width that needs no more lines gives the most even ones.
    for (let width = whole / wanted; wanted > 1; width += 6) {
      lines = wrap(words, width);
      if (lines.length <= wanted) break;
    }
    return { lines, width: Math.max(...lines.map((line) => widthOf(line.trimEnd()))), height: lines.length * lineHeight };
  };
}
