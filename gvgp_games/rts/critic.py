"""The critic of strategy games: soldiers out of scale, idle buildings, and maps on which nobody can win."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import maximum_filter

from gvgp_games.rts.game import RtsGame
from gvgp_games.rts.maps import Map, Placement
from gvgp_games.rts.rules import Kind
from reasoner.domain import Source
from reasoner.review.critic import Critic
from reasoner.review.findings import Finding, found

OUT_OF_SCALE = 3  # how many times the next best soldier's strength for its cost one must have, to be reported

_HOP = 3  # cells from its building at which a new unit may appear, even across water


class RtsCritic(Critic):
    game: RtsGame

    def findings(self) -> Iterator[Finding]:
        yield from self.unreachable()
        yield from self._unaffordable()
        kinds = self.game.ruleset.kinds
        wanted = {other for kind in kinds for other in (kind.trained_at, *kind.needs)}
        wall = min((kind for kind in kinds if kind.category == "building"), key=lambda kind: sum(kind.cost))
        for number, kind in enumerate(kinds):
            if kind.category == "building" and not (kind.damage or kind.can or number in wanted or kind is wall):
                text = f"it trains, stores and harms nothing, nothing needs it, and {wall.name} blocks for less"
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

    def notes(self) -> Iterator[str]:
        for level, layout in self.game.maps.items():
            reasons = [self._why_hopeless(layout, side) for side in (0, 1)]
            if reasons.count(None) == 1:
                yield from (f"On level {level} only one side can win: {why.text} ({why})." for why in reasons if why)

    def obstacle(self, level: int) -> Source | None:
        first, second = (self._why_hopeless(self.game.maps[level], side) for side in (0, 1))
        return first and second and Source("rule", f"{first.text}, and {second.text}", first.file, first.line)

    def _why_hopeless(self, layout: Map, side: int) -> Source | None:
        """Return an enemy building that a side can never come within range of, however many trees it fells."""
        rules = self.game.ruleset
        barriers = "~" if any(one.deposit < 0 for one in rules.resources) else "~T"
        land = np.array([[cell not in barriers for cell in row] for row in layout.rows])
        reached = np.zeros_like(land)
        for thing in (thing for thing in layout.things if thing.owner == side):
            reached[self._square(thing)] = True
        while (reached != (reached := land & maximum_filter(reached, 2 * _HOP + 1))).any():
            pass
        reach = max((kind.range for kind in rules.kinds if kind.damage), default=0)
        struck = maximum_filter(reached, 2 * reach + 1) & bool(reach)
        for thing in layout.things:
            kind = rules.kinds[thing.kind]
            if thing.owner == 1 - side and not kind.mobile and not struck[self._square(thing)].any():
                text = f"player {side + 1} can never strike the {kind.name} at {thing.x} {thing.y}"
                rows = (one.source for one in self.game.rules.facts if one.predicate == f"row {thing.y}")
                row = next(one for one in rows if one.file.rpartition(".")[0] == layout.name)
                return Source("rule", text, row.file, row.line)
        return None

    def _square(self, thing: Placement) -> tuple[slice, slice]:
        size = self.game.ruleset.kinds[thing.kind].size
        return slice(thing.y, thing.y + size), slice(thing.x, thing.x + size)

    def _unaffordable(self) -> Iterator[Finding]:
        """Yield the kinds that cost more of a resource than any map holds."""
        rules = self.game.ruleset
        for number, resource in enumerate(rules.resources):
            most = max(
                max(stock[number] for stock in layout.stocks)
                + sum(thing.holds + resource.load for thing in layout.things if thing.kind == resource.deposit)
                + (resource.deposit < 0) * resource.load * "".join(layout.rows).count("T")
                for layout in self.game.maps.values()
            )
            for kind in (kind for kind in rules.kinds if kind.cost[number] > most):
                text = f"it costs {kind.cost[number]} {resource.name}, and no map has more than {most}"
                yield found("unreachable", kind.name, text, self._line(kind, "cost"))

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
