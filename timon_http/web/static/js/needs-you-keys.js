// The arrow keys move between the entries of "Needs you". Tab goes on to an entry's buttons.

import { on } from "./listen.js";

on("keydown", ".needs > li", (entry, event) => {
  const { previousElementSibling, nextElementSibling, parentElement: list } = entry;
  const to = { ArrowUp: previousElementSibling, ArrowDown: nextElementSibling, Home: list.firstElementChild, End: list.lastElementChild }[event.key];
  if (!to || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  to.querySelector("a.title")?.focus();
});
