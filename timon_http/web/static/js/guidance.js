// Being led: to a page by the tour, and through the setup.

import { dataUrlOf } from "./files.js";
import { on } from "./listen.js";
import { call } from "./server.js";

const REMINDER = 10_000; // Milliseconds.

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
    const [file] = form.querySelector("[type=file]").files;
    await call("avatars.set", { name: form.dataset.portraitOf, data_url: await dataUrlOf(file) });
    return answer(fields);
  };
});
