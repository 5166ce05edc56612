// The address holds the view, so that Back, a reload and a link all show the same.

import { on } from "./listen.js";

/** Back and a reload come to a view that was chosen. Only a first visit takes what is remembered. */
export const isRevisit = Boolean(history.state?.visited);
history.replaceState({ visited: true }, "");

export function hold(values) {
  const url = new URL(location);
  put(url, values);
  history.replaceState(history.state, "", url);
}

export function put({ searchParams }, values) {
  for (const [name, list] of Object.entries(values)) {
    searchParams.delete(name);
    for (const value of [list].flat()) if (value !== "") searchParams.append(name, value);
  }
}

on("timon:selected", "[role=tab][data-name]", (tab) => tab.closest("dialog") || hold({ tab: tab.dataset.name }));

document.addEventListener("DOMContentLoaded", () => {
  const name = new URL(location).searchParams.get("tab");
  [...document.querySelectorAll("[role=tab][data-name]")].find((tab) => tab.dataset.name === name)?.click();
});
