// Moving through an episode's frames, with a plot of each gauge. Turns need not be consecutive.

import { figure, fill, h } from "./dom.js";

const FRAMES_A_SECOND = 15;
const LONGEST_SECONDS = 40; // a longer episode runs faster

export class Timeline {
  #frames = [];
  #plots = [];
  #timer = null;

  /** `onframe(frame, isUsers)` is called for each frame that is shown; `isUsers` unless `seekTurn` asked for it. */
  constructor(onframe) {
    this.onframe = onframe;
    this.button = h("button", { onclick: () => (this.#timer ? this.pause() : this.#run()) }, "Run");
    this.slider = h("input", {
      type: "range",
      value: 0,
      "aria-label": "Turn",
      oninput: () => this.#seek(this.slider.valueAsNumber, true),
    });
    this.ticks = h("path");
    this.turn = h("output");
    this.gauges = h("div.plots");
    this.lines = h("pre.state", { hidden: true, tabindex: 0 });
    const ticks = h(
      "svg.ticks",
      { viewBox: "0 0 1000 1", preserveAspectRatio: "none", "aria-hidden": "true" },
      this.ticks,
    );
    this.element = h(
      "div.time",
      h("div.transport", { hidden: true }, this.button, h("div.track", this.slider, ticks), this.turn),
      this.gauges,
      this.lines,
    );
  }

  get frame() {
    return this.#frames[this.slider.valueAsNumber];
  }

  /** The turn of the frame after the one in sight. */
  get nextTurn() {
    return this.#frames[this.slider.valueAsNumber + 1]?.turn ?? Infinity;
  }

  load(frames) {
    this.#frames = frames;
    this.slider.max = frames.length - 1;
    this.element.firstChild.hidden = !frames.length;
    const series = new Map();
    frames.forEach((frame, at) => {
      for (const [name, value] of frame.gauges) {
        if (!series.has(name)) series.set(name, Array(frames.length).fill(0));
        series.get(name)[at] = value ?? 0;
      }
    });
    this.#plots = [...series].map(([name, values]) =>
      plot(name, values, (share) => this.#seek(Math.round(share * this.slider.max), true)),
    );
    fill(
      this.gauges,
      this.#plots.map((one) => one.element),
    );
  }

  /** Put a tick under each of these turns. */
  mark(turns) {
    const places = new Set([...new Set(turns)].map((turn) => Math.round(this.#share(this.#indexOf(turn)) * 500) * 2));
    this.ticks.setAttribute("d", [...places].map((x) => `M${x} 0v1`).join(""));
  }

  seekTurn(turn) {
    this.pause();
    if (this.#frames.length) this.#seek(this.#indexOf(turn), false);
  }

  pause() {
    this.#timer = clearInterval(this.#timer);
    this.button.textContent = "Run";
  }

  #run() {
    const last = this.#frames.length - 1;
    const stride = Math.ceil(last / FRAMES_A_SECOND / LONGEST_SECONDS);
    if (this.slider.valueAsNumber === last) this.#seek(0, true);
    this.button.textContent = "Pause";
    this.#timer = setInterval(() => {
      this.#seek(Math.min(this.slider.valueAsNumber + stride, last), true);
      if (this.slider.valueAsNumber === last || !this.element.offsetParent) this.pause();
    }, 1000 / FRAMES_A_SECOND);
  }

  #indexOf(turn) {
    return Math.max(
      this.#frames.findLastIndex((frame) => frame.turn <= turn),
      0,
    );
  }

  #share(at) {
    return at / Math.max(this.#frames.length - 1, 1);
  }

  #seek(at, isUsers) {
    this.slider.value = at;
    this.turn.value = this.slider.ariaValueText = `turn ${figure(this.frame.turn)}`;
    for (const one of this.#plots) one.show(at, this.#share(at));
    this.lines.hidden = !this.frame.lines.length;
    this.lines.textContent = this.frame.lines.join("\n");
    this.onframe(this.frame, isUsers);
  }
}

/** Return a small plot of one gauge, from zero or its least value to its greatest. */
function plot(name, values, onpoint) {
  const [least, most] = [Math.min, Math.max].map((extreme) => values.reduce((one, other) => extreme(one, other), 0));
  const x = (at) => ((100 * at) / Math.max(values.length - 1, 1)).toFixed(2);
  const y = (value) => (98 - (94 * (value - least)) / (most - least || 1)).toFixed(1);
  const curve = `M${values.map((value, at) => `${x(at)} ${y(value)}`).join("L")}`;
  const [cursor, reading] = [h("path.cursor"), h("b.number")];
  const point = (event) => event.buttons && onpoint(Math.min(Math.max(event.offsetX / picture.clientWidth, 0), 1));
  const about = `${name} over time, between ${figure(least)} and ${figure(most)}`;
  const picture = h(
    "svg",
    {
      viewBox: "0 0 100 100",
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": about,
      onpointerdown: point,
      onpointermove: point,
    },
    h("path.area", { d: `${curve}V${y(0)}H0Z` }),
    h("path.curve", { d: curve }),
    cursor,
  );
  return {
    element: h("figure.plot", { title: about }, h("figcaption.row", h("span.soft", name), reading), picture),
    show(at, share) {
      cursor.setAttribute("d", `M${100 * share} 0v100`);
      reading.textContent = figure(values[at]);
    },
  };
}
