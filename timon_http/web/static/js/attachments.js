// The files of a form with `data-limits`. They are sent with it, or at once to a task that exists.

import { copyOf, element } from "./elements.js";
import { dataUrlOf, sizeOf } from "./files.js";
import { on, tell } from "./listen.js";
import { call, Refusal } from "./server.js";

const MB = 2 ** 20;
const queued = new WeakMap();

function objection(file, form) {
  const limits = JSON.parse(form.dataset.limits);
  const sizes = [...form.querySelectorAll(".attachment")].map((each) => Number(each.dataset.size));
  const extension = file.name.includes(".") && file.name.split(".").pop().toLowerCase();
  if (!limits.extensions.includes(extension)) return `its type is none of ${limits.extensions.join(", ")}`;
  if (file.size > limits.file) return `it is larger than ${limits.file / MB} MB`;
  if (sizes.length >= limits.files) return `there is room for ${limits.files} files`;
  const total = sizes.reduce((sum, size) => sum + size, file.size);
  return total > limits.total && `there is room for ${limits.total / MB} MB`;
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
  form.querySelector(".queued").append(row);
  return row;
}

async function add(files, form) {
  const id = form.dataset.call === "tasks.update" && JSON.parse(form.dataset.with).id;
  const refused = form.querySelector(".refused-files");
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
  tell(form, "input");
}

on("timon:calling", "form[data-limits]:not([data-call='tasks.update'])", (form, { target, detail: request }) => {
  if (target !== form) return;
  const rows = [...form.querySelectorAll(".queued > li")];
  const { send } = request;
  request.send = async (fields) => {
    const result = await send({ ...fields, files: await Promise.all(rows.map((row) => encoded(queued.get(row)))) });
    rows.forEach((row) => row.remove());
    form.querySelector(".refused-files").replaceChildren();
    return result;
  };
});

on("change", "form[data-limits] [type=file]", (input) => {
  add([...input.files], input.form);
  input.value = "";
});

// Anywhere around the form: a near miss would make the browser leave the page for the file.
const AROUND = ":is(.task-form, .conversation):has(form[data-limits] [type=file])";
on("dragover", AROUND, (_, event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
for (const type of ["drop", "paste"]) {
  on(type, AROUND, (around, event) => {
    const given = event.dataTransfer ?? event.clipboardData;
    // An office program puts a picture of the copied text beside that text.
    if (!given.files.length || (type === "paste" && given.getData("text/plain") && given.types.includes("text/html"))) return;
    event.preventDefault();
    add([...given.files], around.querySelector("form[data-limits]"));
  });
}

// A draft keeps no file.
addEventListener("beforeunload", (event) => document.querySelector(".composer .queued > li") && event.preventDefault());

on("click", "[data-unqueue]", (button) => {
  const { form } = button;
  button.parentElement.remove();
  form.querySelector("[data-refusal]").replaceChildren();
  tell(form, "input");
});
