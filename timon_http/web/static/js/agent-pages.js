// An agent's page may say two things: how tall it is, and once, its answer.

import { complain } from "./dialogs.js";
import { tell } from "./listen.js";
import { call } from "./server.js";

const answered = new WeakSet();

addEventListener("message", ({ source, data }) => {
  // Every sandbox has the origin "null", so a page is known by its window.
  const frame = [...document.querySelectorAll(".document-card iframe")].find((each) => each.contentWindow === source);
  if (!frame) return;
  if (Number.isFinite(data?.height)) frame.style.height = `${data.height + 1}px`;
  if (data?.answer !== undefined && frame.dataset.answers && !answered.has(frame)) submit(frame, data.answer);
});

async function submit(frame, data) {
  answered.add(frame);
  try {
    await call("cards.answer", { id: frame.dataset.answers, choice: "submit", data });
    tell(document, "timon:changed");
  } catch (error) {
    complain(error, frame);
    answered.delete(frame);
  }
}
