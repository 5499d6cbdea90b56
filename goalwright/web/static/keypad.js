// Playing a game of one actor by hand, with the agent's advice beside each choice.

import { figure, fill, h } from "./dom.js";

const KEYS = {
  ArrowUp: ["↑", "up", "north"],
  ArrowDown: ["↓", "down", "south"],
  ArrowLeft: ["←", "left", "west"],
  ArrowRight: ["→", "right", "east"],
  " ": ["Space", "use"],
  w: ["w", "wait", "nil", "nothing"],
};
const MOST_BUTTONS = 24;

const keyOf = (action) =>
  Object.keys(KEYS).find((key) => KEYS[key].slice(1).includes(action.toLowerCase().split(" ").at(-1)));

export class Keypad {
  #actions = [];

  /** `onact(action)` is called with the words of the user's choice, or with null to take the advice. */
  constructor(onact) {
    this.onact = onact;
    this.element = h("div.keypad", { hidden: true, role: "region", "aria-label": "Your move" });
  }

  /** Offer the legal actions, each with the value that the agent gives it; with none, hide. */
  show(actions, advice) {
    this.#actions = actions;
    this.element.hidden = !actions.length;
    const values = new Map([advice, ...(advice?.alternatives ?? [])].map((one) => [one?.action, one?.value ?? 0]));
    const button = (action) =>
      h(
        action === advice?.action ? "button.advised" : "button",
        { onclick: () => this.onact(action) },
        keyOf(action) && h("kbd", KEYS[keyOf(action)][0]),
        h("span.spring", action),
        values.has(action) && h("span.number.soft.small", figure(values.get(action))),
      );
    const focused = [...this.element.querySelectorAll("button")].indexOf(document.activeElement);
    fill(
      this.element,
      h(
        "p",
        { role: "status" },
        "The agent would ",
        h("b", advice?.action ?? "wait"),
        ` ${advice?.purpose ?? ""}`.trimEnd(),
        ".",
      ),
      h("div.actions", actions.slice(0, MOST_BUTTONS).map(button)),
      h("button.link.small", { onclick: () => this.onact(null) }, "Take its advice (n)"),
    );
    this.element.querySelectorAll("button")[focused]?.focus();
  }

  /** Act on a key that stands for one of the actions, and tell whether it does. */
  onKey(key) {
    const action = this.#actions.find((one) => keyOf(one) === key);
    if (action) this.onact(action);
    return Boolean(action);
  }
}
