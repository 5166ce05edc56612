// A form with `data-version` saves only over what it shows. Otherwise it is drawn anew, with its edits.

import { keep } from "./drafts.js";
import { ownEdits, redo, settle } from "./edits.js";
import { element } from "./elements.js";
import { on, tell } from "./listen.js";
import { morph } from "./morph.js";
import { load } from "./server.js";
import { localise } from "./times.js";

/** The part of the version that the form has controls for. One control can have two names. */
function seen(form) {
  const shown = [...form.elements].filter((each) => !each.matches("button")).flatMap(({ name }) => name.split(/[ .]/));
  return Object.fromEntries(Object.entries(JSON.parse(form.dataset.version)).filter(([name]) => shown.includes(name)));
}

async function drawAnew(form) {
  const scope = form.closest("dialog, [data-fragment]");
  const fresh = localise(await load(scope.dataset.source ?? scope.dataset.fragment));
  if (fresh.firstElementChild.matches("[role=alert]")) return []; // The record has gone. What was typed stays.
  const edits = new Map([...scope.querySelectorAll("form")].map((each) => [each, ownEdits(each)]));
  // Or they would be left as they are, and show what is older than the version.
  for (const part of scope.querySelectorAll("[data-fragment]")) delete part.dataset.fragment;
  morph(scope, fresh.querySelector("dialog") ?? fresh);
  if (form.dataset.latest) form.dataset.version = form.dataset.latest;
  for (const each of edits.keys()) each.reset();
  for (const each of edits.keys()) settle(each);
  const covered = [...edits].flatMap(([each, own]) => redo(each, own));
  if (form.dataset.draft) keep(form);
  // Those on which a part of the form depends.
  for (const control of scope.querySelectorAll("[data-param]:checked")) tell(control, "input");
  tell(scope, "timon:drawn");
  return covered;
}

function shownBeside({ control, text }) {
  const name = control.labels[0]?.textContent.split("\n")[0] ?? control.ariaLabel ?? control.name;
  const theirs = element("pre", { className: "verbatim", tabIndex: 0, textContent: text });
  return element("details", { open: true }, element("summary", {}, `Their “${name}”, which yours would replace`), theirs);
}

on("timon:calling", "form[data-version]", (form, { target, detail: request }) => {
  if (target !== form) return;
  const { send } = request;
  request.send = async (fields) => {
    const result = await send({ ...fields, "timon-version": seen(form) }).catch(async (error) => {
      if (error.notice?.matches(".outdated")) error.notice.append(...(await drawAnew(form)).map(shownBeside));
      throw error;
    });
    if (request.stays) await drawAnew(form);
    return result;
  };
});

on("timon:restored", "form[data-version]", (form, { detail: covered }) => {
  if (!covered.length) return;
  const notice = element("div", { className: "notice amber" }, "This was changed since you began.", ...covered.map(shownBeside));
  form.querySelector("[data-refusal]").replaceChildren(notice);
});
