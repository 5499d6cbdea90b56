// Where the cells of a square, isometric or hexagonal board lie. Lengths are in units of about one cell.

const ROOT_3 = Math.sqrt(3);
const hexagon = (radius, turned) =>
  [0, 1, 2, 3, 4, 5].map((at) => [Math.cos, Math.sin].map((part) => radius * part((Math.PI * (at + turned)) / 3)));
const quadrangle = (x, y) => [
  [x, y],
  [-y, x],
  [-x, -y],
  [y, -x],
];

// `step` is from one column and row to the next, `stagger` the share of a column by which odd rows stand to the right.
const SHAPES = {
  square: { step: [1, 1], stagger: 0, corners: quadrangle(0.5, 0.5) },
  iso: { step: [2.1, 0.7], stagger: 0.5, corners: quadrangle(1, 0).map(([x, y]) => [1.05 * x, 0.7 * y]) },
  hex: { step: [1.2, 0.6 * ROOT_3], stagger: 0.5, corners: hexagon(1.2 / ROOT_3, 0.5) },
  "iso-hex": { step: [2.1, 0.35 * ROOT_3], stagger: 0.5, corners: hexagon(0.7, 0) },
};

export class Grid {
  /** A board that wraps is turned so that the marks of `actors` are in its middle. */
  constructor({ grid = "square", wraps, width, height }, actors = []) {
    const sum = (part) => actors.reduce((total, { x }) => total + part((2 * Math.PI * x) / width), 0);
    const middle = (Math.atan2(sum(Math.sin), sum(Math.cos)) * width) / (2 * Math.PI);
    const turned = wraps && actors.length ? Math.round(width / 2 - middle) % width : 0;
    Object.assign(this, SHAPES[grid], { width, height, turned });
    const halfway = ([x, y], at) => [x + this.corner(at + 1)[0], y + this.corner(at + 1)[1]];
    this.sides = this.corners.map(halfway); // by corner: the way to the cell beyond the side that begins there
    this.diagonals = this.corners.length === 4 ? this.corners.map(([x, y]) => [2 * x, 2 * y]) : [];
  }

  corner(at) {
    return this.corners[at % this.corners.length];
  }

  centre(cell) {
    return this.point((cell % this.width) + 0.5, Math.floor(cell / this.width) + 0.5);
  }

  /** Return where a point of the board lies, given in columns and rows. It keeps its place within its cell. */
  point(x, y) {
    const [column, row] = [Math.floor(x), Math.floor(y)];
    const shown = this.turned ? (column + this.turned) % this.width : column;
    return [(shown + this.stagger * (row & 1)) * this.step[0] + x - column, row * this.step[1] + y - row];
  }

  middle(mark) {
    return this.point(mark.x + mark.width / 2, mark.y + mark.height / 2);
  }

  cellOf(mark) {
    return Math.floor(mark.y + mark.height / 2) * this.width + Math.floor(mark.x + mark.width / 2);
  }

  /** Return the cell that a point lies in, or -1. */
  cellAt(x, y) {
    const nearest = Math.round((y - 0.5) / this.step[1]);
    for (const row of [nearest, nearest - 1, nearest + 1]) {
      const column = Math.round((x - 0.5) / this.step[0] - this.stagger * (row & 1));
      if (column < 0 || row < 0 || column >= this.width || row >= this.height) continue;
      const cell = row * this.width + ((column + this.width - this.turned) % this.width);
      const [centreX, centreY] = this.centre(cell);
      if (this.#covers(x - centreX, y - centreY)) return cell;
    }
    return -1;
  }

  /** Return the cell that one of `sides` or `diagonals` leads to, or -1. */
  beyond(cell, [right, down]) {
    const [x, y] = this.centre(cell);
    return this.cellAt(x + right, y + down);
  }

  /** Return the least box around some cells. */
  around(cells) {
    const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
    const [wide, tall] = [0, 1].map((axis) => Math.max(...this.corners.map((corner) => corner[axis])));
    for (const cell of cells) {
      const [x, y] = this.centre(cell);
      [box.left, box.right] = [Math.min(box.left, x - wide), Math.max(box.right, x + wide)];
      [box.top, box.bottom] = [Math.min(box.top, y - tall), Math.max(box.bottom, y + tall)];
    }
    return box;
  }

  #covers(x, y) {
    return this.corners.every(([fromX, fromY], at) => {
      const [toX, toY] = this.corner(at + 1);
      return (toX - fromX) * (y - fromY) - (toY - fromY) * (x - fromX) >= -1e-9;
    });
  }
}
