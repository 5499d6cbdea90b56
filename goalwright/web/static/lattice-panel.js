// The lattice as a whole: its top goals, policies and prohibitions, the log of edits, and files.

import { call, waiting } from "./api.js";
import { app, change, edit, redo, undo } from "./app.js";
import { download, figure, fill, h, link } from "./dom.js";
import { entry, folded, quiet, section } from "./panel.js";

const SUFFIXES = { text: "goals", turtle: "ttl", svg: "svg", dot: "dot", graphml: "graphml", json: "json" };

export function latticePanel({ tops, wishes, counts, policies, forbidden, roles }, { select }) {
  return [
    h("h2", "The lattice"),
    h(
      "div.figures",
      Object.entries(counts).map(([what, count]) => h("div", h("b", figure(count)), what)),
    ),
    h("p.soft.small", "Each goal serves those on its left. Choose one to see why it is there, and to change it."),
    section(tops.length > 1 ? "Top goals" : "Top goal", tops, (name) => link(name, () => select(name))),
    entry("Another", { placeholder: "maximize …, achieve …", "aria-label": "Another top goal" }, "Set", (goal) =>
      edit("top", goal),
    ),
    section("Your wishes", wishes, (name) =>
      h(
        "div.row",
        link(name, () => select(name)),
        quiet("Drop", name, () => edit("remove", name)),
      ),
    ),
    section("Policies", policies, (policy) => policy),
    section("Never", forbidden, (term) =>
      h(
        "div.row",
        term,
        quiet("Allow", term, () => edit("allow", term)),
      ),
    ),
    log(),
    h("h3", "Files"),
    files(),
    section("Roles", roles, ({ name, actors }) => [name, h("p.evidence", actors.join(", "))], 3),
  ];
}

/** The log comes after the drawing, since finding the edits that no longer apply replays them all. */
function log() {
  const holder = h("div", { id: "log" });
  const render = ({ id, what, undone, replaced, idle }) => [
    undone || replaced
      ? h(
          "div.row",
          h("span.undone", what),
          replaced ? h("span.small", "replaced by an import") : quiet("Redo", what, () => redo(id)),
        )
      : h(
          "div.row",
          h("span", what),
          quiet("Undo", what, () => undo(id)),
        ),
    idle.map((cause) => h("p.small.bad", `No longer applies: ${cause}`)),
  ];
  const difference = async () => h("pre", await call("diff", { game: app.game }));
  call("log", { game: app.game }).then((changes) => {
    const [standing, undone] = [false, true].map((isUndone) =>
      changes.filter((one) => (one.undone || one.replaced) === isUndone).reverse(),
    );
    const none = [h("h3", "Your edits"), h("p.soft", "None. An edit outlives relearning, and can be undone.")];
    fill(
      holder,
      standing.length ? [section("Your edits", standing, render), folded("All that they change", difference)] : none,
      undone.length > 0 &&
        folded(`${undone.length} undone${undone.some((one) => one.replaced) ? " or replaced" : ""}`, () =>
          h(
            "ul.items",
            undone.map((one) => h("li", render(one))),
          ),
        ),
    );
  });
  return holder;
}

function files() {
  const format = h(
    "select",
    { "aria-label": "Format" },
    Object.keys(SUFFIXES).map((name) => h("option", name)),
  );
  const chooser = h("input", { type: "file", hidden: true, onchange: upload });
  const stem = app.game.name.match(/([^\\/.]+)[^\\/]*$/)[1];
  async function review({ target }) {
    download(`${stem}-review.html`, await waiting("Reviewing…", call("review", { game: app.game }), target));
  }
  async function save() {
    const text = await waiting("Exporting…", call("export", { game: app.game, format: format.value }));
    download(`${stem}.${SUFFIXES[format.value]}`, text);
  }
  async function upload() {
    const [file] = chooser.files;
    const text = await file.text();
    chooser.value = "";
    await change("upload", { name: file.name, text });
  }
  return h(
    "div.fields",
    format,
    h("button", { onclick: save }, "Export"),
    h("button", { onclick: () => chooser.click() }, "Import…"),
    h("button", { onclick: review, title: "What in the rules is unreachable or useless, as an HTML file" }, "Review"),
    chooser,
  );
}
