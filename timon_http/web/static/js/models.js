// A model that the picker does not list: what is typed becomes the value of one more choice.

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
