// An episode's boards and decisions, put together from the parts that the server sends.

const LISTS = ["frames", "looks", "grounds", "overlays", "marks", "decisions", "chains", "links", "plans"];

export class Recording {
  constructor(...parts) {
    for (const name of LISTS) this[name] = [];
    for (const part of parts) this.take(part);
  }

  /** By list: how many items it has, so that the server sends only the rest. */
  get counts() {
    return Object.fromEntries(LISTS.map((name) => [name, this[name].length]));
  }

  /** Whether the game draws nothing, and has only gauges. */
  get isBlank() {
    return (
      this.frames.length > 0 && this.frames.every((frame) => !this.looks[frame.looks].length && !frame.lines.length)
    );
  }

  take({ firsts, background, heat, ...lists }) {
    this.colours = { background, heat };
    for (const [name, first] of Object.entries(firsts)) {
      lists[name].forEach((item, at) => (this[name][first + at] = name === "marks" ? markOf(item) : item));
    }
    for (let at = firsts.decisions; at < this.decisions.length; at++) this.decisions[at].number = at;
  }

  /** Return the things on a frame's board, in place of their numbers. */
  scene(frame) {
    return {
      ...frame,
      looks: this.looks[frame.looks],
      ground: this.grounds[frame.ground],
      overlays: frame.overlays.map((at) => this.overlays[at]),
      marks: frame.marks.map((at) => this.marks[at]),
    };
  }

  goalsOf(decision) {
    return this.chains[decision?.chain]?.goals ?? [];
  }

  /** Return which of its actor's decisions in that turn a decision is, from 1. */
  nth({ number, turn, actor }) {
    return this.decisions.filter((one) => one.turn === turn && one.actor === actor && one.number <= number).length;
  }
}

function markOf([look, x, y, width, height, label, actor, note, count]) {
  return { look, x, y, width, height, label, actor, note, count };
}
