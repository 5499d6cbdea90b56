// What an edit would change: the score, and the first decision that differs, seed by seed.

import { latest, problem, waiting } from "./api.js";
import { app, change, labelOf, remember, shortened } from "./app.js";
import { conditions } from "./conditions.js";
import { asScore, byId, counted, figure, fill, h, signed, submitting, table } from "./dom.js";
import { MatchFields } from "./match.js";

const [ask, askStamp, askEpisodes] = [latest(), latest(), latest()];
const fields = new MatchFields(byId("supposal-fields"), "Play both", true);
let tried = null; // of the result that is shown: its game, the stamp of that lattice, and its parts that go out of date

export function reset() {
  for (const one of [ask, askStamp, askEpisodes]) one.drop();
  fields.reset();
  byId("supposed").value = "";
  showOutcome();
}

export async function show({ edit }) {
  if (edit) {
    ask.drop();
    byId("supposed").value = edit;
    showOutcome();
    remember("what-if");
    fields.button.focus();
  }
  await Promise.all([checkDate(), suggest()]);
}

async function suggest() {
  const [episodes] = await Promise.all([askEpisodes("episodes", { game: app.game }), fields.offerPlayers()]);
  fields.suggest(episodes);
}

function showOutcome(...parts) {
  tried = null;
  askStamp.drop();
  fill(byId("outcome"), parts);
}

/** Mark the result as out of date, and take its edit off offer, while its lattice is not as it was. */
async function checkDate() {
  if (!tried) return;
  const isCurrent = (await askStamp("stamp", { game: tried.game })) === tried.stamp;
  [tried.warning.hidden, tried.button.hidden] = [isCurrent, !isCurrent];
}

async function suppose() {
  const edit = byId("supposed").value;
  try {
    const asked = ask("what_if", { game: app.game, edit, match: fields.match(), seeds: fields.seeds() });
    const answer = await waiting("Playing both…", asked, fields.button);
    const { game, stamp } = answer;
    const clear = () => tried?.button === button && showOutcome();
    const keep = () => change("adopt", { game, edit, stamp }, clear).finally(checkDate);
    const button = h("button", { onclick: keep }, "Make this edit");
    const warning = h("p.bad", { hidden: true }, "Out of date: the lattice has changed since this was played.");
    showOutcome(outcome(answer, button, warning));
    tried = { game, stamp, button, warning };
  } catch (error) {
    showOutcome(problem(error));
  }
  await checkDate();
}

function outcome({ result, difference, game }, button, warning) {
  const differing = result.seeds.filter((seed) => seed.before || seed.after).length;
  const other = labelOf(game) !== app.label && shortened(labelOf(game));
  return [
    h(
      "div.card.padded",
      warning,
      h(
        "div.row",
        h(
          "p.verdict",
          "The mean score changes by ",
          signed(result.score_change, 4),
          `. Play differs on ${differing} of ${counted(result.seeds.length, "seed")}.`,
        ),
        button,
      ),
      h("p", result.certainty),
      h("p", `Played by ${conditions(result)}.`),
      other && h("p", `These settings have a lattice of their own, which the edit is for: ${other}.`),
      h("pre.soft", [...result.understood.map((words) => `Understood: ${words}.`), difference].join("\n")),
    ),
    h(
      "div.card",
      table(
        ["Seed", "Score", "With the edit", "Change", "First decision that differs", "With the edit"],
        result.seeds.map(row),
      ),
    ),
  ];
}

function row({ seed, score_before, score_after, before, after }) {
  const choice = (decision) =>
    decision
      ? [
          decision.action,
          h(
            "p.evidence",
            `turn ${figure(decision.turn)}, ${decision.actor}`,
            decision.goals.length > 0 && `, to ${decision.goals[0]}`,
          ),
        ]
      : h("span.soft", before || after ? "no decision" : "none differs");
  return [
    seed,
    asScore(score_before),
    asScore(score_after),
    signed(score_after - score_before),
    choice(before),
    (before || after) && choice(after),
  ];
}

byId("supposal").addEventListener("submit", submitting(suppose));
