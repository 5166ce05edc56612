// Comments in the diff. The live list in the tab Review is copied under the lines, so no code is drawn again.

import { focusLine, shownChanges } from "./diff.js";
import { discard, drafted, keep } from "./drafts.js";
import { copyOf, element } from "./elements.js";
import { on, tell } from "./listen.js";
import { morph } from "./morph.js";

const copies = new Map(); // By the id of the thread.
const forms = new Map(); // By the key of the draft.
const sent = new WeakMap();

/** The line of this diff that a place is, or else its file. */
function locate(changes, { commit, file: path, line, side, lineNow }) {
  const { before, after, since } = changes.dataset;
  const file = [...changes.querySelectorAll(".diff")].find(({ dataset }) => [dataset.file, dataset.oldFile].includes(path));
  const row = (side, number) => (number ? file?.querySelector(`.row[data-${side}="${number}"]`) : null);
  if (commit === after) return { file, row: row("new", line) };
  if (commit === before) return { file, row: row("old", line) };
  // `lineNow` counts in the latest work, and on the old side in the base.
  const fits = document.getElementById("newer").dataset.commit === after && !(since && side === "old");
  return { file, row: fits ? row(side, lineNow) : null };
}

function put(item, changes, place) {
  const { file, row } = locate(changes, place);
  const line = row?.closest(".sides") ?? row;
  if (line && !line.nextElementSibling?.matches(".threads")) line.after(element("div", { className: "threads" }));
  const slot = line ? line.nextElementSibling : (file ?? changes).querySelector(".threads");
  if (item.parentElement === slot) return;
  slot.insertBefore(item, item.matches("form") ? null : slot.querySelector(":scope > form"));
}

function copyThreads(changes) {
  const threads = [...document.getElementById("comments").children];
  for (const [id, copy] of copies) {
    if (threads.some((each) => each.id === id)) continue;
    copy.remove();
    copies.delete(id);
  }
  for (const thread of threads) {
    const fresh = thread.cloneNode(true);
    for (const each of [fresh, ...fresh.querySelectorAll("[id]")]) each.id += "-in-diff";
    if (copies.has(thread.id)) morph(copies.get(thread.id), fresh);
    else copies.set(thread.id, fresh);
    put(copies.get(thread.id), changes, thread.dataset);
  }
  for (const link of changes.querySelectorAll(".file-list a")) {
    const unresolved = document.getElementById(link.hash.slice(1)).querySelectorAll(".comment:not([id*=resolved])");
    link.querySelector(".count").textContent = unresolved.length || "";
  }
}

function formFor(key) {
  if (forms.has(key)) return forms.get(key);
  const form = copyOf("new-comment");
  const place = key.slice(key.indexOf("{"));
  const { file, line, commit } = JSON.parse(place);
  Object.assign(form.dataset, { draft: key, with: place });
  form.querySelector("label span").textContent = `Comment on ${file}:${line} at ${commit.slice(0, 7)}`;
  return forms.set(key, form).get(key);
}

function arrange() {
  const changes = shownChanges();
  if (!changes) return;
  copyThreads(changes);
  if (changes.matches(".commentable")) drafted(`comment-${changes.dataset.task}-`).forEach(formFor);
  for (const form of forms.values()) put(form, changes, JSON.parse(form.dataset.with));
  tell(changes, "timon:placed");
}

function close(form) {
  const line = form.parentElement?.previousElementSibling;
  const row = line?.matches(".row") ? line : [...(line?.querySelectorAll(":scope > .row") ?? [])].at(-1);
  if (row && form.contains(document.activeElement)) focusLine(row);
  discard(form);
  forms.delete(form.dataset.draft);
  form.remove();
}

const closeEmpty = () => [...forms.values()].filter((form) => !form.elements.text.value).forEach(close);

function commentOn(row) {
  const { task, before, after } = shownChanges().dataset;
  const { file, oldFile } = row.closest(".diff").dataset;
  const place = row.dataset.new
    ? { file, line: Number(row.dataset.new), commit: after }
    : { file: oldFile, line: Number(row.dataset.old), commit: before };
  if (!place.commit) return;
  closeEmpty();
  const form = formFor(`comment-${task}-${JSON.stringify({ id: Number(task), ...place })}`);
  arrange();
  form.elements.text.focus();
}

document.addEventListener("timon:drawn", arrange);

on("timon:drawn", "dialog:has([data-unsaved])", (dialog) => {
  const boxes = [...document.querySelectorAll(":is(.comment-form, .reply-form) textarea")];
  dialog.querySelector("[data-unsaved]").hidden = !boxes.some((box) => box.value.trim());
});

// A drag or a double click selects code.
on("click", ".commentable .row", (row, { detail: clicks }) => {
  if (clicks > 1) closeEmpty();
  else if (!row.contains(getSelection().focusNode) || getSelection().isCollapsed) commentOn(row);
});
on("keydown", ".commentable .row", (row, event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  commentOn(row);
});
on("click", "[data-discard]", (button) => close(button.form));
on("keydown", ".comment-form", (form, { key }) => key === "Escape" && !form.elements.text.value && close(form));

on("timon:calling", ".comment-form, .reply-form", (form, { detail: request }) => sent.set(form, request.fields.text));
on("timon:called", ".comment-form, .reply-form", (form, { target }) => {
  if (target !== form) return;
  // A reply's form is on the page twice, and both may hold its draft.
  const twins = [...document.forms].filter((each) => each.dataset.draft === form.dataset.draft);
  for (const { elements } of twins) elements.text.value = elements.text.value.replace(sent.get(form), "");
  if (form.elements.text.value) keep(form); // More was typed meanwhile.
  else if (form.matches(".comment-form")) close(form);
});
on("timon:restored", ".reply-form", (form) => form.elements.text.value && (form.closest("details").open = true));
