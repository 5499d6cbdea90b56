"""How fast a stock really fills. Rules give only the best case, without travel or crowding, so it is measured."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from reasoner.baselines.cases.recording import Recording
from reasoner.baselines.cases.situation import Vocabulary
from reasoner.domain import Influence, Source, Term


def supplies(influence: Influence, stocks: Sequence[Term]) -> bool:
    return influence.kind == "direct" and influence.sign > 0 and influence.effect in stocks


def measured(
    influences: Iterable[Influence], recordings: Sequence[Recording], words: Vocabulary
) -> Iterator[Influence]:
    """Yield the influences, those that fill a stock with the magnitude that the recordings show."""
    for influence in influences:
        gained = effort = 0.0
        for recording in recordings if supplies(influence, words.stocks) else ():
            for before, after in pairwise(recording.entries):
                stock, spent = influence.effect.phrase, words.by_text[before.action].costs.get(influence.effect, 0)
                gained += after.state.get(stock, 0) - before.state.get(stock, 0) + spent
                effort += after.state.get(influence.cause.phrase, 0) * (after.turn - before.turn)
        if gained > 0 and effort > 0:
            text = f"{gained:,.0f} {influence.effect.phrase} came of {effort:,.0f} turns of {influence.cause.phrase}"
            yield replace(influence, magnitude=gained / effort, source=Source("demonstration", text))
        else:
            yield influence


class Yield:
    """One such magnitude, kept up to date in play. What is older than `memory` turns fades."""

    def __init__(self, influence: Influence, memory: float) -> None:
        self.cause, self.memory = influence.cause, memory
        self._floor = max(influence.magnitude, 1e-9) / 100
        self._gained, self._effort = influence.magnitude * memory, memory
        self._turn = 0
        self._stock: float | None = None

    @property
    def rate(self) -> float:
        return max(self._gained / self._effort, self._floor)

    def spend(self, amount: float) -> None:
        if self._stock is not None:
            self._stock -= amount

    def observe(self, turn: int, stock: float, cause: float) -> None:
        if self._stock is not None and cause > 0:
            kept = 0.5 ** ((turn - self._turn) / self.memory)
            self._gained = self._gained * kept + max(stock - self._stock, 0)
            self._effort = self._effort * kept + cause * (turn - self._turn)
        self._turn, self._stock = turn, stock
