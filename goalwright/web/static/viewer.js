// One episode: which turn, decision and goal are chosen, and the panes that show them.

import { Board } from "./board.js";
import { Canvas } from "./canvas.js";
import { DecisionList } from "./decision-list.js";
import { fill, h, link } from "./dom.js";
import { GoalCourse } from "./goal-course.js";
import { GoalsPane } from "./goals-pane.js";
import { reasons, showWorths } from "./reasons.js";
import { story } from "./story.js";
import { Tabs } from "./tabs.js";
import { Timeline } from "./timeline.js";

export class Viewer {
  chosen = null;
  #course = null; // of the goal that is open
  #values = {}; // by goal, as the chosen decision saw them
  #isTold = false;

  /**
   * `source` gives `drawing(chain)`, and what it has of `story()`, `lattice`, `values(decision)`, `course`,
   * `goalActions`, `whyNot` and `branch`. Its `moved(isStep)` is told when `place` changes; Back should undo a step.
   */
  constructor(holder, recording, source, { about, aside }) {
    Object.assign(this, { recording, source });
    const openGoal = (name) => this.openGoal(name);
    this.board = new Board((actor) => this.#chooseActor(actor));
    this.timeline = new Timeline((at, isUsers) => this.#onFrame(at, isUsers));
    this.list = new DecisionList(recording, {
      choose: (decision) => (this.openGoal(""), this.choose(decision)),
      step: (by) => this.step(by),
      narrow: () => this.#onNarrowed(),
    });
    this.why = h("div.why", { tabindex: 0, role: "region", "aria-label": "Why" });
    this.lines = h("pre.state", { hidden: true, tabindex: 0 });
    this.story = h("div.story", h("p.empty", "Reading the episode…"));
    this.plan = new Canvas(h("div"));
    this.panes = { chain: new GoalsPane(recording, source, false, openGoal) };
    if (source.lattice) this.panes.lattice = new GoalsPane(recording, source, true, openGoal);
    const panes = [
      ["board", "Board", h("div.scene", this.board.element, this.lines)],
      source.story && ["story", "Story", this.story],
      ["chain", "Chain of goals", this.panes.chain.element],
      source.lattice && ["lattice", "Lattice", this.panes.lattice.element],
      ["plan", "Plan", this.plan.element],
    ];
    this.tabs = new Tabs(panes.filter(Boolean), () => (this.#showPane(), source.moved?.()), about);
    const side = h("div.side", aside, this.list.element, this.why);
    fill(holder, h("div.viewer", this.tabs.element, this.timeline.element, side));
    this.#show(recording.decisions[0]);
  }

  /** Where the user is, for the page's address. */
  get place() {
    const pane = this.tabs.current === "board" ? "" : this.tabs.current;
    return {
      at: this.chosen?.number,
      turn: this.chosen ? "" : this.timeline.frame?.turn,
      pane,
      goal: this.#course?.name,
    };
  }

  goTo({ at, turn, pane = "board", goal = "" }) {
    if (turn && this.recording.frames.length) this.timeline.seekTurn(Number(turn), true);
    else if (this.recording.decisions[at ?? 0] !== this.chosen) this.#chooseListed(this.recording.decisions[at ?? 0]);
    this.tabs.turnTo(pane);
    if (goal !== (this.#course?.name ?? "")) this.openGoal(goal);
  }

  /** Take in the frames and decisions that the recording has gained. */
  update() {
    this.list.update();
    if (this.recording.frames.length) this.board.load(this.recording);
    if (this.recording.isBlank && this.tabs.current === "board") this.tabs.turnTo("chain");
    this.tabs.offer("board", !this.recording.isBlank);
    this.timeline.load(this.recording.frames);
    this.timeline.mark(this.list.matching.map((decision) => decision.turn));
    this.timeline.seekTurn(this.chosen?.turn ?? this.timeline.frame?.turn ?? 0);
  }

  close() {
    this.timeline.pause();
  }

  onKey(key) {
    const action = { j: () => this.step(1), k: () => this.step(-1), Escape: this.#course && (() => this.openGoal("")) };
    action[key]?.();
    return Boolean(action[key]) || this.tabs.onKey(key) || this.timeline.onKey(key);
  }

  step(by) {
    const [{ matching }, turn] = [this.list, this.timeline.frame?.turn];
    const nearest = by > 0 ? matching.find((one) => one.turn >= turn) : matching.findLast((one) => one.turn < turn);
    const next = this.chosen ? matching[matching.indexOf(this.chosen) + by] : nearest;
    if (next) this.choose(next);
  }

  /** Choose a decision, and show the board of its turn or of another. */
  choose(decision, turn = decision?.turn) {
    this.#show(decision);
    if (turn !== undefined) this.timeline.seekTurn(turn);
  }

  /** Show a goal in the place of the reasons; with no name, the reasons again. */
  openGoal(name) {
    if (!name && !this.#course) return;
    const on = {
      close: () => this.openGoal(""),
      openGoal: (other) => this.openGoal(other),
      choose: (decision) => (this.openGoal(""), this.#chooseListed(decision)),
      narrow: (words, numbers) => this.list.narrow(words, numbers),
      seekTurn: (turn) => this.timeline.seekTurn(turn, true),
    };
    const hadFocus = this.why.contains(document.activeElement);
    this.#course = name ? new GoalCourse(name, this.recording, on) : null;
    if (name) fill(this.why, this.#course.element).scrollTop = 0;
    if (hadFocus) this.why.focus();
    this.#show(this.chosen);
  }

  /** Ask again for the chosen decision's values, and for the course of the open goal. */
  async revalue() {
    const [decision, course, { source }] = [this.valued, this.#course, this];
    const [{ goals = {}, meaning, hasWorths } = {}, loaded] = await Promise.all([
      decision ? source.values?.(decision) : undefined,
      course && source.course?.(course.name, decision?.turn ?? this.timeline.frame?.turn ?? 0, decision?.actor),
    ]);
    if (decision !== this.valued || course !== this.#course) return;
    this.#values = hasWorths ? goals : {};
    for (const pane of Object.values(this.panes)) pane.value(goals, meaning ?? (decision ? "" : this.#whyNone()));
    showWorths(this.why, this.#values);
    if (loaded) course.load(loaded, source.goalActions?.(course.name, loaded, decision));
    const value = course && Object.hasOwn(goals, course.name) ? goals[course.name] : {};
    course?.show(this.timeline.frame?.turn, decision, hasWorths ? value : { ...value, worth: null });
  }

  /** The decision whose values are shown: the chosen one or, in a turn with none, the last before it. */
  get valued() {
    const turn = this.timeline.frame?.turn;
    return this.chosen ?? this.list.matching.findLast((one) => one.turn <= turn);
  }

  #chooseListed(decision) {
    if (decision && !this.list.matching.includes(decision)) this.list.narrow();
    this.choose(decision);
  }

  #onNarrowed() {
    const { matching } = this.list;
    this.timeline.mark(matching.map((decision) => decision.turn));
    this.choose(matching.includes(this.chosen) ? this.chosen : matching[0]);
  }

  /** When the user moves in time, a decision of the board in sight is chosen: the same actor's, or else the first. */
  #onFrame(at, isUsers) {
    const { turn, lines } = this.recording.frames[at];
    const { nextTurn } = this.timeline;
    const isNow = (one) => one.turn >= turn && one.turn < nextTurn;
    if (isUsers && !(this.chosen && isNow(this.chosen))) {
      const now = this.list.matching.filter(isNow);
      this.#show(now.find((one) => one.actor === this.chosen?.actor) ?? now[0]);
    }
    this.board.show(at, this.chosen, new Set(this.recording.decisions.filter(isNow).map((one) => one.actor)));
    Object.assign(this.lines, { hidden: !lines.length, textContent: lines.join("\n") });
  }

  /** Choose an actor's latest decision so far, or else its first. */
  #chooseActor(actor) {
    if (!actor) return;
    const isOwn = (one) => one.actor === actor;
    const own = [this.list.matching, this.recording.decisions].find((some) => some.some(isOwn))?.filter(isOwn);
    this.openGoal("");
    if (own) return this.#chooseListed(own.findLast((one) => one.turn < this.timeline.nextTurn) ?? own[0]);
    this.#show(undefined, `${actor} made no decision.`);
    this.board.show(this.timeline.at, { actor });
  }

  #whyNone() {
    const { matching, isNarrowed } = this.list;
    if (!matching.length) return isNarrowed ? "No decision has these words." : this.source.whyNoDecisions;
    const { turn } = this.timeline.frame ?? { turn: 0 };
    if (this.source.isYetToPlay?.(turn)) return `Turn ${turn} is yet to be played.`;
    return `No decision${isNarrowed ? " with these words" : ""} was made at turn ${turn}.`;
  }

  #show(decision, whyNone) {
    this.chosen = decision;
    if (!this.#course) {
      const source = { ...this.source, openGoal: (name) => this.openGoal(name) };
      const last = !whyNone && this.valued;
      const back =
        last && link(`The last was at turn ${last.turn}: ${last.actor}, ${last.action}`, () => this.choose(last));
      const why = decision
        ? reasons(decision, this.recording, source)
        : h("div.empty", h("p", whyNone ?? this.#whyNone()), back);
      fill(this.why, why).scrollTop = 0;
    }
    this.list.show(decision, this.timeline.frame?.turn);
    const hasGoals = this.recording.chains.some((chain) => chain.goals.length);
    for (const name of Object.keys(this.panes)) this.tabs.offer(name, hasGoals);
    this.#showPane();
    this.source.moved?.();
    this.revalue();
  }

  #showPane() {
    const [{ current }, plan] = [this.tabs, this.recording.plans[this.chosen?.plan]];
    this.tabs.offer("plan", Boolean(plan));
    this.panes[current]?.show(this.valued, this.#course?.name);
    if (current === "story") this.#tell();
    if (current !== "plan") return;
    this.plan.show(plan?.svg);
    this.plan.reveal(this.plan.element.querySelector(".node.running"));
  }

  async #tell() {
    if (this.#isTold) return;
    this.#isTold = true;
    const leave = () => (this.source.moved?.(true), this.openGoal(""), this.tabs.turnTo("board"));
    const open = (turn, number) => {
      const decision = this.recording.decisions[number];
      leave();
      if (decision?.turn === turn) this.#chooseListed(decision);
      else this.timeline.seekTurn(turn, true);
    };
    const follow = (name, numbers) => (leave(), this.list.narrow(name, numbers), this.choose(this.list.matching[0]));
    fill(this.story, story(await this.source.story(), { follow, open }));
  }
}
