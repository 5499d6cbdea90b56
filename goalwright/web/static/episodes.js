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
  viewer?.close();
  [open, viewer] = [null, null];
  fill(byId("viewer"));
}

export async function show({ id = open }) {
  const [episodes] = await Promise.all([call("episodes", { game: app.game }), fields.update()]);
  const chosen = episodes.find((episode) => episode.id === Number(id)) ?? episodes[0];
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
  else if (chosen.id !== open) await view(chosen.id);
  remember("episodes", { id: open });
}

export const onKey = (key) => viewer?.onKey(key);

function summary({ id, player, level, seed, outcome, score }) {
  return `${id} · ${player}, level ${level}, seed ${seed} · ${outcome}, score ${figure(score)}`;
}

async function view(id) {
  const traces = await ask("episode", { id });
  viewer?.close();
  open = id;
  viewer = new Viewer(byId("viewer"), traces, {
    film: () => call("boards", { id }),
    drawing: (chain) => call("chain", { id, goals: traces.chains[chain].goals }),
    openGoal: (goal) => go("lattice", { goal }),
    whyNot: (action, turn) => waiting("Asking…", call("why_not", { id, action, turn })),
  });
}

byId("episode").addEventListener("change", (event) => show({ id: event.target.value }));
byId("report").addEventListener("click", async (event) => {
  download(`episode-${open}.html`, await waiting("Writing the report…", call("report", { id: open }), event.target));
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
