// A report: the viewer, on the recording that its own file holds.

import { byId, isShortcut } from "./dom.js";
import { Viewer } from "./viewer.js";

const packed = Uint8Array.from(atob(byId("recording").textContent), (character) => character.charCodeAt(0));
const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
const { traces, film, drawings } = await new Response(unpacked).json();
const viewer = new Viewer(byId("viewer"), traces, {
  film: async () => film,
  drawing: async (chain) => drawings[chain],
});

addEventListener("keydown", (event) => isShortcut(event) && viewer.onKey(event.key));
