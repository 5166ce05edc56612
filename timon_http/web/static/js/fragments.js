// Keeps each fragment up to date: after the events that it names, and when its controls change.

import { OWN } from "./account.js";
import { hold, isRevisit, put } from "./address.js";
import { complain } from "./dialogs.js";
import { keepingFocus } from "./redraw-focus.js";
import { on, tell } from "./listen.js";
import { morph } from "./morph.js";
import { load } from "./server.js";
import "./event-stream.js";
import { localise } from "./times.js";

const PAUSE = 250; // Milliseconds between two drawings of one fragment, at least.
const stale = new Set();
const busy = new WeakSet();
const started = new WeakSet();

const all = () => [...document.querySelectorAll("[data-fragment]")];
const words = (text) => text.split(" ").filter(Boolean);
const address = (fragment) => new URL(fragment.dataset.fragment, location);
const memory = (fragment) => `${OWN}${location.pathname}:${fragment.id}`;

export async function refresh(fragment) {
  stale.add(fragment);
  if (busy.has(fragment)) return;
  busy.add(fragment);
  while (!document.hidden && stale.delete(fragment) && fragment.isConnected) {
    const begun = performance.now();
    await draw(fragment);
    // A server that is slow to answer is asked less often.
    await new Promise((resolve) => setTimeout(resolve, Math.max(PAUSE, performance.now() - begun)));
  }
  busy.delete(fragment);
}

async function draw(fragment) {
  const url = fragment.dataset.fragment;
  try {
    const fresh = await load(url);
    if (url !== fragment.dataset.fragment) return;
    keepingFocus(fragment, () => morph(fragment, localise(fresh)));
    tell(fragment, "timon:drawn");
  } catch (error) {
    if (!error.notice) throw error;
    const loading = fragment.querySelector(":scope > .loading");
    if (loading) loading.replaceWith(error.notice);
    else if (fragment.ariaBusy) complain(error, fragment);
  }
  fragment.ariaBusy = null;
}

function change(fragment, values) {
  const url = address(fragment);
  put(url, values);
  fragment.dataset.fragment = url.pathname + url.search;
  // As `Screen.fragment` reads them back.
  const prefix = fragment.id === document.getElementById("main").dataset.subject ? "" : `${fragment.id}.`;
  if (!fragment.closest("dialog")) hold(Object.fromEntries(Object.entries(values).map(([name, value]) => [prefix + name, value])));
  fragment.ariaBusy = "true";
  refresh(fragment);
}

function choose(fragment, values) {
  change(fragment, values);
  const { searchParams } = address(fragment);
  const kept = words(fragment.dataset.remembers).filter((name) => searchParams.has(name));
  const entries = kept.map((name) => [name, searchParams.getAll(name)]);
  if (fragment.dataset.remembers) localStorage.setItem(memory(fragment), JSON.stringify(entries));
}

/** What a page asks for wins over what the browser remembers. */
function start(fragment) {
  started.add(fragment);
  const asked = words(fragment.dataset.remembers).some((name) => address(fragment).searchParams.has(name));
  const kept = asked || isRevisit ? [] : JSON.parse(localStorage.getItem(memory(fragment)) ?? "[]");
  if (kept.length || fragment.ariaBusy) change(fragment, Object.fromEntries(kept));
}

function startNew() {
  all().filter((fragment) => !started.has(fragment)).forEach(start);
}

function fragmentOf(control) {
  return document.getElementById(control.dataset.for) ?? control.closest("[data-fragment]");
}

on("input", "[data-param]", (control) => {
  const fragment = fragmentOf(control);
  const name = control.dataset.param;
  const boxes = [...fragment.querySelectorAll(`[data-param="${name}"]:checked`)];
  const value = control.type === "checkbox" ? boxes.map((box) => box.value) : control.value;
  const { resets } = control.dataset;
  choose(fragment, { [name]: value, ...(resets && { [resets]: "" }) });
});
on("click", "[data-set]", (button) => choose(fragmentOf(button), JSON.parse(button.dataset.set)));

document.addEventListener("timon:event", ({ detail: { kind } }) => {
  all().filter((each) => words(each.dataset.on).some((start) => kind.startsWith(start))).forEach(refresh);
});
document.addEventListener("timon:changed", refreshLive);
document.addEventListener("timon:drawn", startNew);
document.addEventListener("visibilitychange", () => [...stale].forEach(refresh));

function refreshLive() {
  all().filter((fragment) => fragment.dataset.on).forEach(refresh);
}

// Some things change with no event: a time comes, the engine stops, a quota is read.
setInterval(refreshLive, 30_000);
// Nor does a model call make one, so what a running turn changes is asked for more often.
setInterval(() => {
  new Set([...document.querySelectorAll("[data-running]")].map(fragmentOf)).forEach(refresh);
}, 3000);
startNew();
