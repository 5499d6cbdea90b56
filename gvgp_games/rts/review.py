"""The critic of strategy games: soldiers that are outclassed or out of scale, and buildings that do nothing."""

from collections.abc import Iterator

from gvgp_games.rts.game import RtsGame
from gvgp_games.rts.rules import Kind
from reasoner.domain import Source
from reasoner.review.critic import Critic
from reasoner.review.findings import Finding, found

OUT_OF_SCALE = 3  # how many times the next best soldier's strength for its cost one must have, to be reported


class RtsCritic(Critic):
    game: RtsGame

    def findings(self) -> Iterator[Finding]:
        yield from self.unreachable()
        kinds = self.game.ruleset.kinds
        wanted = {other for kind in kinds for other in (kind.trained_at, *kind.needs)}
        for number, kind in enumerate(kinds):
            if kind.category == "building" and not (kind.damage or kind.can or number in wanted):
                text = "it trains nothing, stores nothing, does no damage and is needed by nothing: it can only block"
                yield found("useless", kind.name, text, self._line(kind))
        soldiers = [kind for kind in kinds if kind.soldier]
        for kind in soldiers:
            rivals = [other for other in soldiers if other is not kind]
            best = max(rivals, key=_bargain, default=None)
            if best and _bargain(kind) >= OUT_OF_SCALE * _bargain(best):
                ratios = {key: figure / _figures(best)[key] for key, figure in _figures(kind).items() if key != "range"}
                text = (
                    f"for its cost it is {_bargain(kind) / _bargain(best):.1f} times as strong as the next, {best.name}"
                )
                yield found("dominant", kind.name, text, self._line(kind, max(ratios, key=ratios.__getitem__)))
            for other in rivals:
                if edges := self._advantages(other, kind):
                    text = f"{other.name} can be trained by then, is nowhere worse, and is better in {', '.join(edges)}"
                    yield found("never-chosen", kind.name, text, self._line(kind, edges[0]))

    def _advantages(self, kind: Kind, other: Kind) -> list[str]:
        comes_by = {kind.trained_at, *kind.needs} <= {other.trained_at, *other.needs} and set(kind.can) >= set(
            other.can
        )
        mine, theirs = _figures(kind), _figures(other)
        is_no_dearer = all(map(int.__le__, (*kind.cost, kind.time), (*other.cost, other.time)))
        if not (comes_by and is_no_dearer and all(mine[key] >= theirs[key] for key in mine)):
            return []
        return [key for key in mine if mine[key] > theirs[key]]

    def _line(self, kind: Kind, key: str = "") -> Source:
        section = next(
            one for one in self.game.ruleset.sections if (one.category, one.name) == (kind.category, kind.name)
        )
        return Source("rule", "", section.file.name, section.line_of(key))


def _figures(kind: Kind) -> dict[str, float]:
    """Return a soldier's figures by their keys, each so that more is better."""
    cheapness = 1 / max(sum(kind.cost), 1)
    return {
        "cost": cheapness,
        "hit points": kind.hit_points,
        "damage": kind.damage,
        "range": kind.range,
        "period": 1 / kind.period,
    }


def _bargain(kind: Kind) -> float:
    return kind.strength / max(sum(kind.cost), 1)
