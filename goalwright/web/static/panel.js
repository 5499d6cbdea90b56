// The parts that both of the lattice's panels are made of.

import { h, submitting } from "./dom.js";

const SHOWN = 6;

/** Return a heading with its items, the later ones built only when unfolded; nothing if there are none. */
export function section(heading, items, render, shown = SHOWN) {
  if (!items.length) return null;
  const list = (some) =>
    h(
      "ul.items",
      some.map((item) => h("li", render(item))),
    );
  const cut = items.length > shown + 1 ? shown : items.length;
  return [
    h("h3", heading),
    list(items.slice(0, cut)),
    cut < items.length && folded(`${items.length - cut} more`, () => list(items.slice(cut))),
  ];
}

export function folded(summary, content) {
  const details = h("details", h("summary", summary));
  details.addEventListener("toggle", async () => details.append(await content()), { once: true });
  return details;
}

/** Return a form of one field, whose value goes to `action`. */
export function entry(label, attributes, verb, action) {
  const field = h("input", {
    id: `entry-${label.replaceAll(" ", "-")}`,
    required: true,
    autocomplete: "off",
    ...attributes,
  });
  return h(
    "form.entry",
    { onsubmit: submitting(() => action(field.value)) },
    h("label", { for: field.id }, label),
    field,
    h("button", verb),
  );
}

export const quiet = (words, about, onclick) =>
  h("button.link.quiet", { onclick, "aria-label": `${words} ${about}` }, words);
