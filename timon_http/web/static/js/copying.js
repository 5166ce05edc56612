// Copy buttons, and addresses that only the browser knows in full.

import { on } from "./listen.js";

on("click", "[data-copies]", async (button) => {
  const source = button.parentElement.querySelector("code");
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
  } catch {
    // Over plain HTTP, a browser has a clipboard only for this machine's pages.
    getSelection().selectAllChildren(source);
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 2000);
});

function complete() {
  for (const code of document.querySelectorAll("[data-address]")) code.textContent = new URL(code.dataset.address, location);
}

document.addEventListener("timon:drawn", complete);
complete();
