// A report: the viewer, on the recording that its own file holds.

import { about } from "./conditions.js";
import { byId, isShortcut } from "./dom.js";
import { Recording } from "./recording.js";
import { Viewer } from "./viewer.js";

const packed = Uint8Array.from(atob(byId("recording").textContent), (character) => character.charCodeAt(0));
const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
const { traces, film, drawings, story } = await new Response(unpacked).json();
const source = {
  drawing: async (chain) => drawings[chain],
  story: async () => story,
  whyNoDecisions: traces.episode.stats.error ?? "This player leaves no traces.",
};
const viewer = new Viewer(byId("viewer"), new Recording(traces, film), source, { about: about(traces.episode) });

if (film.problem) viewer.board.refuse(film.problem);
viewer.update();
addEventListener(
  "keydown",
  (event) => isShortcut(event) && !event.ctrlKey && !event.metaKey && viewer.onKey(event.key),
);
