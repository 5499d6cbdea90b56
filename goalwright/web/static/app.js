// What the views share: the open game, the address of the page, and making edits.

import { call, dismiss, notify, waiting } from "./api.js";
import { h } from "./dom.js";

/** `game` is what the server calls it by, `label` what people do; `refresh` redraws the open view. */
export const app = { game: null, label: "", refresh: async () => {} };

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

/** Note where the open view is, so that reloading comes back to it. */
export function remember(view, place) {
  const hash = address(view, place);
  if (route().view === view && hash !== location.hash) history.replaceState(null, "", hash);
}

/** Make a change to the lattice through one of the server's calls, call `made`, show it, and say what it did. */
export async function change(name, given, made) {
  const said = await waiting("Editing…", call(name, { game: app.game, ...given }));
  made?.();
  await app.refresh();
  const undoButton = h("button.link", { onclick: () => (dismiss(), undo()) }, "Undo");
  notify(name === "undo" ? `Undone.\n${said}` : said, {
    action: name !== "undo" && !said.endsWith("no change to the lattice") && undoButton,
  });
}

export const edit = (...words) => change("edit", { words: words.map(String) });
export const undo = (number) => change("undo", { change: number });
