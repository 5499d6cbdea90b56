// The view of a branch: what is changed at which turn of an episode, playing both futures, and keeping what came of it.

import { Outdated, call, latest, problem, waiting } from "./api.js";
import { change, go } from "./app.js";
import { byId, counted, fill, h, signed, submitting } from "./dom.js";
import { Futures } from "./futures.js";
import { seedsIn } from "./match.js";

const ask = latest();
const [form, what, seeds, ahead] = ["branching", "branch-change", "branch-seeds", "branch-ahead"].map(byId);
let asked = null; // the place in the address that is being played, or has been
let futures = null;

export const tab = "episodes";
export const onKey = (key) => futures?.timeline.onKey(key);

export function reset() {
  ask.drop();
  futures?.timeline.pause();
  [asked, futures] = [null, null];
  fill(byId("futures"));
}

export async function show({ id, turn, edit = "", action = "", actor, nth, ...place }) {
  const wanted = { id, turn, edit, action, actor, nth, seeds: place.seeds, ahead: place.ahead };
  if (JSON.stringify(wanted) === JSON.stringify(asked)) return;
  reset();
  asked = wanted;
  [what.value, seeds.value, ahead.value] = [edit || action, place.seeds ?? "", place.ahead ?? ""];
  fill(byId("branch-back"), `← Episode ${id}`);
  fill(byId("branch-point"), `At turn ${turn}, ${edit ? "make the edit" : `have ${actor}`}`);
  try {
    await play(wanted);
  } catch (error) {
    if (!(error instanceof Outdated)) asked = { ...wanted, hasFailed: true };
    fill(byId("futures"), h("div.empty", problem(error)));
  }
}

async function play(wanted) {
  const numbers = Object.fromEntries(["id", "turn", "nth", "ahead"].map((name) => [name, Number(wanted[name] ?? NaN)]));
  const key = await ask("branch", { ...wanted, ...numbers, seeds: wanted.seeds ? seedsIn(wanted.seeds) : [] });
  const shown = (futures = new Futures(byId("futures")));
  for (let isDone = false; !isDone;) {
    const state = await ask("branch_on", { key, counts: shown.counts });
    isDone = state.result.seeds.length === state.seeds.length;
    shown.update(state);
    const focused = [...shown.verdict.querySelectorAll("button")].indexOf(document.activeElement);
    fill(shown.verdict, verdict(state, isDone), offers(key, state, wanted.edit));
    shown.verdict.querySelectorAll("button")[focused]?.focus();
    if (byId("branch").hidden && !isDone) return reset(); // nobody is looking
  }
}

function verdict({ result, seeds, turn, difference }, isDone) {
  const seed = seeds[result.seeds.length];
  const playing =
    turn < result.turn ? `Reaching turn ${result.turn}: at ${turn}…` : `Playing seed ${seed}: turn ${turn}…`;
  const over = seeds.length > 1 ? `Over ${counted(seeds.length, "seed")}, the mean score` : "The score";
  const lines = result.forced ? [] : [...result.understood.map((words) => `Understood: ${words}.`), difference];
  return [
    isDone
      ? h("p.verdict", { role: "status" }, `${over} changes by `, signed(result.score_change, 4), ".")
      : h("p.verdict.soft", playing),
    h("pre.soft", lines.join("\n")),
    isDone && h("p.soft.small", [result.certainty, ...result.notes].join(" ")),
  ];
}

function offers(key, { can_keep }, edit) {
  async function keep({ target }) {
    go("episodes", { id: await waiting("Storing…", call("keep_branch", { key }), target) });
  }
  const adopt = () => change("adopt", { edit, stamp: null });
  return h(
    "div.fields",
    can_keep &&
      h("button", { title: "Store the future on the right, with its traces", onclick: keep }, "Keep as an episode"),
    edit && h("button", { title: "For the games to come, from their first turn", onclick: adopt }, "Make this edit"),
  );
}

byId("branch-back").addEventListener("click", () => go("episodes", { id: asked.id }));
form.addEventListener(
  "submit",
  submitting(() => {
    const { hasFailed, ...place } = asked;
    go("branch", { ...place, [place.edit ? "edit" : "action"]: what.value, seeds: seeds.value, ahead: ahead.value });
  }),
);
