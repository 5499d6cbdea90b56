// Calls to the server, and what the user is told of them.

import { byId, fill, h } from "./dom.js";

const SECONDS_SHOWN = 9;
const waits = [];
let hiding;

/** What the user is told when something cannot be done, as against a fault of the page. */
export class Refusal extends Error {}

/** Ends the work that waited for an answer which nobody wants any more. The user is not told. */
export class Outdated extends Error {}

/** Return a call's answer, or throw its refusal. */
export async function call(name, given = {}) {
  const request = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(given) };
  const response = await fetch(`api/${name}`, request).catch(() => {
    throw new Refusal('The server does not answer. Is "goalwright serve" still running?');
  });
  if (response.ok) return response.json();
  const refusal = await response.json().catch(() => ({ error: "The server failed; its terminal says why." }));
  throw new Refusal(refusal.error);
}

/**
 * Say what is being waited for, and keep the button that asked for it from asking twice.
 * `news()` is asked every second for better words.
 */
export async function waiting(words, promise, button, news) {
  const wait = { words };
  const show = () => (byId("busy").textContent = waits.at(-1)?.words ?? "");
  const timer = setTimeout(() => (waits.push(wait), show()), 200);
  const asking = news && setInterval(async () => ((wait.words = (await news()) || wait.words), show()), 1000);
  const hadFocus = button === document.activeElement;
  if (button) button.disabled = true;
  try {
    return await promise;
  } finally {
    clearTimeout(timer);
    clearInterval(asking);
    if (waits.includes(wait)) waits.splice(waits.indexOf(wait), 1);
    show();
    if (button) button.disabled = false;
    if (hadFocus && document.activeElement === document.body) button.focus();
  }
}

/** Return a function like `call` that throws `Outdated` if it, or its `drop`, is called before the answer comes. */
export function latest() {
  let count = 0;
  function ask(name, given) {
    const mine = ++count;
    return call(name, given).finally(() => {
      if (mine !== count) throw new Outdated();
    });
  }
  return Object.assign(ask, { drop: () => count++ });
}

export function notify(text, { refused = false, action } = {}) {
  const close = h("button.link.quiet", { onclick: dismiss, "aria-label": "Close the message" }, "✕");
  fill(byId("notice"), h("pre", text), action, close).classList.toggle("refused", refused);
  clearTimeout(hiding);
  if (!refused) hiding = setTimeout(() => byId("notice").matches(":hover") || dismiss(), SECONDS_SHOWN * 1000);
}

export function dismiss() {
  const wasShown = byId("notice").hasChildNodes();
  fill(byId("notice"));
  return wasShown;
}

/** Return an error as a card, to stand in place of the answer. */
export function problem(error) {
  if (error instanceof Outdated) throw error;
  return h("div.card.padded.problem", { role: "alert" }, h("pre", error.message));
}
