// Puts islands and columns at their size, and lets their edges be moved. A page's own markup may
// carry no style, so the sizes come as data.

import { arrange, stage } from "./arranging.js";
import { on } from "./listen.js";

const main = document.getElementById("main");
const boxOf = (part) => part.dataset.box.split(" ").map(Number);
const within = (value, low, high) => Math.round(Math.min(Math.max(value, low), high));
let move = null; // An edge that the pointer has moved, until its new place is saved or drawn.

function put(part, box) {
  ["--x", "--y", "--w", "--h"].forEach((name, at) => part.style.setProperty(name, `${box[at]}%`));
  if (part.matches(".page-pane")) put(main, box);
}

function place() {
  if (move?.isAhead()) return;
  for (const part of stage.querySelectorAll("[data-box]")) put(part, boxOf(part));
  for (const line of stage.querySelectorAll(".divider")) line.style.setProperty("--share", line.ariaValueNow / 100);
  for (const column of stage.querySelectorAll("[data-width]")) column.style.setProperty("--width", `${column.dataset.width}px`);
  const page = stage.querySelector(".page-pane");
  main.hidden = page?.hidden ?? false;
  Object.assign(main.dataset, { tab: "page", of: page?.dataset.of ?? "" });
}

/** Each kind of edge reads its value from the pointer, shows it, and saves it. */
function divider(line) {
  const axis = line.matches(".row-divider") ? 0 : 1;
  const pair = boxOf(line);
  const [start, size, now] = [pair[axis], pair[axis + 2], Number(line.ariaValueNow)];
  const inside = (box) => [0, 1].every((at) => box[at] > pair[at] - 0.1 && box[at] + box[at + 2] < pair[at] + pair[at + 2] + 0.1);
  return {
    step: (steps) => within(now + 5 * steps, 5, 95),
    read({ clientX, clientY }) {
      const { x, y, width, height } = stage.getBoundingClientRect();
      const at = 100 * (axis ? (clientY - y) / height : (clientX - x) / width);
      return within((100 * (at - start)) / size, 5, 95);
    },
    show(share) {
      const moved = (edge) => {
        const at = (100 * (edge - start)) / size;
        return start + (size / 100) * (at < now ? (at * share) / now : 100 - ((100 - at) * (100 - share)) / (100 - now));
      };
      for (const part of stage.querySelectorAll("[data-box]")) {
        const box = boxOf(part);
        const [from, to] = [moved(box[axis]), moved(box[axis] + box[axis + 2])];
        if (inside(box)) put(part, box.with(axis, from).with(axis + 2, to - from));
      }
      line.style.setProperty("--share", share / 100);
    },
    save: (share) => arrange("islands.resize", { divider: line.dataset.divider, share }),
  };
}

function columnEdge(line) {
  const { column: name, field, grows } = line.dataset;
  const { left, right } = line.parentElement.getBoundingClientRect();
  return {
    step: (steps) => within(Number(line.ariaValueNow) + 20 * steps * grows, 200, 800),
    read: ({ clientX }) => within(grows > 0 ? clientX - left : right - clientX, 200, 800),
    show: (width) => line.parentElement.style.setProperty("--width", `${width}px`),
    save: (width) => arrange("widgets.arrange", { columns: [{ name, [field]: width }] }),
  };
}

const edgeOf = (line) => (line.matches(".divider") ? divider(line) : columnEdge(line));

on("pointerdown", ".divider, .sash", (line, event) => {
  const edge = edgeOf(line);
  let value = null;
  const before = line.ariaValueNow;
  const own = (move = { isAhead: () => true });
  event.preventDefault();
  line.setPointerCapture(event.pointerId);
  line.onpointermove = (moved) => edge.show((value = edge.read(moved)));
  line.onlostpointercapture = async () => {
    line.onpointermove = null;
    // The event stream can draw this change, and later ones, before the answer comes.
    own.isAhead = () => line.isConnected && line.ariaValueNow === before;
    if (value !== null) await edge.save(value);
    if (move === own) move = null;
  };
});

on("keydown", ".divider, .sash", (line, event) => {
  const steps = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
  if (!steps) return;
  event.preventDefault();
  const edge = edgeOf(line);
  edge.save(edge.step(steps));
});

on("focusin", "[data-of]", ({ dataset }) => {
  const island = document.getElementById(dataset.of);
  if (island && !island.matches(".focused")) arrange("islands.show", { tab: dataset.tab });
});

on("timon:drawn", "#stage", (_, { target }) => target.matches(".islands-fragment, .columns-fragment") && place());
place();
