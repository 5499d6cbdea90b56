// Drawing any game's board: ground, heat, and marks, with a ring around the actor in question.

import { fill, h } from "./dom.js";

const LARGEST_CELL = 56;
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
  #place = { left: 0, top: 0, cell: 1 };

  /** `onchoose(actor)` is called when an actor is clicked. */
  constructor(onchoose) {
    this.canvas = h("canvas", {
      role: "img",
      "aria-label": "The board",
      onpointermove: (event) => (this.canvas.title = this.#describe(event)),
      onclick: (event) => onchoose(this.#marksAt(event).findLast((mark) => mark.actor)?.actor),
    });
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
    return fill(this.stage, this.canvas);
  }

  show(frame, actor) {
    [this.#frame, this.#actor] = [frame, actor];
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

  #parts() {
    const [film, frame] = [this.#film, this.#frame];
    return {
      looks: film.looks[frame.looks],
      ground: film.grounds[frame.ground],
      marks: frame.marks.map((mark) => film.marks[mark]),
    };
  }

  #paint() {
    if (!this.#frame) return;
    const { width, height } = this.#frame;
    const canvas = Object.assign(this.canvas, {
      width: this.stage.clientWidth * devicePixelRatio,
      height: this.stage.clientHeight * devicePixelRatio,
    });
    const cell = Math.min(canvas.width / width, canvas.height / height, LARGEST_CELL * devicePixelRatio);
    const [left, top] = [
      Math.round((canvas.width - cell * width) / 2),
      Math.round((canvas.height - cell * height) / 2),
    ];
    const pen = canvas.getContext("2d");
    const { looks, ground, marks } = this.#parts();
    this.#place = { left, top, cell };
    pen.translate(left, top);
    pen.roundRect(0, 0, cell * width, cell * height, 4);
    pen.clip();
    this.#paintGround(pen, looks, ground);
    for (const mark of marks) this.#paintMark(pen, mark, looks[mark.look]);
    for (const mark of marks) if (mark.actor && mark.actor === this.#actor) this.#paintRing(pen, mark);
  }

  #paintGround(pen, looks, ground) {
    const { width, height, heat } = this.#frame;
    const edge = (cells) => Math.round(cells * this.#place.cell);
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
    const { cell } = this.#place;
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
    const { cell } = this.#place;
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
    const { left, top, cell } = this.#place;
    return [(offsetX * devicePixelRatio - left) / cell, (offsetY * devicePixelRatio - top) / cell];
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

function swatch({ colour, shape = "square" }, label) {
  const sample = h(`i.${shape}`, label);
  Object.assign(sample.style, { backgroundColor: colour, color: inkOn(colour) });
  return sample;
}

function inkOn(colour) {
  const [red, green, blue] = colour.match(/[0-9a-f]{2}/gi).map((channel) => parseInt(channel, 16));
  return 0.3 * red + 0.59 * green + 0.11 * blue > 140 ? "#14181f" : "#ffffff";
}
