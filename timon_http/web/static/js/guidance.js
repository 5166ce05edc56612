// Being led: to a page by a card or the tour, and through the setup.

import { on } from "./listen.js";
import { call } from "./server.js";

const REMINDER = 10_000; // Milliseconds.

on("timon:called", "[data-go]", ({ dataset }, { detail: result }) => {
  location.assign(dataset.go.replace(/\{(\w+)\}/, (_, field) => result[field]));
});

// An admin hears of everyone's tours, and a browser may have several tabs.
document.addEventListener("timon:event", ({ detail: { kind, data } }) => {
  const own = document.getElementById("tour-notice")?.dataset.tour;
  if (kind === "screen.led" && !document.hidden && own === String(data.mission_id)) location.assign(data.path);
});

on("timon:calling", "[data-reminds]", ({ dataset }) => {
  const reminder = document.getElementById(dataset.reminds);
  reminder.hidden = false;
  setTimeout(() => (reminder.hidden = true), REMINDER);
});

on("timon:calling", "[data-portrait-of]", (form, { target, detail: request }) => {
  if (target !== form) return;
  const answer = request.send;
  request.send = async (fields) => {
    const reader = new FileReader();
    reader.readAsDataURL(form.querySelector("[type=file]").files[0]);
    await new Promise((resolve) => (reader.onloadend = resolve));
    await call("avatars.set", { name: form.dataset.portraitOf, data_url: reader.result });
    return answer(fields);
  };
});
