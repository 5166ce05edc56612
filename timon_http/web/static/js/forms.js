// What the forms of parts/forms.html do beyond calling their operation.

import { complain, show } from "./dialogs.js";
import { isUnsaved, settleUntouched } from "./edits.js";
import { dataUrlOf } from "./files.js";
import { on, tell } from "./listen.js";
import { call } from "./server.js";
import { localise } from "./times.js";

/** A fieldset with `data-when` counts only while that control has one of the values in `data-is`. */
function foldFieldsets() {
  for (const part of document.querySelectorAll("fieldset[data-when]")) {
    const { value } = part.form.elements[part.dataset.when];
    part.hidden = part.disabled = !part.dataset.is.split(" ").includes(value);
    settleUntouched(part.form);
  }
}
document.addEventListener("timon:drawn", foldFieldsets);
on("change", "select", foldFieldsets);

// An account that may only look gets the same form, with nothing to type in.
on("timon:drawn", "[data-read-only]", (scope) => {
  for (const control of scope.querySelectorAll("input, select, textarea, [data-clear]")) control.disabled = true;
});

// Some operations replace the record of that name, which a form called "New" must not do.
on("input", "[data-taken]", (input) => {
  const name = input.value.trim();
  const taken = JSON.parse(input.dataset.taken).some((each) => each.toLowerCase() === name.toLowerCase());
  input.setCustomValidity(taken ? `${name} exists already. Edit it, or choose another name.` : "");
});

// A field with `data-path="input.bug.title"` is one value inside an argument that is an object.
on("timon:calling", "form", (form, { detail: request }) => {
  for (const input of form.querySelectorAll("[data-path]")) {
    const keys = input.dataset.path.split(".");
    const last = keys.pop();
    const within = (object, key) => (Object.hasOwn(object, key) ? object[key] : (object[key] = Object.create(null)));
    keys.reduce(within, request.fields)[last] = input.value;
  }
});

const say = (form, text) => form.querySelector("[data-saved-sign]")?.replaceChildren(text);
on("timon:called", "form", (form, { target }) => target === form && say(form, isUnsaved(form) ? "Not saved yet." : "Saved."));
for (const type of ["input", "timon:restored"]) on(type, "form", (form) => say(form, isUnsaved(form) ? "Not saved yet." : ""));
on("reset", "form", (form) => say(form, ""));
on("click", "[type=reset]", ({ form }) => form.querySelector("[data-refusal]")?.replaceChildren());

// It waits until the dialog that asked has closed, and has given the focus back.
document.addEventListener("timon:report", ({ detail }) => setTimeout(() => show(localise(detail).firstElementChild)));

on("focusin", "[data-select]", (field) => field.select());

on("change", "[data-picture-of]", async (input) => {
  const [file] = input.files;
  if (!file) return;
  try {
    await call("avatars.set", { name: input.dataset.pictureOf, data_url: await dataUrlOf(file) });
    tell(document, "timon:changed");
  } catch (error) {
    complain(error, input);
  }
  input.value = "";
});
