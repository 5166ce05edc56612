// The form that steers a chain says when its message arrives.

import { keep } from "./drafts.js";
import { on } from "./listen.js";

const sent = new WeakMap();

on("timon:calling", ".steer-form", (form, { detail: request }) => {
  sent.set(form, request.fields.message);
  form.querySelector("output").value = "";
});

on("timon:called", ".steer-form", (form, { detail: steered }) => {
  const area = form.elements.message;
  area.value = area.value.replace(sent.get(form), ""); // More may have been typed since.
  if (area.value) keep(form);
  form.querySelector("output").value = steered.sentence;
});
