// A model that a picker or a menu does not list: what is typed becomes one more choice.

import { show } from "./dialogs.js";
import { fill } from "./edits.js";
import { copyOf } from "./elements.js";
import { on, tell } from "./listen.js";

on("input", ".typed-model :is(select, [type=text])", (control) => {
  const row = control.closest(".typed-model");
  const choice = row.querySelector("[data-takes]");
  const [backend, model] = [row.querySelector("select").value, row.querySelector("[type=text]").value.trim()];
  choice.value = `${backend} ${model}`;
  choice.dataset.says = model || backend;
  if (choice.type === "radio") choice.checked = true;
  tell(choice, "input");
});

// Enter would press the form's first button, which is another model.
on("keydown", ".typed-model [type=text]", (field, event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  field.closest(".typed-model").querySelector("[data-takes]").click();
});

const before = new WeakMap();

/** "Other model" is never a menu's value. This goes first, so that no draft or form sees it. */
function watch(event) {
  const menu = event.target;
  if (!menu.matches?.("select:has([data-other])")) return;
  const separator = menu.selectedOptions[0].dataset.other;
  if (separator === undefined) return before.set(menu, menu.value);
  menu.value = before.get(menu) ?? menu.options[0].value;
  askFor(menu, separator);
}

async function askFor(menu, separator) {
  const dialog = copyOf("other-model");
  const { backend, model } = dialog.querySelector("form").elements;
  for (const { label } of menu.querySelectorAll("optgroup")) {
    backend.add(new Option(label, label, false, label === menu.value.split(separator)[0]));
  }
  const used = await show(dialog);
  menu.focus();
  if (!used) return;
  fill(menu, backend.value + separator + model.value.trim());
  tell(menu, "input");
}

for (const type of ["focusin", "input"]) document.addEventListener(type, watch, { capture: true });
