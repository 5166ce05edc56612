// Requests to Timon. Whatever goes wrong becomes a Refusal that a page can show.

import { element, parse } from "./elements.js";
import { tell } from "./listen.js";

export class Refusal extends Error {
  constructor(notice) {
    super(notice.textContent);
    this.notice = notice;
  }

  static saying(text) {
    const notice = element("p", { className: "notice red", textContent: text });
    notice.setAttribute("role", "alert");
    return new Refusal(notice);
  }
}

const EXPIRED = "Your session has expired. Run “timon sign-in link”, open its link in another tab, then try again.";
const TOO_LARGE = "A proxy in front of Timon refuses this much. Send fewer files at once, or raise its limit.";
const UNREACHABLE = "Timon cannot be reached. Check your connection, then try again.";

async function request(url, options) {
  let response, body;
  try {
    response = await fetch(url, options);
    body = await response.text();
  } catch {
    throw Refusal.saying(UNREACHABLE);
  }
  if (response.ok) return body;
  if (response.status === 401) throw Refusal.saying(EXPIRED);
  if (!response.headers.get("Content-Type")?.includes("json")) {
    throw Refusal.saying(response.status === 413 ? TOO_LARGE : UNREACHABLE);
  }
  const { detail, hint } = JSON.parse(body);
  throw Refusal.saying(`${detail} ${hint}`);
}

export async function load(url) {
  return parse(await request(url));
}

export async function post(url, fields = {}) {
  const headers = { "Content-Type": "application/json", "Timon-Web": "1" };
  const body = JSON.stringify(fields);
  const { result, refusal, report } = JSON.parse(await request(url, { method: "POST", headers, body }));
  if (refusal) throw new Refusal(parse(refusal).firstElementChild);
  if (report) tell(document, "timon:report", parse(report));
  return result;
}

export function call(operation, fields) {
  return post(`/ui/call/${operation}`, fields);
}
