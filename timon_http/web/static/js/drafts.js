// A form with `data-draft` keeps what was typed and chosen in this browser tab, until it is sent.

import { on, tell } from "./listen.js";

const PREFIX = "timon:draft:";
const restored = new WeakSet();
const key = (form) => PREFIX + form.dataset.draft;

export function keep(form) {
  sessionStorage.setItem(key(form), JSON.stringify([...new FormData(form)]));
}

export function discard(form) {
  sessionStorage.removeItem(key(form));
}

/** The keys that start so, of the drafts that this tab holds. */
export function drafted(start) {
  const keys = Object.keys(sessionStorage).filter((each) => each.startsWith(PREFIX + start));
  return keys.map((each) => each.slice(PREFIX.length));
}

/** A menu lists the usual values. One that it lacks is added, for the server to judge. */
export function fill(control, value) {
  if (control.options && ![...control.options].some((each) => each.value === value)) {
    control.add(new Option(value, value));
  }
  control.value = value;
}

function restore() {
  for (const form of document.querySelectorAll("form[data-draft]")) {
    if (restored.has(form)) continue;
    restored.add(form);
    for (const [name, value] of JSON.parse(sessionStorage.getItem(key(form)) ?? "[]")) {
      const control = form.elements.namedItem(name);
      if (control?.type === "checkbox") control.checked = true;
      else if (control) fill(control, value);
    }
    tell(form, "timon:restored");
  }
}

on("input", "form[data-draft]", keep);
// Not on `timon:called`: a redraw may have taken the form away by then.
on("timon:calling", "form[data-draft]", (form, { target, detail: request }) => {
  if (target !== form) return;
  const [draft, { send }] = [key(form), request];
  request.send = async (fields) => {
    const result = await send(fields);
    sessionStorage.removeItem(draft);
    return result;
  };
});
for (const type of ["timon:drawn", "timon:placed"]) document.addEventListener(type, restore);
document.addEventListener("DOMContentLoaded", restore); // After every module has set its listeners.
