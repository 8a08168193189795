// Words numbers and dates.

export const number = (n) => n.toLocaleString("en");

export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

const dates = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", year: "numeric", timeZone: "UTC" });

const isDate = (text) => /^\d{4}-\d\d-\d\d/.test(text) && !Number.isNaN(Date.parse(text.slice(0, 10)));

// date gives the day as the text has it, whatever the browser's time zone: for a commit
// its author's day, as in gitmem log. What is no date, such as a revision, stays as it is.
export const date = (text) => (isDate(text) ? dates.format(new Date(text.slice(0, 10))) : text);

export const minute = (text) => `${date(text)}, ${text.slice(11, 16)}`;

// dateProblem says what is wrong with the value of a date box, or "".
export function dateProblem({ value, validity: { badInput } }) {
  if (badInput) return "Give a day, a month and a year that exist.";
  return /^([12]\d{3}-|$)/.test(value) ? "" : "Write the year with four digits, such as 2025.";
}

// endOfDay is the last moment of a day in the browser's time zone. The server takes
// a bare date as a day in UTC, which would leave out an evening's commits.
export function endOfDay(day) {
  const east = day && -new Date(`${day}T23:59:59`).getTimezoneOffset();
  if (!east) return day;
  return `${day}T23:59:59${east > 0 ? "+" : "-"}${new Date(Math.abs(east) * 60_000).toISOString().slice(11, 16)}`;
}

const dayLength = 86_400_000;

// A day number counts days since 1970.
export const dayNumber = (text) => (isDate(text) ? Date.parse(text.slice(0, 10)) / dayLength : NaN);

export const localToday = () => Math.floor((Date.now() - new Date().getTimezoneOffset() * 60_000) / dayLength);

export const dayText = (day) => new Date(day * dayLength).toISOString().slice(0, 10);

export function validity({ valid_at: from, invalid_at: to }) {
  if (from && to) return `${date(from)} to ${date(to)}`;
  if (from) return `from ${date(from)}`;
  return to ? `until ${date(to)}` : "";
}

// byline says who first wrote a lesson and how long ago, or nothing for what is no lesson.
export function byline({ author, added }) {
  if (!added) return "";
  const days = Math.floor((Date.now() - Date.parse(added)) / dayLength);
  return `by ${author}, ${days < 1 ? "less than a day" : count(days, "day")} ago`;
}
