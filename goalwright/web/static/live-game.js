// One live game: asking the server to play on, by a turn or until a breakpoint, and keeping the viewer up with it.

import { call } from "./api.js";
import { edit } from "./app.js";
import { h } from "./dom.js";
import { inspection } from "./inspection.js";
import { Keypad } from "./keypad.js";
import { Recording } from "./recording.js";
import { Viewer } from "./viewer.js";

const MOST_WAITING = 2; // calls: keys that are pressed faster than the agent thinks are dropped

export class LiveGame {
  state = null; // as the server last gave it
  pause = null; // the breakpoint that was met last, until play goes on
  isRunning = false;
  isByHand = false;
  stopsAt = { goals: [], surprise: false };
  #calls = Promise.resolve();
  #waiting = 0;
  #runs = 0;

  /** `onchange` is called whenever the controls should be drawn again. */
  constructor(holder, key, onchange) {
    Object.assign(this, { key, onchange, recording: new Recording(), about: h("div.about") });
    this.keypad = new Keypad((action) => this.step(action));
    const source = {
      ...inspection(key, this.recording),
      whyNoDecisions: "Run, or take one step, and each decision will say why it was made.",
      isYetToPlay: (turn) => turn >= this.state.turn && !this.state.stored,
      goalActions: (goal) => this.#goalActions(goal),
    };
    this.viewer = new Viewer(holder, this.recording, source, { about: this.about, aside: this.keypad.element });
  }

  /** Catch up with what another tab has played, and with the edits. */
  look() {
    return this.#ask(null);
  }

  step(action = null) {
    this.stop();
    if (this.#waiting < MOST_WAITING && !this.state.stored) return this.#ask({ ...this.stopsAt, action });
  }

  /** Play until a breakpoint or the end. `msATurn()` gives the pace; 0 is as fast as it can. */
  async run(msATurn) {
    const mine = ++this.#runs;
    this.isRunning = true;
    this.onchange();
    try {
      while (mine === this.#runs && !this.state.stored) {
        const paced = new Promise((done) => setTimeout(done, msATurn()));
        await this.#ask({ ...this.stopsAt, fast: !msATurn() });
        if (this.pause || !this.viewer.why.offsetParent) break;
        await paced;
      }
    } finally {
      if (mine === this.#runs) (this.stop(), this.isByHand && (await this.look()));
    }
  }

  stop() {
    this.#runs++;
    this.isRunning = false;
    this.onchange();
  }

  stopAt(change) {
    this.stopsAt = { ...this.stopsAt, ...change };
    this.onchange();
  }

  /** Calls go one after another, so that each knows what the last one brought. */
  #ask(play) {
    const send = async () => {
      const advice = this.isByHand && !this.isRunning;
      this.#take(await call("live", { key: this.key, counts: this.recording.counts, play, advice }), advice);
    };
    this.#waiting++;
    return (this.#calls = this.#calls.then(send, send).finally(() => this.#waiting--));
  }

  #take(state, hasAdvice) {
    const [{ viewer, recording }, before] = [this, this.recording.counts];
    recording.take(state);
    const hasMoved = recording.frames.length > before.frames;
    this.state = state;
    if (hasMoved) this.pause = state.pause?.cause ? state.pause : null;
    this.keypad.show(hasAdvice ? state.actions : [], state.advice);
    if (hasMoved) {
      viewer.update();
      const turn = recording.frames.at(-2)?.turn;
      const made = viewer.list.matching.filter((one) => one.turn === turn);
      const met = recording.decisions[this.pause?.decision];
      if (met && !viewer.list.matching.includes(met)) viewer.list.narrow();
      viewer.choose(met ?? made.find((one) => one.actor === viewer.chosen?.actor) ?? made[0], met?.turn ?? state.turn);
    } else viewer.revalue();
    if (state.advice && viewer.timeline.frame.turn === state.turn) viewer.board.show(viewer.timeline.at, state.advice);
    this.onchange();
  }

  #goalActions(goal) {
    const button = (words, onclick) => h("button", { onclick }, words);
    const goals = [...new Set([...this.stopsAt.goals, goal])];
    return [
      button("Pause when it is served", () => this.stopAt({ goals })),
      button("Disable", () => edit("disable", goal)),
    ];
  }
}
