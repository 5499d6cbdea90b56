"""How fast a stock really fills. Rules give only the best case, without travel or crowding, so it is measured."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from reasoner.baselines.cases.recording import Recording
from reasoner.baselines.cases.situation import Vocabulary
from reasoner.domain import Influence, Source, Term


def _supplies(influence: Influence, stocks: Sequence[Term]) -> bool:
    return influence.kind == "direct" and influence.sign > 0 and influence.effect in stocks


def measured(
    influences: Iterable[Influence], recordings: Sequence[Recording], words: Vocabulary
) -> Iterator[Influence]:
    """Yield the influences, those that fill a stock with the magnitude that the recordings show."""
    for influence in influences:
        gained = effort = 0.0
        for recording in recordings if _supplies(influence, words.stocks) else ():
            for before, after in pairwise(recording.entries):
                stock, spent = influence.effect.phrase, words.by_text[before.action].costs.get(influence.effect, 0)
                gained += after.state.get(stock, 0) - before.state.get(stock, 0) + spent
                effort += after.state.get(influence.cause.phrase, 0) * (after.turn - before.turn)
        if gained > 0 and effort > 0:
            text = f"{gained:,.0f} {influence.effect.phrase} came of {effort:,.0f} turns of {influence.cause.phrase}"
            yield replace(influence, magnitude=gained / effort, source=Source("demonstration", text))
        else:
            yield influence
