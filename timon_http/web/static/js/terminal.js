// A terminal in an island. tmux does the emulation: this sends it keys, and asks what it shows.

import { rows } from "./ansi.js";
import { element, isAtEnd } from "./elements.js";
import { on } from "./listen.js";
import { call } from "./server.js";

const [QUICK, SLOW] = [40, 1000]; // Milliseconds between two looks: after a change, and at rest.
const KEYS = {
  Enter: "Enter", Tab: "Tab", Backspace: "BSpace", Escape: "Escape", Delete: "DC", Insert: "IC",
  ArrowUp: "Up", ArrowDown: "Down", ArrowLeft: "Left", ArrowRight: "Right",
  Home: "Home", End: "End", PageUp: "PPage", PageDown: "NPage",
};
const terminals = new WeakMap();

class Terminal {
  #waiting = [];
  #shown = "";
  #wanted = null;
  #wake = () => {};

  constructor(root) {
    [this.screen, this.input, this.over, this.windows] = root.children;
    this.root = root;
    this.run();
  }

  send(stroke) {
    const last = this.#waiting.at(-1);
    if (last?.text && !last.key && !last.pasted && !stroke.pasted) Object.assign(last, stroke, { text: last.text + (stroke.text ?? "") });
    else this.#waiting.push(stroke);
    this.root.scrollTop = this.root.scrollHeight;
    this.#wake();
  }

  turnTo(window) {
    this.#wanted = window;
    this.#wake();
  }

  /** One request at a time, so that keys arrive in their order. */
  async run() {
    const ask = (operation, fields) => call(`terminals.${operation}`, { project: this.root.dataset.terminal, ...fields });
    this.over.hidden = true;
    this.#waiting = [];
    try {
      await ask("open");
      for (let pause = QUICK; this.root.isConnected; pause = Math.min(pause * 1.5, SLOW)) {
        for (; this.#waiting.length; pause = QUICK) await ask("type", this.#waiting.shift());
        if (!document.hidden && this.root.checkVisibility()) {
          const window = this.#wanted;
          this.#wanted = null;
          const seen = await ask("view", { ...this.size(), window });
          if (!seen.open) return this.stop("The terminal is closed.");
          if (this.draw(seen)) pause = Math.min(pause, 4 * QUICK);
        }
        if (!this.#waiting.length) await new Promise((resolve) => setTimeout((this.#wake = resolve), pause));
      }
    } catch (error) {
      if (!error.notice) throw error;
      this.stop(error.notice);
    }
  }

  stop(reason) {
    this.over.firstElementChild.replaceChildren(reason);
    this.over.hidden = false;
  }

  /** The field that takes the keys is ten characters wide and a line high. */
  size() {
    const cell = this.input.getBoundingClientRect();
    const count = (room, each) => Math.min(Math.max(Math.floor((room - 16) / each), 2), 500);
    return { columns: count(this.root.clientWidth, cell.width / 10), rows: count(this.root.clientHeight, cell.height) };
  }

  draw(seen) {
    const text = JSON.stringify(seen);
    const selecting = !getSelection().isCollapsed && this.screen.contains(getSelection().anchorNode);
    if (text === this.#shown || selecting) return false;
    this.#shown = text;
    const following = isAtEnd(this.root);
    const cursor = element("i", { className: "cursor" });
    cursor.style.left = `${seen.cursor_column}ch`;
    this.screen.replaceChildren(...rows(seen.lines));
    this.screen.children[seen.cursor_line]?.append(cursor);
    this.windows.hidden = seen.windows.length < 2;
    this.windows.replaceChildren(...seen.windows.map((value, at) =>
      element("button", { type: "button", value, textContent: at + 1, ariaLabel: `Window ${at + 1}`, ariaPressed: String(value === seen.window) })));
    if (following) this.root.scrollTop = this.root.scrollHeight;
    return true;
  }
}

function keyOf({ key, ctrlKey, altKey, shiftKey, metaKey, isComposing }) {
  if (metaKey || isComposing || (key === "Tab" && shiftKey)) return null;
  const named = KEYS[key] ?? key.match(/^F([1-9]|1[0-2])$/)?.[0];
  const held = `${ctrlKey ? "C-" : ""}${altKey ? "M-" : ""}`;
  if (named) return held + (shiftKey && key.startsWith("Arrow") ? "S-" : "") + named;
  // Ctrl+V pastes. With both keys down, it is AltGr on some keyboards.
  return ctrlKey !== altKey && /^[a-z[\]\\_.]$/.test(key) && held + key !== "C-v" ? held + key : null;
}

const terminalOf = (part) => terminals.get(part.closest(".tty"));

on("keydown", ".tty textarea", (input, event) => {
  const key = keyOf(event);
  if (!key) return;
  event.preventDefault();
  terminalOf(input).send({ key });
});

for (const type of ["input", "compositionend"]) {
  on(type, ".tty textarea", (input, { isComposing, inputType }) => {
    if (isComposing || !input.value) return;
    terminalOf(input).send({ text: input.value, pasted: inputType === "insertFromPaste" });
    input.value = "";
  });
}

on("click", ".tty", (root, { target }) => {
  if (target.closest(".tty-over > button")) terminalOf(root).run();
  if (target.matches(".tty-windows > button")) terminalOf(root).turnTo(Number(target.value));
  if (getSelection().isCollapsed) terminalOf(root).input.focus({ preventScroll: true });
});

function startNew() {
  for (const root of document.querySelectorAll(".tty[data-terminal]")) {
    if (!terminals.has(root)) terminals.set(root, new Terminal(root));
  }
}

document.addEventListener("timon:drawn", startNew);
startNew();
