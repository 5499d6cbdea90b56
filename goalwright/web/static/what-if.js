// What an edit would change: the score, and the first decision that differs, seed by seed.

import { latest, problem, waiting } from "./api.js";
import { app, change, remember } from "./app.js";
import { byId, counted, figure, fill, h, submitting, table } from "./dom.js";
import { MatchFields } from "./match.js";

const ask = latest();
const fields = new MatchFields(byId("supposal-fields"), "Play both", true);
const signed = (number) =>
  h(number > 0 ? "b.good" : number < 0 ? "b.bad" : "b", (number > 0 ? "+" : "") + figure(number));

export function reset() {
  ask.drop();
  fields.reset();
  byId("supposed").value = "";
  fill(byId("outcome"));
}

export async function show({ edit }) {
  if (edit) {
    ask.drop();
    byId("supposed").value = edit;
    fill(byId("outcome"));
    remember("what-if");
    fields.button.focus();
  }
  await fields.offerPlayers();
}

async function suppose() {
  const edit = byId("supposed").value;
  try {
    const asked = ask("what_if", { game: app.game, edit, match: fields.match(), seeds: fields.seeds() });
    fill(byId("outcome"), outcome(edit, await waiting("Playing both…", asked, fields.button)));
  } catch (error) {
    fill(byId("outcome"), problem(error));
  }
}

function outcome(edit, { result, difference }) {
  const differing = result.seeds.filter((seed) => seed.before || seed.after).length;
  const keep = () => change("adopt", { edit }, () => cards.forEach((card) => card.remove()));
  const cards = [
    h(
      "div.card.padded",
      h(
        "div.row",
        h(
          "p.verdict",
          "The mean score changes by ",
          signed(result.score_change),
          `. Play differs on ${differing} of ${counted(result.seeds.length, "seed")}.`,
        ),
        h("button", { onclick: keep }, "Make this edit"),
      ),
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
  return cards;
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
      : h("span.soft", before || after ? "no further decision" : "none differs");
  return [
    seed,
    score_before,
    score_after,
    signed(score_after - score_before),
    choice(before),
    (before || after) && choice(after),
  ];
}

byId("supposal").addEventListener("submit", submitting(suppose));
