// A log grows at its end: the marker there is replaced by what has come since, and a new marker.

import { isAtEnd } from "./elements.js";
import "./fragments.js";
import { load } from "./server.js";
import { localise } from "./times.js";

const fetching = new WeakSet();
const markers = (pace) => document.querySelectorAll(`[data-follow][data-pace=${pace}]`);

async function follow(marker) {
  if (fetching.has(marker) || document.hidden) return;
  fetching.add(marker);
  const fresh = await load(marker.dataset.follow).catch(() => null);
  fetching.delete(marker);
  if (!marker.isConnected) return; // The turn has ended meanwhile.
  if (!fresh) return (marker.dataset.pace = "soon");
  const log = marker.closest("[role=log]");
  const following = isAtEnd(log);
  marker.replaceWith(localise(fresh));
  if (following) log.scrollTop = log.scrollHeight;
  markers("now").forEach(follow);
}

// Output makes no events, so a live log is asked for.
setInterval(() => ["now", "soon"].forEach((pace) => markers(pace).forEach(follow)), 1000);
setInterval(() => document.querySelectorAll("[data-follow]:has(.partial)").forEach(follow), 300);

// A log at rest may wake whenever the part of the page that holds it has changed.
document.addEventListener("timon:drawn", ({ target }) => {
  for (const marker of target.querySelectorAll("[data-follow]")) {
    if (marker.parentElement !== target) marker.dataset.pace = "soon";
    else if (marker.dataset.pace !== "on-event") target.closest("[role=log]").scrollTop = 2 ** 30;
  }
});
