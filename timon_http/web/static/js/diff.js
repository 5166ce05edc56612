// The diff on a task's page. It stays on the commit that was drawn, until its reader asks for a newer one.

import { complain } from "./dialogs.js";
import { refresh } from "./fragments.js";
import { on, tell } from "./listen.js";
import { call, load, Refusal } from "./server.js";

const read = new WeakSet();
let awaited;

export const shownChanges = () => document.querySelector("#diff .changed-files");

function noteReading() {
  const changes = shownChanges();
  if (!changes?.querySelector(".diff") || read.has(changes) || document.hidden || changes.closest("[hidden]")) return;
  read.add(changes);
  // If this is lost, the next diff since a look only shows more.
  call("reviews.seen", { id: changes.dataset.task, commit: changes.dataset.after }).catch(() => {});
}

function offerNewer() {
  const [notice, changes, diff] = [document.getElementById("newer"), shownChanges(), document.getElementById("diff")];
  if (!notice || diff.ariaBusy) return;
  const { commit } = notice.dataset;
  const behind = commit && commit !== changes?.dataset.after;
  notice.hidden = !behind || !read.has(changes);
  if (behind && notice.hidden && awaited !== commit) {
    awaited = commit;
    refresh(diff);
  }
}

function update() {
  noteReading();
  offerNewer();
}

// Not at once: a fragment counts as busy until its listeners have run.
for (const type of ["timon:drawn", "visibilitychange"]) document.addEventListener(type, () => queueMicrotask(update));
on("timon:selected", "#work-diff-tab", update);

// What is approved is what was on the screen. If other work waits by now, Timon refuses.
on("timon:calling", "[data-approves]", (_, { detail: request }) => {
  if (read.has(shownChanges())) request.fields.commit = shownChanges().dataset.after;
});

on("click", "[data-unfold]", async (button) => {
  if (button.ariaBusy) return;
  button.ariaBusy = "true";
  try {
    const content = (await load(button.dataset.unfold)).firstElementChild;
    if (content.matches("[role=alert]")) throw new Refusal(content);
    button.parentElement.replaceWith(content);
    content.focus({ preventScroll: true });
    tell(content, "timon:drawn");
  } catch (error) {
    complain(error, button);
  }
  button.ariaBusy = null;
});

/** Only the code changes, so that the comments and the focus stay. A refusal leaves it plain. */
async function colour(code) {
  nearing.unobserve(code);
  const address = code.dataset.colours;
  delete code.dataset.colours;
  const fresh = await load(address).catch(() => null);
  const plain = code.querySelectorAll(".row > *");
  fresh?.querySelectorAll(".row > *").forEach((line, at) => plain[at].replaceWith(line));
}

const nearing = new IntersectionObserver(
  (entries) => entries.forEach(({ isIntersecting, target }) => isIntersecting && target.dataset.colours && colour(target)),
  { rootMargin: "100% 0px" },
);
document.addEventListener("timon:drawn", () => document.querySelectorAll("[data-colours]").forEach((code) => nearing.observe(code)));

on("click", ".file-list a", (link) => (document.getElementById(link.hash.slice(1)).open = true));

// A file's code is one stop of the Tab key, however long it is. The arrows go from line to line.
on("keydown", ".commentable .code", (code, event) => {
  const { target, key } = event;
  if (!target.matches(".code, .row") || event.altKey || event.ctrlKey || event.metaKey) return;
  const rows = [...code.querySelectorAll(".row")];
  const stops = rows.filter((row) => !row.matches(".sides > .same:first-child"));
  const at = stops.indexOf(target);
  const to = { ArrowDown: at + 1, j: at + 1, ArrowUp: at - 1, k: at - 1, Home: 0, End: stops.length - 1 }[key];
  if (!stops[to]) return;
  event.preventDefault();
  focusLine(stops[to]);
});

export function focusLine(row) {
  row.tabIndex = -1;
  row.focus();
}
