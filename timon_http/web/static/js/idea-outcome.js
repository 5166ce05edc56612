// An idea's outcome: one at most, and a warning when saving it would tell nobody.

import { fieldsToSend } from "./calls.js";
import { settle } from "./edits.js";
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

on("timon:called", "form.outcome", (form) => (form.querySelector("output").value = "Saved."));

// The dialog's Save saves all that it shows.
on("timon:calling", "#idea-form", (_, { detail: request }) => {
  const [outcome, { send }] = [document.querySelector("form.outcome"), request];
  if (!outcome) return;
  Object.assign(request.fields, fieldsToSend(outcome));
  request.send = async (fields) => {
    const idea = await send(fields);
    settle(outcome);
    return idea;
  };
});
