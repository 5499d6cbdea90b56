// The episodes view: playing, choosing a stored episode, and saving it as a report.

import { call, latest, problem, waiting } from "./api.js";
import { app, go, labelOf, remember, route, shortened, visit } from "./app.js";
import { conditions, result } from "./conditions.js";
import { byId, download, figure, fill, h, link, submitting } from "./dom.js";
import { MatchFields } from "./match.js";
import { StoredEpisode } from "./stored-episode.js";

const ask = latest();
const fields = new MatchFields(byId("play"), "Play", false);
let open = null;
let stored = null;

export function reset() {
  ask.drop();
  fields.reset();
  fill(byId("episode"));
  close();
}

export async function show({ id = open, isWhole, at, turn, pane, goal }) {
  const place = { at, turn, pane, goal };
  if (stored && Number(id) === open && (isWhole || goal)) {
    stored.viewer.goTo(isWhole ? place : { ...stored.viewer.place, pane, goal });
  }
  turnTo(Number(id) || null, place);
  fields.offerPlayers();
  const episodes = await ask("episodes", { game: app.game });
  const chosen = open ? episodes.find((episode) => episode.id === open) : episodes[0];
  turnTo(chosen?.id ?? open, place);
  fill(
    byId("episode"),
    !chosen && h("option", { hidden: true }, "Choose an episode"),
    episodes.map((episode) => h("option", { value: episode.id, selected: episode === chosen }, summary(episode))),
  );
  byId("episode").hidden = !episodes.length;
  byId("report").hidden = !chosen;
  if (!chosen && open) await sayWhere(open);
  else if (!chosen)
    fill(
      byId("viewer"),
      h("p.empty", "No episode of this game is stored yet. Play one, and every decision will say why it was made."),
    );
  else if (!stored) {
    const traces = await ask("episode", { id: chosen.id });
    stored = new StoredEpisode(byId("viewer"), traces, place);
  }
}

export const onKey = (key) => stored?.viewer.onKey(key);

const summary = (episode) => `${episode.id} · ${result(episode)} · ${conditions(episode)}`;

/** Say why an episode that the address names is not in the list. */
async function sayWhere(id) {
  const where = await ask("game_of", { id }).then(
    (game) => [
      `Episode ${id} is of another game. `,
      link(`Open it in ${shortened(labelOf(game))}`, () => go("episodes", { game: labelOf(game), id })),
    ],
    problem,
  );
  close();
  fill(byId("viewer"), h("div.empty", where));
}

/** Note which episode is wanted, and take any other out of the viewer. */
function turnTo(id, place) {
  if (id !== open) close();
  open = id;
  remember("episodes", { id, ...(stored?.viewer.place ?? place) });
}

function close() {
  stored?.close();
  [open, stored] = [null, null];
  fill(byId("viewer"));
}

byId("episode").addEventListener("change", ({ target: { value: id } }) => {
  visit("episodes", { id });
  show({ id });
});
byId("report").addEventListener("click", async (event) => {
  const id = open;
  download(`episode-${id}.html`, await waiting("Writing the report…", call("report", { id }), event.target));
});
byId("play").addEventListener(
  "submit",
  submitting(async () => {
    const { game } = app;
    const ticket = String(Math.random());
    const played = call("play", { game, match: fields.match(), seed: fields.seeds()[0], ticket });
    const news = () => call("turn_reached", { ticket }).then((turn) => turn && `Playing turn ${figure(turn)}…`);
    const id = await waiting("Playing…", played, fields.button, news);
    const label = labelOf(await call("game_of", { id })); // the settings can name another lattice
    if (labelOf(game) !== app.label) return;
    if (label === app.label) {
      visit("episodes", { id });
      await show({ id });
    } else if (route().view === "episodes") go("episodes", { game: label, id });
  }),
);
