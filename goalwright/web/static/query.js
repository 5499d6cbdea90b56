// The SPARQL box.

import { latest, problem, waiting } from "./api.js";
import { byId, counted, figure, fill, h, link, submitting, table } from "./dom.js";

const EXAMPLES = {
  "Goals with most subgoals": `SELECT ?goal (COUNT(?subgoal) AS ?subgoals) WHERE {
  ?g a gw:Goal ; rdfs:label ?goal ; gw:subgoal ?subgoal .
} GROUP BY ?goal ORDER BY DESC(?subgoals) LIMIT 20`,
  "Influences from rules": `SELECT ?influence ?file ?line WHERE {
  ?i a gw:Influence ; rdfs:label ?influence ; gw:source ?source .
  ?source gw:file ?file ; gw:line ?line .
} ORDER BY ?file ?line LIMIT 100`,
  "Mean scores": `SELECT ?game ?player (COUNT(?e) AS ?episodes) (AVG(?score) AS ?mean) WHERE {
  ?e a gw:Episode ; rdfs:label ?game ; gw:player ?player ; gw:score ?score .
} GROUP BY ?game ?player ORDER BY ?game DESC(?mean)`,
};

const ask = latest();
const [form, box] = [byId("question"), byId("sparql")];

async function run() {
  try {
    const { rows, count } = await waiting(
      "Asking…",
      ask("query", { sparql: box.value }),
      form.querySelector(".primary"),
    );
    const size = counted(count, "row") + (count > rows.length ? `; these are the first ${figure(rows.length)}` : "");
    fill(byId("rows"), h("h3", size), count > 0 && h("div.card", table(Object.keys(rows[0]), rows.map(Object.values))));
  } catch (error) {
    fill(byId("rows"), problem(error));
  }
}

function runExample(sparql) {
  box.value = sparql;
  run();
}

[box.value] = Object.values(EXAMPLES);
fill(
  byId("examples"),
  Object.entries(EXAMPLES).map(([name, sparql]) => link(name, () => runExample(sparql))),
);
form.addEventListener("submit", submitting(run));
box.addEventListener(
  "keydown",
  (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit(),
);
