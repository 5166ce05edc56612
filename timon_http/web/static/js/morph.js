// Makes a live tree equal to a fresh one in place, so that focus, scrolling and typing survive.

export function morph(live, fresh) {
  const wanted = [...fresh.childNodes];
  const ids = new Set(wanted.map((node) => node.id));
  const keyed = new Map();
  for (const child of [...live.children].filter((each) => each.id)) {
    if (ids.has(child.id)) keyed.set(child.id, child);
    else child.remove();
  }
  let next = live.firstChild;
  for (const node of wanted) {
    // Text in the way would have an element moved or replaced, and either takes its focus.
    while (node.nodeType === Node.ELEMENT_NODE && next?.nodeType === Node.TEXT_NODE) next = drop(next);
    const twin = node.id ? keyed.get(node.id) : likeness(node, next);
    if (twin && twin === next) next = next.nextSibling;
    else live.insertBefore(twin ?? node, next);
    if (twin) update(twin, node);
  }
  while (next) next = drop(next);
}

function drop(node) {
  const following = node.nextSibling;
  node.remove();
  return following;
}

function likeness(node, candidate) {
  return candidate?.nodeName === node.nodeName && !candidate.id ? candidate : undefined;
}

function update(live, fresh) {
  if (live.nodeType !== Node.ELEMENT_NODE) {
    if (live.data !== fresh.data) live.data = fresh.data;
    return;
  }
  if (live.dataset.fragment) return; // It keeps itself up to date.
  if ("still" in live.dataset) return; // Scripts and the reader change it, until its id goes.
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
