// A terminal's lines, which hold colour codes, as elements.

import { element } from "./elements.js";

const SWITCHES = {
  1: { bold: true }, 2: { dim: true }, 3: { italic: true }, 4: { underline: true }, 7: { reverse: true },
  22: { bold: false, dim: false }, 23: { italic: false }, 24: { underline: false }, 27: { reverse: false },
  39: { ink: null }, 49: { paper: null },
};

/** The 256 colours: 16 that have names, a cube of 6 by 6 by 6, and 24 greys. */
function numbered(number) {
  if (number < 16) return `var(--ansi-${number % 8})`;
  const level = (place) => [0, 95, 135, 175, 215, 255][Math.floor((number - 16) / place) % 6];
  const parts = number < 232 ? [36, 6, 1].map(level) : Array(3).fill(8 + 10 * (number - 232));
  return `rgb(${parts})`;
}

function after(pen, codes) {
  while (codes.length) {
    const code = codes.shift();
    const part = { 3: "ink", 9: "ink", 4: "paper", 10: "paper", 5: "line" }[Math.floor(code / 10)];
    if (code === 0) pen = {};
    else if (code in SWITCHES) pen = { ...pen, ...SWITCHES[code] };
    else if (part && code % 10 < 8) pen = { ...pen, [part]: numbered(code % 10) };
    else if (part && code % 10 === 8) pen = { ...pen, [part]: codes.shift() === 5 ? numbered(codes.shift()) : `rgb(${codes.splice(0, 3)})` };
  }
  return pen;
}

function written(text, { ink, paper, bold, dim, italic, underline, reverse }) {
  const span = element("span", {}, text);
  Object.assign(span.style, {
    color: (reverse ? (paper ?? "var(--terminal)") : ink) ?? "",
    background: (reverse ? (ink ?? "var(--ansi-7)") : paper) ?? "",
    fontWeight: bold ? "bold" : "",
    fontStyle: italic ? "italic" : "",
    opacity: dim ? 0.7 : "",
    textDecoration: underline ? "underline" : "",
  });
  return span;
}

/** A colour lasts from one line into the next. Links and shifts of character set are left out. */
export function rows(lines) {
  let pen = {};
  return lines.map((line) => {
    const row = element("div");
    line.replace(/\x1b\].*?\x1b\\|[\x0e\x0f]/g, "").split(/\x1b\[([\d;:]*)m/).forEach((piece, at) => {
      if (at % 2) pen = after(pen, piece.split(";").map((code) => parseInt(code || "0")));
      else if (piece) row.append(written(piece, pen));
    });
    return row;
  });
}
