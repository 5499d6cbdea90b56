// A stored episode in the viewer. While it is open, the server plays it again, for its values and to branch from.

import { call, waiting } from "./api.js";
import { go, remember, route, visit } from "./app.js";
import { about } from "./conditions.js";
import { h } from "./dom.js";
import { inspection } from "./inspection.js";
import { Recording } from "./recording.js";
import { Viewer } from "./viewer.js";

const SETTLING_MS = 250; // a browser refuses to rewrite the address many times a second

export class StoredEpisode {
  #study = { turn: 0, done: false, departs_at: null, why: "" };
  #isClosed = false;
  #noting = null;
  #pane = ""; // the one that the address names

  constructor(holder, traces, place) {
    const { id, seed, stats } = (this.episode = traces.episode);
    const recording = new Recording(traces);
    const branch = (decision, change) => {
      const who = change.action && { actor: decision.actor, nth: recording.nth(decision) };
      this.#note();
      go("branch", { id, turn: String(decision.turn), ...change, ...who, seeds: `${seed}-${seed + 2}` });
    };
    const source = {
      ...inspection(id, recording, (decision) => this.#whyUnknown(decision)),
      story: () => call("story", { id }),
      whyNot: (action, turn, actor) => waiting("Asking…", call("why_not", { id, action, turn, actor })),
      whyNoDecisions: stats.error ?? "This player leaves no traces.",
      branch,
      goalActions: (goal, sheet, decision) =>
        goalActions(goal, sheet, decision && ((edit) => branch(decision, { edit }))),
      moved: (isStep) => this.#moved(isStep),
    };
    this.viewer = new Viewer(holder, recording, source, { about: about(traces.episode) });
    this.viewer.goTo(place);
    this.#load(recording, place);
  }

  close() {
    this.#isClosed = true;
    this.viewer.close();
  }

  async #load(recording, place) {
    const film = await call("boards", { id: this.episode.id }).catch((error) => ({ problem: error.message }));
    if (film.problem) this.viewer.board.refuse(film.problem);
    else recording.take(film);
    this.viewer.update();
    if (place.turn) this.viewer.goTo(place);
    while (!this.#isClosed && !this.#study.done) {
      while (!this.#isClosed && !this.viewer.why.offsetParent)
        await new Promise((done) => setTimeout(done, SETTLING_MS));
      const wasUnknown = this.viewer.valued && this.#whyUnknown(this.viewer.valued);
      const refused = (error) => ({ done: true, departs_at: 0, why: error.message });
      this.#study = await call("study", { id: this.episode.id }).catch(refused);
      if (!this.#isClosed && (wasUnknown || this.viewer.place.goal)) await this.viewer.revalue();
    }
  }

  #whyUnknown({ turn }) {
    const study = this.#study;
    if (turn >= (study.departs_at ?? Infinity)) return `The worths cannot be told: ${study.why}.`;
    return study.done || turn < study.turn ? "" : `Playing it again for its worths: turn ${study.turn} of ${turn}…`;
  }

  /** Keep the address up with the viewer. A step is about to be made, and leaves the present place for Back. */
  #moved(isStep) {
    clearTimeout(this.#noting);
    if (isStep) (this.#note(), visit("episodes", { id: this.episode.id, at: "next" }));
    const isNewPane = this.viewer && this.viewer.place.pane !== this.#pane;
    if (isNewPane && !isStep) this.#note();
    else this.#noting = setTimeout(() => this.#note(), SETTLING_MS);
  }

  #note() {
    clearTimeout(this.#noting);
    this.#pane = this.viewer.place.pane;
    const isOpen = !this.#isClosed && Number(route().id) === this.episode.id; // Back may just have left for another
    if (isOpen) remember("episodes", { id: this.episode.id, ...this.viewer.place });
  }
}

function goalActions(goal, { enabled, priority }, branch) {
  const name = JSON.stringify(goal);
  const trying = (words, edit) => h("button", { title: "Branch from this turn", onclick: () => branch(edit) }, words);
  return [
    branch && trying(enabled ? "Try without it" : "Try with it", `${enabled ? "disable" : "enable"} ${name}`),
    branch && enabled && trying("Try ×3", `priority ${name} ${3 * priority}`),
    h("button", { title: "Open it in the game's lattice", onclick: () => go("lattice", { goal }) }, "Edit it"),
  ];
}
