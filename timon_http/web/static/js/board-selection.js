// Cards that are ticked on the board, and acting on each of them.

import { ask } from "./dialogs.js";
import { element } from "./elements.js";
import { on, tell } from "./listen.js";
import { call, Refusal } from "./server.js";

const chosen = new Map(); // A task's id, and the commit that its card showed when it was ticked.
const bar = () => document.getElementById("selection");
const boxes = () => [...document.querySelectorAll("[data-selects]")];

const ACTIONS = {
  async approve(id, commit) {
    if (!commit) throw Refusal.saying("Not approved: its card showed no work that waits for approval.");
    await call("tasks.approve", { id, commit });
    return `Approved ${commit}.`;
  },
  async cancel(id) {
    const head = await call("rounds.cancel", { id });
    return String(head.id) === id ? "Cancelled." : `Cancelled, with the whole of #${head.id}.`;
  },
  async prioritise(id, _, priority) {
    return `Its priority is now P${(await call("tasks.update", { id, priority })).priority}.`;
  },
};

/** A card that moves is drawn anew, and one that is out of sight is not acted on. */
function draw() {
  if (!bar()) return;
  const shown = new Map(boxes().map((box) => [box.dataset.selects, box]));
  for (const id of chosen.keys()) if (!shown.has(id)) chosen.delete(id);
  for (const [id, box] of shown) {
    box.checked = chosen.has(id);
    if (box.checked && !chosen.get(id)) chosen.set(id, box.dataset.commit);
  }
  bar().hidden = !chosen.size && !bar().querySelector("li");
  const count = bar().querySelector("[role=status]");
  if (count.textContent !== `${chosen.size} selected`) count.textContent = `${chosen.size} selected`;
  for (const button of bar().querySelectorAll("[data-each]")) button.ariaDisabled = String(!chosen.size);
}

/** Those that were refused stay selected. */
async function actOnEach(action) {
  const [outcomes, { value: priority }] = [bar().querySelector("ul"), bar().querySelector("select")];
  outcomes.replaceChildren();
  for (const [id, commit] of [...chosen]) {
    let outcome;
    try {
      outcome = element("p", { className: "notice green" }, await action(id, commit, priority));
      chosen.delete(id);
    } catch (error) {
      if (!error.notice) throw error;
      outcome = error.notice;
    }
    outcomes.append(element("li", {}, element("a", { href: `/tasks/${id}` }, `#${id}`), outcome));
    draw();
  }
  tell(document, "timon:changed");
}

function clear() {
  chosen.clear();
  bar().querySelector("ul").replaceChildren();
  if (bar().contains(document.activeElement)) document.getElementById("columns").focus();
  draw();
}

on("change", "[data-selects]", ({ checked, dataset }) => {
  if (checked) chosen.set(dataset.selects, dataset.commit);
  else chosen.delete(dataset.selects);
  draw();
});
on("click", "[data-each]", async (button) => {
  if (!chosen.size || bar().ariaBusy) return;
  const ids = [...chosen.keys()].map((id) => `#${id}`).join(", ");
  const question = `Stop ${ids} for good? Their work is kept, and you can restart them.`;
  if (button.dataset.each === "cancel" && !(await ask(question, button.textContent))) return;
  bar().ariaBusy = "true";
  await actOnEach(ACTIONS[button.dataset.each]).finally(() => (bar().ariaBusy = null));
});
on("click", "[data-unselect]", clear);
on("keydown", "#selection, [data-selects]", (_, { key }) => key === "Escape" && clear());
document.addEventListener("timon:drawn", draw);
