// A schedule's menu and time of day, which write its cron and follow it.

import { on, tell } from "./listen.js";

const partsOf = (timing) => [timing.querySelector("select"), timing.querySelector("input"), timing.nextElementSibling.querySelector("[name=cron]")];

function follow(timing) {
  const [menu, time, cron] = partsOf(timing);
  const fields = cron.value.trim().split(/\s+/);
  const fits = ({ value }) => value && fields.length === 5 && value.split(" ").every((each, at) => each === fields[at] || ("MH".includes(each) && /^\d\d?$/.test(fields[at])));
  menu.value = [...menu.options].find(fits)?.value ?? "";
  time.disabled = !menu.value.includes("M");
  if (!time.disabled) time.value = [fields[1], fields[0]].map((each) => each.replace("*", "0").padStart(2, "0")).join(":");
}

on("input", ".timing", (timing) => {
  const [menu, time, cron] = partsOf(timing);
  if (!menu.value || !time.value) return;
  const [hour, minute] = time.value.split(":").map(Number);
  cron.value = menu.value.replace("M", minute).replace("H", hour);
  time.disabled = !menu.value.includes("M");
  tell(cron.form, "input");
});

const followAll = (scope) => scope.querySelectorAll(".timing").forEach(follow);
on("input", "[name=cron]", ({ form }) => followAll(form));
on("timon:drawn", "dialog", followAll);
