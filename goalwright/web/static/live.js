// The live view: beginning a game, and the controls that run it, pause it, and tell the agent something meanwhile.

import { call, latest, problem, waiting } from "./api.js";
import { app, change, go, labelOf, remember } from "./app.js";
import { goalFinder } from "./choices.js";
import { conditions, result } from "./conditions.js";
import { byId, figure, fill, h, isShortcut, link, submitting } from "./dom.js";
import { LiveGame } from "./live-game.js";
import { MatchFields } from "./match.js";

const [ask, askFor] = [latest(), latest()];
const fields = new MatchFields(byId("begin"), "Begin", false);
const [run, pace, onSurprise, byHand, told] = ["run", "pace", "on-surprise", "by-hand", "live-sentence"].map(byId);
let game = null;

export function reset() {
  ask.drop();
  fields.reset();
  close();
}

export async function show({ key = game?.key, hand, stops, surprise }) {
  fields.offerPlayers();
  key ??= await ask("latest_live", { game: app.game });
  if (key !== game?.key) close();
  if (!key) return;
  const stopsAt = { goals: stops?.split("\n") ?? [], surprise: Boolean(surprise) };
  game ??= Object.assign(new LiveGame(byId("live-viewer"), key, showControls), { isByHand: Boolean(hand), stopsAt });
  const looked = game;
  await game.look().catch((error) => looked === game && close(problem(error)));
}

export function onKey(key) {
  if (!game?.state) return false;
  const action = { r: toggle, n: () => game.step(), t: () => told.focus() }[key];
  action?.();
  return Boolean(action) || game.viewer.onKey(key);
}

function close(why) {
  const closed = game;
  game = null;
  closed?.stop();
  closed?.viewer.close();
  const words = "Begin a game, and watch it turn by turn. You can pause, edit the lattice, and see what follows.";
  fill(byId("live-viewer"), h("div.empty", why ?? words));
  showControls();
}

function toggle() {
  if (!game.isRunning) return game.run(() => Number(pace.value));
  game.stop();
  if (game.isByHand) game.look();
}

function showControls() {
  const { state, stopsAt, isRunning, isByHand } = game ?? {};
  const isOn = Boolean(state) && !state.stored;
  const hadFocus = byId(isOn ? "begin" : "live-controls").contains(document.activeElement);
  [byId("begin").hidden, byId("live-controls").hidden, byId("live-edits").hidden] = [
    isOn,
    !isOn,
    !(isOn && state.has_lattice),
  ];
  if (hadFocus) (isOn ? run : fields.button).focus();
  if (!state) return;
  const stops = { stops: stopsAt.goals.join("\n"), surprise: stopsAt.surprise && "yes" };
  remember("live", { key: game.key, hand: isByHand && "yes", ...stops });
  run.textContent = isRunning ? "Pause" : "Run";
  [onSurprise.parentElement.hidden, onSurprise.checked] = [!state.has_expectations, stopsAt.surprise];
  [byHand.parentElement.hidden, byHand.checked] = [!state.actions.length, isByHand];
  const drop = (goal) => game.stopAt({ goals: stopsAt.goals.filter((other) => other !== goal) });
  const chip = (goal) =>
    h("button.chip", { "aria-label": `Do not pause at ${goal}`, onclick: () => drop(goal) }, `${goal} ✕`);
  if (byId("stops").textContent !== stopsAt.goals.map((goal) => `${goal} ✕`).join(""))
    fill(byId("stops"), stopsAt.goals.map(chip));
  fill(game.about, status(game));
}

function status({ state: { stored, turn, edits, warning, ...state }, pause, isRunning }) {
  const [since, words] = edits.at(-1) ?? [];
  const now = stored
    ? [h("b", result(stored)), " · ", link(`Open it as episode ${stored.id}`, () => go("episodes", { id: stored.id }))]
    : h("b", `${isRunning ? "Playing" : "Paused before"} turn ${figure(turn)}`, pause && `: ${pause.cause}`);
  return [
    h("p", { role: isRunning ? null : "status" }, now, !pause && [" · ", h("span.soft", conditions(state.conditions))]),
    words && h("p", h("span.chip.good", `from turn ${figure(since)}`), ` ${words}`),
    warning && h("p.bad", warning),
  ];
}

/** In play by hand the arrows and Space are the game's, wherever the focus is but in a field. */
function steer(event) {
  if (!game || byId("live").hidden || !isShortcut(event) || event.ctrlKey || event.metaKey || event.target === byHand)
    return;
  if (!game.keypad.onKey(event.key)) return;
  event.preventDefault();
  event.stopPropagation();
}

const search = (text) => askFor("search", { game: app.game, text });
const stopAtGoal = (goal) => game.stopAt({ goals: [...new Set([...game.stopsAt.goals, goal])] });
fill(byId("stop-finder"), goalFinder("a goal is served", search, stopAtGoal));
addEventListener("keydown", steer, { capture: true });
run.addEventListener("click", toggle);
byId("step").addEventListener("click", () => game.step());
onSurprise.addEventListener("change", () => game.stopAt({ surprise: onSurprise.checked }));
byHand.addEventListener("change", () => {
  game.isByHand = byHand.checked;
  game.stop();
  game.viewer.board.canvas.focus();
  game.look();
});
byId("discard").addEventListener("click", () => {
  const { key } = game;
  close();
  remember("live");
  call("drop_live", { key });
});
byId("live-tell").addEventListener(
  "submit",
  submitting((form) => {
    const edit = told.value;
    change("adopt", { edit, stamp: null }, () => told.value === edit && form.reset());
  }),
);
byId("begin").addEventListener(
  "submit",
  submitting(async () => {
    const asked = ask("begin_live", { game: app.game, match: fields.match(), seed: fields.seeds()[0] });
    const begun = await waiting("Beginning…", asked, fields.button);
    go("live", { game: labelOf(begun.game), key: begun.key });
  }),
);
close();
