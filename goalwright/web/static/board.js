// Any game's board, filling its pane: what is in sight of it, what is under the pointer, and its legend.

import { Camera } from "./camera.js";
import { fill, h } from "./dom.js";
import { Grid } from "./grids.js";
import { paintGround } from "./paint-ground.js";
import { inkOn, paintPieces } from "./paint-pieces.js";
import { zoomButtons } from "./panning.js";
import { aimsOf, piecesOf, walksOf } from "./pieces.js";

const REACH = 10; // how many pixels a click may miss an actor by

export class Board {
  #recording = null;
  #grid = null;
  #scene = null;
  #plan = { actor: "", aims: [], walks: [] };
  #pieces = [];

  /** `onchoose(actor)` is called when an actor is clicked. Each further click on a stack takes its next member. */
  constructor(onchoose, label = "The board") {
    this.canvas = h("canvas", {
      role: "img",
      tabindex: 0,
      "aria-label": label,
      onpointermove: (event) => this.#describe(event),
      onpointerleave: () => fill(this.caption),
      onclick: (event) => this.camera.wasDragged || onchoose?.(this.#actorAt(event)),
    });
    this.camera = new Camera(this.canvas, () => this.#paint());
    this.caption = h("p.caption");
    this.stage = h("div.stage", h("p.empty", "Replaying the episode…"));
    this.legend = h("div.looks");
    this.element = h("div.board", this.stage, this.legend);
    new ResizeObserver(() => this.#paint()).observe(this.stage);
  }

  /** Take a recording, or note that it has grown. */
  load(recording) {
    const last = recording.scene(recording.frames.at(-1));
    const actors = recording.scene(recording.frames[0]).marks.filter((mark) => mark.actor);
    [this.#recording, this.#grid] = [recording, new Grid(last, actors)];
    fill(this.legend, legend(recording));
    if (this.canvas.parentElement) return;
    const zoom = (factor) => (this.camera.zoom(factor), this.#followActor());
    fill(
      this.stage,
      this.canvas,
      this.caption,
      zoomButtons(zoom, () => this.camera.fit()),
    );
    this.element.style.backgroundColor = recording.colours.background;
  }

  refuse(why) {
    fill(this.stage, h("p.empty", `There is no board to show: ${why}.`));
  }

  /** Show a frame, with the plan of `decision`. Those `deciding` that it lacks are drawn faintly, from one beside it. */
  show(at, decision, deciding = new Set()) {
    const { frames, marks } = this.#recording;
    const actors = (frame) => frame?.marks.map((mark) => marks[mark]).filter((mark) => mark.actor) ?? [];
    const beside = new Map([...actors(frames[at - 1]), ...actors(frames[at + 1])].map((mark) => [mark.actor, mark]));
    for (const mark of actors(frames[at])) beside.delete(mark.actor);
    const passing = [...beside.values()].filter((mark) => deciding.has(mark.actor));
    this.#scene = this.#recording.scene(frames[at]);
    this.#scene.marks.push(...passing.map((mark) => ({ ...mark, isFaint: true })));
    const [actor, grid] = [decision?.actor ?? "", this.#grid];
    this.camera.bound(grid.around(usedCells(this.#recording, this.#scene, grid)));
    this.#plan = { actor, aims: aimsOf(decision, grid), walks: walksOf(actor, this.#recording, at, grid) };
    this.#followActor();
    this.#paint();
  }

  #followActor() {
    const mark = this.#scene?.marks.find((one) => one.actor && one.actor === this.#plan.actor);
    if (mark) this.camera.follow(...this.#grid.middle(mark));
  }

  #paint() {
    const { clientWidth, clientHeight } = this.stage;
    if (!this.#scene || !clientWidth) return;
    const [grid, scene, { colours }, { left, top, cell }] = [
      this.#grid,
      this.#scene,
      this.#recording,
      this.camera.place,
    ];
    const [width, height] = [clientWidth, clientHeight].map((length) => Math.round(length * devicePixelRatio));
    if (width !== this.canvas.width || height !== this.canvas.height) Object.assign(this.canvas, { width, height });
    const pen = this.canvas.getContext("2d");
    pen.reset();
    const toPixels = ([x, y]) => [left + x * cell, top + y * cell];
    const isInSight = (at) => {
      const [x, y] = toPixels(grid.centre(at));
      return x > -2 * cell && y > -2 * cell && x < clientWidth + 2 * cell && y < clientHeight + 2 * cell;
    };
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.save();
    pen.transform(cell, 0, 0, cell, left, top);
    paintGround(pen, grid, scene, colours, { pixel: 1 / cell, isInSight });
    pen.restore();
    const { actor, aims, walks } = this.#plan;
    const plan = { actor, aims: aims.map(toPixels), walks: walks.map((step) => step.map(toPixels)) };
    this.#pieces = piecesOf(scene.marks, scene.looks, grid, { cell, toPixels });
    paintPieces(pen, this.#pieces, plan, { cell, background: colours.background });
  }

  /** Return the pieces within some pixels of the pointer, the nearest first. */
  #piecesAt({ offsetX, offsetY }, reach) {
    const miss = ({ x, y, wide, tall }) => Math.max(Math.abs(x - offsetX) - wide, Math.abs(y - offsetY) - tall, 0);
    const offCentre = ({ x, y }) => Math.hypot(x - offsetX, y - offsetY);
    const near = this.#pieces.filter((piece) => miss(piece) <= reach);
    return near.sort((one, other) => miss(one) - miss(other) || offCentre(one) - offCentre(other));
  }

  #actorAt(event) {
    const actors = this.#piecesAt(event, REACH).find((piece) => piece.actors.length)?.actors;
    return actors?.[(actors.indexOf(this.#plan.actor) + 1) % actors.length];
  }

  #describe(event) {
    const [{ left, top, cell }, { looks, ground, overlays, heat, width }] = [this.camera.place, this.#scene];
    const at = this.#grid.cellAt((event.offsetX - left) / cell, (event.offsetY - top) / cell);
    if (at < 0) return void fill(this.caption);
    const marks = this.#piecesAt(event, 0).flatMap((piece) => piece.members);
    const things = [
      ...marks.map(({ actor, look, note }) => (actor || looks[look].name) + (note ? ` (${note})` : "")),
      looks[ground[at]]?.name,
      ...overlays.filter((one) => one.kind !== "border" && one.cells.includes(at)).map((one) => looks[one.look].name),
      heat[at] && `belief or danger ${heat[at]}`,
    ];
    fill(this.caption, `(${at % width}, ${Math.floor(at / width)}) ${things.filter(Boolean).join(", ")}`);
  }
}

/** Return the cells to fit in the pane: those that are known by now or, with no ground, those that are ever marked. */
function usedCells({ frames, marks: ever }, { ground, marks: now, width, height }, grid) {
  const isOn = ({ x, y }) => x >= 0 && y >= 0 && x < width && y < height;
  const known = [...ground.keys()].filter((cell) => ground[cell] >= 0);
  const marked = (known.length ? now : ever)
    .filter(isOn)
    .map((mark) => Math.min(grid.cellOf(mark), width * height - 1));
  const isPart = known.length + marked.length > 0 && !frames.some((frame) => frame.heat.length);
  return isPart ? [...known, ...marked] : Array(width * height).keys();
}

/** Name all that the episode shows, so that the legend stays still as the turns go by. */
function legend(recording) {
  const { frames, colours } = recording;
  const { looks, ground, overlays } = recording.scene(frames.at(-1));
  const marks = [...new Map(recording.marks.map((mark) => [mark.look, mark])).values()];
  const used = new Set([...marks.map((mark) => mark.look), ...ground, ...overlays.map((one) => one.look)]);
  const named = new Map(looks.flatMap((look, at) => (used.has(at) ? [[look.name, { ...look, at }]] : [])));
  if (frames.some((frame) => frame.heat.length)) named.set("belief or danger", { colour: colours.heat });
  return [...named].map(([name, { at, colour, shape = "square", glyph }]) => {
    const isLine = overlays.some(({ look, kind }) => look === at && (kind === "way" || kind === "border"));
    const swatch = h(
      `i.${isLine ? "line" : shape}`,
      marks.some((one) => one.look === at && one.label === glyph) && glyph,
    );
    Object.assign(swatch.style, { backgroundColor: colour, color: inkOn(colour) });
    return h("span", swatch, name);
  });
}
