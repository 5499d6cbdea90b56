"""The lattice of a game whose rules are hidden, as it grows with the evidence of one episode."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from reasoner.arcade.vocabulary import ALIVE, TOUCHES, WON, SpriteTypes, is_none_left
from reasoner.domain import Domain, Influence, Term
from reasoner.game import Knowledge
from reasoner.goals.operators import Need
from reasoner.lattice.compile import compile_lattice
from reasoner.lattice.edits import layer
from reasoner.learning.collisions.evidence import Evidence
from reasoner.model import Model

PRACTISED = "practised"  # in a model's memory: the user has asked for play to build on it


class _Basis(NamedTuple):
    domain: Domain
    model: Model


class GrowingLattice:
    """Starts from the top goals alone, or from what practice has taught. Edits apply as their goals appear."""

    def __init__(self, domain: Domain, stored: Knowledge, types: SpriteTypes) -> None:
        self._domain, self._edits, self._types = domain, stored.edits, types
        self._recalled = list(stored.model.influences) if stored.model.memory.get(PRACTISED) else []
        self.influences = merged(self._recalled, ())
        self._induced_at, self._findings = 0, (0, 0)

    def knowledge(self, narrow: bool = False) -> Knowledge:
        """Compile what is known now, and lay the edits over it. A `narrow` one guesses only at things never touched."""
        is_curious = narrow and self.has_sidelines
        in_force = [way for way in self.influences if not (is_curious and _is_gainful(way))]
        model = model_from(in_force, self._types)
        lattice, _ = layer(_Basis(self._domain, model), compile_lattice(self._domain, model), self._edits)
        return Knowledge(model, lattice, self._edits)

    def refute(self, level: Callable[[Term], float | None]) -> None:
        """Forget a win from practice whose conditions hold in this game, which goes on. Guesses then take its place."""
        self._recalled = [
            way
            for way in self._recalled
            if not _is_win(way) or any(Need.of(condition).gap(level) for condition in way.conditions)
        ]

    @property
    def has_sidelines(self) -> bool:
        """Whether it guesses both at things never touched and at known changes, such as that all crates must go."""
        return any(map(_is_untried, self.influences)) and any(map(_is_gainful, self.influences))

    def is_due(self, evidence: Evidence, turn: int) -> bool:
        """Tell whether it is worth inducing again: after a first finding of any kind, and ever more rarely without."""
        is_new = _findings(evidence) != self._findings or turn > 1.5 * self._induced_at + 20
        return is_new and turn > self._induced_at + 2

    def absorb(self, induce: Callable[[], list[Influence]], evidence: Evidence, turn: int) -> bool:
        """Induce from the evidence so far; return whether that says anything new."""
        self._findings, self._induced_at = _findings(evidence), turn
        influences = merged(self._recalled, induce())
        claims = {*map(_claim, influences)}
        is_settled = any(_claim(way) not in claims for way in self.influences if _is_untried(way))
        if is_new := is_settled or not claims <= {*map(_claim, self.influences)}:
            self.influences = influences
        return is_new


def blank(domain: Domain) -> Knowledge:
    """Return the knowledge of the top goals alone."""
    return Knowledge(Model(()), compile_lattice(domain, Model(())))


def merged(old: Iterable[Influence], new: Iterable[Influence]) -> list[Influence]:
    """Keep the newer of two findings on the same terms, and no guess about winning once a win has been seen.

    A condition is not forgotten because a later level has never tested it. Levels that were won by clearing
    different kinds are taken to share one win, that of clearing them all.
    """
    old = (way for way in old if not _is_untried(way))  # that was of another level
    found = [way for way in (*old, *new) if _is_guess(way) or way.source.kind != "implicit"]
    found.sort(key=lambda way: bool(way.conditions))
    latest = {(way.cause, way.effect, way.kind): way for way in found}.values()
    clearing = [way for way in latest if _is_win(way) and all(map(is_none_left, way.conditions))]
    together = tuple(dict.fromkeys(condition for way in clearing for condition in way.conditions))
    won = any(map(_is_win, latest))
    kept = (way for way in latest if not (won and _is_guess(way)))
    return [replace(way, conditions=together) if way in clearing else way for way in kept]


def model_from(influences: list[Influence], types: SpriteTypes) -> Model:
    """Return the model of some findings. Each guess becomes a learning goal."""
    return Model(types.completed(influences), standing=(ALIVE,), questions=tuple(filter(_is_guess, influences)))


def _is_win(influence: Influence) -> bool:
    return influence.kind == "limit" and influence.effect == WON


def _is_guess(influence: Influence) -> bool:
    return influence.kind == "likelihood" and influence.effect == WON


def _is_untried(influence: Influence) -> bool:
    return _is_guess(influence) and influence.cause.predicate == TOUCHES


def _is_gainful(influence: Influence) -> bool:
    """Tell whether it is a guess that a known change is progress."""
    return _is_guess(influence) and not _is_untried(influence)


def _findings(evidence: Evidence) -> tuple[int, int]:
    return int(evidence.pairs["worked"].clip(0, 2).sum() + evidence.totals[2]), int(np.count_nonzero(evidence.totals))


def _claim(influence: Influence) -> object:
    """Return what an influence says, without its evidence or size."""
    return influence.cause, influence.effect, influence.sign, influence.kind, influence.conditions
