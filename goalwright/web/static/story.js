// An episode's story: its phases, the goals that it spent most on, its plans and its turning points.

import { counted, figure, h } from "./dom.js";

const span = ({ first_turn, last_turn }) =>
  first_turn === last_turn ? `turn ${figure(first_turn)}` : `turns ${figure(first_turn)}–${figure(last_turn)}`;
const doings = ({ actions }) => actions.map(([action, count]) => `${action} ×${figure(count)}`).join(", ");
const change = ([name, from, to]) => `${name} ${figure(from)} → ${figure(to)}`.replaceAll(" ", "\u00a0");
const sized = (element, style) => (Object.assign(element.style, style), element);

/** `follow(name, numbers)` is called to list some decisions, and `open(turn, number)` to go to one. */
export function story({ episode, phases, goals, plans, turning_points }, { follow, open }) {
  const leading = (thread, ...content) =>
    h("button.thread", { onclick: () => follow(thread.name, thread.decisions) }, content);
  const lengthOf = (phase, at) =>
    (phases[at + 1]?.first_turn ?? Math.max(episode.steps, phase.last_turn + 1)) - phase.first_turn;
  const band = phases.map((phase, at) =>
    sized(h(`span.phase-${at}`, { title: phase.name }, at + 1), { flexGrow: lengthOf(phase, at) }),
  );
  const phase = (one, at) =>
    leading(
      one,
      h("div.row", h("b", h(`span.mark.phase-${at}`, at + 1), one.name), h("span.number.soft.small", span(one))),
      h("p.small", doings(one)),
      h("p.soft.small", one.gauges.map(change).join(" · ")),
    );
  const goal = (one) =>
    leading(
      one,
      h("div.row", h("span", one.name), h("span.number.soft.small", `${Math.round(100 * one.share)}%`)),
      sized(h("div.meter", { title: doings(one) }), { width: `${(100 * one.count) / goals[0].count}%` }),
    );
  const plan = (one) => leading(one, one.name, h("p.soft.small", `${span(one)} · ${counted(one.count, "decision")}`));
  const point = ({ turn, text, decision }) =>
    h(
      "button.thread.point",
      { onclick: () => open(turn, decision) },
      h("span.number.soft", figure(turn)),
      h("span", text),
    );
  const part = (heading, items, render) => items.length > 0 && h("section", h("h3", heading), items.map(render));
  return [
    phases.length > 1 && h("div.band", { "aria-hidden": "true" }, band),
    h("div", part("Phases", phases, phase), part("Plans", plans, plan)),
    h(
      "div",
      part("Turning points", turning_points, point),
      part("The goals that it spent most decisions on", goals, goal),
    ),
  ];
}
