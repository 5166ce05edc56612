// Turns the server's events into `timon:event` on the document.
//
// A browser opens six connections to a server at most, and each stream holds a thread there. So
// the tab that has the lock listens for all, and passes on what it hears.

import { tell } from "./listen.js";

const tabs = new BroadcastChannel("timon");
const STATES = { live: "Live", offline: "Reconnecting…", refused: "Signed out" };
let cursor = Number(document.querySelector("meta[name=event-cursor]").content);
let source = null;
let state = "offline";

function hear(message) {
  if (message.state) {
    state = message.state;
    const sign = document.getElementById("connection");
    sign.className = state;
    sign.textContent = STATES[state];
  }
  if (message.event) {
    cursor = Math.max(cursor, message.event.id);
    tell(document, "timon:event", message.event);
  } else if (message.cursor > cursor) {
    cursor = message.cursor;
    tell(document, "timon:changed");
  }
}

function share(message) {
  hear(message);
  tabs.postMessage(message);
}

function listen() {
  const own = (source = new EventSource(`/ui/events?cursor=${cursor}`));
  own.onopen = () => share({ state: "live" });
  own.onmessage = ({ data }) => share({ event: JSON.parse(data) });
  own.onerror = async () => {
    if (own.readyState !== EventSource.CLOSED) return share({ state: "offline" });
    // The browser gives up after any refusal, a proxy's too, and does not say which it was.
    const answer = await fetch("/").catch(() => null);
    share({ state: answer?.status === 401 ? "refused" : "offline" });
    setTimeout(() => source === own && listen(), 5000);
  };
}

function listenWhileSeen() {
  source?.close();
  source = null;
  if (!document.hidden) listen();
}

tabs.onmessage = ({ data }) => {
  if (!data.hello) hear(data);
  else if (source) tabs.postMessage({ state, cursor });
};
tabs.postMessage({ hello: true });

if (navigator.locks) {
  navigator.locks.request("timon-stream", () => new Promise(listen));
} else {
  // Plain HTTP from another machine has no locks.
  document.addEventListener("visibilitychange", listenWhileSeen);
  listenWhileSeen();
}
