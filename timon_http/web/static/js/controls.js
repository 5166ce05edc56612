// Tabs, folds, previews, the theme and signing out.

import { complain } from "./dialogs.js";
import { parse } from "./elements.js";
import { on, tell } from "./listen.js";
import { post } from "./server.js";

const controlled = (control) => document.getElementById(control.getAttribute("aria-controls"));

function select(chosen) {
  for (const tab of chosen.parentElement.children) {
    tab.ariaSelected = String(tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    controlled(tab).hidden = tab !== chosen;
  }
  tell(chosen, "timon:selected");
}

on("click", "[role=tab]", select);
on("keydown", "[role=tab]", (tab, event) => {
  const tabs = [...tab.parentElement.children];
  const at = tabs.indexOf(tab);
  const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  const next = tabs.at(to % tabs.length);
  select(next);
  next.focus();
});

// The browser cannot point at a field in a tab or a fold that is closed.
document.addEventListener("invalid", ({ target }) => {
  target.closest("details")?.setAttribute("open", "");
  const panel = target.closest("[role=tabpanel][hidden]");
  if (panel) select(document.getElementById(`${panel.id}-tab`));
}, true);

on("click", "[aria-expanded][aria-controls]", (button) => {
  const open = button.ariaExpanded !== "true";
  button.ariaExpanded = String(open);
  controlled(button).hidden = !open;
});

on("click", "#theme", () => {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const other = (dataset.theme || system) === "dark" ? "light" : "dark";
  dataset.theme = other === system ? "" : other;
  document.cookie = `timon_theme=${dataset.theme}; path=/; max-age=31536000; samesite=lax`;
});

function signedOut() {
  sessionStorage.clear();
  location.assign("/");
}
on("click", "#sign-out", () => post("/ui/sign-out").then(signedOut, complain));

on("click", "[data-preview]", async (button) => {
  const source = document.getElementById(button.dataset.preview);
  const preview = source.nextElementSibling;
  const showing = button.ariaPressed !== "true";
  try {
    if (showing) preview.replaceChildren(parse(await post("/ui/markdown", { text: source.value })));
  } catch (error) {
    return complain(error, button);
  }
  button.ariaPressed = String(showing);
  [source.hidden, preview.hidden] = [showing, !showing];
});
