// What a person has changed in a form: to send only that, to keep it, and to ask before it is lost.

import { on } from "./listen.js";

const atFirst = new WeakMap();
const touched = new WeakSet(); // A redraw changes a form too, and that is nobody's work.

const nameOf = (control) => control.name || control.dataset.path;
const isTick = ({ type }) => type === "checkbox" || type === "radio";
const controlsOf = (form) => [...form.elements].filter((each) => nameOf(each) && !each.matches("button, [type=file]"));
const named = (form, name) => controlsOf(form).filter((each) => nameOf(each) === name);
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** The values that count, by name. */
export function valuesOf(form) {
  const values = new Map();
  for (const control of controlsOf(form)) {
    const counts = !control.matches(":disabled") && (control.checked || !isTick(control));
    values.set(nameOf(control), [...(values.get(nameOf(control)) ?? []), ...(counts ? [control.value] : [])]);
  }
  return values;
}

/** From now on, edits are what differs from these values. */
export function settle(form, values = valuesOf(form)) {
  atFirst.set(form, values);
}

/** A script has changed it, which is nobody's edit. */
export function settleUntouched(form) {
  if (!touched.has(form)) settle(form);
}

export function note(form) {
  if (!atFirst.has(form)) settle(form);
}

export function editsOf(form) {
  note(form);
  const edits = [...valuesOf(form)].map(([name, after]) => ({ name, before: atFirst.get(form).get(name) ?? [], after }));
  return edits.filter(({ before, after }) => !same(before, after));
}

/** Not those of fields that a choice has folded away. */
export function ownEdits(form) {
  return editsOf(form).filter(({ name }) => named(form, name).some((each) => !each.matches(":disabled")));
}

export function isUnsaved(form) {
  return touched.has(form) && Boolean(ownEdits(form).length || form.querySelector("[data-unsent]"));
}

/** A menu lists the usual values. One that it lacks is added, for the server to judge. */
export function fill(control, value) {
  if (control.options && ![...control.options].some((each) => each.value === value)) {
    control.add(new Option(value, value));
  }
  control.value = value;
}

/** Makes the edits again, on a form that may be newer. Gives the texts that they cover unseen. */
export function redo(form, edits) {
  const covered = [];
  for (const { name, before, after } of edits) {
    const controls = named(form, name);
    if (controls.some(isTick)) {
      tickAgain(controls, before, after);
      continue;
    }
    controls.forEach((control, place) => {
      const isOthers = ![before[place], after[place]].includes(control.value);
      if (isOthers && control.matches("textarea")) covered.push({ control, text: control.value });
      fill(control, after[place] ?? "");
    });
  }
  touched.add(form);
  return covered;
}

/** Box by box, so that one which someone else has ticked stays ticked. */
function tickAgain(boxes, before, after) {
  for (const value of after.filter((each) => !before.includes(each))) {
    const box = boxes.find((each) => each.value === value);
    if (box) box.checked = true;
    else boxes[0].after(Object.assign(boxes[0].cloneNode(), { value, checked: true, hidden: true }));
  }
  for (const box of boxes) box.checked &&= after.includes(box.value) || !before.includes(box.value);
}

/** The forms whose edits would be lost. One with `data-draft` keeps its own. */
export function unsavedIn(scope) {
  return [...scope.querySelectorAll("form[data-call]:not([data-draft])")].filter(isUnsaved);
}

const noteAll = () => [...document.forms].forEach(note);
for (const type of ["timon:drawn", "timon:placed"]) document.addEventListener(type, noteAll);
noteAll();

for (const type of ["input", "click", "drop"]) {
  on(type, "form, [form]", (target) => touched.add(target.form ?? target));
}
addEventListener("beforeunload", (event) => unsavedIn(document).length && event.preventDefault());
