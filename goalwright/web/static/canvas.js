// A drawing from the server that can be panned, zoomed, and walked through by keyboard.

import { clamp, followDrag, wheelZoom, zoomButtons } from "./panning.js";

const READABLE = 0.72; // the smallest scale that is chosen unasked
const EDGE = 28;
const TURNED = { ArrowUp: "ArrowLeft", ArrowLeft: "ArrowUp", ArrowDown: "ArrowRight", ArrowRight: "ArrowDown" };

export class Canvas {
  #x = 0;
  #y = 0;
  #scale = 1;
  #svg = null;
  #wasDragged = false;
  #whenSeen = []; // the placings that were asked for while the canvas was hidden, and so had no size

  /** `onchoose(key)` is called for a node, and `onfold(key, open)` to show more or none of its branches. */
  constructor(element, { onchoose, onfold } = {}) {
    Object.assign(this, { element, onchoose, onfold });
    element.classList.add("canvas");
    element.append(
      zoomButtons(
        (factor) => this.#zoom(factor),
        () => this.fit(0.03),
      ),
    );
    new ResizeObserver(() => this.#whenSeen.splice(0).forEach((place) => place())).observe(element);
    element.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    element.addEventListener("pointerdown", (event) => this.#drag(event));
    element.addEventListener("click", (event) => this.#click(event));
    element.addEventListener("keydown", (event) => this.#key(event));
    element.addEventListener("pointerover", (event) => this.#trace(event.target.closest(".node")));
  }

  /** Show a drawing. The node `anchor` stays where it was; without one, the drawing is fitted. */
  show(markup, { anchor, selected } = {}) {
    const focused = this.#svg?.contains(document.activeElement) && document.activeElement.dataset.key;
    const before = this.node(anchor) && this.#box(this.node(anchor));
    this.#svg?.remove();
    this.#svg = markup ? new DOMParser().parseFromString(markup, "image/svg+xml").documentElement : null;
    if (!this.#svg) return;
    this.element.prepend(this.#svg);
    const after = before && this.node(anchor) && this.#box(this.node(anchor));
    if (after) this.#move(before.left - after.left, before.top - after.top);
    else this.fit();
    this.select(selected);
    const entry = this.node(focused) ?? this.node(selected) ?? this.#nodes()[0];
    entry?.setAttribute("tabindex", 0);
    if (focused) entry?.focus({ preventScroll: true });
  }

  select(key) {
    for (const node of this.#nodes())
      node.ariaSelected = node.classList.toggle("selected", node.dataset.key === key) || null;
    this.#trace(null);
  }

  node(key) {
    return this.#nodes().find((node) => node.dataset.key === key);
  }

  /** Show the whole drawing or, if that would take a scale under `least`, the part around its first node. */
  fit(least = READABLE) {
    if (!this.#svg) return;
    const { clientWidth } = this.element;
    if (!clientWidth) return void (this.#whenSeen = [() => this.fit(least)]);
    const clientHeight = this.#height;
    const [width, height] = [this.#svg.width.baseVal.value, this.#svg.height.baseVal.value];
    this.#scale = clamp(Math.min(clientWidth / width, clientHeight / height), least, 1.1);
    const [spareX, spareY] = [clientWidth - width * this.#scale, clientHeight - height * this.#scale];
    [this.#x, this.#y] = [Math.max(spareX / 2, 0), 0];
    const first = this.#nodes()[0] && this.#box(this.#nodes()[0]);
    this.#move(0, spareY >= 0 ? spareY / 2 : clamp(clientHeight / 2 - first.top, spareY, 0));
  }

  /** Pan as little as it takes to leave no empty margin on one side while the drawing runs out on the other. */
  settle() {
    if (!this.#svg || !this.element.clientWidth) return;
    const within = (at, spare) => clamp(at, Math.min(spare, 0), Math.max(spare, 0)) - at;
    const [width, height] = [this.#svg.width, this.#svg.height].map((length) => length.baseVal.value * this.#scale);
    this.#move(within(this.#x, this.element.clientWidth - width), within(this.#y, this.#height - height));
  }

  /** Pan as little as it takes to show these nodes; the last has the last word. */
  reveal(...nodes) {
    const { clientWidth, clientHeight } = this.element;
    if (!clientWidth) return void this.#whenSeen.push(() => this.reveal(...nodes));
    const shift = (near, far, size) => (near < EDGE ? EDGE - near : Math.min(size - EDGE - far, 0));
    for (const node of nodes.filter(Boolean)) {
      const box = this.#box(node);
      this.#move(shift(box.left, box.right, clientWidth), shift(box.top, box.bottom, clientHeight));
    }
  }

  branches(node) {
    return this.#nodes().filter((other) => node && other.dataset.parent === node.dataset.at);
  }

  isBelow(node, upper) {
    const parent = this.#nodes()[node?.dataset.parent];
    return Boolean(parent) && (parent === upper || this.isBelow(parent, upper));
  }

  focus(node) {
    if (!node) return;
    for (const other of this.#svg.querySelectorAll('[tabindex="0"]')) other.setAttribute("tabindex", -1);
    node.setAttribute("tabindex", 0);
    node.focus({ preventScroll: true });
    this.reveal(node);
    this.#trace(node);
  }

  /** The height that the legend leaves free. */
  get #height() {
    return this.element.querySelector(".legend-keys")?.offsetTop || this.element.clientHeight;
  }

  #nodes() {
    return [...(this.#svg?.querySelectorAll(".node") ?? [])];
  }

  /** Return where a node is in the canvas, without making the browser lay anything out. */
  #box(node) {
    const { e, f } = node.transform.baseVal[0].matrix;
    const { width, height } = node.querySelector(".box");
    const [left, top] = [this.#x + e * this.#scale, this.#y + f * this.#scale];
    return {
      left,
      top,
      right: left + width.baseVal.value * this.#scale,
      bottom: top + height.baseVal.value * this.#scale,
    };
  }

  #move(right, down) {
    this.#x += right;
    this.#y += down;
    if (this.#svg) this.#svg.style.transform = `translate(${this.#x}px, ${this.#y}px) scale(${this.#scale})`;
  }

  #zoom(factor, x = this.element.clientWidth / 2, y = this.element.clientHeight / 2) {
    const change = clamp(this.#scale * factor, 0.03, 2.5) / this.#scale;
    this.#scale *= change;
    this.#move((this.#x - x) * (change - 1), (this.#y - y) * (change - 1));
  }

  /** Bring out the links of a node, or else of the selected one. */
  #trace(node) {
    const at = (node ?? this.#svg?.querySelector(".selected"))?.dataset.at;
    for (const edge of this.#svg?.querySelectorAll(".edge:not(.lit, .raises, .lowers)") ?? []) {
      edge.classList.toggle("near", edge.dataset.start === at || edge.dataset.end === at);
    }
  }

  #wheel(event) {
    event.preventDefault();
    const frame = this.element.getBoundingClientRect();
    if (event.ctrlKey || event.metaKey) {
      this.#zoom(wheelZoom(event), event.clientX - frame.left, event.clientY - frame.top);
    } else if (event.shiftKey) this.#move(-event.deltaX - event.deltaY, 0);
    else this.#move(-event.deltaX, -event.deltaY);
  }

  #drag(start) {
    this.#wasDragged = false;
    followDrag(start, (right, down) => {
      this.#wasDragged = true;
      this.#move(right, down);
    });
  }

  #click(event) {
    const [node, fold] = [event.target.closest(".node"), event.target.closest(".fold")];
    if (!node || this.#wasDragged) return;
    if (fold && this.onfold) this.onfold(node.dataset.key, fold.classList.contains("folded"));
    else this.onchoose?.(node.dataset.key);
  }

  #key(event) {
    const node = event.target.closest(".node");
    if (!node || event.ctrlKey || event.metaKey || event.altKey) return;
    const { key, column } = node.dataset;
    const isFolded = Boolean(node.querySelector(".folded"));
    const isDownward = this.#svg.classList.contains("downward");
    const branch = this.branches(node).find((one) => isDownward && one.matches(".lit")) ?? this.branches(node)[0];
    const neighbour = (step) => {
      const peers = this.#nodes().filter((other) => other.dataset.column === column);
      const side = isDownward ? "left" : "top";
      peers.sort((one, other) => this.#box(one)[side] - this.#box(other)[side]);
      this.focus(peers[peers.indexOf(node) + step]);
    };
    const action = {
      ArrowUp: () => neighbour(-1),
      ArrowDown: () => neighbour(1),
      ArrowLeft: () => this.focus(this.#nodes()[node.dataset.parent]),
      ArrowRight: () => (!branch && isFolded ? this.onfold?.(key, true) : this.focus(branch)),
      Enter: () => this.onchoose?.(key),
      " ": () => this.onfold?.(key, isFolded && !event.shiftKey),
      "+": () => this.#zoom(1.25),
      "=": () => this.#zoom(1.25),
      "-": () => this.#zoom(0.8),
      0: () => this.fit(0.03),
    }[(isDownward && TURNED[event.key]) || event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }
}
