// Panes of which one is shown at a time.

import { h } from "./dom.js";

export class Tabs {
  current = "";

  /** Each of `panes` is [name, words, element]. The first letter of its name is its key. `onturn` follows a change. */
  constructor(panes, onturn, ...beside) {
    this.onturn = onturn;
    this.panes = new Map(
      panes.map(([name, words, element]) => {
        const onclick = () => this.turnTo(name);
        element.setAttribute("role", "tabpanel");
        return [name, { element, tab: h("button", { role: "tab", title: `Key: ${name[0]}`, onclick }, words) }];
      }),
    );
    const all = [...this.panes.values()];
    const list = h(
      "div",
      { role: "tablist", onkeydown: (event) => this.#key(event) },
      all.map((one) => one.tab),
    );
    this.element = h(
      "div.panes",
      h("div.tabs", list, beside),
      all.map((one) => one.element),
    );
    this.#show(panes[0][0]);
  }

  turnTo(name) {
    if (!this.#offered().includes(name) || name === this.current) return;
    const hadFocus = this.element.contains(document.activeElement);
    this.#show(name);
    if (hadFocus) this.panes.get(name).tab.focus();
    this.onturn();
  }

  /** Offer a pane, or take it off offer. The one in sight stays. */
  offer(name, isOffered) {
    if (this.panes.has(name)) this.panes.get(name).tab.hidden = !isOffered && name !== this.current;
  }

  onKey(key) {
    const name = this.#offered().find((one) => one[0] === key);
    this.turnTo(name);
    return Boolean(name);
  }

  #offered() {
    return [...this.panes.keys()].filter((name) => !this.panes.get(name).tab.hidden);
  }

  #show(name) {
    this.current = name;
    for (const [other, { element, tab }] of this.panes) {
      element.hidden = other !== name;
      Object.assign(tab, { ariaSelected: other === name, tabIndex: other === name ? 0 : -1 });
    }
  }

  #key(event) {
    const [names, by] = [this.#offered(), { ArrowLeft: -1, ArrowRight: 1 }[event.key]];
    if (by) this.turnTo(names.at((names.indexOf(this.current) + by) % names.length));
  }
}
