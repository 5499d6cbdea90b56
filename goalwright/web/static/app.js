// What the views share: the open game, the address of the page, and making edits.

import { Outdated, call, dismiss, notify, waiting } from "./api.js";
import { settingsText } from "./conditions.js";
import { byId, h } from "./dom.js";

/** `game` is what the server calls it by, `label` what people do; `refresh` redraws the open view. */
export const app = { game: null, label: "", refresh: async () => {} };

const underWay = new Set();
const undone = new Map(); // by game: the changes that were undone here since its last edit, the latest last
let lastChange = Promise.resolve();

export const labelOf = ({ name, settings }) => `${name} ${settingsText(settings)}`.trim();
export const shortened = (label) => label.replace(/(^|(?<==))[^=]*[\\/]/g, "");

/** Return what the address says. It `isWhole` if a view wrote it; a link leaves the rest of a view as it was. */
export function route() {
  const [view, query] = location.hash.slice(1).split("?");
  const place = Object.fromEntries(new URLSearchParams(query));
  return { ...place, view: view || "lattice", isWhole: history.state === true };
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
  if (route().view === view && (hash !== location.hash || !history.state)) history.replaceState(true, "", hash);
}

/** Note a step within the open view, which Back takes back. */
export function visit(view, place) {
  const hash = address(view, place);
  if (route().view === view && hash !== location.hash) history.pushState(true, "", hash);
}

/** Change a lattice, by default the open one, through one of the server's calls; call `made`, show it, and say so. */
export async function change(name, given, made) {
  const request = { game: app.game, ...given };
  const { said, change: number, goal } = await sendOnce(name, request);
  const label = labelOf(request.game);
  const isOpen = label === app.label;
  if (number) noteChange(label, name, number);
  if (isOpen || given.game) made?.();
  try {
    await app.refresh(isOpen ? { revealed: goal } : {});
  } finally {
    const [words, reverse] = name === "undo" ? ["Redo", "redo"] : ["Undo", "undo"];
    const onclick = () => (dismiss(), change(reverse, { game: request.game, change: number }));
    notify(isOpen ? said : `In the lattice of ${shortened(label)}:\n${said}`, {
      action: number && h("button.link", { onclick }, words),
    });
  }
}

/** Send a change after those under way, unless it is one of them. Each "undo the last" means another change. */
async function sendOnce(name, request) {
  const key = JSON.stringify([name, request]);
  if (underWay.has(key)) throw new Outdated();
  if (name !== "undo" || request.change) underWay.add(key);
  const send = () => call(name, request);
  lastChange = lastChange.then(send, send); // the server would take calls that overlap in any order
  return waiting("Editing…", lastChange).finally(() => underWay.delete(key));
}

function noteChange(label, name, number) {
  const others = (undone.get(label) ?? []).filter((other) => other !== number);
  undone.set(label, { undo: [...others, number], redo: others }[name] ?? []);
}

export function offerUndoAndRedo() {
  byId("undo").disabled = !app.game;
  byId("redo").disabled = !undone.get(app.label)?.length;
}

export const edit = (...words) => change("edit", { words: words.map(String) });
export const undo = (number) => change("undo", { change: number });

export function redo(number = undone.get(app.label)?.pop()) {
  offerUndoAndRedo();
  return number && change("redo", { change: number });
}
