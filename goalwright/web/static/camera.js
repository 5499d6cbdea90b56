// Which part of a board is in sight: fitted at first, then zoomed and panned by mouse or keyboard.

import { clamp, followDrag, wheelZoom } from "./panning.js";

const LARGEST_FITTED = 56; // the side of a cell, in pixels
const LARGEST = 200;
const PAN = 60;

export class Camera {
  wasDragged = false;
  #bounds = { left: 0, top: 0, right: 1, bottom: 1 };
  #chosen = null; // the middle and the cell's size, once the user has moved from the fitted view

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
    const { x, y, cell } = this.#chosen ?? this.#fitted();
    return { left: this.element.clientWidth / 2 - x * cell, top: this.element.clientHeight / 2 - y * cell, cell };
  }

  fit(bounds = this.#bounds) {
    [this.#bounds, this.#chosen] = [bounds, null];
    this.onmove();
  }

  pan(right, down, cell = this.place.cell) {
    const [from, bounds] = [this.#chosen ?? this.#fitted(), this.#bounds];
    const x = clamp(from.x - right / cell, bounds.left, bounds.right);
    this.#chosen = { x, y: clamp(from.y - down / cell, bounds.top, bounds.bottom), cell };
    this.onmove();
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
    if (this.#chosen && isOut && halfWidth) this.pan(-right, -down);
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
