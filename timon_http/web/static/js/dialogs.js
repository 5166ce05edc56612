// Dialogs, questions, enlarged pictures and the showing of refusals.

import { unsavedIn } from "./edits.js";
import { copyOf, element } from "./elements.js";
import { on, tell } from "./listen.js";
import { load, Refusal } from "./server.js";
import { localise } from "./times.js";

export function show(dialog) {
  document.body.append(dialog);
  dialog.showModal();
  tell(dialog, "timon:drawn");
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue);
    });
  });
}

export async function ask(question, verb) {
  const dialog = copyOf("question");
  dialog.querySelector("p").textContent = question;
  dialog.querySelector("[value=yes]").textContent = verb;
  return (await show(dialog)) === "yes";
}

/** Closes a dialog, but asks first if that loses edits other than those of the form `sent`. */
export async function leave(dialog, sent) {
  const loses = unsavedIn(dialog).some((form) => form !== sent);
  if (!loses || (await ask("Discard your changes? They are not saved.", "Discard"))) dialog.close();
}

// The key itself, since a browser lets a page refuse `cancel` only once. That is a phone's Back.
for (const type of ["keydown", "cancel"]) {
  document.addEventListener(type, (event) => {
    const dialog = event.target.closest?.("dialog");
    const isEscape = type === "keydown" ? event.key === "Escape" && !event.isComposing : event.target === dialog;
    if (!dialog || !isEscape || event.target.closest("option") || !unsavedIn(dialog).length) return;
    event.preventDefault();
    leave(dialog);
  }, true);
}

/** Shows a refusal in the slot of the form or dialog that met it, or else in a corner. */
export function complain(error, near) {
  if (!error.notice) throw error;
  const slotOf = (around, path) => near.closest(around)?.querySelector(path);
  const slot = near?.isConnected && (slotOf("form", "[data-refusal]") ?? slotOf("dialog", "footer [data-refusal]"));
  if (!slot) return toast(error.notice);
  slot.replaceChildren(error.notice);
  slot.scrollIntoView({ block: "nearest" });
}

export function toast(notice) {
  const toasts = document.getElementById("toasts");
  [...toasts.children].find((each) => each.textContent.includes(notice.textContent))?.remove();
  const made = copyOf("toast");
  made.firstElementChild.append(notice);
  toasts.append(made);
  toasts.togglePopover(true);
}

on("click", "[data-open]", async (button) => {
  if (button.ariaBusy) return;
  button.ariaBusy = "true";
  try {
    const content = localise(await load(button.dataset.open));
    const dialog = content.querySelector("dialog");
    if (!dialog) throw new Refusal(content.firstElementChild);
    // The dialog that opened this one is out of date once this one has acted.
    if ("instead" in button.dataset) dialog.addEventListener("timon:called", () => leave(button.closest("dialog")));
    dialog.dataset.source = button.dataset.open;
    show(dialog);
  } catch (error) {
    complain(error, button);
  }
  button.ariaBusy = null;
});
on("click", "[data-close]", (button) => leave(button.closest("dialog")));
on("click", ".toast > button", (button) => button.parentElement.remove());

on("click", ".thumbnail", (button) => {
  const { src, alt } = button.firstElementChild;
  const close = element("button", { ariaLabel: "Close" }, element("img", { src, alt: "" }));
  close.dataset.close = "";
  show(element("dialog", { className: "dialog lightbox", ariaLabel: alt.replace("Enlarge ", "") }, close));
});
