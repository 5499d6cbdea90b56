// The lattice view: the drawing, with search, folding and focus, and the line for instructions.

import { latest, notify } from "./api.js";
import { app, change, edit, remember, visit } from "./app.js";
import { Canvas } from "./canvas.js";
import { goalFinder } from "./choices.js";
import { byId, fill, h, link } from "./dom.js";
import { goalPanel } from "./goal-panel.js";
import { latticePanel } from "./lattice-panel.js";
import { refill } from "./panel.js";
import "./telling.js";

const UNFOLDED_AT_ONCE = 12;
const KEYS = { more: "more of", less: "less of", true: "bring about", oval: "has a tradeoff", idle: "not pursued" };

const [ask, askFor] = [latest(), latest()];
const canvas = new Canvas(byId("lattice-canvas"), { onchoose: select, onfold: fold });
const search = (text) => askFor("search", { game: app.game, text });
let view = {};
let shown = null;

export function reset() {
  ask.drop();
  askFor.drop();
  [view, shown] = [{}, null];
  canvas.show("");
  fill(byId("panel"));
}

export async function show({ isWhole, goal = isWhole ? "" : view.selected, focus, revealed }) {
  const isNew = goal && goal !== view.selected;
  const root = focus ?? (isWhole ? "" : (view.focus ?? ""));
  const isRefocused = root !== (view.focus ?? "");
  view = { ...(isRefocused ? { focus: root } : view), selected: goal ?? "", ...(revealed && { revealed }) };
  await draw(isRefocused ? undefined : isNew ? goal : (shown && view.selected) || shown?.tops[0]);
  if (isNew && !view.selected) notify(`The lattice no longer has a goal named "${goal}".`, { refused: true });
  else if (isNew || revealed) (canvas.settle(), canvas.reveal(canvas.node(revealed || goal)));
}

export function onKey(key, isRepeat) {
  const sheet = shown?.sheet;
  const action = {
    t: () => byId("sentence").focus(),
    d: sheet && (() => isRepeat || edit(sheet.enabled ? "disable" : "enable", sheet.name)),
    f:
      (sheet || view.focus) &&
      (() => focus(view.focus && view.focus === (sheet?.name ?? view.focus) ? "" : sheet.name)),
    Escape: sheet && (() => select("")),
  }[key];
  if (action) action();
  return Boolean(action);
}

const place = () => ({ goal: view.selected, focus: view.focus });

async function draw(anchor) {
  const before = shown;
  remember("lattice", place());
  shown = await ask("lattice", { game: app.game, view });
  if (before && String(before.tops) !== String(shown.tops) && view.unfolded) {
    view = { selected: view.selected };
    return draw();
  }
  view = shown.view;
  Object.setPrototypeOf(view.unfolded, null); // any name may be a key
  canvas.show(shown.svg, { anchor, selected: view.selected });
  fill(byId("trail"), view.focus && [h("span.soft", "Below"), h("b", view.focus), link("Show all", () => focus(""))]);
  showPanel(before?.sheet?.name === shown.sheet?.name);
  remember("lattice", place());
}

/** Fill the panel. If it is of the same goal, the user's work in it goes on. */
function showPanel(isSame) {
  const panel = byId("panel");
  const parts = shown.sheet ? goalPanel(shown, { select, focus, rename, search }) : latticePanel(shown, { select });
  if (isSame) return refill(panel, parts);
  const hadFocus = panel.contains(document.activeElement);
  fill(panel, parts).scrollTop = 0;
  if (hadFocus) canvas.node(view.selected)?.focus({ preventScroll: true });
}

async function select(name) {
  const isFar = !canvas.element.contains(document.activeElement); // it was not chosen in the drawing
  const anchor = canvas.node(name) ? name : canvas.node(view.selected) ? view.selected : shown?.tops[0];
  view = { ...view, selected: name, unfolded: view.unfolded && { ...view.unfolded, ...keptOpen(name) } };
  visit("lattice", place());
  await draw(anchor);
  if (isFar) canvas.settle();
  canvas.reveal(canvas.node(name));
}

/** A goal that is chosen shows its subgoals. */
function keptOpen(name) {
  return name && !view.unfolded[name] ? { [name]: UNFOLDED_AT_ONCE / 2 } : {};
}

async function fold(name, open) {
  const count = open ? (view.unfolded?.[name] ?? 0) + UNFOLDED_AT_ONCE : 0;
  const hidesSelection = !open && canvas.isBelow(canvas.node(view.selected), canvas.node(name));
  view = { ...view, unfolded: { ...view.unfolded, [name]: count }, selected: hidesSelection ? name : view.selected };
  if (!open) view.revealed = "";
  await draw(name);
  canvas.reveal(...canvas.branches(canvas.node(name)), canvas.node(name));
}

async function focus(name) {
  view = { focus: name, selected: view.selected };
  visit("lattice", place());
  await draw();
  canvas.reveal(canvas.node(view.selected));
}

async function rename(name, next) {
  await change("edit", { words: ["rename", name, next] }, () => {
    const renamed = next.trim();
    const follow = (goal) => (goal === name ? renamed : goal);
    view = {
      unfolded: view.unfolded && { ...view.unfolded, [renamed]: view.unfolded[name] ?? 0 },
      selected: follow(view.selected),
      focus: follow(view.focus),
    };
    if (shown?.sheet) shown.sheet.name = follow(shown.sheet.name);
    remember("lattice", place());
  });
}

async function find(name) {
  const field = document.activeElement;
  await select(name);
  if (field === document.activeElement && !field.value) canvas.focus(canvas.node(name));
}

canvas.element.append(
  h(
    "div.legend-keys",
    Object.entries(KEYS).map(([look, words]) => h(`span.key.${look}`, words)),
  ),
);
fill(byId("find"), goalFinder("Find a goal or an action", search, find));
byId("overview").addEventListener("click", () => {
  view = {};
  visit("lattice", place());
  draw();
});
