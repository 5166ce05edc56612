// A button or a form with `data-call` calls that operation, and shows its refusal.

import { ask, complain } from "./dialogs.js";
import { on, tell } from "./listen.js";
import { call } from "./server.js";

const atFirst = new WeakMap();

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
function edited(form, fields) {
  const before = atFirst.get(form) ?? {};
  return Object.fromEntries(Object.entries(fields).filter(([name, text]) => before[name] !== text));
}

/** `data-then="/agents/{name}"` is where to go afterwards, with fields of the result. */
function goOn(path, result) {
  location.assign(path.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(result[name])));
}

async function perform(source, fields = {}) {
  // Read now: the event stream may redraw the source, or take it away, before the answer comes.
  const { call: operation, with: fixed = "{}", confirm: question, then: next } = source.dataset;
  if (source.ariaBusy) return;
  if (question && !(await ask(question, source.ariaLabel ?? source.textContent))) return;
  const dialog = source.closest("dialog");
  source.ariaBusy = "true";
  try {
    // A listener may put its own `send` in place of this one.
    const request = { fields: { ...JSON.parse(fixed), ...fields }, send: (all) => call(operation, all) };
    tell(source, "timon:calling", request);
    const result = await request.send(request.fields);
    if (atFirst.has(source)) atFirst.set(source, fieldsOf(source));
    tell(source, "timon:called", result);
    (source.querySelector("[data-refusal]") ?? source.closest("[data-refusal]"))?.replaceChildren();
    source.closest(".toast, [data-once]")?.remove();
    if (next) goOn(next, result);
    if (!("stay" in source.dataset)) dialog?.close();
    tell(document, "timon:changed");
  } catch (error) {
    complain(error, source);
  }
  source.ariaBusy = null;
}

on("click", "button[data-call]", (button) => perform(button));
on("submit", "form[data-call]", (form, event) => {
  event.preventDefault();
  const fields = fieldsOf(form, event.submitter);
  perform(form, edited(form, fields));
});
on("keydown", "textarea", (area, event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) area.form?.requestSubmit();
});

function noteFirstValues() {
  for (const form of document.querySelectorAll("form[data-changes]")) {
    if (!atFirst.has(form)) atFirst.set(form, fieldsOf(form));
  }
}

document.addEventListener("timon:drawn", noteFirstValues);
noteFirstValues();
