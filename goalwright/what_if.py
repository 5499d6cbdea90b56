"""What an edit would change: the same seeds, played by the lattice and by an edited copy."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import zip_longest
from typing import Any

from msgspec import Struct

from goalwright.loader import GameLoader
from goalwright.match_setup import MatchSetup, prepare
from goalwright.registry import GameRef, players_of
from goalwright.views import in_brief
from kb.errors import InputError
from reasoner.explain import Explanation, explain
from reasoner.game import Knowledge
from reasoner.instruction.tell import read_instruction
from reasoner.lattice.commands import USAGE, read_command, split_words
from reasoner.lattice.difference import Difference, difference
from reasoner.lattice.edits import Edit
from reasoner.lattice.structure import Lattice
from reasoner.settings import Settings
from reasoner.storage.archive import Archive
from reasoner.storage.game_store import GameStore
from reasoner.trace import Decision


class Divergence(Struct):
    """One seed, played without an edit and with it."""

    seed: int
    score_before: float
    score_after: float
    before: Explanation | None  # the first decision that differs; None where there was none to set beside the other
    after: Explanation | None

    def __str__(self) -> str:
        if not (self.before or self.after):
            return f"Seed {self.seed}: every decision is the same, and the score stays {self.score_before:g}."
        change = f"{self.score_before:g} to {self.score_after:g} ({self.score_after - self.score_before:+g})"
        first = [str(one or "no further decision").partition("\n")[0] for one in (self.before, self.after)]
        return (
            f"Seed {self.seed}: the score goes from {change}. The first decision that differs:\n"
            f"  without the edit: {first[0]}\n  with it:          {first[1]}"
        )


class WhatIf(Struct):
    difference: Difference
    seeds: list[Divergence]
    score_change: float  # the mean over the seeds
    understood: list[str]  # of an edit that was given in sentences
    player: str
    level: int
    turns: int | None
    settings: dict[str, Any]

    def __str__(self) -> str:
        mean = [f"The mean score changes by {self.score_change:+.4g}."] * (len(self.seeds) > 1)
        understood = [f"Understood: {words}." for words in self.understood]
        limit = f"at most {self.turns} turns" if self.turns else "to the game's end"
        settings = "".join(f", {name}={value}" for name, value in self.settings.items())
        played = f"Played by {self.player} on level {self.level}, {limit}{settings}."
        results = [*map(str, self.seeds), *mean, "Nothing was stored."]
        return "\n".join([played, *understood, in_brief(self.difference), *results])


def what_if(
    loader: GameLoader,
    ref: GameRef,
    edit: str,
    player: str | None,
    level: int | None,
    seeds: Sequence[int],
    turns: int | None,
    settings: Settings,
) -> WhatIf:
    """Try an edit under the conditions of the game's last episode, as far as no others are given."""
    for last in Archive(loader.kb).episodes(ref.name, last=1):
        played_by = players_of(ref.family).get(last.player)
        if played_by and played_by.uses_lattice and player in (None, last.player):
            player, seeds, turns = last.player, seeds or [last.seed], turns or last.turns
            level, settings = last.level if level is None else level, {**last.settings, **settings}
    return try_edit(loader, ref, edit, player, level, seeds, turns, settings)


def try_edit(
    loader: GameLoader,
    ref: GameRef,
    edit: str,
    player: str | None,
    level: int | None,
    seeds: Sequence[int],
    turns: int | None,
    settings: Settings,
) -> WhatIf:
    """Try an edit under just these conditions, with the defaults that `play` has."""
    kind = ref.player(player)
    if not kind.uses_lattice:
        raise InputError(f"{kind.name} does not use the lattice, so no edit changes its play")
    ref = ref.configured(settings, kind)
    store = loader.store(ref)
    edits, understood = read_edit(edit, store)
    edited = store.trial(edits)
    setup = prepare(loader, ref, kind, turns)
    level = min(setup.game.levels, default=0) if level is None else level
    results = _play_both(setup, edited, edits, level, seeds or [0])
    mean = sum(one.score_after - one.score_before for one in results) / len(results)
    return WhatIf(difference(store.lattice, edited), results, mean, understood, kind.name, level, turns, ref.given)


def read_edit(edit: str, store: GameStore) -> tuple[list[Edit], list[str]]:
    """Return the edits of a command or of an instruction, with what was understood of the latter."""
    verb, *rest = edit.split(maxsplit=1) or [""]
    refusal = None
    if verb.casefold() in USAGE:
        try:
            return read_command(split_words(edit), store, store.lattice), []
        except InputError as error:
            refusal = error
    if rest and (verb.casefold() == "tell" or "'" in edit):  # the command line quotes the words that it joins
        with suppress(InputError):
            edit = " ".join(split_words(edit)[verb.casefold() == "tell" :])
    try:
        meanings = read_instruction(edit, store, store.trial)
    except InputError as error:
        raise refusal or error from None
    return [one for meaning in meanings for one in meaning.edits], [meaning.understood for meaning in meanings]


def _play_both(
    setup: MatchSetup, edited: Lattice, edits: Sequence[Edit], level: int, seeds: Sequence[int]
) -> list[Divergence]:
    """Play each seed by the setup's lattice and by an edited copy."""
    assert setup.me.knowledge
    model, lattice, standing = setup.me.knowledge
    changed = setup._replace(me=setup.me._replace(knowledge=Knowledge(model, edited, (*standing, *edits))))
    results = []
    for seed in seeds:
        before, after = setup.play(level, seed), changed.play(level, seed)
        if error := before.error or after.error:
            raise error
        pairs = zip_longest(before.decisions, after.decisions)
        one, other = next(((a, b) for a, b in pairs if _choice(a) != _choice(b)), (None, None))
        first = [explain([made], by)[0] if made else None for made, by in ((one, lattice), (other, edited))]
        results.append(Divergence(seed, before.episode.score, after.episode.score, *first))
    return results


def _choice(decision: Decision | None) -> object:
    return decision and (decision.turn, decision.actor, decision.action)
