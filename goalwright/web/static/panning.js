// What the drawings and the board share for panning and zooming.

import { h } from "./dom.js";

export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
export const wheelZoom = (event) => Math.exp(-clamp(event.deltaY, -25, 25) / 100);

export function zoomButtons(zoom, fit) {
  const button = (words, label, onclick) => h("button", { "aria-label": label, title: label, onclick }, words);
  return h(
    "div.zoom",
    button("−", "Zoom out", () => zoom(0.8)),
    button("+", "Zoom in", () => zoom(1.25)),
    button("Fit", "Fit the whole picture", fit),
  );
}

/** From the press `start` until its release, call `move(right, down)`, once it has gone too far for a click. */
export function followDrag(start, move) {
  if (start.button) return;
  const done = new AbortController();
  let last = start;
  const follow = (event) => {
    if (last === start && Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) <= 4) return;
    move(event.clientX - last.clientX, event.clientY - last.clientY);
    last = event;
  };
  addEventListener("pointermove", follow, { signal: done.signal });
  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => done.abort(), { signal: done.signal });
}
