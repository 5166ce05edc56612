// The box in which one writes to an agent.

import { keep } from "./drafts.js";
import { on } from "./listen.js";

const attempts = new WeakMap();
const hasKeyboard = matchMedia("(hover: hover)");

on("keydown", ".composer textarea", (area, event) => {
  const modified = event.shiftKey || event.ctrlKey || event.metaKey;
  if (event.key !== "Enter" || modified || event.isComposing || !hasKeyboard.matches) return;
  event.preventDefault();
  captionFiles(area.form);
  if (area.value.trim()) area.form.requestSubmit();
});

/** Files may go with no words of one's own. */
function captionFiles(form) {
  const area = form.querySelector("textarea");
  if (!area.value.trim() && form.querySelector(".queued > li")) area.value = "See what I have attached.";
}
on("click", ".composer .send", ({ form }) => captionFiles(form));

// The answer to a request may be lost. Sent again unchanged, it has the same key and counts once.
on("timon:calling", ".composer", (form, { detail: request }) => {
  const fields = JSON.stringify([request.fields, form.querySelector(".queued")?.textContent]);
  if (attempts.get(form)?.fields !== fields) {
    const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
    attempts.set(form, { fields, key, text: form.querySelector("textarea").value });
  }
  request.fields.idempotency_key = attempts.get(form).key;
});

on("timon:called", ".composer", (form, { detail: mission }) => {
  const area = form.querySelector("textarea");
  area.value = area.value.replace(attempts.get(form).text, ""); // More may have been typed since.
  attempts.delete(form);
  if (area.value) keep(form);
  if (form.dataset.call !== "missions.send") open(form.closest("[data-fragment]"), mission.id);
});

/** On the chat page a conversation has an address. Anywhere else it takes the fragment's place. */
function open(fragment, id) {
  if (fragment.parentElement.matches(".chat")) location.assign(`/chat/${id}`);
  else fragment.dataset.fragment = `/ui/fragments/conversation?id=${id}`;
}

if (hasKeyboard.matches && !location.hash) document.querySelector(".chat .composer textarea")?.focus();
