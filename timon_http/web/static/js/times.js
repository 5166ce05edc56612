// Times in the reader's zone and language.

const date = new Intl.DateTimeFormat([], { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
const fullDate = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "short" });
const zoned = new Intl.DateTimeFormat([], { month: "short", day: "numeric", hour: "numeric", minute: "2-digit", timeZoneName: "short" });
const relative = new Intl.RelativeTimeFormat("en", { style: "short" });
const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60]];

export const STYLES = {
  date: (at) => (at.getFullYear() === new Date().getFullYear() ? date : fullDate).format(at),
  zoned: (at) => zoned.format(at),
  relative(at) {
    const seconds = (at - Date.now()) / 1000;
    const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? [];
    if (unit) return relative.format(Math.round(seconds / size), unit);
    return seconds > 5 ? "in a moment" : "just now";
  },
  elapsed(at) {
    const seconds = Math.max(0, Math.floor((Date.now() - at) / 1000));
    const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
    const two = (number) => String(number).padStart(2, "0");
    return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(seconds % 60)}`;
  },
};

export function localise(root) {
  for (const time of root.querySelectorAll("time[datetime]")) {
    const text = STYLES[time.dataset.style ?? "date"](new Date(time.dateTime));
    if (time.textContent !== text) time.textContent = text;
  }
  for (const input of root.querySelectorAll("input[data-time]")) {
    const at = new Date(input.dataset.time);
    input.defaultValue = new Date(at - at.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
  }
  return root;
}

localise(document);
setInterval(() => document.hidden || localise(document), 1000);
