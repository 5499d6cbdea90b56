// The page: choosing a game and a view, and the keys that work everywhere.

import { Outdated, Refusal, call, dismiss, notify, waiting } from "./api.js";
import { address, app, go, route, undo } from "./app.js";
import { byId, fill, h, isShortcut } from "./dom.js";
import * as episodes from "./episodes.js";
import * as influences from "./influences.js";
import * as lattice from "./lattice.js";
import * as query from "./query.js";
import * as whatIf from "./what-if.js";

const views = { lattice, influences, episodes, "what-if": whatIf, query };
const games = new Map();

function labelOf({ name, settings }) {
  return [name, ...Object.entries(settings).map(([key, value]) => `${key}=${value}`)].join(" ");
}

const shortened = (label) => label.replace(/^\S*[\\/]/, "");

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
    listing.families.map((family) => [h("p", family.summary), h("div.fields", family.games.map(starter))]),
  );
  byId("kb").textContent = listing.kb;
}

function display(name) {
  for (const section of document.querySelectorAll("main > section")) section.hidden = section.id !== name;
  for (const tab of document.querySelectorAll("nav a")) {
    tab.href = address(tab.dataset.view);
    tab.ariaCurrent = tab.dataset.view === name ? "page" : null;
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

async function refresh() {
  const place = route();
  const label = games.has(place.game) ? place.game : app.label;
  const name = Object.hasOwn(views, place.view) ? place.view : "lattice";
  if (label !== app.label) for (const view of Object.values(views)) view.reset?.();
  const entry = games.get(label);
  Object.assign(app, { label, game: entry?.game });
  byId("game").value = label;
  byId("undo").disabled = !entry;
  if (entry && !entry.learned && name !== "query") {
    display("learning");
    await (entry.learning ??= learn(entry));
    return refresh();
  }
  display(entry || name === "query" ? name : "welcome");
  if (entry) await views[name].show?.(route());
}

function onKey(event) {
  const { view } = route();
  if (event.key === "Escape" && dismiss()) return;
  if (event.defaultPrevented || !isShortcut(event)) return;
  const tab = Object.keys(views)[Number(event.key) - 1];
  if (event.ctrlKey || event.metaKey) {
    if (event.key !== "z" || !app.game) return;
    undo();
  } else if (tab) go(tab);
  else if (event.key === "?") byId("keys").togglePopover();
  else if (event.key === "/") byId(view)?.querySelector("input[type=search], .wide, textarea")?.focus();
  else if (!views[view]?.onKey?.(event.key)) return;
  event.preventDefault();
}

addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Outdated) return event.preventDefault();
  notify(event.reason.message, { refused: true });
  if (event.reason instanceof Refusal) event.preventDefault();
});
addEventListener("hashchange", () => (dismiss(), refresh()));
addEventListener("keydown", onKey);
byId("undo").addEventListener("click", () => undo());
byId("game").addEventListener("change", (event) => go(route().view, { game: event.target.value }));
document.addEventListener("visibilitychange", () => document.hidden || refresh()); // a terminal may have made edits

app.refresh = refresh;
call("games").then((listing) => {
  const named = listing.games.filter((entry) => entry.game.name === listing.first);
  listGames(listing);
  app.label = named.length ? labelOf(named[0].game) : "";
  return refresh();
});
