// The conditions of a game, and an episode's result, in words.

import { asScore, counted, h } from "./dom.js";

export const settingsText = (settings) =>
  Object.entries(settings)
    .map(([key, value]) => `${key}=${value}`)
    .sort()
    .join(" ");

export function conditions({ player, level, seed, turns, settings }) {
  const limit = turns ? `at most ${counted(turns, "turn")}` : "to the game's end";
  const parts = [player, `level ${level}`, seed !== undefined && `seed ${seed}`, limit, settingsText(settings)];
  return parts.filter(Boolean).join(", ");
}

export const result = ({ outcome, score }) => `${outcome}, score ${asScore(score)}`;

/** Return how an episode was played and ended, and what became of each wish. */
export function about(episode) {
  const verdict = ({ wish, met, note }) =>
    h("li", h(met ? "span.chip.good" : "span.chip.bad", met ? "met" : "missed"), ` ${wish}: `, h("span.soft", note));
  const missedFirst = (episode.stats.wishes ?? []).toSorted((one, other) => one.met - other.met);
  const [steps, stepsIn] = [counted(episode.steps, "step"), episode.stats.interventions ?? []];
  const more = stepsIn.length > 1 && `, and ${counted(stepsIn.length - 1, "more time")}`;
  return h(
    "div.about",
    { tabindex: 0, role: "region", "aria-label": "The episode" },
    h("p", h("b", result(episode)), ` after ${steps} · `, h("span.soft", conditions(episode))),
    stepsIn.length > 0 && h("p", h("span.chip", "you stepped in"), ` at ${stepsIn[0]}`, more),
    missedFirst.length > 0 && h("ul", { "aria-label": "Wishes" }, missedFirst.map(verdict)),
  );
}
