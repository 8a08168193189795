// Shows a form over the page, and sees to it that nothing typed there is lost.
import { fill, h } from "./dom.js";
import { dropDraft, isKept, keepDraft } from "./drafts.js";
import { toast } from "./widgets.js";

// After an answer that must be read, the form cannot be sent again for this long.
const readingTime = 1000;

// For each draft that is being sent, the function that shows its dialog again.
const sending = new Map();

// dialog stays open, with the error, if submit(values) fails. An error with mustRead
// says what sending again would do.
//
// The form's named fields are kept in draft; see drafts.js. If they change while
// submit is at work, the dialog stays open too. A form that can be sent only once
// has handOver(reply, sent), which resolves to a function that takes the new values.
export function dialog({ title, body, verb, tone = "primary", submit, draft, handOver }) {
  if (document.querySelector("dialog[open]")) return; // a second click was quicker than the server
  if (sending.has(draft)) return sending.get(draft)();
  const failure = h("p.failure", { role: "alert", hidden: true });
  const status = h("p.muted", { role: "status", hidden: true }, "That was saved. What you have typed since is not.");
  const send = submit && h("button", { class: tone }, verb);
  const close = h("button", { type: "button", onclick: () => box.close() }, submit ? "Cancel" : "Close");
  const form = h("form", { onsubmit, oninput: keep, novalidate: true }, h("h2", title), body, failure, status, h("div.buttons", close, send));
  const box = h("dialog", { "aria-label": title, oncancel, onclose }, form);
  const fields = [...form.querySelectorAll("[name]")];
  const values = () => Object.fromEntries(fields.map((field) => [field.name, field.value]));

  function keep() {
    if (draft) keepDraft(Object.assign(draft, { values: values(), open: box.open }));
  }

  function onclose() {
    if (box.open) return; // it has been shown again since
    box.remove();
    if (draft && isKept(draft)) keep();
  }

  // A stray Escape should not close an editor. Browsers let a page refuse only the first few.
  function oncancel(event) {
    if (draft && !draft.minor && isKept(draft)) event.preventDefault();
  }

  async function onsubmit(event) {
    event.preventDefault();
    send.disabled = status.hidden = true;
    if (draft) sending.set(draft, show);
    let pause = readingTime;
    try {
      await deliver(values());
    } catch (error) {
      fill(failure, error.message).hidden = false;
      if (!box.open) toast(error.message, { failed: true });
      if (!error.mustRead) pause = 0;
    }
    sending.delete(draft);
    setTimeout(() => (send.disabled = false), pause);
  }

  async function deliver(sent) {
    const reply = await submit(sent);
    failure.hidden = true;
    const typedOn = JSON.stringify(values()) !== JSON.stringify(sent);
    if (typedOn && !handOver) {
      status.hidden = false;
      return keep();
    }
    const carryOn = typedOn && (await handOver(reply, sent));
    if (draft) dropDraft(draft);
    box.close();
    if (carryOn) await carryOn(values());
  }

  function show() {
    document.body.append(box);
    box.showModal();
    if (draft && isKept(draft)) keep();
  }

  for (const field of fields) {
    if (draft?.values) field.value = draft.values[field.name];
  }
  show();
}
