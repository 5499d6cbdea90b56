// Which part of a board is in sight: fitted at first, then zoomed and panned by mouse or keyboard.

import { clamp, followDrag, wheelZoom } from "./panning.js";

const LARGEST_FITTED = 72; // the side of a cell, in pixels
const LARGEST = 240;
const PAN = 60;

export class Camera {
  wasDragged = false;
  #sight = { chosen: null, cameras: [this] }; // the middle and the cell's size, once the user has left the fitted view
  #own = { left: 0, top: 0, right: 1, bottom: 1 };

  /** `onmove` is called whenever another part comes into sight. */
  constructor(element, onmove) {
    Object.assign(this, { element, onmove });
    element.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    element.addEventListener("keydown", (event) => this.#key(event));
    element.addEventListener("pointerdown", (event) => {
      this.wasDragged = false;
      followDrag(event, (right, down) => ((this.wasDragged = true), this.pan(right, down)));
    });
  }

  /** The board's corner and the side of a cell, in the element's pixels. */
  get place() {
    const { x, y, cell } = this.#sight.chosen ?? this.#fitted();
    return { left: this.element.clientWidth / 2 - x * cell, top: this.element.clientHeight / 2 - y * cell, cell };
  }

  /** Set the part of the board that is fitted, and that cannot be panned away from. */
  bound(bounds) {
    this.#own = bounds;
  }

  /** Have another camera show the same part as this one from now on. */
  join(other) {
    other.#sight = this.#sight;
    this.#sight.cameras.push(other);
  }

  fit() {
    this.#choose(null);
  }

  pan(right, down, cell = this.place.cell) {
    const [from, bounds] = [this.#sight.chosen ?? this.#fitted(), this.#bounds];
    const x = clamp(from.x - right / cell, bounds.left, bounds.right);
    this.#choose({ x, y: clamp(from.y - down / cell, bounds.top, bounds.bottom), cell });
  }

  /** Zoom, keeping still the point that is so far right of the middle and below it. */
  zoom(factor, right = 0, down = 0) {
    const before = this.place.cell;
    const cell = clamp(before * factor, this.#fitted().cell / 2, LARGEST);
    this.pan(right * (1 - cell / before), down * (1 - cell / before), cell);
  }

  /** Bring a point of the board to the middle, if it is out of sight. */
  follow(x, y) {
    const { left, top, cell } = this.place;
    const [halfWidth, halfHeight] = [this.element.clientWidth / 2, this.element.clientHeight / 2];
    const [right, down] = [left + x * cell - halfWidth, top + y * cell - halfHeight];
    const isOut = Math.abs(right) > halfWidth - cell / 2 || Math.abs(down) > halfHeight - cell / 2;
    if (this.#sight.chosen && isOut && halfWidth) this.pan(-right, -down);
  }

  get #bounds() {
    const outmost = (side, extreme) => extreme(...this.#sight.cameras.map((camera) => camera.#own[side]));
    const [[left, top], [right, bottom]] = [
      ["left", "top"].map((side) => outmost(side, Math.min)),
      ["right", "bottom"].map((side) => outmost(side, Math.max)),
    ];
    return { left, top, right, bottom };
  }

  #choose(chosen) {
    this.#sight.chosen = chosen;
    for (const camera of this.#sight.cameras) camera.onmove();
  }

  #fitted() {
    const { left, top, right, bottom } = this.#bounds;
    const { clientWidth, clientHeight } = this.element;
    const cell = Math.min(clientWidth / (right - left), clientHeight / (bottom - top), LARGEST_FITTED);
    return { x: (left + right) / 2, y: (top + bottom) / 2, cell };
  }

  #wheel(event) {
    event.preventDefault();
    const { clientWidth, clientHeight } = this.element;
    this.zoom(wheelZoom(event), event.offsetX - clientWidth / 2, event.offsetY - clientHeight / 2);
  }

  #key(event) {
    const action = {
      ArrowLeft: () => this.pan(PAN, 0),
      ArrowRight: () => this.pan(-PAN, 0),
      ArrowUp: () => this.pan(0, PAN),
      ArrowDown: () => this.pan(0, -PAN),
      "+": () => this.zoom(1.25),
      "=": () => this.zoom(1.25),
      "-": () => this.zoom(0.8),
      0: () => this.fit(),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }
}
