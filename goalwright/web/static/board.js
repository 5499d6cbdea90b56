// Drawing any game's board: ground, heat, and marks, with a ring around the actor in question.

import { Camera } from "./camera.js";
import { fill, h } from "./dom.js";
import { clamp, zoomButtons } from "./panning.js";

const REACH = 10; // how many pixels a click may miss an actor by
const OUTLINES = {
  square: (pen, x, y, width, height) => pen.rect(x, y, width, height),
  circle: (pen, x, y, width, height) =>
    pen.ellipse(x + width / 2, y + height / 2, width / 2, height / 2, 0, 0, 2 * Math.PI),
  diamond: (pen, x, y, width, height) =>
    polygon(pen, [x + width / 2, y], [x + width, y + height / 2], [x + width / 2, y + height], [x, y + height / 2]),
  triangle: (pen, x, y, width, height) => polygon(pen, [x + width / 2, y], [x + width, y + height], [x, y + height]),
};

function polygon(pen, ...corners) {
  for (const corner of corners) pen.lineTo(...corner);
  pen.closePath();
}

export class Board {
  #film = null;
  #frame = null;
  #actor = "";
  #passing = []; // the marks of actors that decide in this turn, but come into being or vanish during it
  #cell = 1; // in the canvas's own pixels

  /** `onchoose(actor)` is called when an actor is clicked. */
  constructor(onchoose) {
    this.canvas = h("canvas", {
      role: "img",
      tabindex: 0,
      "aria-label": "The board",
      onpointermove: (event) => (this.canvas.title = this.#describe(event)),
      onclick: (event) => this.camera.wasDragged || onchoose(this.#actorAt(event)),
    });
    this.camera = new Camera(this.canvas, () => this.#paint());
    this.stage = h("div.stage", h("p.empty", "Replaying the episode…"));
    this.legend = h("div.looks");
    this.element = h("div.board", this.stage, this.legend);
    new ResizeObserver(() => this.#paint()).observe(this.stage);
  }

  load(film) {
    if (!film.frames.length) return fill(this.stage, h("p.empty", `There is no board to show: ${film.problem}.`));
    const marks = film.marks.map(([look, x, y, width, height, label, actor]) => ({
      look,
      x,
      y,
      width,
      height,
      label,
      actor,
    }));
    this.#film = { ...film, marks };
    this.camera.fit(usedPart(this.#film));
    const buttons = zoomButtons(
      (factor) => this.#zoomOnActor(factor),
      () => this.camera.fit(),
    );
    return fill(this.stage, this.canvas, buttons);
  }

  /** Show a frame, and ring `actor`. Those `deciding` that it lacks are drawn faintly, from a frame beside it. */
  show(frame, actor, deciding) {
    const { frames, marks: all } = this.#film;
    const actors = (one) => one?.marks.map((mark) => all[mark]).filter((mark) => mark.actor) ?? [];
    const present = new Set(actors(frame).map((mark) => mark.actor));
    const at = frames.indexOf(frame);
    const beside = new Map([...actors(frames[at - 1]), ...actors(frames[at + 1])].map((mark) => [mark.actor, mark]));
    this.#passing = [...beside.values()].filter((mark) => deciding.has(mark.actor) && !present.has(mark.actor));
    [this.#frame, this.#actor] = [frame, actor];
    this.#followActor();
    this.#paint();
    const { looks, ground, marks } = this.#parts();
    const used = [...new Set([...marks.map((mark) => mark.look), ...ground])]
      .sort((one, other) => one - other)
      .map((look) => looks[look]);
    const named = new Map(used.filter(Boolean).map((look) => [look.name, look]));
    if (frame.heat.length) named.set("belief or danger", { colour: this.#film.heat });
    const labels = new Map(
      marks.map((mark) => [looks[mark.look], mark.label === looks[mark.look].glyph && mark.label]),
    );
    fill(
      this.legend,
      [...named].map(([name, look]) => h("span", swatch(look, labels.get(look)), name)),
    );
  }

  #ringed() {
    return this.#parts().marks.filter((mark) => mark.actor && mark.actor === this.#actor);
  }

  #followActor() {
    const [mark] = this.#ringed();
    if (mark) this.camera.follow(mark.x + mark.width / 2, mark.y + mark.height / 2);
  }

  #zoomOnActor(factor) {
    this.camera.zoom(factor);
    this.#followActor();
  }

  #parts() {
    const [film, frame] = [this.#film, this.#frame];
    return {
      looks: film.looks[frame.looks],
      ground: film.grounds[frame.ground],
      marks: [...frame.marks.map((mark) => film.marks[mark]), ...this.#passing],
    };
  }

  #paint() {
    if (!this.#frame || !this.stage.clientWidth) return;
    const { width, height } = this.#frame;
    const canvas = Object.assign(this.canvas, {
      width: this.stage.clientWidth * devicePixelRatio,
      height: this.stage.clientHeight * devicePixelRatio,
    });
    const { left, top } = this.camera.place;
    const cell = (this.#cell = this.camera.place.cell * devicePixelRatio);
    const pen = canvas.getContext("2d");
    const { looks, ground, marks } = this.#parts();
    pen.translate(Math.round(left * devicePixelRatio), Math.round(top * devicePixelRatio));
    pen.roundRect(0, 0, cell * width, cell * height, 4);
    pen.clip();
    this.#paintGround(pen, looks, ground);
    for (const mark of marks) {
      pen.globalAlpha = this.#passing.includes(mark) ? 0.6 : 1;
      this.#paintMark(pen, mark, looks[mark.look]);
    }
    pen.globalAlpha = 1;
    for (const mark of this.#ringed()) this.#paintRing(pen, mark);
  }

  #paintGround(pen, looks, ground) {
    const { width, height, heat } = this.#frame;
    const edge = (cells) => Math.round(cells * this.#cell);
    const paintCell = (at, colour, opacity) => {
      const [x, y] = [at % width, Math.floor(at / width)];
      Object.assign(pen, { fillStyle: colour, globalAlpha: opacity });
      pen.fillRect(edge(x), edge(y), edge(x + 1) - edge(x), edge(y + 1) - edge(y));
    };
    pen.fillStyle = this.#film.background;
    pen.fillRect(0, 0, edge(width), edge(height));
    ground.forEach((look, at) => look >= 0 && paintCell(at, looks[look].colour, 1));
    heat.forEach((warmth, at) => warmth > 0 && paintCell(at, this.#film.heat, 0.8 * Math.min(warmth, 1)));
    pen.globalAlpha = 1;
  }

  #paintMark(pen, { x, y, width, height, label }, { shape = "square", colour }) {
    const cell = this.#cell;
    Object.assign(pen, { fillStyle: colour, strokeStyle: this.#film.background, lineWidth: Math.min(cell / 14, 1.5) });
    pen.beginPath();
    OUTLINES[shape](pen, x * cell, y * cell, width * cell, height * cell);
    pen.fill();
    pen.stroke();
    const size = Math.min(width, height, 1.6) * cell * 0.66;
    if (!label || size < 6) return;
    Object.assign(pen, {
      fillStyle: inkOn(colour),
      font: `bold ${size}px system-ui, sans-serif`,
      textAlign: "center",
      textBaseline: "middle",
    });
    pen.fillText(label, (x + width / 2) * cell, (y + height / 2) * cell + size / 14, width * cell);
  }

  #paintRing(pen, { x, y, width, height }) {
    const cell = this.#cell;
    pen.beginPath();
    pen.arc((x + width / 2) * cell, (y + height / 2) * cell, Math.max(width, height) * cell * 0.72 + 3, 0, 2 * Math.PI);
    for (const [strokeStyle, thickness] of [
      [this.#film.background, 5],
      ["#ffb347", 2.5],
    ]) {
      Object.assign(pen, { strokeStyle, lineWidth: thickness * devicePixelRatio }).stroke();
    }
  }

  #cellAt({ offsetX, offsetY }) {
    const { left, top, cell } = this.camera.place;
    return [(offsetX - left) / cell, (offsetY - top) / cell];
  }

  /** Return the actor under the pointer or within reach of it; of several, the one whose middle is nearest. */
  #actorAt(event) {
    const [[x, y], reach] = [this.#cellAt(event), REACH / this.camera.place.cell];
    const offsets = (mark) => [Math.abs(mark.x + mark.width / 2 - x), Math.abs(mark.y + mark.height / 2 - y)];
    const miss = (mark) => Math.max(offsets(mark)[0] - mark.width / 2, offsets(mark)[1] - mark.height / 2, 0);
    const near = this.#parts().marks.filter((mark) => mark.actor && miss(mark) <= reach);
    const offCentre = (mark) => Math.hypot(...offsets(mark));
    return near.sort((one, other) => miss(one) - miss(other) || offCentre(one) - offCentre(other))[0]?.actor;
  }

  #marksAt(event) {
    const [x, y] = this.#cellAt(event);
    return this.#parts().marks.filter(
      (mark) => x >= mark.x && x < mark.x + mark.width && y >= mark.y && y < mark.y + mark.height,
    );
  }

  #describe(event) {
    const [x, y] = this.#cellAt(event).map(Math.floor);
    const { width, height, heat } = this.#frame;
    if (x < 0 || y < 0 || x >= width || y >= height) return "";
    const { looks, ground } = this.#parts();
    const things = this.#marksAt(event).map((mark) => mark.actor || looks[mark.look].name);
    const belief = heat[y * width + x] && `belief or danger ${heat[y * width + x]}`;
    return `(${x}, ${y}) ${[...things, looks[ground[y * width + x]]?.name, belief].filter(Boolean).join(", ")}`;
  }
}

/** Return the part of the board on which anything is drawn in the course of an episode. */
function usedPart({ frames, grounds, marks }) {
  const { width, height, ground } = frames.at(-1);
  const whole = { left: 0, top: 0, right: width, bottom: height };
  if (!grounds[ground].length || frames.some((frame) => frame.heat.length)) return whole;
  const cells = grounds[ground].flatMap((look, at) =>
    look < 0 ? [] : { x: at % width, y: Math.floor(at / width), width: 1, height: 1 },
  );
  const part = { left: width, top: height, right: 0, bottom: 0 };
  for (const one of [...cells, ...marks]) {
    part.left = clamp(one.x, 0, part.left);
    part.top = clamp(one.y, 0, part.top);
    part.right = clamp(one.x + one.width, part.right, width);
    part.bottom = clamp(one.y + one.height, part.bottom, height);
  }
  return part.left < part.right && part.top < part.bottom ? part : whole;
}

function swatch({ colour, shape = "square" }, label) {
  const sample = h(`i.${shape}`, label);
  Object.assign(sample.style, { backgroundColor: colour, color: inkOn(colour) });
  return sample;
}

function inkOn(colour) {
  const [red, green, blue] = colour.match(/[0-9a-f]{2}/gi).map((channel) => parseInt(channel, 16));
  return 0.3 * red + 0.59 * green + 0.11 * blue > 140 ? "#14181f" : "#ffffff";
}
