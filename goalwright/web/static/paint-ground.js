// Painting what lies under a board's pieces: its ground, heat, ways, borders and shade. The pen draws in cells.

export function paintGround(pen, grid, scene, colours, { pixel, isInSight }) {
  const fillCells = (cells, colour, opacity = 1) => {
    Object.assign(pen, { fillStyle: colour, strokeStyle: colour, globalAlpha: opacity, lineWidth: pixel });
    pen.beginPath();
    for (const cell of cells) if (isInSight(cell)) outline(pen, grid, cell);
    pen.fill();
    if (opacity === 1) pen.stroke(); // or a seam would show between two colours
    pen.globalAlpha = 1;
  };
  const byLook = Map.groupBy(scene.ground.keys(), (cell) => scene.ground[cell]);
  byLook.delete(-1);
  for (const [look, cells] of byLook) fillCells(cells, scene.looks[look].colour);
  if (pixel < 1 / 22) paintGridLines(pen, grid, [...byLook.values()].flat().filter(isInSight), pixel);
  scene.heat.forEach((warmth, cell) => warmth > 0 && fillCells([cell], colours.heat, 0.8 * Math.min(warmth, 1)));
  let patches = 0;
  for (const { look, kind, cells } of scene.overlays) {
    const { colour } = scene.looks[look];
    if (kind === "shade") fillCells(cells, colour, 0.38);
    else if (kind === "patch") paintPatches(pen, grid, cells.filter(isInSight), colour, patches++);
    else {
      pen.beginPath();
      (kind === "way" ? traceWay : traceBorder)(pen, grid, cells.filter(isInSight), new Set(cells));
      const lineWidth = Math.max(kind === "way" ? 0.09 : 0.06, 1.2 * pixel);
      Object.assign(pen, { strokeStyle: colour, lineWidth, lineCap: "round" }).stroke();
    }
  }
}

function outline(pen, grid, cell) {
  const [x, y] = grid.centre(cell);
  pen.moveTo(x + grid.corners.at(-1)[0], y + grid.corners.at(-1)[1]);
  for (const [right, down] of grid.corners) pen.lineTo(x + right, y + down);
}

function paintGridLines(pen, grid, cells, pixel) {
  pen.beginPath();
  for (const cell of cells) outline(pen, grid, cell);
  Object.assign(pen, { strokeStyle: "#00000026", lineWidth: pixel }).stroke();
}

/** Each kind of patch has a corner of the cell to itself. */
function paintPatches(pen, grid, cells, colour, place) {
  const [right, down] = grid.corner(place + 2).map((length) => 0.58 * length);
  pen.beginPath();
  for (const [x, y] of cells.map((cell) => grid.centre(cell))) {
    pen.moveTo(x + right, y + down - 0.14);
    for (const [across, up] of [
      [0.14, 0],
      [0, 0.14],
      [-0.14, 0],
    ])
      pen.lineTo(x + right + across, y + down + up);
  }
  Object.assign(pen, { fillStyle: colour }).fill();
}

/** Join each cell to its neighbours that have the way too. A corner is cut only where no side leads round it. */
function traceWay(pen, grid, cells, all) {
  for (const cell of cells) {
    const [x, y] = grid.centre(cell);
    const joined = grid.sides.map((side) => all.has(grid.beyond(cell, side)));
    const isShortCut = (way, at) => all.has(grid.beyond(cell, way)) && !joined[at] && !joined.at(at - 1);
    const ways = [...grid.sides.filter((_, at) => joined[at]), ...grid.diagonals.filter(isShortCut)];
    for (const [right, down] of ways.length ? ways : [[0.2, 0]]) {
      pen.moveTo(x, y);
      pen.lineTo(x + right / 2, y + down / 2);
    }
  }
}

/** The line runs a little inside its own land, so that two borders that meet are both seen. */
function traceBorder(pen, grid, cells, all) {
  for (const cell of cells) {
    const [x, y] = grid.centre(cell);
    grid.sides.forEach((side, at) => {
      if (all.has(grid.beyond(cell, side))) return;
      const inset = ([right, down]) => [x + right - 0.04 * side[0], y + down - 0.04 * side[1]];
      pen.moveTo(...inset(grid.corner(at)));
      pen.lineTo(...inset(grid.corner(at + 1)));
    });
  }
}
