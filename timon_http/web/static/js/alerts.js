// Notifications as they arrive, and the dot on the bell for those that this browser has not listed.

import { on } from "./listen.js";
import { load } from "./server.js";
import { localise } from "./times.js";

const MOST = 3;
const STAY = 10_000; // Milliseconds. That of a card stays until it is answered.
const SEEN = "timon:seen";
const shelf = document.getElementById("arrivals");

async function hear({ id, kind, data }) {
  if (kind === "card.answered") shelf.querySelector(`[data-card="${data.card_id}"]`)?.remove();
  if (kind === "mission.stopped") shelf.querySelectorAll(`[data-mission="${data.mission_id}"]`).forEach((each) => each.remove());
  if (!document.querySelector(".bell")?.dataset.kinds.split(" ").includes(kind)) return;
  // If this fails, the inbox still has it.
  const alert = (await load(`/ui/fragments/alert?id=${id}`).catch(() => null))?.querySelector(".alert");
  if (!alert || document.getElementById(`mission-${alert.dataset.mission}`)?.checkVisibility()) return;
  shelf.append(localise(alert));
  if (shelf.children.length > MOST) shelf.firstElementChild.remove();
  if (!alert.dataset.card) dismissLater(alert);
}

// One at a time, or a card's answer could overtake the fetching of its alert, which would then stay.
let heard = Promise.resolve();
document.addEventListener("timon:event", ({ detail }) => (heard = heard.finally(() => hear(detail))));

function dismissLater(alert) {
  setTimeout(() => (alert.matches(":hover, :focus-within") ? dismissLater(alert) : alert.remove()), STAY);
}

on("click", ".alert > button", (button) => button.parentElement.remove());

function markNews() {
  const bell = document.querySelector(".bell");
  if (!bell) return;
  if (document.querySelector(".alerts-fragment") && !document.hidden) localStorage.setItem(SEEN, bell.dataset.newest);
  bell.classList.toggle("has-news", Number(bell.dataset.newest) > Number(localStorage.getItem(SEEN)));
}

document.addEventListener("timon:drawn", markNews);
addEventListener("storage", markNews);
markNews();
