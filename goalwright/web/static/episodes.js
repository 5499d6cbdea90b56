// The episodes view: playing, choosing a stored episode, and saving it as a report.

import { call, latest, waiting } from "./api.js";
import { app, go, remember } from "./app.js";
import { byId, download, figure, fill, h, submitting } from "./dom.js";
import { MatchFields } from "./match.js";
import { Viewer } from "./viewer.js";

const ask = latest();
const fields = new MatchFields(byId("play"), "Play", false);
let open = null;
let viewer = null;

export function reset() {
  ask.drop();
  fields.reset();
  fill(byId("episode"));
  close();
}

export async function show({ id = open }) {
  turnTo(Number(id) || null);
  fields.offerPlayers();
  const episodes = await ask("episodes", { game: app.game });
  const chosen = episodes.find((episode) => episode.id === open) ?? episodes[0];
  turnTo(chosen?.id ?? null);
  fill(
    byId("episode"),
    episodes.map((episode) => h("option", { value: episode.id, selected: episode === chosen }, summary(episode))),
  );
  byId("episode").hidden = byId("report").hidden = !chosen;
  if (!chosen)
    fill(
      byId("viewer"),
      h("p.empty", "No episode of this game is stored yet. Play one, and every decision will say why it was made."),
    );
  else if (!viewer) await view(chosen.id);
}

export const onKey = (key) => viewer?.onKey(key);

function summary({ id, player, level, seed, outcome, score }) {
  return `${id} · ${player}, level ${level}, seed ${seed} · ${outcome}, score ${figure(score)}`;
}

/** Note which episode is wanted, and take any other out of the viewer. */
function turnTo(id) {
  if (id !== open) close();
  open = id;
  remember("episodes", { id });
}

function close() {
  viewer?.close();
  [open, viewer] = [null, null];
  fill(byId("viewer"));
}

async function view(id) {
  const traces = await ask("episode", { id });
  viewer = new Viewer(byId("viewer"), traces, {
    film: () => call("boards", { id }),
    drawing: (chain) => call("chain", { id, goals: traces.chains[chain].goals }),
    openGoal: (goal) => go("lattice", { goal }),
    whyNot: (action, turn) => waiting("Asking…", call("why_not", { id, action, turn })),
  });
}

byId("episode").addEventListener("change", (event) => show({ id: event.target.value }));
byId("report").addEventListener("click", async (event) => {
  const id = open;
  download(`episode-${id}.html`, await waiting("Writing the report…", call("report", { id }), event.target));
});
byId("play").addEventListener(
  "submit",
  submitting(async () => {
    const { game } = app;
    const id = await waiting(
      "Playing…",
      call("play", { game, match: fields.match(), seed: fields.seeds()[0] }),
      fields.button,
    );
    if (game.name === app.game.name) await show({ id });
  }),
);
