// The editor of a workflow: a node's settings as one argument, and no typing lost to a click.

import { ask } from "./dialogs.js";
import { settle } from "./edits.js";
import { on } from "./listen.js";

const READERS = {
  integer: (text) => (text.trim() ? Number(text) : null),
  boolean: (text) => text === "true",
  array: (text) => text.split("\n").map((line) => line.trim()).filter(Boolean),
  string: (text) => (text.trim() ? text : null),
};

on("timon:calling", "form", (form, { detail: { fields } }) => {
  for (const { name, dataset } of form.querySelectorAll("[data-setting-type]:enabled")) {
    fields.settings ??= {};
    if (name in fields) fields.settings[name.replace("settings.", "")] = READERS[dataset.settingType](fields[name]);
  }
  for (const name of Object.keys(fields)) if (name.startsWith("settings.")) delete fields[name];
});

const unsaved = new WeakSet();
on("input", "form[data-node]", (form) => unsaved.add(form));
on("timon:called", "form[data-node]", (form) => unsaved.delete(form));

// What a redraw changes in a form without edits has been seen, and is nobody's edit.
document.addEventListener("timon:drawn", () => {
  const form = document.querySelector("form[data-node]");
  if (!form || unsaved.has(form)) return;
  form.dataset.version = form.dataset.latest;
  settle(form);
});

document.addEventListener("click", async (event) => {
  const button = event.target.closest?.("[data-leaves]");
  const form = document.querySelector("form[data-node]");
  if (!button || !unsaved.has(form)) return;
  event.stopPropagation();
  if (!(await ask("This node has changes that are not saved.", "Go on without them"))) return;
  unsaved.delete(form);
  form.reset();
  settle(form);
  button.click();
}, true);
