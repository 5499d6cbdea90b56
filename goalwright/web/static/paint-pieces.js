// Painting a board's pieces, their names, and the chosen actor's plan. The pen draws in pixels.

const LIT = "#ffb347";
const WIDEST_NAME = 1.4; // in cells: an actor has its name beneath it once the board is zoomed so far that it fits
const OUTLINES = {
  square: (pen, x, y, wide, tall) => pen.roundRect(x - wide, y - tall, 2 * wide, 2 * tall, Math.min(wide, tall) / 4),
  circle: (pen, x, y, wide, tall) => pen.ellipse(x, y, wide, tall, 0, 0, 2 * Math.PI),
  diamond: (pen, x, y, wide, tall) => polygon(pen, [x, y - tall], [x + wide, y], [x, y + tall], [x - wide, y]),
  triangle: (pen, x, y, wide, tall) => polygon(pen, [x, y - tall], [x + wide, y + tall], [x - wide, y + tall]),
};

export function inkOn(colour) {
  const [red, green, blue] = colour.match(/[0-9a-f]{2}/gi).map((channel) => parseInt(channel, 16));
  return 0.3 * red + 0.59 * green + 0.11 * blue > 140 ? "#14181f" : "#ffffff";
}

/** Paint pieces as `piecesOf` gives them. `plan` has the chosen `actor`, and where it `aims` at and then `walks`. */
export function paintPieces(pen, pieces, plan, { cell, background }) {
  const chosen = pieces.filter((piece) => piece.actors.includes(plan.actor));
  for (const piece of pieces) paintPiece(pen, piece, background);
  for (const piece of chosen) paintPlan(pen, piece, plan, cell, background);
  const named = pieces.filter(
    (piece) => piece.actors.length && 6 * piece.actors[0].length + 8 <= WIDEST_NAME * cell && !chosen.includes(piece),
  );
  const taken = [];
  for (const piece of chosen) paintName(pen, piece, plan.actor, LIT, taken);
  for (const piece of named.sort((one, other) => other.wide - one.wide)) {
    paintName(pen, piece, piece.actors[0], "#14181fcc", taken);
  }
}

function polygon(pen, ...corners) {
  for (const corner of corners) pen.lineTo(...corner);
  pen.closePath();
}

function write(pen, words, x, y, size, colour, widest) {
  Object.assign(pen, { fillStyle: colour, font: `600 ${size}px system-ui, sans-serif` });
  Object.assign(pen, { textAlign: "center", textBaseline: "middle" }).fillText(words, x, y + size / 14, widest);
}

function paintPiece(pen, { x, y, wide, tall, look, label, badge, isFaint }, background) {
  Object.assign(pen, { fillStyle: look.colour, strokeStyle: background, lineWidth: Math.min(wide / 5, 1.5) });
  pen.globalAlpha = isFaint ? 0.6 : 1;
  pen.beginPath();
  OUTLINES[look.shape ?? "square"](pen, x, y, wide, tall);
  pen.fill();
  pen.stroke();
  const size = Math.min(1.35 * Math.min(wide, tall), 44);
  if (label && size >= 6) write(pen, label, x, y + (look.shape === "triangle") * tall * 0.3, size, inkOn(look.colour));
  if (badge) paintBadge(pen, badge, x + wide * 0.85, y - tall * 0.85, Math.min(Math.max(wide * 0.55, 3), 8));
  pen.globalAlpha = 1;
}

function paintBadge(pen, { count, colour }, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  Object.assign(pen, { fillStyle: colour, lineWidth: 1 }).fill();
  pen.stroke();
  if (radius >= 4) write(pen, count, x, y, radius * 1.6, inkOn(colour), radius * 1.8);
}

/** A name is left out if it would cover one that has been painted. */
function paintName(pen, { x, y, tall, foot }, name, colour, taken) {
  pen.font = "600 10px system-ui, sans-serif";
  const [wide, top] = [pen.measureText(name).width / 2 + 4, colour === LIT ? y + 1.3 * tall + 6 : foot];
  if (taken.some((box) => Math.abs(box.x - x) < box.wide + wide && Math.abs(box.top - top) < 14)) return;
  taken.push({ x, top, wide });
  pen.beginPath();
  pen.roundRect(x - wide, top, 2 * wide, 13, 4);
  Object.assign(pen, { fillStyle: colour }).fill();
  write(pen, name, x, top + 6.5, 10, inkOn(colour));
}

function paintPlan(pen, { x, y, wide, tall }, { aims, walks }, cell, background) {
  const stroke = (colour, width, dashes = []) => {
    pen.setLineDash(dashes);
    Object.assign(pen, { strokeStyle: background, lineWidth: width + 2.5, lineCap: "round" }).stroke();
    Object.assign(pen, { strokeStyle: colour, lineWidth: width }).stroke();
    pen.setLineDash([]);
    pen.beginPath();
  };
  pen.beginPath();
  for (const [from, to] of walks) (pen.moveTo(...from), pen.lineTo(...to));
  stroke("#ffffff", 2.5, [0.1, 6]);
  const radius = Math.max(wide, tall) * 1.3 + 3;
  for (const aim of aims) traceArrow(pen, [x, y], aim, radius, cell * 0.3);
  pen.moveTo(x + radius, y);
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  stroke(LIT, 2.5);
}

function traceArrow(pen, [x, y], [toX, toY], afterStart, beforeEnd) {
  const [length, angle] = [Math.hypot(toX - x, toY - y), Math.atan2(toY - y, toX - x)];
  if (length <= afterStart) return;
  const along = (from, far, turned = 0) =>
    [Math.cos, Math.sin].map((part, at) => from[at] + far * part(angle + turned));
  const tip = along([x, y], Math.max(length - beforeEnd / 3, afterStart + 4));
  for (const start of [along([x, y], afterStart), along(tip, -8, 0.5), along(tip, -8, -0.5)]) {
    pen.moveTo(...start);
    pen.lineTo(...tip);
  }
}
