// Two futures side by side: their boards, their gauges, the first decisions that differ, and each seed's scores.

import { Board } from "./board.js";
import { asScore, figure, fill, h, signed, table } from "./dom.js";
import { Recording } from "./recording.js";
import { Timeline } from "./timeline.js";

const SIDES = ["Without the change", "With it"];

export class Futures {
  #chosen = null; // the difference whose actor is ringed
  #isFollowing = true; // the boards keep up with play, until the user turns to another moment
  #listed = "";

  constructor(holder) {
    this.recordings = SIDES.map(() => new Recording());
    this.boards = SIDES.map((side) => new Board(null, `The board ${side.toLowerCase()}`));
    this.boards[0].camera.join(this.boards[1].camera);
    this.scores = SIDES.map(() => h("b.number"));
    this.timeline = new Timeline((at, isUsers) => this.#onFrame(at, isUsers));
    [this.verdict, this.seeds, this.differences] = [h("div"), h("div"), h("div")];
    const future = (side, at) =>
      h("div.future", h(`div.row.series-${2 - at}`, h("b", side), this.scores[at]), this.boards[at].element);
    const side = h(
      "div.findings",
      { role: "region", "aria-label": "What differs" },
      this.verdict,
      this.seeds,
      this.differences,
    );
    fill(holder, h("div.futures", SIDES.map(future), this.timeline.element, side));
  }

  get counts() {
    return this.recordings.map((recording) => recording.counts);
  }

  /** Take in what `branch_on` has answered. */
  update({ futures, so_far, result, seeds }) {
    const before = JSON.stringify(this.counts);
    this.recordings.forEach((recording, at) => recording.take(futures[at]));
    if (!this.recordings[0].frames.length) return;
    const first = so_far ?? result.seeds[0];
    this.#listDifferences(first.differences, Boolean(so_far));
    this.#listSeeds(seeds, result.seeds);
    this.scores[0].textContent = ending(first.score_before, first.outcome_before);
    this.scores[1].textContent = ending(first.score_after, first.outcome_after);
    if (before === JSON.stringify(this.counts)) return;
    this.boards.forEach((board, at) => board.load(this.recordings[at]));
    this.timeline.load(...this.recordings.map((recording) => recording.frames));
    this.timeline.mark(first.differences.map(({ before, after }) => (before ?? after).turn));
    if (this.#isFollowing) this.timeline.seekTurn(Infinity);
  }

  #onFrame(at, isUsers) {
    if (isUsers) this.#isFollowing = false;
    const either = this.#chosen?.before ?? this.#chosen?.after;
    this.boards.forEach((board, side) => {
      const own = either?.turn === this.timeline.frame.turn && [this.#chosen.before, this.#chosen.after][side];
      const shown = Math.min(at, this.recordings[side].frames.length - 1);
      board.show(shown, own || (either && { actor: either.actor }), new Set(own ? [own.actor] : []));
    });
  }

  #listSeeds(asked, played) {
    const row = (seed, at) => {
      const { score_before: before, score_after: after } = played[at] ?? {};
      return played[at] ? [seed, asScore(before), asScore(after), signed(after - before)] : [seed, "…", "…", "…"];
    };
    fill(this.seeds, table(["Seed", "Without", "With", "Change"], asked.map(row)));
  }

  #listDifferences(differences, goesOn) {
    if (this.#listed === (this.#listed = `${differences.length} ${differences.length || goesOn}`)) return;
    const choice = (decision, side) =>
      h(
        `p.series-${2 - side}`,
        decision
          ? [h("b", decision.action), h("span.soft", ` ${decision.purpose ?? ""}`)]
          : h("span.soft", "no decision"),
      );
    const item = (difference) => {
      const { turn, actor } = difference.before ?? difference.after;
      const onclick = () => ((this.#chosen = difference), this.timeline.seekTurn(turn, true));
      const heading = h("p.soft.small", `turn ${figure(turn)}, ${actor}`);
      return h("button.thread.difference", { onclick }, heading, [difference.before, difference.after].map(choice));
    };
    const focused = [...this.differences.children].indexOf(document.activeElement);
    const none = h("p.soft", goesOn ? "None so far." : "None: every decision is the same.");
    fill(
      this.differences,
      h("h3", "The first decisions that differ"),
      differences.length ? differences.map(item) : none,
    );
    this.differences.children[focused]?.focus();
  }
}

const ending = (score, outcome) => `${outcome ? `${outcome}, score` : "score"} ${asScore(score)}`;
