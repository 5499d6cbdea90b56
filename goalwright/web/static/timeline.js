// Moving through the frames of an episode, or of two futures, with a plot of each gauge. Turns need not be consecutive.

import { figure, fill, h } from "./dom.js";
import { plot } from "./plot.js";

const FRAMES_A_SECOND = 15;
const LONGEST_SECONDS = 40; // a longer episode runs faster

export class Timeline {
  #frames = [];
  #plots = [];
  #timer = null;

  /** `onframe(at, isUsers)` is called for each frame that is shown; `isUsers` unless `seekTurn` asked for it. */
  constructor(onframe) {
    this.onframe = onframe;
    this.button = h("button", { title: "Run through the turns (r)", onclick: () => this.toggle() }, "Replay");
    this.slider = h("input", {
      type: "range",
      value: 0,
      "aria-label": "Turn",
      oninput: () => this.seek(this.slider.valueAsNumber),
    });
    this.ticks = h("path");
    this.turn = h("output");
    this.gauges = h("div.plots");
    const ticks = h(
      "svg.ticks",
      { viewBox: "0 0 1000 1", preserveAspectRatio: "none", "aria-hidden": "true" },
      this.ticks,
    );
    this.element = h(
      "div.time",
      h("div.transport", { hidden: true }, this.button, h("div.track", this.slider, ticks), this.turn),
      this.gauges,
    );
  }

  get at() {
    return this.slider.valueAsNumber;
  }

  get frame() {
    return this.#frames[this.at];
  }

  /** The turn of the frame after the one in sight. */
  get nextTurn() {
    return this.#frames[this.at + 1]?.turn ?? Infinity;
  }

  /** Take the frames of each future, or note that they have grown. The longest sets the turns. */
  load(...futures) {
    this.#frames = futures.reduce((one, other) => (other.length > one.length ? other : one));
    this.slider.max = this.#frames.length - 1;
    this.element.firstChild.hidden = !this.#frames.length;
    const names = new Set(futures.flatMap((frames) => frames.flatMap((frame) => frame.gauges.map(([name]) => name))));
    const level = (frame, name) => frame.gauges.find(([other]) => other === name)?.[1] ?? 0;
    const series = (name) => futures.map((frames) => frames.map((frame) => level(frame, name)));
    this.#plots = [...names].map((name) => plot(name, series(name), (at) => this.seek(at)));
    fill(
      this.gauges,
      this.#plots.map((one) => one.element),
    );
    for (const one of this.#plots) one.show(this.at);
  }

  /** Put a tick under each of these turns. */
  mark(turns) {
    const share = (turn) => this.#indexOf(turn) / Math.max(this.#frames.length - 1, 1);
    const places = new Set([...new Set(turns)].map((turn) => Math.round(share(turn) * 500) * 2));
    this.ticks.setAttribute("d", [...places].map((x) => `M${x} 0v1`).join(""));
  }

  seekTurn(turn, isUsers = false) {
    this.pause();
    this.seek(this.#indexOf(turn), isUsers);
  }

  seek(at, isUsers = true) {
    if (!this.#frames.length) return;
    this.slider.value = at;
    this.turn.value = this.slider.ariaValueText = `turn ${figure(this.frame.turn)}`;
    for (const one of this.#plots) one.show(this.at);
    this.onframe(this.at, isUsers);
  }

  onKey(key) {
    const action = { ",": () => this.seek(this.at - 1), ".": () => this.seek(this.at + 1), r: () => this.toggle() }[
      key
    ];
    action?.();
    return Boolean(action);
  }

  pause() {
    this.#timer = clearInterval(this.#timer);
    this.button.textContent = "Replay";
  }

  toggle() {
    if (this.#timer) return this.pause();
    const isAtEnd = () => this.at >= this.#frames.length - 1;
    const stride = Math.ceil(this.#frames.length / FRAMES_A_SECOND / LONGEST_SECONDS);
    if (isAtEnd()) this.seek(0);
    this.button.textContent = "Stop";
    this.#timer = setInterval(() => {
      this.seek(this.at + stride);
      if (isAtEnd() || !this.element.offsetParent) this.pause();
    }, 1000 / FRAMES_A_SECOND);
  }

  #indexOf(turn) {
    return Math.max(
      this.#frames.findLastIndex((frame) => frame.turn <= turn),
      0,
    );
  }
}
