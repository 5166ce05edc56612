// A file that the user has chosen.

import { Refusal } from "./server.js";

export function dataUrlOf(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(Refusal.saying(`${file.name} cannot be read. Choose it again.`));
    reader.readAsDataURL(file);
  });
}

/** As Jinja's `filesizeformat` has it, so that a file reads the same once it is sent. */
export function sizeOf({ size }) {
  if (size < 1024) return size === 1 ? "1 Byte" : `${size} Bytes`;
  return size < 2 ** 20 ? `${(size / 1024).toFixed(1)} KiB` : `${(size / 2 ** 20).toFixed(1)} MiB`;
}
