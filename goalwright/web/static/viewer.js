// One episode: its board over time, its decisions, and for the chosen one, the reasons and the chain in the lattice.

import { Board } from "./board.js";
import { Canvas } from "./canvas.js";
import { listbox, offer } from "./choices.js";
import { about } from "./conditions.js";
import { counted, figure, fill, h, havingWords } from "./dom.js";
import { reasons } from "./reasons.js";
import { Timeline } from "./timeline.js";

const LISTED = 120; // decisions in the list at once

export class Viewer {
  #drawings = new Map();
  #first = 0;
  #showsPlan = false;
  #drawn = null;

  /** `source` gives `film()` and `drawing(chain)` and, where there is a server, `openGoal` and `whyNot`. */
  constructor(holder, traces, source) {
    Object.assign(this, { traces, source, matching: traces.decisions, chosen: null });
    this.board = new Board((actor) => this.#chooseActor(actor));
    this.timeline = new Timeline((frame, isUsers) => this.#onFrame(frame, isUsers));
    this.filter = h("input", {
      type: "search",
      placeholder: "Action, actor or goal",
      "aria-label": "Find a decision",
      oninput: () => this.#refilter(),
    });
    this.count = h("p.soft.small", { role: "status" });
    this.list = listbox(h("ul.choices", { tabindex: 0, "aria-label": "Decisions" }), this.filter, (by) =>
      this.step(by),
    );
    this.why = h("div.why", { tabindex: 0, role: "region", "aria-label": "Why" });
    this.tabs = h("div.fields");
    this.canvas = new Canvas(h("div"), { onchoose: (goal) => this.#showsPlan || source.openGoal?.(goal) });
    fill(
      holder,
      h(
        "div.viewer",
        about(traces.episode),
        this.board.element,
        this.timeline.element,
        h("div.decisions", this.filter, this.count, this.list),
        this.why,
        h("div.paths", this.tabs, this.canvas.element),
      ),
    );
    this.#refilter();
    source.film().then(
      (film) => this.#start(film),
      (error) => this.board.load({ frames: [], problem: error.message }),
    );
  }

  close() {
    this.timeline.pause();
  }

  onKey(key) {
    const by = { j: 1, k: -1 }[key];
    if (by) this.step(by);
    return Boolean(by);
  }

  step(by) {
    const { matching, chosen } = this;
    const turn = this.timeline.frame?.turn;
    const nearest = by > 0 ? matching.find((one) => one.turn >= turn) : matching.findLast((one) => one.turn < turn);
    const next = chosen ? matching[matching.indexOf(chosen) + by] : nearest;
    if (next) this.choose(next);
  }

  choose(decision) {
    this.#show(decision);
    if (decision) this.timeline.seekTurn(decision.turn);
  }

  #start(film) {
    this.board.load(film);
    this.timeline.load(film.frames);
    this.timeline.mark(this.matching.map((decision) => decision.turn));
    this.timeline.seekTurn(this.chosen?.turn ?? 0);
  }

  #refilter() {
    const { decisions, chains } = this.traces;
    const typed = this.filter.value.trim();
    const matches = havingWords(typed);
    const words = (one) => [one.actor, one.action, ...chains[one.chain].goals].join("\n");
    this.matching = typed ? decisions.filter((one) => matches(words(one))) : decisions;
    this.count.textContent =
      (typed ? `${figure(this.matching.length)} of ` : "") + counted(decisions.length, "decision");
    this.timeline.mark(this.matching.map((decision) => decision.turn));
    this.#first = 0;
    this.choose(this.matching.includes(this.chosen) ? this.chosen : this.matching[0]);
  }

  /** When the user moves in time, the first decision that was made on the board in sight is chosen, if one was. */
  #onFrame(frame, isUsers) {
    const isNow = (one) => one.turn >= frame.turn && one.turn < this.timeline.nextTurn;
    if (isUsers && !(this.chosen && isNow(this.chosen))) this.#show(this.matching.find(isNow));
    this.board.show(frame, this.chosen?.actor, new Set(this.traces.decisions.filter(isNow).map((one) => one.actor)));
  }

  /** Choose an actor's latest decision so far, or else its first. A filter that hides them all is dropped. */
  #chooseActor(actor) {
    const { nextTurn } = this.timeline;
    const isOwn = (one) => one.actor === actor;
    if (!actor) return;
    if (!this.traces.decisions.some(isOwn)) {
      this.#show(undefined, `${actor} made no decision.`);
      return this.timeline.seekTurn(this.timeline.frame.turn); // which takes the ring off the last actor
    }
    if (!this.matching.some(isOwn)) {
      this.filter.value = "";
      this.#refilter();
    }
    const own = this.matching.filter(isOwn);
    this.choose(own.findLast((one) => one.turn < nextTurn) ?? own[0]);
  }

  #whyNone() {
    const which = this.filter.value ? "decision with these words" : "decision";
    if (this.matching.length) return `No ${which} was made at turn ${this.timeline.frame.turn}.`;
    const none = this.filter.value ? "No decision has these words." : "This player leaves no traces.";
    return this.traces.episode.stats.error ?? none;
  }

  #show(decision, whyNone) {
    this.chosen = decision;
    const turn = this.timeline.frame?.turn;
    const at = decision ? this.matching.indexOf(decision) : this.matching.findLastIndex((one) => one.turn <= turn);
    if (at < this.#first + 5 || at >= this.#first + LISTED - 15) this.#first = Math.max(at - LISTED / 2, 0);
    const render = (one) => [
      h("div.row", h("span", one.actor), h("span.number", `turn ${figure(one.turn)}`)),
      one.action,
    ];
    offer(this.list, this.matching.slice(this.#first, this.#first + LISTED), decision, render, (one) =>
      this.choose(one),
    );
    const why = decision ? reasons(decision, this.traces, this.source) : h("p.empty", whyNone ?? this.#whyNone());
    fill(this.why, why).scrollTop = 0;
    this.#showPath();
  }

  /** Draw the chosen decision's chain in the lattice or, if asked, the plan that it is a step of. */
  async #showPath() {
    const decision = this.chosen;
    const plan = this.traces.plans[decision?.plan];
    const showsPlan = this.#showsPlan && Boolean(plan);
    const tab = (words, isPlan) =>
      h(
        "button.link",
        { "aria-pressed": String(isPlan === showsPlan), onclick: () => this.#switchPath(isPlan) },
        words,
      );
    const hasChain = this.traces.chains[decision?.chain]?.goals.length > 0;
    fill(
      this.tabs,
      decision && tab(hasChain ? "Its chain in the lattice" : "It serves no goal of the lattice", false),
      plan && tab(`Its plan: ${plan.name}`, true),
    );
    const markup = showsPlan ? plan.svg : hasChain ? await this.#drawing(decision.chain) : "";
    const isOutdated = decision !== this.chosen || (plan && showsPlan !== this.#showsPlan);
    if (isOutdated || markup === this.#drawn) return;
    this.canvas.show((this.#drawn = markup));
    this.canvas.reveal(...this.canvas.element.querySelectorAll(".node.lit, .node.running"));
  }

  #switchPath(isPlan) {
    this.#showsPlan = isPlan;
    this.#showPath();
    this.tabs.querySelector('[aria-pressed="true"]').focus();
  }

  #drawing(chain) {
    if (!this.#drawings.has(chain)) this.#drawings.set(chain, this.source.drawing(chain));
    return this.#drawings.get(chain);
  }
}
