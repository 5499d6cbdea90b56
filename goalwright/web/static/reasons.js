// Why one decision was made: the goals above it with their evidence, its numbers, and the alternatives that lost.

import { brief, cited, figure, fill, h, link, submitting } from "./dom.js";

/** `openGoal(name)` shows a goal. Where there is a server, `whyNot` asks, and `branch(decision, change)` tries. */
export function reasons(decision, { chains, links }, { openGoal, whyNot, branch }) {
  const chain = chains[decision.chain];
  const goal = (name, at) =>
    h(
      "li",
      h(
        "div.row",
        link(name, () => openGoal(name)),
        h("span.number.soft.small", { "data-worth-of": name }),
      ),
      (links[chain.links[at]] ?? []).map(cited),
    );
  const number = ([label, value]) => h("div.row.small", h("span.soft", label), h("span.number", figure(value)));
  const tryIt = (action) =>
    h("button.link.small", { onclick: () => branch(decision, { action }), "aria-label": `Try ${action}` }, "Try it");
  const alternative = ([action, value, reason]) =>
    h(
      "li",
      h("div.row", h("span.spring", action), branch && tryIt(action), h("span.number.small", figure(value))),
      h("p.evidence", reason),
    );
  return [
    h("p.soft.small", `At turn ${figure(decision.turn)}, ${decision.actor} chose`),
    h("h2", decision.action),
    Boolean(decision.purpose) && h("p", `${decision.purpose}.`),
    decision.notes.length > 0 &&
      h(
        "ul.notes.small.soft",
        decision.notes.map((note) => h("li", note[0]?.toUpperCase() + note.slice(1))),
      ),
    (whyNot || branch) &&
      h("div.questions", whyNot && whyNotForm(decision, whyNot, branch), branch && editForm(decision, branch)),
    chain.goals.length > 0 && [h("h3", "In order to"), h("ol", chain.goals.map(goal))],
    (decision.numbers.length > 0 || decision.alternatives.length > 0) && [
      h("h3", `Its value: ${figure(decision.value)}`),
      decision.numbers.map(number),
    ],
    decision.alternatives.length > 0 && [h("h3", "Rather than"), h("ul", decision.alternatives.map(alternative))],
    decision.unlisted > 0 && h("p.soft.small", `And ${decision.unlisted} more, which "Why not" answers for.`),
  ];
}

/** Write each goal's worth beside its name in the reasons. */
export function showWorths(holder, goals) {
  for (const spot of holder.querySelectorAll("[data-worth-of]")) {
    const { worth, state } = Object.hasOwn(goals, spot.dataset.worthOf) ? goals[spot.dataset.worthOf] : {};
    spot.textContent = state === "needed" ? "needed" : worth == null ? "" : `worth ${brief(worth)}`;
  }
}

function whyNotForm(decision, whyNot, branch) {
  const list = h(
    "datalist",
    { id: "other-actions" },
    decision.alternatives.map(([value]) => h("option", { value })),
  );
  const attributes = { required: true, placeholder: "Why not another action?", list: list.id, autocomplete: "off" };
  const field = h("input", { ...attributes, "aria-label": "Why not this action?" });
  const answers = h("ul.small", { "aria-live": "polite" });
  let lastAsked;
  async function ask() {
    const asked = (lastAsked = field.value);
    const said = await whyNot(asked, decision.turn, decision.actor).then(
      (lines) => lines.map((line) => h("li", line)),
      (error) => h("li.bad", error.message),
    );
    if (asked === lastAsked) fill(answers, said).scrollIntoView({ block: "nearest" });
  }
  const onclick = () => field.reportValidity() && branch(decision, { action: field.value });
  const force = branch && h("button", { type: "button", title: "Force it here, and play on", onclick }, "Try it");
  return [h("form.fields", { onsubmit: submitting(ask) }, field, list, h("button", "Ask"), force), answers];
}

function editForm(decision, branch) {
  const attributes = { required: true, placeholder: "What if, from here: never …", spellcheck: "false" };
  const field = h("input", { ...attributes, "aria-label": "An edit from this turn on" });
  const onsubmit = submitting(() => branch(decision, { edit: field.value }));
  return h(
    "form.fields",
    { onsubmit },
    field,
    h("button", { title: "Make the edit at this turn, and play on" }, "Branch"),
  );
}
