// An episode's decisions as a list, narrowed by typed words or to one part of its story.

import { listbox, offer } from "./choices.js";
import { counted, figure, fill, h, havingWords } from "./dom.js";

const LISTED = 60; // decisions in the list at once

export class DecisionList {
  #first = 0;
  #part = null;

  /** `on` has `choose(decision)`, `step(by)`, and `narrow()`, which is called when other decisions are listed. */
  constructor(recording, on) {
    Object.assign(this, { recording, on, matching: [] });
    this.filter = h("input", {
      type: "search",
      placeholder: "Action, actor or goal",
      "aria-label": "Find a decision",
      oninput: () => (this.update(), on.narrow()),
    });
    this.count = h("span.soft.small", { role: "status" });
    this.chip = h("div.part");
    this.list = listbox(h("ul.choices", { tabindex: 0, "aria-label": "Decisions" }), this.filter, on.step);
    this.list.addEventListener("scroll", () => this.#listMore());
    this.element = h("div.decisions", h("div.fields", this.filter, this.count), this.chip, this.list);
    this.update();
  }

  get isNarrowed() {
    return this.matching !== this.recording.decisions;
  }

  /** List only the decisions with these numbers; with none, all again. */
  narrow(name, numbers) {
    this.#part = numbers && new Set(numbers);
    this.filter.value = "";
    const widen = h("button.link.quiet", { onclick: () => (this.narrow(), this.filter.focus()) }, "Show all");
    fill(this.chip, numbers && [h("b", name), widen]);
    this.update();
    this.on.narrow();
  }

  /** Find the matching decisions again. */
  update() {
    const [{ decisions }, typed] = [this.recording, this.filter.value.trim()];
    const hasWords = havingWords(typed);
    const words = (one) => [one.actor, one.action, ...this.recording.goalsOf(one)].join("\n");
    const matches = (one) => (this.#part?.has(one.number) ?? true) && hasWords(words(one));
    this.matching = typed || this.#part ? decisions.filter(matches) : decisions;
    this.count.textContent =
      (this.isNarrowed ? `${figure(this.matching.length)} of ` : "") + counted(decisions.length, "decision");
  }

  /** Mark the chosen decision, or else go to a turn. */
  show(chosen, turn) {
    const at = chosen ? this.matching.indexOf(chosen) : this.matching.findLastIndex((one) => one.turn <= turn);
    if (at < this.#first + 5 || at >= this.#first + LISTED - 15) this.#first = Math.max(at - LISTED / 2, 0);
    this.chosen = chosen;
    this.#offer();
    if (!chosen) this.list.scrollTop = this.list.children[at - this.#first]?.offsetTop ?? 0;
  }

  #offer() {
    const render = (one) => [h("span.number.soft", one.turn), h("span.soft", one.actor), h("span", one.action)];
    offer(this.list, this.matching.slice(this.#first, this.#first + LISTED), this.chosen, render, this.on.choose);
  }

  /** When the list is scrolled to an end of what it holds, let it hold what lies beyond. */
  #listMore() {
    const { scrollTop, scrollHeight, clientHeight } = this.list;
    const room = [-this.#first, this.matching.length - LISTED - this.#first];
    const by = scrollTop < 1 ? -LISTED / 3 : scrollTop + clientHeight > scrollHeight - 1 ? LISTED / 3 : 0;
    const shift = by < 0 ? Math.max(by, room[0]) : Math.max(Math.min(by, room[1]), 0);
    if (!shift) return;
    this.#first += shift;
    this.#offer();
    this.list.scrollTop = scrollTop - (shift * scrollHeight) / LISTED;
  }
}
