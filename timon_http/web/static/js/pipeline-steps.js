// A pipeline's steps as a form. They are a view of its hidden definition, which is what is saved.

import { fill } from "./edits.js";
import { on, tell } from "./listen.js";

const READERS = { depends_on: (text) => text.split(/[\s,]+/).filter(Boolean), priority: Number };

function addRow(editor, step) {
  const row = editor.querySelector("template").content.firstElementChild.cloneNode(true);
  for (const control of row.querySelectorAll("[data-key]")) fill(control, [step[control.dataset.key] ?? []].flat().join(", "));
  editor.querySelector("ol").append(row);
  return row;
}

function stepOf(row) {
  const filled = [...row.querySelectorAll("[data-key]")].filter(({ value }) => value.trim());
  const read = ({ dataset: { key }, value }) => [key, key === "description" ? value : (READERS[key] ?? String)(value.trim())];
  return Object.fromEntries(filled.map(read));
}

function write(editor) {
  const definition = editor.querySelector("[name=definition]");
  definition.value = JSON.stringify({ steps: [...editor.querySelector("ol").children].map(stepOf) }, null, 2);
  tell(definition.form, "input");
}

on("timon:drawn", "dialog", (dialog) => {
  const editor = dialog.querySelector(".step-editor:not(:has(li))");
  if (editor) for (const step of JSON.parse(editor.querySelector("[name=definition]").value).steps) addRow(editor, step);
});
on("input", ".step-editor", write);

on("click", "[data-adds-step]", (button) => {
  const editor = button.closest(".step-editor");
  const ids = [...editor.querySelectorAll("[data-key=id]")].map(({ value }) => value.trim());
  let number = ids.length + 1;
  while (ids.includes(`step-${number}`)) number += 1;
  addRow(editor, { id: `step-${number}`, depends_on: ids.slice(-1) }).querySelector("input").focus();
  write(editor);
});

on("click", "[data-removes-step]", (button) => {
  const editor = button.closest(".step-editor");
  button.closest("li").remove();
  editor.querySelector("[data-adds-step]").focus();
  write(editor);
});
