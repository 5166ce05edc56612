// The planner: which menus show, what each falls back to, and the answer that they make.

import { keep } from "./drafts.js";
import { on } from "./listen.js";

/** The menus of one column that the chosen mode has. */
export function menusOf(settings, column) {
  const menus = [...settings.querySelectorAll(`select[data-column=${column}]`)];
  return menus.filter((menu) => !menu.closest("[data-modes][hidden]"));
}

const assignments = (settings, column) =>
  menusOf(settings, column).filter((menu) => menu.value).map((menu) => `${menu.dataset.role}=${menu.value}`);
const columnsOf = (settings) => ({ models: assignments(settings, "models"), fallbacks: assignments(settings, "fallbacks") });
const groupsOf = (form) => [...form.querySelectorAll(".group .settings")];
const generalOf = (form) => form.querySelector('.settings[data-group=""]');

/** In a group, the first option is whatever the general menu comes to. */
function inherit(menu) {
  const { column, role } = menu.dataset;
  const general = menu.form.elements[`/${column}/${role}`];
  const [{ text, dataset }] = general.selectedOptions;
  menu.options[0].text = general.value ? `General: ${text}` : text;
  menu.options[0].dataset.maker = dataset.maker ?? "terminal";
}

function markUp(menu) {
  const maker = menu.selectedOptions[0].dataset.maker ?? "terminal";
  const mark = menu.previousElementSibling;
  mark.className = `mark ${maker}`;
  mark.querySelector("use").setAttribute("href", `#icon-${maker}`);
  menu.classList.toggle("chosen", menu.value !== "");
}

function unfold(group, open) {
  group.querySelector(".menus").hidden = !open;
  group.querySelector("[data-override]").textContent = open ? "Use general models" : "Override models";
}

function update(form) {
  for (const part of form.querySelectorAll("[data-modes]")) {
    part.hidden = !part.dataset.modes.split(" ").includes(form.elements.choice.value);
  }
  for (const group of groupsOf(form)) {
    group.querySelectorAll("select").forEach(inherit);
    const own = Object.values(columnsOf(group)).flat().length > 0;
    group.closest(".group").classList.toggle("own", own);
    if (own) unfold(group, true);
  }
  form.querySelectorAll(".model-menu select").forEach(markUp);
  for (const button of form.querySelectorAll("[data-saves]")) {
    const models = assignments(button.closest(".settings"), button.dataset.saves).map((each) => ["models", each]);
    button.dataset.open = button.dataset.open.replace(/\?.*/, `?${new URLSearchParams(models)}`);
  }
}

on("input", ".planner", update);
on("timon:restored", ".planner", update);

on("click", "[data-override]", (button) => {
  const group = button.closest(".settings");
  const opening = group.querySelector(".menus").hidden;
  if (!opening) for (const menu of group.querySelectorAll("select")) menu.value = "";
  unfold(group, opening);
  keep(button.form);
  update(button.form);
});

/** Of the parts that stay, those whose words the person has changed. */
function editsOf(form, drop) {
  const isChanged = (words) => [...words.querySelectorAll(".input")].some((field) => field.value !== field.defaultValue);
  const parts = [...form.querySelectorAll("[data-edits]")].filter(isChanged).map((words) => {
    const [title, description, criteria] = [...words.querySelectorAll(".input")].map((field) => field.value);
    return { part: words.dataset.edits, title, description, acceptance: criteria.split("\n").filter((line) => line.trim()) };
  });
  return parts.filter(({ part }) => !drop.includes(part));
}

on("timon:calling", ".planner", (form, { target, detail: request }) => {
  if (target !== form) return;
  const { id, choice, project } = request.fields;
  const groups = groupsOf(form).map((group) => ({ name: group.dataset.group, ...columnsOf(group) }));
  const drop = [...form.querySelectorAll("[data-part]:checked")].map((box) => box.dataset.part);
  request.fields = { id, choice, data: { ...columnsOf(generalOf(form)), groups, drop, edit: editsOf(form, drop), project: project || null } };
});
