// The control for one time axis: a slider under a chart of what happened when, and a date box.
import { debounce, fill, h } from "./dom.js";
import { date, dateProblem, dayNumber, dayText } from "./format.js";

const bars = 72;

// axis calls choose(date) as the user moves it; "" stands for its default.
export function axis({ name, title, question, unset, choose }) {
  const chart = h("div.chart", { "aria-hidden": "true" });
  const slider = h("input", { type: "range", name, "aria-label": title, oninput: slide });
  const box = h("input", { type: "date", name: `${name}_date`, "aria-label": `${title}, as a date`, onchange: typed, onblur: () => complain(dateProblem(box)) });
  const problem = h("p.failure", { role: "alert", hidden: true });
  const reset = h("button", { onclick: () => (choose(""), slider.focus()) }, "Reset");
  const shown = h("output");
  const ends = h("div.ends");
  const element = h("section.card.axis", h("header", h("div", h("h2", title), h("p.muted", question, " ", shown)), box, reset), problem, chart, slider, ends);
  let sliding = false;
  const settle = debounce(150, (value) => {
    sliding = false;
    if (element.isConnected) choose(value);
  });

  function complain(text) {
    fill(problem, text).hidden = !text;
  }

  function typed() {
    const unfinished = box.validity.badInput || box.value.startsWith("0");
    complain(unfinished ? "" : dateProblem(box));
    if (!dateProblem(box)) choose(box.value);
  }

  function slide() {
    sliding = true;
    const value = dayText(slider.valueAsNumber);
    display(value);
    settle(value);
  }

  function display(value) {
    fill(shown, value ? date(value) : unset);
    slider.ariaValueText = shown.textContent;
    if (document.activeElement !== box) {
      box.value = /^\d{4}-\d\d-\d\d/.exec(value)?.[0] ?? "";
      complain("");
    }
    reset.disabled = !value;
    for (const bar of chart.children) bar.classList.toggle("later", Number(bar.dataset.day) > slider.valueAsNumber);
  }

  // set shows a value. days are {date, count}, and span is [first, last] in day numbers.
  // If the value is no date, the slider stands at the day otherwise.
  function set(value, days, [first, last], otherwise) {
    const n = Math.min(bars, last - first + 1);
    const counts = Array(n).fill(0);
    for (const day of days) {
      const at = Math.floor(((dayNumber(day.date) - first) * n) / (last - first + 1));
      counts[Math.max(0, Math.min(n - 1, at))] += day.count;
    }
    const most = Math.max(1, ...counts);
    fill(chart, counts.map((events, i) => h("i", { "--height": Math.sqrt(events / most), "data-day": first + Math.ceil((i * (last - first + 1)) / n) })));
    fill(ends, h("span", date(dayText(first))), h("span", date(dayText(last))));
    Object.assign(slider, { min: first, max: last });
    if (sliding) return display(dayText(slider.valueAsNumber));
    slider.value = dayNumber(value) || otherwise;
    display(value);
  }

  return { element, set };
}
