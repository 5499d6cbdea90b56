// One goal in one episode: its worth now and where that comes from, its course over the game, and what served it.

import { brief, counted, figure, fill, h, link } from "./dom.js";
import { plot } from "./plot.js";
import { percent } from "./worths.js";

const SERVED_SHOWN = 8;
const STATES = {
  achieved: "It is achieved, so nothing is done for its sake.",
  unreachable: "No action that brings it about can still become legal.",
  needed:
    "It is wanted for an action that needs it. The worth leaves that action out, and counts only its own effects, such as upkeep.",
  priced: "It is a stock, and is worth what it has lately bought.",
};

export class GoalCourse {
  #plots = [];
  #turns = [];

  /** `on` has `close()`, `openGoal(name)`, `choose(decision)`, `narrow(name, numbers)` and `seekTurn(turn)`. */
  constructor(name, recording, on) {
    Object.assign(this, { name, recording, on });
    [this.expansion, this.now, this.courses, this.served] = [h("p.soft.small"), h("div"), h("div.courses"), h("div")];
    this.actions = h("div.fields");
    this.close = h("button.link.quiet", { onclick: on.close, "aria-label": "Back to the decision" }, "✕");
    const heading = h("div.row", h("h2", name), this.close);
    this.element = h("div.course", heading, this.expansion, this.now, this.courses, this.actions, this.served);
  }

  /** Show the goal's `course` as the server gives it, and the buttons that act on the goal. */
  load({ expansion, term, course: { turns, worths, levels } }, actions) {
    const series = { worth: worths, [term]: levels };
    const known = Object.entries(series).filter(([, values]) => values.some((value) => value != null));
    this.#turns = turns;
    this.#plots = known.map(([name, values]) => plot(name, [values], (at) => this.on.seekTurn(turns[at])));
    fill(this.expansion, expansion);
    fill(
      this.courses,
      this.#plots.map((one) => one.element),
    );
    const focused = [...this.actions.children].indexOf(document.activeElement);
    fill(this.actions, actions).children[focused]?.focus();
  }

  /** Show its value for a decision, if that is known, and move the plots' cursors to a turn. */
  show(turn, decision, { worth, shares = {}, level, is_mean, state } = {}) {
    const at = this.#turns.findLastIndex((one) => one <= turn);
    for (const one of this.#plots) one.show(Math.max(at, 0));
    this.#listServed(turn);
    const parents = Object.entries(shares).sort(([, one], [, other]) => other - one);
    const row = ([parent, share]) =>
      h(
        "div.row.small",
        link(parent, () => this.on.openGoal(parent)),
        h("span.number", percent(share)),
      );
    fill(
      this.now,
      decision && (worth != null || level != null) && h("h3", `For ${decision.actor} at turn ${figure(decision.turn)}`),
      h(
        "div.figures",
        worth != null && h("div", h("b", brief(worth)), "worth"),
        level != null && h("div", h("b", figure(level)), is_mean ? "mean quantity" : "quantity"),
      ),
      STATES[state] && h("p.small", STATES[state]),
      parents.length > 0 && [h("p.soft.small", "Its worth comes from"), parents.slice(0, 5).map(row)],
    );
  }

  /** List the decisions that served it, around a turn. */
  #listServed(turn) {
    const served = this.recording.decisions.filter((one) => this.recording.goalsOf(one).includes(this.name));
    const nearest = served.findLastIndex((one) => one.turn < turn) + 1;
    const first = Math.max(Math.min(nearest - 2, served.length - SERVED_SHOWN), 0);
    const item = (one) =>
      h(
        "li",
        link(`turn ${figure(one.turn)}, ${one.actor}: ${one.action}`, () => this.on.choose(one)),
      );
    const listAll = () =>
      this.on.narrow(
        this.name,
        served.map((one) => one.number),
      );
    if (this.served.contains(document.activeElement)) this.close.focus();
    fill(
      this.served,
      h(
        "div.row",
        h("h3", served.length ? `Served by ${counted(served.length, "decision")}` : "No decision served it"),
        served.length > SERVED_SHOWN && h("button.link.small", { onclick: listAll }, "List them all"),
      ),
      h("ul.small", served.slice(first, first + SERVED_SHOWN).map(item)),
    );
  }
}
