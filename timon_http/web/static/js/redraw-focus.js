// Keeps the keyboard's place when a redraw moves or removes the item that it was on.

/** Focus follows the item to its new list. If the item is gone, a neighbour takes it. */
export function keepingFocus(fragment, redraw) {
  const focused = fragment.querySelector(":focus-visible");
  const item = focused?.closest("li[id]");
  const heirs = [item, item?.nextElementSibling, item?.previousElementSibling].map((each) => each?.id);
  redraw();
  if (!item || document.activeElement !== document.body) return;
  const heir = heirs.map((id) => id && document.getElementById(id)).find(Boolean);
  // Never the like of the button that was pressed: one more Enter would act on another item.
  const control = focused.isConnected ? focused : (heir?.querySelector("button.title") ?? heir?.querySelector("a[href]"));
  control?.focus({ preventScroll: true });
}
