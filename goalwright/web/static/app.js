// What the views share: the open game, the address of the page, and making edits.

import { call, dismiss, notify, waiting } from "./api.js";
import { h } from "./dom.js";

/** `game` is what the server calls it by, `label` what people do; `refresh` redraws the open view. */
export const app = { game: null, label: "", refresh: async () => {} };

let lastChange = Promise.resolve();

export function route() {
  const [view, query] = location.hash.slice(1).split("?");
  return { ...Object.fromEntries(new URLSearchParams(query)), view: view || "lattice" };
}

export function address(view, place = {}) {
  const given = Object.entries({ game: app.label, ...place }).filter(([, value]) => value);
  return `#${view}?${new URLSearchParams(given)}`;
}

export function go(view, place) {
  if (location.hash === address(view, place)) app.refresh();
  else location.hash = address(view, place);
}

/** Note where the open view is or is about to be, so that redrawing and reloading come back to it. */
export function remember(view, place) {
  const hash = address(view, place);
  if (route().view === view && hash !== location.hash) history.replaceState(null, "", hash);
}

/** Make a change to the lattice through one of the server's calls, call `made`, show it, and say what it did. */
export async function change(name, given, made) {
  const { game, label } = app;
  const send = () => call(name, { game, ...given });
  lastChange = lastChange.then(send, send); // the server would take calls that overlap in any order
  const said = await waiting("Editing…", lastChange);
  if (label === app.label) made?.();
  try {
    await app.refresh();
  } finally {
    const canUndo = label === app.label && name !== "undo" && !said.endsWith("no change to the lattice");
    notify(name === "undo" ? `Undone.\n${said}` : said, {
      action: canUndo && h("button.link", { onclick: () => (dismiss(), undo()) }, "Undo"),
    });
  }
}

export const edit = (...words) => change("edit", { words: words.map(String) });
export const undo = (number) => change("undo", { change: number });
