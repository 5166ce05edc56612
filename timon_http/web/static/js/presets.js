// Putting a preset on a column of the planner, and saving a column as one.

import { ask } from "./dialogs.js";
import { fill } from "./edits.js";
import { element } from "./elements.js";
import { on, tell } from "./listen.js";
import { menusOf } from "./planner.js";
import { Refusal } from "./server.js";

on("click", "[data-pick]", (picked) => {
  const open = picked.ariaExpanded !== "true";
  for (const each of picked.form.querySelectorAll("[data-pick]")) each.ariaExpanded = String(open && each === picked);
});

on("click", "[data-onto]", (button) => {
  const [preset, settings, column] = [button.closest(".preset"), button.closest(".settings"), button.dataset.onto];
  const skipped = [];
  for (const menu of menusOf(settings, column)) {
    const saved = preset.querySelector(`data[data-role=${menu.dataset.role}]`);
    if (!saved) continue;
    const isNoModel = saved.value === "none" && column === "models";
    const reason = isNoModel ? "Only a fallback can be none." : saved.dataset.reason;
    if (reason) skipped.push(skip(saved.textContent, reason));
    else fill(menu, saved.value);
  }
  settings.querySelector(".skipped").replaceChildren(...(skipped.length ? ["Skipped:", ...skipped] : []));
  const pick = preset.querySelector("[data-pick]");
  pick.ariaExpanded = "false";
  pick.focus();
  tell(button.form, "input");
});

function skip(role, reason) {
  const spoken = element("span", { className: "unseen" }, `: ${reason}`);
  return element("span", { className: "tag amber", title: reason }, role, spoken);
}

on("timon:calling", "form[data-replaces]", (form, { detail: request }) => {
  const name = request.fields.name.toLowerCase();
  const taken = JSON.parse(form.dataset.replaces).find((each) => each.toLowerCase() === name);
  const { send } = request;
  if (!taken) return;
  request.send = async (fields) => {
    if (await ask(`You have a preset “${taken}”. Replace it?`, "Replace")) return send({ ...fields, replace: true });
    throw Refusal.saying(`“${taken}” is kept as it was. Choose another name.`);
  };
});
