// The lattice as a decision saw it: its chain among a few siblings, or all that is unfolded, with the values on it.

import { Canvas } from "./canvas.js";
import { fill, h } from "./dom.js";
import { paintWorths } from "./worths.js";

const UNFOLDED_AT_ONCE = 12;

export class GoalsPane {
  #drawings = new Map();
  #unfolded = null;
  #drawn = null;
  #asked = 0;
  #goals = {};
  #again = () => {};

  /** With `isWhole`, `source.lattice` draws it, and it folds; otherwise `source.drawing` draws the chain alone. */
  constructor(recording, source, isWhole, onchoose) {
    Object.assign(this, { recording, source, isWhole });
    this.canvas = new Canvas(h("div"), { onchoose, onfold: isWhole ? (name, open) => this.#fold(name, open) : null });
    this.meaning = h("p.meaning.soft.small");
    this.element = h("div.goals", this.canvas.element, this.meaning);
  }

  async show(decision, selected, anchor) {
    const [asked, goals] = [++this.#asked, this.recording.goalsOf(decision)];
    this.#again = (name) => this.show(decision, selected, name);
    const markup = await this.#drawing(decision, goals, selected);
    if (asked !== this.#asked) return;
    if (markup !== this.#drawn) {
      this.canvas.show((this.#drawn = markup), { anchor: this.isWhole ? (anchor ?? goals.at(-1)) : undefined });
      if (!anchor) this.canvas.reveal(...this.canvas.element.querySelectorAll(".node.lit"), this.canvas.node(selected));
    }
    this.canvas.select(selected);
    this.#paint();
  }

  /** Show the values of the chosen decision, and say what they are. */
  value(goals, meaning) {
    this.#goals = goals;
    fill(this.meaning, meaning);
    this.#paint();
  }

  #paint() {
    const svg = this.canvas.element.querySelector(":scope > svg");
    if (svg) paintWorths(svg, this.#goals);
  }

  async #drawing(decision, goals, selected) {
    if (!decision) return this.isWhole ? this.#drawn : "";
    const key = this.isWhole ? JSON.stringify([decision.chain, this.#unfolded, selected]) : decision.chain;
    if (!this.#drawings.has(key)) this.#drawings.set(key, await this.#ask(decision, goals, selected));
    return this.#drawings.get(key);
  }

  async #ask(decision, goals, selected) {
    if (!this.isWhole) return goals.length ? this.source.drawing(decision.chain) : "";
    const { svg, unfolded } = await this.source.lattice(decision.turn, this.#unfolded, goals, selected);
    this.#unfolded ??= Object.setPrototypeOf(unfolded, null); // any name may be a key
    return svg;
  }

  async #fold(name, open) {
    this.#unfolded[name] = open ? (this.#unfolded[name] ?? 0) + UNFOLDED_AT_ONCE : 0;
    await this.#again(name);
    this.canvas.reveal(...this.canvas.branches(this.canvas.node(name)), this.canvas.node(name));
  }
}
