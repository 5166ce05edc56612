// The command palette's keys.

import { on } from "./listen.js";

const entriesOf = (palette) => [...palette.querySelectorAll(".entries > *")];

document.addEventListener("keydown", (event) => {
  if (event.key !== "k" || !(event.ctrlKey || event.metaKey) || event.target.closest?.(".tty")) return;
  event.preventDefault();
  if (!document.querySelector("dialog[open]")) document.getElementById("find").click();
});

/** What is listed may still be the answer to fewer letters. */
function takeFirst(palette) {
  const found = palette.querySelector("[data-fragment]");
  if (found.ariaBusy) found.addEventListener("timon:drawn", () => entriesOf(palette)[0]?.click(), { once: true });
  else entriesOf(palette)[0]?.click();
}

on("keydown", ".palette", (palette, event) => {
  const [input, entries] = [palette.querySelector("input"), entriesOf(palette)];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    const stops = [input, ...entries];
    stops.at((stops.indexOf(event.target) + step) % stops.length).focus();
  } else if (event.key === "Enter" && event.target === input && !event.isComposing) {
    event.preventDefault();
    takeFirst(palette);
  } else if (event.key === "Backspace" || /^\S$/.test(event.key)) input.focus();
});
