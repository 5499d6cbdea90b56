// One goal: its expansion, the controls that edit it, and the evidence for all that touches it.

import { edit, go } from "./app.js";
import { goalFinder } from "./choices.js";
import { cited, h, link } from "./dom.js";
import { entry, folded, quiet, section, send } from "./panel.js";

const SETTLING_MS = 900; // a slider that is moved by key is one edit, made when it has rested so long or is left

export function goalPanel({ sheet, tops, bans }, { select, focus, rename, search }) {
  const { name } = sheet;
  const ofKind = (links, isConflict) => links.filter((one) => (one.kind === "conflict") === isConflict);
  const neighbour = (unlink) => (one) => [
    h(
      "div.row",
      link(one.name + (one.kind === "loop" ? " (a cut loop)" : ""), () => select(one.name)),
      unlink && quiet("Unlink", one.name, () => unlink(one.name)),
    ),
    evidence(one.evidence),
  ];
  const actions = (heading, side) =>
    section(
      heading,
      sheet[side].map((text, at) => [bans[side][at].map((ban) => h("span.chip.bad", ban)), cited(text)]),
      (action) => action,
      3,
    );
  return [
    h(
      "div.row",
      h("h2", name),
      h("button.link.quiet", { onclick: () => select(""), "aria-label": "Close the goal" }, "✕"),
    ),
    h("p.soft", sheet.expansion),
    h(
      "div.fields",
      state(sheet),
      tops.includes(name) && h("span.chip", "top goal"),
      sheet.wish && h("span.chip", "your wish"),
    ),
    h(
      "div.fields",
      h(
        "button.primary",
        { onclick: () => edit(sheet.enabled ? "disable" : "enable", name) },
        sheet.enabled ? "Disable" : "Enable",
      ),
      h("button", { onclick: () => focus(name), title: "Draw only what is below it" }, "Focus"),
      h(
        "button",
        { onclick: () => go("what-if", { edit: `${sheet.enabled ? "disable" : "enable"} ${JSON.stringify(name)}` }) },
        "What if…",
      ),
      h(
        "button.danger",
        { onclick: () => edit("remove", name), title: "With the subgoals that serve nothing else" },
        "Remove",
      ),
    ),
    h(
      "div.fields",
      link("Its worth in an episode, and the decisions that served it", () =>
        go("episodes", { pane: "lattice", goal: name }),
      ),
    ),
    entry("Priority", { type: "number", min: 0, step: "any", value: sheet.priority }, "Set", (factor) =>
      edit("priority", name, factor),
    ),
    entry("Name", { value: name }, "Rename", (next) => rename(name, next)),
    section("Its chain to the top", sheet.chain.slice(1), (goal) => link(goal, () => select(goal))),
    actions("Actions for it", "means"),
    section(
      "Serves",
      ofKind(sheet.parents, false),
      neighbour((parent) => edit("unlink", parent, name)),
      4,
    ),
    section("Tradeoffs", sheet.tradeoffs, (one) => tradeoff(one, name, select), 3),
    section(
      "Subgoals",
      ofKind(sheet.subgoals, false),
      neighbour((child) => edit("unlink", name, child)),
    ),
    section("Works against", ofKind(sheet.parents, true), neighbour()),
    section("Hindered by", ofKind(sheet.subgoals, true), neighbour()),
    actions("Actions against it", "harms"),
    section("Roles that serve it", sheet.roles, (role) => role, 3),
    h("h3", "Give it a subgoal"),
    goalFinder("Link a goal of the lattice", search, (child) => edit("link", name, child)),
    entry("New", { placeholder: "maximize …, prevent …" }, "Add", (goal) => edit("add", goal, name)),
    !tops.includes(name) &&
      sheet.kind !== "learn" &&
      !sheet.wish &&
      h(
        "div.fields",
        link("Make it the top goal", () => edit("top", `${sheet.kind} ${sheet.term}`)),
      ),
  ];
}

function state({ active, enabled }) {
  return active
    ? h("span.chip.good", "active")
    : h("span.chip.bad", enabled ? "cut off from the top goal" : "disabled");
}

function evidence([first, ...rest]) {
  return [
    first && cited(first),
    rest.length > 0 && folded(`${rest.length} more like this`, () => h("div", rest.map(cited))),
  ];
}

function tradeoff({ goals, extent, pace, balance }, name, select) {
  const other = goals.find((goal) => goal !== name);
  const share = Math.round(100 * (goals[0] === name ? balance : 1 - balance));
  const output = h("output", `${share} : ${100 - share}`);
  let settling = null;
  function settle() {
    if (!settling) return;
    settling = clearTimeout(settling);
    send(slider, (percent) => edit("balance", name, other, percent / 100));
  }
  const slider = h("input", {
    type: "range",
    min: 5,
    max: 95,
    step: 5,
    value: share,
    "aria-label": `Share of this goal against ${other}`,
    oninput: () => (output.value = `${slider.value} : ${100 - slider.value}`),
    onchange: () => (clearTimeout(settling), (settling = setTimeout(settle, SETTLING_MS))),
    onpointerup: () => setTimeout(settle),
    onblur: settle,
  });
  return [
    h(
      "div.row",
      link(other, () => select(other)),
      h("span.chip", `${extent}, ${pace}`),
    ),
    h("div.balance", "This goal's share", slider, output),
  ];
}
