// What the viewer asks the server about an episode, stored or live: its lattices, and the values on them.

import { call } from "./api.js";

const NO_TABLE = "This player keeps no worth for each goal. A goal shows what it gave this decision's value.";

/** `id` is an episode's, or a live game's key. `whyUnknown(decision)` says why its values are not to be had, if so. */
export function inspection(id, recording, whyUnknown = () => "") {
  return {
    drawing: (chain) =>
      call("chain", { id, goals: recording.chains[chain].goals, turn: recording.chains[chain].since }),
    lattice: (turn, unfolded, lit, goal) => call("played_lattice", { id, turn, unfolded, lit, goal }),
    course: (goal, turn, actor = "") => call("course", { id, goal, turn, actor }).catch(() => null),
    async values(decision) {
      if (!recording.chains.some((chain) => chain.goals.length)) return {};
      if (whyUnknown(decision)) return { meaning: whyUnknown(decision) };
      const { goals, meaning } = await call("values", { id, decision: decision.number });
      const whose = `${decision.actor} at turn ${decision.turn}`;
      if (meaning)
        return {
          goals,
          hasWorths: true,
          meaning: `For ${whose}, a goal's worth is ${meaning}. A link shows its share.`,
        };
      for (const [name, part] of decision.numbers) if (Object.hasOwn(goals, name)) goals[name].worth = part;
      return { goals, meaning: NO_TABLE };
    },
  };
}
