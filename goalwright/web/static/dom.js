// Building elements. Words only ever become text nodes, never markup.

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const FOUR_DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });

export const byId = (id) => document.getElementById(id);

/** Return an element such as h("p.soft", {onclick}, "words", child). Children that are false or empty are left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const isDrawn = ["svg", "path", "g", "rect", "text"].includes(tag);
  const element = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, rest);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const link = (words, onclick) => h("button.link", { type: "button", onclick }, words);

export const submitting = (action) => (event) => {
  event.preventDefault();
  action(event.target);
};

export function figure(number) {
  if (number == null) return "–";
  return (Math.abs(number) >= 1000 ? WHOLE : FOUR_DIGITS).format(number);
}

/** Return a number in a few characters, whatever its size. */
export function brief(number) {
  const size = Math.abs(number);
  if (size && (size < 0.001 || size >= 1e5)) return number.toExponential(1).replace("+", "");
  return String(Number(number.toPrecision(3)));
}

/** Return a score as the command line prints it: to six digits, unless it is whole. */
export const asScore = (number, digits = 6) => (Number.isInteger(number) ? number : Number(number.toPrecision(digits)));

export function signed(change, digits) {
  const number = asScore(Number(change.toFixed(9)), digits);
  return h(number > 0 ? "b.good" : number < 0 ? "b.bad" : "b", (number > 0 ? "+" : "") + number);
}

/** Return a number with all its digits, less the noise of binary fractions. */
const inFull = (number) => String(Number.isInteger(number) ? number : Number(number.toPrecision(15)));

export const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Show an influence as the server cites it, "words [source]", with each source on a line of its own. */
export function cited(text) {
  const [, words, source] =
    text.match(/^(.*?) \[((?:rule|implicit|demonstration|experiment|instruction)\b.*)\]$/s) ?? [];
  return h(
    "p.evidence",
    words ?? text,
    source?.split("] [").map((one) => h("cite", one)),
  );
}

export function table(columns, rows) {
  const isNumber = columns.map((_, at) => rows.some((row) => typeof row[at] === "number"));
  const cell = (tag) => (value, at) =>
    h(
      isNumber[at] ? `${tag}.number` : tag,
      {},
      typeof value === "number" ? inFull(value) : typeof value === "boolean" ? String(value) : value,
    );
  return h(
    "table",
    h("thead", h("tr", columns.map(cell("th")))),
    h(
      "tbody",
      rows.map((row) => h("tr", row.map(cell("td")))),
    ),
  );
}

/** Return a test for texts that have all the typed words. A number is whole, and follows the word typed before it. */
export function havingWords(typed) {
  const patterns = (typed.match(/\S+(\s+\d\S*)*/g) ?? []).map((phrase) => {
    const pattern = phrase
      .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
      .replace(/\d+/g, "(?<!\\d)$&(?!\\d)")
      .replace(/\s+/g, "[ (,]+");
    return new RegExp(pattern, "i");
  });
  return (text) => patterns.every((pattern) => pattern.test(text));
}

/** Tell whether a key press is meant for the page as a whole, and not for a field. */
export const isShortcut = (event) =>
  !event.altKey && !event.target.closest("input:not([type=range], [type=checkbox]), textarea, select");

export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}
