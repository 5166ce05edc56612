// Makes a live tree equal to a fresh one in place, so that focus, scrolling and typing survive.

const REFUSAL = Symbol(); // The key of the slot for a refusal. An element has one such child at most.

export function morph(live, fresh) {
  const wanted = [...fresh.childNodes];
  const keys = new Set(wanted.map(keyOf));
  const keyed = new Map();
  for (const child of [...live.children].filter(keyOf)) {
    if (keys.has(keyOf(child))) keyed.set(keyOf(child), child);
    else child.remove();
  }
  let next = live.firstChild;
  for (const node of wanted) {
    // Text in the way would have an element moved or replaced, and either takes its focus.
    while (node.nodeType === Node.ELEMENT_NODE && next?.nodeType === Node.TEXT_NODE) next = drop(next);
    const twin = keyOf(node) ? keyed.get(keyOf(node)) : likeness(node, next);
    if (twin && twin === next) next = next.nextSibling;
    else live.insertBefore(twin ?? node, next);
    if (twin) update(twin, node);
  }
  while (next) next = drop(next);
}

function keyOf(node) {
  return node.id || (node.dataset?.refusal === undefined ? undefined : REFUSAL);
}

function drop(node) {
  const following = node.nextSibling;
  node.remove();
  return following;
}

function likeness(node, candidate) {
  return candidate?.nodeName === node.nodeName && !keyOf(candidate) ? candidate : undefined;
}

function update(live, fresh) {
  if (live.nodeType !== Node.ELEMENT_NODE) {
    if (live.data !== fresh.data) live.data = fresh.data;
    return;
  }
  if (live.dataset.fragment) return; // It keeps itself up to date.
  if ("still" in live.dataset) return; // Scripts and the reader change it, until its id goes.
  if (keyOf(live) === REFUSAL) return; // The change that caused a refusal also causes a redraw.
  const { value, checked } = fresh;
  const kept = ["open", ...(fresh.dataset.keep?.split(" ") ?? [])];
  for (const name of new Set([...live.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const text = fresh.getAttribute(name);
    if (kept.includes(name) || text === live.getAttribute(name)) continue;
    if (text === null) live.removeAttribute(name);
    else live.setAttribute(name, text);
  }
  morph(live, fresh);
  if (live.dataset.param) {
    live.checked = checked;
    if (live !== document.activeElement) live.value = value;
  }
}
