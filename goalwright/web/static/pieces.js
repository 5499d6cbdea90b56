// What is drawn for a board's marks at some zoom, and where the chosen actor means to go.

const LEAST_APART = 18; // pixels across: the smaller members of a stack are drawn as one piece, with their count
const STACK_SIDE = 0.86;
const FRAMES_WALKED = 30;

/** Return the pieces in the order of painting, each with its middle and half its sides in pixels. */
export function piecesOf(marks, looks, grid, { cell, toPixels }) {
  const isMember = (mark) => mark.actor && Math.max(mark.width, mark.height) < 1;
  const stacks = Map.groupBy(marks.filter(isMember), (mark) => grid.cellOf(mark));
  const piece = (mark, members, middle, width, height) => {
    const [[x, y], look, other] = [toPixels(middle), looks[mark.look], members.find((one) => one.look !== mark.look)];
    const count = members.length - Boolean(other) + mark.count - 1;
    const badge = (other || count > 1) && { count, colour: looks[(other ?? mark).look].colour };
    const foot =
      mark.height < 1 && mark.y % 1
        ? toPixels(grid.centre(grid.cellOf(mark)))[1] + 0.42 * cell
        : y + (height * cell) / 2;
    const actors = members.map((one) => one.actor).filter(Boolean);
    return { ...mark, x, y, wide: (width * cell) / 2, tall: (height * cell) / 2, look, badge, actors, members, foot };
  };
  return marks.flatMap((mark) => {
    const stack = isMember(mark) ? stacks.get(grid.cellOf(mark)) : [];
    if (stack.length < 2 || stack.every((one) => one.width * cell >= LEAST_APART)) {
      return piece(mark, [mark], grid.middle(mark), mark.width, mark.height);
    }
    const members = stack.toSorted((one, other) => other.width - one.width);
    return mark === members[0] ? piece(mark, members, grid.centre(grid.cellOf(mark)), STACK_SIDE, STACK_SIDE) : [];
  });
}

/** Return the cells that a decision names: its action's or, if that has none, its purpose's. */
export function aimsOf(decision, grid) {
  const places = (words = "") =>
    [...words.matchAll(/\((\d+), (\d+)\)/g)].filter(([, x, y]) => x < grid.width && y < grid.height);
  const [own, further] = [places(decision?.action), places(decision?.purpose)];
  return (own.length ? own : further).map(([, x, y]) => grid.centre(y * grid.width + Number(x)));
}

/** Return the steps that an actor goes on to take from a frame, each from one point to another. */
export function walksOf(actor, recording, first, grid) {
  const points = recording.frames.slice(first, first + FRAMES_WALKED).flatMap((frame) => {
    const at = actor ? frame.marks.find((mark) => recording.marks[mark].actor === actor) : undefined;
    if (at === undefined) return [];
    const mark = recording.marks[at];
    return [Math.min(mark.width, mark.height) < 0.7 ? grid.centre(grid.cellOf(mark)) : grid.middle(mark)];
  });
  const isStep = ([from, to]) => {
    const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
    return length > 0.25 && length < (grid.width * grid.step[0]) / 2; // a longer one is round the edge of the world
  };
  return points
    .slice(1)
    .map((to, at) => [points[at], to])
    .filter(isStep);
}
