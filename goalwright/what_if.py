"""What an edit would change: the same seeds, played by the lattice and by an edited copy."""

import shlex
from collections.abc import Sequence
from itertools import zip_longest

from msgspec import Struct

from goalwright.fixture import Fixture, prepare
from goalwright.library import Library
from goalwright.registry import Address, players_of
from kb.errors import InputError
from reasoner.explain import Explanation, explain
from reasoner.game import Knowledge
from reasoner.lattice.commands import read_command
from reasoner.lattice.difference import Difference, difference
from reasoner.lattice.edits import Edit
from reasoner.lattice.structure import Lattice
from reasoner.settings import Settings
from reasoner.storage.archive import Archive
from reasoner.storage.shelf import Shelf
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

    def __str__(self) -> str:
        mean = [f"The mean score changes by {self.score_change:+.4g}."] * (len(self.seeds) > 1)
        return "\n".join([str(self.difference), *map(str, self.seeds), *mean, "Nothing was stored."])


def what_if(
    library: Library,
    address: Address,
    edit: str,
    player: str | None,
    level: int | None,
    seeds: Sequence[int],
    turns: int | None,
    settings: Settings,
) -> WhatIf:
    for last in Archive(library.kb).episodes(address.name, last=1):
        played_by = players_of(address.family).get(last.player)
        if played_by and played_by.uses_lattice and player in (None, last.player):
            player, seeds, turns = last.player, seeds or [last.seed], turns or last.turns
            level, settings = last.level if level is None else level, {**last.settings, **settings}
    kind = address.player(player)
    if not kind.uses_lattice:
        raise InputError(f"{kind.name} does not use the lattice, so no edit changes its play")
    address = address.configured(settings, kind)
    shelf = library.shelf(address)
    edited = shelf.trial(_read(edit, shelf))
    return _play_both(prepare(library, address, kind, turns), edited, level or 0, seeds or [0])


def _read(edit: str, shelf: Shelf) -> list[Edit]:
    try:
        words = shlex.split(edit)
    except ValueError as error:
        raise InputError(f"cannot read the edit: {error}") from error
    return read_command(words, shelf, shelf.lattice)


def _play_both(fixture: Fixture, edited: Lattice, level: int, seeds: Sequence[int]) -> WhatIf:
    """Play each seed by the fixture's lattice and by an edited copy."""
    assert fixture.me.knowledge
    model, lattice = fixture.me.knowledge
    changed = fixture._replace(me=fixture.me._replace(knowledge=Knowledge(model, edited)))
    results = []
    for seed in seeds:
        before, after = fixture.play(level, seed), changed.play(level, seed)
        if error := before.error or after.error:
            raise error
        pairs = zip_longest(before.decisions, after.decisions)
        one, other = next(((a, b) for a, b in pairs if _choice(a) != _choice(b)), (None, None))
        first = [explain([made], by)[0] if made else None for made, by in ((one, lattice), (other, edited))]
        results.append(Divergence(seed, before.episode.score, after.episode.score, *first))
    mean = sum(one.score_after - one.score_before for one in results) / len(results)
    return WhatIf(difference(lattice, edited), results, mean)


def _choice(decision: Decision | None) -> object:
    return decision and (decision.turn, decision.actor, decision.action)
