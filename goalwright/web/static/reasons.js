// Why one decision was made: the goals above it with their evidence, its numbers, and the alternatives that lost.

import { cited, figure, fill, h, link, submitting } from "./dom.js";

export function reasons(decision, { chains, links }, { openGoal, whyNot }) {
  const chain = chains[decision.chain];
  const goal = (name, at) =>
    h("li", openGoal ? link(name, () => openGoal(name)) : h("b", name), (links[chain.links[at]] ?? []).map(cited));
  const number = ([label, value]) => h("div.row.small", h("span.soft", label), h("span.number", figure(value)));
  const alternative = ([action, value, reason]) =>
    h("li", h("div.row", h("span", action), h("span.number.small", figure(value))), h("p.evidence", reason));
  return [
    h("p.soft.small", `At turn ${figure(decision.turn)}, ${decision.actor} chose`),
    h("h2", decision.action),
    Boolean(decision.purpose) && h("p", `${decision.purpose}.`),
    decision.notes.length > 0 &&
      h(
        "ul.notes.small.soft",
        decision.notes.map((note) => h("li", note[0]?.toUpperCase() + note.slice(1))),
      ),
    chain.goals.length > 0 && [h("h3", "In order to"), h("ol", chain.goals.map(goal))],
    (decision.numbers.length > 0 || decision.alternatives.length > 0) && [
      h("h3", `Its value: ${figure(decision.value)}`),
      decision.numbers.map(number),
    ],
    decision.alternatives.length > 0 && [h("h3", "Rather than"), h("ul", decision.alternatives.map(alternative))],
    whyNot && [h("h3", "Why not…"), whyNotForm(decision, whyNot)],
  ];
}

function whyNotForm({ turn, actor }, whyNot) {
  const field = h("input", { required: true, placeholder: "another action", "aria-label": "Why not this action?" });
  const answers = h("ul.small", { "aria-live": "polite" });
  let lastAsked;
  async function ask() {
    const asked = (lastAsked = field.value);
    const said = await whyNot(asked, turn, actor).then(
      (lines) => lines.map((line) => h("li", line)),
      (error) => h("li.bad", error.message),
    );
    if (asked === lastAsked) fill(answers, said).scrollIntoView({ block: "nearest" });
  }
  return [h("form.fields", { onsubmit: submitting(ask) }, field, h("button", "Ask")), answers];
}
