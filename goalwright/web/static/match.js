// The fields that say which game to play: player, level, seed, turns and settings.

import { Refusal, latest } from "./api.js";
import { app } from "./app.js";
import { settingsText } from "./conditions.js";
import { fill, h } from "./dom.js";

const MOST_SEEDS = 200;

export class MatchFields {
  #ask = latest();
  #isTouched = false;

  /** For a what-if there can be several seeds, and only the players that use the lattice are offered. */
  constructor(holder, verb, isWhatIf) {
    this.isWhatIf = isWhatIf;
    this.player = h("select");
    this.level = h("input.short", { type: "number", min: 0, placeholder: "first" });
    this.seed = h("input.short", {
      value: isWhatIf ? "0-2" : 0,
      required: true,
      pattern: isWhatIf ? "[0-9, \\-]+" : " *[0-9]{1,15} *",
    });
    this.turns = h("input.short", { type: "number", min: 1, placeholder: "all" });
    this.settings = h("input.settings", { placeholder: "key=value …", spellcheck: "false" });
    this.button = h("button.primary", verb);
    const fields = {
      Player: this.player,
      Level: this.level,
      [isWhatIf ? "Seeds" : "Seed"]: this.seed,
      Turns: this.turns,
      Settings: this.settings,
    };
    holder.addEventListener("input", () => (this.#isTouched = true));
    fill(
      holder,
      Object.entries(fields).map(([label, field]) => h("label", label, field)),
      this.button,
    );
  }

  /** Empty the fields that belong to one game. */
  reset() {
    this.#ask.drop();
    fill(this.player);
    [this.level.value, this.turns.value, this.settings.value] = ["", "", ""];
    this.#isTouched = false;
  }

  /** Offer the open game's players, unless they are on offer. */
  async offerPlayers() {
    if (this.player.length) return;
    const players = await this.#ask("players", { game: app.game });
    fill(
      this.player,
      players
        .filter((player) => player.lattice || !this.isWhatIf)
        .map(({ name, summary }) => h("option", { title: summary }, name)),
    );
  }

  /** Fill in how the latest of these episodes by an offered player was played, unless the user has chosen. */
  suggest(episodes) {
    const last = episodes.find((one) => [...this.player.options].some((option) => option.value === one.player));
    if (!last || this.#isTouched) return;
    [this.player.value, this.level.value, this.turns.value] = [last.player, last.level, last.turns ?? ""];
    this.settings.value = settingsText(last.settings);
  }

  match() {
    const pairs = this.settings.value
      .trim()
      .split(/\s+(?=[\w-]+=)/)
      .filter(Boolean)
      .map((pair) => pair.split(/=(.*)/s, 2));
    const broken = pairs.find((pair) => pair.length < 2);
    if (broken) throw new Refusal(`Write a setting as key=value, not "${broken[0]}".`);
    return {
      player: this.player.value || null,
      level: this.level.value ? this.level.valueAsNumber : null,
      turns: this.turns.valueAsNumber || null,
      settings: Object.fromEntries(pairs),
    };
  }

  seeds() {
    return seedsIn(this.seed.value);
  }
}

export function seedsIn(text) {
  return text.split(",").flatMap((part) => {
    const [, first, last = first] = part.match(/^ *(\d{1,15}) *(?:- *(\d{1,15}) *)?$/) ?? [];
    const length = last - first + 1;
    if (!(length > 0 && length <= MOST_SEEDS))
      throw new Refusal(`Write seeds such as 0-4,7, at most ${MOST_SEEDS} in a range.`);
    return Array.from({ length }, (_, at) => Number(first) + at);
  });
}
