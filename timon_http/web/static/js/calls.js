// A button or a form with `data-call` calls that operation, and shows its refusal.
// With `data-ends`, the pages below that path are of no use afterwards. `data-undo` is a way back.

import { ask, complain, leave, toast } from "./dialogs.js";
import { element } from "./elements.js";
import { editsOf, settle, unsavedIn, valuesOf } from "./edits.js";
import { on, tell } from "./listen.js";
import { call } from "./server.js";

const UNDO_FOR = 15_000; // Milliseconds.

/** Each field as text. Several values of one name are a line each. */
export function fieldsOf(form, submitter) {
  const data = new FormData(form, submitter);
  const fields = {};
  for (const control of form.elements) {
    const { name, type, value, disabled } = control;
    if (!name || disabled || (type === "submit" && control !== submitter)) continue;
    const isTime = type === "datetime-local" && value;
    fields[name] = isTime ? new Date(value).toISOString() : data.getAll(name).join("\n");
    if ("trim" in control.dataset) fields[name] = fields[name].trim();
  }
  return fields;
}

/** A form with `data-changes` leaves out what was not edited, so it undoes nobody else's work. */
export function fieldsToSend(form, submitter) {
  const fields = fieldsOf(form, submitter);
  if (!("changes" in form.dataset)) return fields;
  const edited = [submitter?.name, ...editsOf(form).map(({ name }) => name)];
  return Object.fromEntries(Object.entries(fields).filter(([name]) => edited.includes(name)));
}

/** `data-then="/agents/{name}"` is where to go afterwards, with fields of the result. */
function goOn(path, result) {
  location.assign(path.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(result[name])));
}

function offerUndo({ text, operation, fields }) {
  const button = element("button", { className: "button small", textContent: "Undo" });
  Object.assign(button.dataset, { call: operation, with: JSON.stringify(fields) });
  const notice = element("div", { className: "notice grey line" }, element("span", { className: "grow" }, text), button);
  toast(notice);
  setTimeout(() => notice.closest(".toast").remove(), UNDO_FOR);
}

/** Says whether the call was made, and went well. */
async function perform(source, fields = {}, stays = "stay" in source.dataset || !source.closest("dialog")) {
  // Read now: the event stream may redraw the source, or take it away, before the answer comes.
  const { call: operation, with: fixed = "{}", confirm: question, then: next, ends, undo } = source.dataset;
  if (source.ariaBusy) return false;
  if (question && !(await ask(question, source.ariaLabel ?? source.textContent))) return false;
  const dialog = source.closest("dialog");
  // A form that writes a message is emptied, so its edits go on counting from there.
  const sent = source.matches("form:is([data-changes], :not([data-draft]))") && valuesOf(source);
  const send = async (all) => {
    const result = await call(operation, all);
    if (sent) settle(source, sent);
    return result;
  };
  source.ariaBusy = "true";
  try {
    // A listener may put its own `send` in place of this one.
    const request = { fields: { ...JSON.parse(fixed), ...fields }, send, stays };
    tell(source, "timon:calling", request);
    const result = await request.send(request.fields);
    tell(source, "timon:called", result);
    (source.querySelector("[data-refusal]") ?? source.closest("[data-refusal]"))?.replaceChildren();
    source.closest(".toast, [data-once]")?.remove();
    if (next) goOn(next, result);
    else if (ends && location.pathname.startsWith(ends)) location.assign("/");
    if (undo) offerUndo(JSON.parse(undo));
    if (dialog && !stays) leave(dialog, source);
    tell(document, "timon:changed");
    return true;
  } catch (error) {
    complain(error, source);
    return false;
  } finally {
    source.ariaBusy = null;
  }
}

on("click", "button[data-call]", (button) => perform(button));
on("submit", "form[data-call]", (form, event) => {
  event.preventDefault();
  perform(form, fieldsToSend(form, event.submitter));
});
on("keydown", "textarea", (area, event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) area.form?.requestSubmit();
});

// A button with `data-saves-first` works on the saved record, so it saves that form first.
document.addEventListener("click", async (event) => {
  const button = event.target.closest?.("dialog [data-saves-first]");
  if (!button || !unsavedIn(button.closest("dialog")).length) return;
  event.stopPropagation();
  const form = document.getElementById(button.dataset.savesFirst);
  if (form.reportValidity() && (await perform(form, fieldsToSend(form), true))) button.click();
}, true);
