// The parts that both of the lattice's panels are made of.

import { fill, h, submitting } from "./dom.js";

const SHOWN = 6;
const drafts = new WeakSet(); // the fields that hold what the user has entered and not sent

addEventListener("input", (event) => drafts.add(event.target));

/** Fill a panel again, and keep the user's place in it and what they have entered and not sent. */
export function refill(panel, parts) {
  const controls = () => [...panel.querySelectorAll("button, input, select, summary")];
  const nameOf = (control) => control.id || control.ariaLabel;
  const twin = (old) => nameOf(old) && controls().find((control) => nameOf(control) === nameOf(old));
  const [before, focused, top] = [controls(), document.activeElement, panel.scrollTop];
  fill(panel, parts).scrollTop = top;
  if (before.includes(focused)) (twin(focused) || controls()[before.indexOf(focused)])?.focus({ preventScroll: true });
  for (const old of before.filter((control) => drafts.has(control) && twin(control))) {
    const field = twin(old);
    field.value = old.value;
    if (old.selectionStart != null) field.setSelectionRange(old.selectionStart, old.selectionEnd);
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

/** Give a field's value to `action`. From then on a redrawn panel shows what the server has. */
export function send(field, action) {
  drafts.delete(field);
  action(field.value);
}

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
    { onsubmit: submitting(() => send(field, action)) },
    h("label", { for: field.id }, label),
    field,
    h("button", verb),
  );
}

export const quiet = (words, about, onclick) =>
  h("button.link.quiet", { onclick, "aria-label": `${words} ${about}` }, words);
