// Lists to choose from by mouse or keyboard.

import { fill, h } from "./dom.js";

let lists = 0;

/** Make a list into a listbox. The arrow keys, pressed in the list or in `field`, call `onstep` with 1 or -1. */
export function listbox(list, field, onstep) {
  list.id ||= `choices-${++lists}`;
  list.setAttribute("role", "listbox");
  field.setAttribute("aria-controls", list.id);
  for (const element of [list, field]) {
    element.addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step) return;
      event.preventDefault();
      onstep(step);
    });
  }
  return list;
}

/** Fill a listbox with `items`, each as `render` shows it, and bring the chosen one into sight. */
export function offer(list, items, chosen, render, onchoose) {
  const option = (item, at) =>
    h(
      "li",
      {
        role: "option",
        id: `${list.id}-${at}`,
        "aria-selected": String(item === chosen),
        onclick: () => onchoose(item),
      },
      render(item),
    );
  const selected = fill(list, items.map(option)).querySelector('[aria-selected="true"]');
  for (const holder of [list, document.querySelector(`[aria-controls="${list.id}"]`)]) {
    holder?.setAttribute("aria-activedescendant", selected?.id ?? "");
  }
  if (!selected) return;
  const [frame, box] = [list.getBoundingClientRect(), selected.getBoundingClientRect()];
  const margin = Math.min(box.height, frame.height / 4);
  list.scrollTop += Math.min(box.top - margin - frame.top, 0) + Math.max(box.bottom + margin - frame.bottom, 0);
}

/** Return a field that offers the goals that `search(text)` finds, and gives the chosen name to `onchoose`. */
export function goalFinder(label, search, onchoose) {
  let found = [];
  let at = 0;
  let searching = Promise.resolve();
  const field = h("input", {
    type: "search",
    role: "combobox",
    placeholder: label,
    "aria-label": label,
    autocomplete: "off",
  });
  const list = h("ul.choices", { hidden: true, tabindex: -1, onpointerdown: (event) => event.preventDefault() });
  const render = (goal) => [goal.name, goal.action && h("div.soft.small", `by ${goal.action}`)];

  function show(isOpen) {
    list.hidden = !isOpen;
    field.setAttribute("aria-expanded", isOpen);
    offer(list, found, found[at], render, choose);
    if (!found.length) fill(list, h("li.soft", "No goal or action has these words."));
    if (isOpen) list.scrollIntoView({ block: "nearest" });
  }
  function choose(goal) {
    if (!goal) return;
    [field.value, found] = ["", []];
    show(false);
    onchoose(goal.name);
  }
  async function update() {
    [found, at] = [await search(field.value), 0];
    show(field.value.trim() !== "" && field === document.activeElement);
  }

  listbox(list, field, (step) => {
    at = Math.min(Math.max(at + step, 0), found.length - 1);
    show(true);
  });
  field.addEventListener("input", () => (searching = update()));
  field.addEventListener("blur", () => show(false));
  field.addEventListener(
    "keydown",
    (event) => event.key === "Enter" && searching.then(() => field.value && choose(found[at])),
  );
  return h("div.finder", field, list);
}
