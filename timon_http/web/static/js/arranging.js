// Rearranging by hand: the editing mode, dragging widgets and tabs, and the forms that do the same.

import { complain } from "./dialogs.js";
import { on, tell } from "./listen.js";
import { call } from "./server.js";

export const stage = document.getElementById("stage");

/** Calls an operation on this page's view. Whatever comes of it, the screen is drawn afresh. */
export async function arrange(operation, fields) {
  const { view, project } = stage.dataset;
  await call(operation, { view, project, ...fields }).catch(complain);
  tell(document, "timon:changed");
}

on("click", "[data-edits]", ({ dataset: { edits } }) => {
  document.getElementById("editing").hidden = edits !== "true";
  for (const { dataset } of document.querySelectorAll(".zones-fragment, .columns-fragment, .islands-fragment")) {
    const url = new URL(dataset.fragment, location);
    url.searchParams.set("editing", edits);
    dataset.fragment = url.pathname + url.search;
  }
  tell(document, "timon:changed");
});

on("change", "select[data-arranges]", (select) => {
  arrange("widgets.arrange", JSON.parse(select.value));
  select.value = "";
});

// Dragging. The place under the pointer is marked with how the thing would land there.

let dragged = null;
let marked = null;

function mark(target, how) {
  if (marked) delete marked.dataset.drop;
  if ((marked = target)) marked.dataset.drop = how;
}

on("dragstart", "[data-drags-widget], [data-drags-content]", ({ dataset }, event) => {
  dragged = { widget: dataset.dragsWidget, content: dataset.dragsContent };
  event.dataTransfer.effectAllowed = "move";
});
document.addEventListener("dragend", () => {
  dragged = null;
  mark(null);
});

/** The middle of an island and its strip mean a tab, and elsewhere the nearest edge counts. */
function sideAt(island, { clientX, clientY, target }) {
  const box = island.getBoundingClientRect();
  const [x, y] = [(clientX - box.x) / box.width, (clientY - box.y) / box.height];
  const [side, distance] = Object.entries({ left: x, right: 1 - x, above: y, below: 1 - y }).sort((a, b) => a[1] - b[1])[0];
  return distance > 0.25 || island.contains(target) ? "tab" : side;
}

function landing(event) {
  if (dragged?.content) {
    const island = document.getElementById(event.target.closest("[data-of]")?.dataset.of) ?? event.target.closest(".island");
    if (!island) return null;
    const side = sideAt(island, event);
    const fields = { content: JSON.parse(dragged.content), island: Number(island.dataset.island), side };
    return { target: island, how: side, act: () => arrange("islands.arrange", fields) };
  }
  const zone = dragged?.widget && event.target.closest("[data-zone]");
  if (!zone) return null;
  const others = [...zone.querySelectorAll("[data-widget]")].filter((each) => each.dataset.widget !== dragged.widget);
  const above = others.filter((each) => {
    const { top, height } = each.getBoundingClientRect();
    return top + height / 2 < event.clientY;
  });
  const widgets = others.map((each) => each.dataset.widget).toSpliced(above.length, 0, dragged.widget);
  const next = others[above.length];
  const act = () => arrange("widgets.arrange", { zones: [{ name: zone.dataset.zone, widgets }] });
  return { target: next ?? zone, how: next ? "before" : "last", act };
}

for (const type of ["dragenter", "dragover"]) {
  on(type, "#stage", (_, event) => {
    const found = landing(event);
    mark(found?.target, found?.how);
    if (found) event.preventDefault();
  });
}
on("drop", "#stage", (_, event) => {
  const found = landing(event);
  if (found) event.preventDefault();
  found?.act();
});

// The forms.

function showSettings(form) {
  const { needs, takes } = form.querySelector("[name=kind]:checked").dataset;
  for (const label of form.querySelectorAll("[data-setting]")) {
    const { setting } = label.dataset;
    label.control.required = needs.split(" ").includes(setting);
    label.hidden = label.control.disabled = !label.control.required && !takes.split(" ").includes(setting);
  }
}

on("timon:drawn", "dialog:has(.island-form)", (dialog) => showSettings(dialog.querySelector("form")));
on("input", ".island-form", showSettings);
on("timon:calling", ".island-form", (form, { detail: { fields } }) => {
  fields.content = { kind: fields.kind };
  delete fields.kind;
  for (const { dataset, control } of form.querySelectorAll("[data-setting]:not([hidden])")) {
    const text = control.value.trim();
    const value = { id: Number(text), zone: text.toLowerCase().replaceAll(" ", "-") }[dataset.setting] ?? text;
    if (text) fields.content[dataset.setting] = value;
  }
});

on("timon:calling", "[data-tabs-of]", (form, { detail: { fields } }) => {
  const named = [...form.querySelectorAll("[data-tab]")].filter((input) => input.value.trim());
  const tabs = named.map((input) => ({ zone: input.dataset.tab, name: input.value.trim() }));
  fields.columns = [{ name: form.dataset.tabsOf, tabs }];
});
