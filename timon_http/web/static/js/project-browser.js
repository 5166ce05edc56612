// Keeps the picture of a project's browser fresh while it is in view.

const PAUSE = 1500; // Milliseconds.

async function renew(image) {
  const answer = await fetch(image.dataset.picture, { cache: "no-store" });
  if (answer.status !== 200) return;
  const old = image.src;
  image.src = URL.createObjectURL(await answer.blob());
  URL.revokeObjectURL(old);
}

async function watch() {
  const seen = [...document.querySelectorAll("img[data-picture]")].filter((image) => image.parentElement.checkVisibility());
  if (!document.hidden) await Promise.allSettled(seen.map(renew));
  setTimeout(watch, PAUSE);
}

watch();
