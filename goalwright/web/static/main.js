// The page: choosing a game and a view, and the keys that work everywhere.

import { Outdated, Refusal, call, dismiss, notify, waiting } from "./api.js";
import { address, app, go, labelOf, offerUndoAndRedo, redo, route, shortened, undo } from "./app.js";
import { byId, fill, h, isShortcut } from "./dom.js";
import * as branch from "./branch.js";
import * as episodes from "./episodes.js";
import * as influences from "./influences.js";
import * as lattice from "./lattice.js";
import * as live from "./live.js";
import * as query from "./query.js";
import * as whatIf from "./what-if.js";

const views = { lattice, influences, episodes, live, "what-if": whatIf, query, branch };
const games = new Map();

function listGames(listing) {
  for (const entry of listing.games) games.set(labelOf(entry.game), { ...entry, ...games.get(labelOf(entry.game)) });
  const labels = (learned) => [...games.keys()].filter((label) => games.get(label).learned === learned);
  const group = (label, members) =>
    members.length > 0 &&
    h(
      "optgroup",
      { label },
      members.map((value) => h("option", { value }, shortened(value))),
    );
  const prompt = h("option", { value: "", hidden: true }, "Choose a game");
  fill(byId("game"), prompt, group("Learned", labels(true)), group("Not learned yet", labels(false))).value = app.label;
  const starter = (label) => h("button", { onclick: () => go("lattice", { game: label }) }, label);
  fill(
    byId("welcome-games"),
    listing.families
      .filter((family) => family.games.length)
      .map((family) => [h("p", family.summary), h("div.fields", family.games.map(starter))]),
  );
  byId("kb").textContent = listing.kb;
}

function display(name) {
  for (const section of document.querySelectorAll("main > section")) section.hidden = section.id !== name;
  for (const tab of document.querySelectorAll("nav a")) {
    tab.href = address(tab.dataset.view);
    tab.ariaCurrent = tab.dataset.view === (views[name]?.tab ?? name) ? "page" : null;
  }
  document.title = app.label ? `${shortened(app.label)} · goalwright` : "goalwright";
}

/** Have a game learned, which any call about its lattice does. */
async function learn(entry) {
  try {
    await waiting("Learning…", call("diff", { game: entry.game }));
  } catch (error) {
    entry.learning = null;
    if (app.label === labelOf(entry.game)) display("welcome");
    throw error;
  }
  games.get(labelOf(entry.game)).learned = true;
  listGames(await call("games"));
}

/** Draw the view that the address names. `news` is what an edit wants shown in it. */
async function refresh(news = {}) {
  if (route().game && !games.has(route().game)) listGames(await call("games"));
  const place = route();
  if (place.game && !games.has(place.game)) {
    notify(`This knowledge base has no game "${place.game}".`, { refused: true });
    history.replaceState(null, "", address(place.view));
  }
  const label = games.has(place.game) ? place.game : app.label;
  const name = Object.hasOwn(views, place.view) ? place.view : "lattice";
  if (label !== app.label) for (const view of Object.values(views)) view.reset?.();
  const entry = games.get(label);
  Object.assign(app, { label, game: entry?.game });
  byId("game").value = label;
  offerUndoAndRedo();
  if (entry && !entry.learned && name !== "query") {
    display("learning");
    await (entry.learning ??= learn(entry));
    return refresh();
  }
  display(entry || name === "query" ? name : "welcome");
  if (entry) await views[name].show?.({ ...route(), ...news });
}

function onKey(event) {
  const { view } = route();
  if (event.key === "Escape" && dismiss()) return;
  if (event.defaultPrevented) return;
  if (!isShortcut(event)) return void (event.key === "Escape" && event.target.blur());
  const tab = document.querySelectorAll("nav a")[Number(event.key) - 1]?.dataset.view;
  if (event.ctrlKey || event.metaKey) {
    if (event.key.toLowerCase() !== "z" || !app.game) return;
    if (!event.repeat) (event.shiftKey ? redo : undo)();
  } else if (tab) go(tab);
  else if (event.key === "?") byId("keys").togglePopover();
  else if (event.key === "/") byId(view)?.querySelector("input[type=search], .wide, textarea")?.focus();
  else if (!views[view]?.onKey?.(event.key, event.repeat)) return;
  event.preventDefault();
}

/** The second click of a double click would repeat an edit, or hit the button that has taken the first one's place. */
function ignoreSecondClick(event) {
  if (event.detail < 2 || !event.target.closest("button:not(.zoom *, .keypad *, #step)")) return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("click", ignoreSecondClick, { capture: true });
addEventListener("submit", dismiss, { capture: true });
addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Outdated) return event.preventDefault();
  notify(event.reason.message, { refused: true });
  if (event.reason instanceof Refusal) event.preventDefault();
});
addEventListener("hashchange", () => (dismiss(), refresh()));
addEventListener("keydown", onKey);
byId("undo").addEventListener("click", () => undo());
byId("redo").addEventListener("click", () => redo());
byId("game").addEventListener("change", (event) => go(route().view, { game: event.target.value }));
document.addEventListener("visibilitychange", () => document.hidden || refresh()); // a terminal may have made edits

app.refresh = refresh;
call("games").then((listing) => {
  listGames(listing);
  app.label = listing.first ? labelOf(listing.first) : "";
  return refresh();
});
