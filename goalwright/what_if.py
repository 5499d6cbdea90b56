"""What an edit would change: the same seeds, played by the lattice and by an edited copy."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, zip_longest
from typing import Any, NamedTuple

from msgspec import Struct

from goalwright.forcing import is_forced
from goalwright.loader import GameLoader
from goalwright.match_setup import MatchSetup, prepare
from goalwright.registry import GameRef, players_of
from goalwright.views import in_brief
from kb.errors import InputError
from reasoner.explain import Explanation, Lattices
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

MOST_DIFFERENCES = 12  # that are kept of each seed
_DIFFERENCES_SHOWN = 3


class Future(NamedTuple):
    """What one way of playing came to."""

    score: float
    outcome: str | None  # None if it was stopped before the end
    decisions: Sequence[Decision]
    lattices: Lattices


class DecisionPair(Struct):
    """What one actor did at one turn, in each future. None where it made no decision to set beside the other."""

    before: Explanation | None
    after: Explanation | None

    def __str__(self) -> str:
        either = self.before or self.after
        assert either
        before, after = (f'"{one.action}"' if one else "no decision" for one in (self.before, self.after))
        return f"turn {either.turn}, {either.actor}: {before} becomes {after}"


class Divergence(Struct):
    """One seed, played without a change and with it."""

    seed: int
    score_before: float
    score_after: float
    before: Explanation | None  # the first decision that differs; None where there was none to set beside the other
    after: Explanation | None
    outcome_before: str | None
    outcome_after: str | None
    differences: list[DecisionPair]  # the first few, beginning with that one

    @classmethod
    def of(cls, seed: int, before: Future, after: Future) -> "Divergence":
        differences = list(islice(differing(before, after), MOST_DIFFERENCES))
        first, scores = next(iter(differences), DecisionPair(None, None)), (float(before.score), float(after.score))
        return cls(seed, *scores, first.before, first.after, before.outcome, after.outcome, differences)

    def __str__(self) -> str:
        if not self.differences:
            return f"Seed {self.seed}: every decision is the same, and the score stays {self.score_before:g}."
        change = f"{self.score_before:g} to {self.score_after:g} ({self.score_after - self.score_before:+g})"
        if self.outcome_before != self.outcome_after:
            change += f", and the outcome from {self.outcome_before or 'open'} to {self.outcome_after or 'open'}"
        first = [str(one or "no decision").partition("\n")[0] for one in (self.before, self.after)]
        return (
            f"Seed {self.seed}: the score goes from {change}. The first decision that differs:\n"
            f"  without the change: {first[0]}\n  with it:            {first[1]}"
        ) + "".join(f"\n  Then at {later}." for later in self.differences[1:_DIFFERENCES_SHOWN])


def differing(before: Future, after: Future) -> Iterator[DecisionPair]:
    """Yield the decisions that differ, in their order. Each actor's of one turn are set beside its own."""
    turns: dict[int, dict[str, tuple[list[Decision], list[Decision]]]] = {}
    for side, future in enumerate((before, after)):
        for decision in future.decisions:
            turns.setdefault(decision.turn, {}).setdefault(decision.actor, ([], []))[side].append(decision)
    for turn in sorted(turns):
        pairs = [pair for own in turns[turn].values() for pair in zip_longest(*own)]
        for one, other in sorted(pairs, key=lambda pair: not any(map(is_forced, filter(None, pair)))):
            if (one and one.action) != (other and other.action):
                sides = ((one, before), (other, after))
                yield DecisionPair(*(future.lattices.explain([made])[0] if made else None for made, future in sides))


class WhatIf(Struct):
    """Two ways of playing the same seeds, from the start or from one turn of an episode."""

    difference: Difference
    seeds: list[Divergence]
    score_change: float  # the mean over the seeds
    understood: list[str]  # of an edit that was given in sentences
    player: str
    level: int
    turns: int | None
    settings: dict[str, Any]
    episode: int | None = None  # that both branch from,
    turn: int | None = None  # at this turn,
    ahead: int | None = None  # for so many turns at most
    forced: str = ""  # the action that is forced, in place of an edit
    notes: list[str] = []
    certainty: str = ""  # the mean's 95% interval in words, if the seeds differ

    @classmethod
    def of(cls, difference: Difference, seeds: Sequence[Divergence], **conditions: Any) -> "WhatIf":
        changes = [one.score_after - one.score_before for one in seeds]
        mean = sum(changes) / max(len(seeds), 1)
        return cls(difference, list(seeds), mean, certainty=_certainty(changes), **conditions)

    def __str__(self) -> str:
        mean = [f"The mean score changes by {self.score_change:+.4g}. {self.certainty}".strip()] * (len(self.seeds) > 1)
        understood = [f"Understood: {words}." for words in self.understood]
        limit = f"at most {self.turns} turns" if self.turns else "to the game's end"
        settings = "".join(f", {name}={value}" for name, value in self.settings.items())
        played = [f"Played by {self.player} on level {self.level}, {limit}{settings}."]
        if self.episode:
            ahead = f", and stop after {self.ahead} turn{'s' * (self.ahead != 1)}" if self.ahead else ""
            played.append(f"Both futures branch from episode {self.episode} at turn {self.turn}{ahead}.")
        change = f"In the second, {self.forced}." if self.forced else in_brief(self.difference)
        results = [*map(str, self.seeds), *mean, *self.notes, "Nothing was stored."]
        return "\n".join([*played, *understood, change, *results])


def _certainty(changes: Sequence[float]) -> str:
    if len(set(changes)) < 2:
        return ""
    from reasoner.statistics import mean_interval

    _, low, high = mean_interval(changes)
    return f"Its 95% interval is {low:+.3g} to {high:+.3g}" + ", so it may be chance" * (low < 0 < high) + "."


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
    conditions = {"player": kind.name, "level": level, "turns": turns, "settings": ref.given}
    return WhatIf.of(difference(store.lattice, edited), results, understood=understood, **conditions)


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
        futures = []
        for each, by in ((setup, lattice), (changed, edited)):
            episode, decisions, moves, error = each.play(level, seed)
            if error:
                raise error
            futures.append(Future(episode.score, episode.outcome, decisions, Lattices({0: moves.lattice or by})))
        results.append(Divergence.of(seed, *futures))
    return results
