// Making elements, and reading what they hold.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Only for HTML that the server's templates wrote. */
export function parse(html) {
  return element("template", { innerHTML: html }).content;
}

export const copyOf = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);

/** Whether it is scrolled to its end, or nearly. */
export const isAtEnd = (box) => box.scrollHeight - box.scrollTop - box.clientHeight < 40;
