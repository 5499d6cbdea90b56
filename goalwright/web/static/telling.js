// The line for instructions: it completes a sentence as it is typed, and says what the sentence would mean.

import { dismiss, latest } from "./api.js";
import { app, change } from "./app.js";
import { listbox, offer } from "./choices.js";
import { byId, submitting } from "./dom.js";

const PAUSE_MS = 120;
const [field, list, meaning] = ["sentence", "completions", "meaning"].map(byId);
const ask = latest();
let texts = [];
let at = -1; // none is chosen until an arrow key is pressed, so that Enter tells what was typed
let pause;

function show() {
  list.hidden = !texts.length || field !== document.activeElement;
  field.setAttribute("aria-expanded", !list.hidden);
  offer(list, texts, texts[at], (text) => text, accept);
}

function clear() {
  clearTimeout(pause);
  ask.drop();
  [texts, at, meaning.textContent] = [[], -1, ""];
  show();
}

function update() {
  clear();
  if (!field.value.trim()) return;
  pause = setTimeout(async () => {
    const answer = await ask("complete", { game: app.game, text: field.value });
    [texts, meaning.textContent] = [answer.texts, answer.understood && `Means: ${answer.understood}`];
    show();
  }, PAUSE_MS);
}

function accept(text) {
  field.value = text;
  update();
}

listbox(list, field, (step) => {
  at = at < 0 && step < 0 ? texts.length - 1 : Math.min(Math.max(at + step, 0), texts.length - 1);
  show();
});
list.addEventListener("pointerdown", (event) => event.preventDefault());
field.addEventListener("input", () => (dismiss(), update()));
field.addEventListener("blur", show);
field.addEventListener("keydown", (event) => {
  const isAccepted = (event.key === "Tab" && !event.shiftKey) || (event.key === "Enter" && at >= 0);
  if (list.hidden || !(isAccepted || event.key === "Escape")) return;
  event.preventDefault();
  event.stopPropagation();
  if (isAccepted) accept(texts[Math.max(at, 0)]);
  else clear();
});
byId("tell").addEventListener(
  "submit",
  submitting((form) => {
    const sentence = field.value;
    clear();
    change("tell", { sentence }, () => field.value === sentence && form.reset());
  }),
);
