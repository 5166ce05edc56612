// The numbers on the task form's tabs, and its summary.

import { on } from "./listen.js";
import { STYLES } from "./times.js";

/** How many things a control holds. */
function held(control) {
  const value = control.value.trim();
  if (control.dataset.counts === "lines") return value.split("\n").filter((line) => line.trim()).length;
  return value ? 1 : 0;
}

function said(control) {
  if (control.type === "datetime-local") return control.value && STYLES.date(new Date(control.value));
  return control.dataset.says ?? control.selectedOptions?.[0].text ?? control.value;
}

function summarise(form) {
  for (const panel of form.querySelectorAll("[role=tabpanel]")) {
    const controls = [...panel.querySelectorAll("[data-counts], input:checked")];
    const files = panel.querySelectorAll(".attachment").length;
    const count = controls.reduce((sum, control) => sum + held(control), files);
    form.querySelector(`#${panel.id}-tab .count`).textContent = count || "";
  }
  for (const line of form.querySelectorAll("[data-repeats]")) {
    const controls = [...form.querySelectorAll(`[name="${line.dataset.repeats}"]`)];
    const set = controls.filter((each) => each.checked || !["radio", "checkbox"].includes(each.type));
    line.textContent = set.map(said).filter(Boolean).join(", ") || line.dataset.otherwise;
  }
  form.querySelector("[data-time-zone]").textContent = Intl.DateTimeFormat().resolvedOptions().timeZone;
}

for (const type of ["input", "timon:drawn"]) {
  on(type, ".task-form", (dialog) => summarise(dialog.querySelector("form")));
}

on("click", "[data-clear]", (button) => {
  document.getElementById(button.dataset.clear).value = "";
  summarise(button.form);
});

// Enter in the filter of the dependencies must not create the task.
on("keydown", ".task-form [type=search]", (_, event) => event.key === "Enter" && event.preventDefault());
