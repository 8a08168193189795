// Draws a lesson that has been removed: its last text and its history.
import { restoreButton } from "./actions.js";
import { get } from "./api.js";
import { h } from "./dom.js";
import { date } from "./format.js";
import { commits } from "./history.js";
import { prose } from "./prose.js";
import { empty, section, tags, withCode } from "./widgets.js";

export async function missingLesson({ id, as_of }, signal) {
  const none = (why) => empty(`No lesson is called ${id}`, why);
  if (as_of) return none("It had not been recorded by then, or had been removed.");
  let lesson;
  try {
    lesson = await get("removed", { id }, signal);
  } catch (error) {
    if (error.status !== 404) throw error;
    return none("It may have been renamed.");
  }
  return h("article.lesson",
    h("header",
      h("div.above", h("span.id", lesson.id), h("div.buttons", restoreButton(lesson))),
      h("h1", { dir: "auto", class: lesson.description.length > 140 && "long" }, withCode(lesson.description)),
      h("div.tags", tags(lesson))),
    h("p.notice", `Removed by ${lesson.removed_by} on ${date(lesson.removed_at)}. This was its last version.`),
    prose(lesson.document),
    section("History", h("div.history", await commits({ id: lesson.id }, signal))));
}
