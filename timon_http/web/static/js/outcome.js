// An idea's outcome: one at most, and a warning when saving it would tell nobody.

import { on } from "./listen.js";

const chosen = (form) => form.querySelector("[name=resolution]:checked")?.value ?? "";

function warn(form) {
  form.querySelector("#same-outcome").hidden = !chosen(form) || chosen(form) !== form.dataset.saved;
}

on("input", "form.outcome", (form, { target }) => {
  if (target.name === "resolution") {
    for (const box of form.elements.resolution) box.checked &&= box === target;
    if (chosen(form) !== "duplicate") form.elements.duplicate_of.value = "";
  }
  form.querySelector("output").value = "";
  warn(form);
});
on("focusin", "form.outcome textarea", (area) => warn(area.form));

on("timon:called", "form.outcome", (form, { detail: idea }) => {
  form.dataset.saved = idea.resolution ?? "";
  form.querySelector("#same-outcome").hidden = true;
  form.querySelector("output").value = "Saved.";
  if (idea.done) document.getElementById("idea-form").elements.progress.value = "done";
});
