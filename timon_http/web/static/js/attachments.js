// The task form's files. Those of a new task are sent with it, and any others at once.

import { copyOf, element } from "./elements.js";
import { dataUrlOf, sizeOf } from "./files.js";
import { on, tell } from "./listen.js";
import { call, Refusal } from "./server.js";
import { summarise } from "./task-form.js";

const MB = 2 ** 20;
const queued = new WeakMap();

function objection(file, form) {
  const limits = JSON.parse(form.dataset.limits);
  const sizes = [...form.querySelectorAll(".attachment")].map((each) => Number(each.dataset.size));
  const extension = file.name.includes(".") && file.name.split(".").pop().toLowerCase();
  if (!limits.extensions.includes(extension)) return `its type is none of ${limits.extensions.join(", ")}`;
  if (file.size > limits.file) return `it is larger than ${limits.file / MB} MB`;
  if (sizes.length >= limits.files) return `a task holds ${limits.files} files at most`;
  const total = sizes.reduce((sum, size) => sum + size, file.size);
  return total > limits.total && `a task holds ${limits.total / MB} MB at most`;
}

async function encoded(file) {
  const url = await dataUrlOf(file);
  return { name: file.name, content: url.slice(url.indexOf(",") + 1) };
}

function enqueue(file, form) {
  const row = copyOf("queued-file");
  const [picture, name, size, remove] = row.children;
  Object.assign(row.dataset, { size: file.size, unsent: "" });
  name.textContent = file.name;
  size.textContent = sizeOf(file);
  remove.ariaLabel = `Remove ${file.name}`;
  if (file.type.startsWith("image/")) {
    const image = element("img", { src: URL.createObjectURL(file), alt: `Enlarge ${file.name}` });
    picture.replaceWith(element("button", { type: "button", className: "thumbnail" }, image));
  }
  queued.set(row, file);
  form.querySelector("#queued").append(row);
  return row;
}

async function add(files, form) {
  const { id } = JSON.parse(form.dataset.with);
  const refused = form.querySelector("#refused-files");
  const rows = [];
  refused.replaceChildren();
  for (const file of files) {
    const reason = objection(file, form);
    if (reason) refused.append(Refusal.saying(`${file.name} was not added: ${reason}.`).notice);
    else rows.push(enqueue(file, form));
  }
  for (const row of id ? rows : []) {
    await encoded(queued.get(row))
      .then((file) => call("attachments.add", { id, ...file }))
      .catch((error) => refused.append(error.notice));
    row.remove();
    tell(document, "timon:changed");
  }
  summarise(form);
}

on("timon:calling", "form[data-call='tasks.create']", (form, { target, detail: request }) => {
  if (target !== form) return;
  const files = [...form.querySelectorAll("#queued > li")].map((row) => queued.get(row));
  const { send } = request;
  request.send = async (fields) => send({ ...fields, files: await Promise.all(files.map(encoded)) });
});

on("change", ".drop input", (input) => {
  add([...input.files], input.form);
  input.value = "";
});

// Anywhere on the form: a near miss would make the browser leave the page for the file.
on("dragover", ".task-form", (_, event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
on("drop", ".task-form", (dialog, event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  add([...event.dataTransfer.files], dialog.querySelector("form"));
});

on("click", "[data-unqueue]", (button) => {
  const { form } = button;
  button.parentElement.remove();
  summarise(form);
});
