// A conversation follows its newest message, unless the reader has scrolled away from it.

import { isAtEnd } from "./elements.js";
import { on, tell } from "./listen.js";

const pinned = new WeakSet();
const met = new WeakSet();
const threads = () => document.querySelectorAll(".thread[role=log]");

/** Runs whenever a message has come or has changed its size, as when its picture arrives. */
const sizes = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const thread = target.closest(".thread");
    if (!target.isConnected) sizes.unobserve(target);
    else if (pinned.has(thread)) scrollOn(thread);
  }
});

/** A form that is taller than the screen is shown from its top. */
function scrollOn(thread) {
  const card = thread.lastElementChild?.matches(".ask.open") && thread.lastElementChild;
  thread.scrollTop = card ? card.offsetTop - 12 : thread.scrollHeight;
}

function watch() {
  for (const thread of threads()) {
    if (!met.has(thread)) pinned.add(thread);
    for (const each of [thread, ...thread.children].filter((one) => !met.has(one))) {
      met.add(each);
      sizes.observe(each);
    }
  }
}

const lastTop = new WeakMap();
document.addEventListener("scroll", ({ target }) => {
  if (!target.matches?.(".thread")) return;
  if (isAtEnd(target)) pinned.add(target);
  else if (target.scrollTop < lastTop.get(target)) pinned.delete(target);
  lastTop.set(target, target.scrollTop);
}, true);

// What the reader unfolds stays where it is. What they send brings them back to the end.
on("click", ".thread :is(summary, form)", (part) => pinned.delete(part.closest(".thread")));
on("timon:called", ".conversation", (conversation, { target }) => {
  if (target.matches("form")) pinned.add(conversation.querySelector(".thread"));
});

on("click", ".fold > summary", ({ parentElement: fold }) => {
  const unread = fold.querySelector(":scope > template");
  if (!unread) return;
  unread.replaceWith(unread.content);
  tell(fold, "timon:drawn");
});

document.addEventListener("timon:drawn", watch);
document.addEventListener("DOMContentLoaded", () => {
  const linked = document.getElementById(location.hash.slice(1));
  watch();
  if (!linked?.closest(".thread")) return;
  pinned.delete(linked.closest(".thread"));
  linked.scrollIntoView();
});
