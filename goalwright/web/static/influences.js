// The influence model, one term at a time: its causes, its effects, and where each was learned.

import { latest } from "./api.js";
import { app, go, remember, visit } from "./app.js";
import { Canvas } from "./canvas.js";
import { listbox, offer } from "./choices.js";
import { byId, figure, fill, h, havingWords, table } from "./dom.js";

const MOST_LISTED = 500;

const ask = latest();
const canvas = new Canvas(byId("influence-canvas"), { onchoose: follow });
const filter = byId("term-filter");
const list = listbox(byId("terms"), filter, step);
let model = null;

export function reset() {
  ask.drop();
  model = null;
  filter.value = "";
}

export async function show({ term = model?.term ?? "" }) {
  remember("influences", { term });
  model = await ask("influences", { game: app.game, term });
  byId("term").textContent = model.term;
  byId("term-goal").hidden = !model.goal;
  canvas.show(model.svg);
  fill(byId("influence-table"), table(["Influence", "Size"], model.rows.map(row))).scrollTop = 0;
  listTerms();
  remember("influences", { term: model.term });
}

function row({ words, influence: { kind, magnitude = 1, proportional, delay, source } }) {
  const origin =
    (source.file ? `${source.kind} ${source.file}:${source.line}` : source.kind) +
    (source.text ? `: ${source.text}` : "");
  const size = proportional ? `${figure(100 * magnitude)}%` : figure(magnitude);
  return [
    [words, h("p.evidence", h("cite", origin))],
    h("div.number", size, h("p.evidence", kind), delay > 0 && h("p.evidence", `after ${figure(delay)}`)),
  ];
}

function follow(term) {
  visit("influences", { term });
  return show({ term });
}

function listed() {
  const matches = havingWords(filter.value);
  return model?.terms.filter(([term]) => matches(term)) ?? [];
}

function listTerms() {
  const terms = listed();
  const at = terms.findIndex(([term]) => term === model.term);
  const first = Math.max(at - MOST_LISTED + 50, 0);
  const render = ([term, count]) => h("div.row", term, h("span.soft.small.number", count));
  offer(list, terms.slice(first, first + MOST_LISTED), terms[at], render, ([term]) => follow(term));
}

function step(by) {
  const terms = listed();
  const next = terms[terms.findIndex(([term]) => term === model.term) + by];
  if (next) show({ term: next[0] });
}

list.tabIndex = 0;
list.ariaLabel = "Terms";
filter.addEventListener("input", listTerms);
filter.addEventListener("keydown", (event) => event.key === "Enter" && listed().length && follow(listed()[0][0]));
byId("term-goal").addEventListener("click", () => go("lattice", { goal: model?.goal }));
