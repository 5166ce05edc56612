// A form with `data-draft` keeps its edits in this browser tab, until it is sent.

import { OWN } from "./account.js";
import { note, ownEdits, redo } from "./edits.js";
import { on, tell } from "./listen.js";

const PREFIX = `${OWN}draft:`;
const restored = new WeakSet();
const key = (form) => PREFIX + form.dataset.draft;

export function keep(form) {
  sessionStorage.setItem(key(form), JSON.stringify(ownEdits(form)));
}

export function discard(form) {
  sessionStorage.removeItem(key(form));
}

/** The keys that start so, of the drafts that this tab holds. */
export function drafted(start) {
  const keys = Object.keys(sessionStorage).filter((each) => each.startsWith(PREFIX + start));
  return keys.map((each) => each.slice(PREFIX.length));
}

function restore() {
  for (const form of document.querySelectorAll("form[data-draft]")) {
    if (restored.has(form)) continue;
    restored.add(form);
    note(form);
    tell(form, "timon:restored", redo(form, JSON.parse(sessionStorage.getItem(key(form)) ?? "[]")));
  }
}

on("input", "form[data-draft]", keep);
on("reset", "form[data-draft]", discard);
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
