/** Listens on the document, so that it also serves elements which are drawn later. */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const target = event.target.closest?.(selector);
    if (target) handle(target, event);
  });
}

export function tell(target, type, detail) {
  return target.dispatchEvent(new CustomEvent(type, { bubbles: true, detail }));
}
