"""Search on copies of a match, in plain Python: beam search and fitted value iteration in turn, on one growing graph.

A forward pass expands a few states of each turn: the most valuable, the most novel, and those that have most of what
the lattice wants. A backward pass backs up values and fits each turn's, for the states that are not expanded. Once
every reachable state is expanded, this is backward induction. Chance is sampled, with the same luck for each action.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from reasoner.game import Match
from reasoner.goals.utility import Array, Standings, Utility
from reasoner.sample import Action, Entity
from reasoner.search.fitting import Fit

HORIZON = 120  # turns
FIRST_WIDTH = 8
WIDTH_GROWTH = 1.35
SAMPLES = 6  # of an action that draws on chance
MOST_FITTED = 160  # states of one turn
TEXT_FEATURES = 12
LUCKS = 512

Stage = tuple[int, int]  # a turn, and how many actors have decided in it


@dataclass(eq=False, slots=True)
class Node:
    match: Match
    stage: Stage
    decided: tuple[Entity, ...]
    levels: Array
    standings: Standings
    features: Array
    identity: Any  # the same for equal states, whatever their turn
    is_end: bool
    edges: "list[Edge] | None" = None
    value: float = 0.0
    proven: float = -np.inf  # without chance: the worth of the best line from here that has been played to its end


class Edge(NamedTuple):
    action: Action | None  # None: waiting
    results: list[Node]  # equally likely

    @property
    def value(self) -> float:
        return sum([node.value for node in self.results]) / len(self.results)


@dataclass
class Layer:
    nodes: dict[Any, Node] = field(default_factory=dict)
    expanded: list[Node] = field(default_factory=list)
    fit: Fit | None = None


class Lines:
    def __init__(self, utility: Utility, last_turn: int, rng: np.random.Generator) -> None:
        self.utility, self.last_turn, self.rng = utility, last_turn, rng
        self.layers: dict[Stage, Layer] = {}
        self.steps, self.has_chance = 0, False
        self._ends: list[Node] = []
        self._chance = np.random.default_rng(0)
        self._lucks = [each.bit_generator.state for each in rng.spawn(LUCKS)]
        self._visits: Counter[Any] = Counter()  # of expanded states, and of each feature's values in them
        self._first: Array | None = None

    def node(self, match: Match, decided: tuple[Entity, ...], levels: Array, standings: Standings) -> Node:
        """Return the node of a copy's state, adding it if it is new."""
        stage, shown = (match.turn, len(decided)), match.state()
        shown.pop("tick", None)
        layer = self.layers.get(stage) or self.layers.setdefault(stage, Layer())
        identity = levels.tobytes(), repr(shown), decided, standings
        if not (node := layer.nodes.get(identity)):
            parts: list[Any] = [levels, *standings.wishes, *standings.emphases, _text_features(shown)]
            is_end = match.outcome is not None or match.turn >= self.last_turn
            node = Node(match, stage, decided, levels, standings, np.concatenate(parts), identity, is_end)
            layer.nodes[identity] = node
            self._ends += [node] * is_end
        return node

    def grow(self, root: Node, steps: int) -> None:
        """Make ever wider passes from a node, until so many more steps are simulated or nothing is left to expand."""
        self._first = root.levels if self._first is None else self._first
        until, width, cost = self.steps + steps, float(FIRST_WIDTH), 0
        while self.steps + cost / 2 < until:
            before = self.steps
            is_whole = self._forward(root, int(width))
            self.back_up(root.stage)
            if is_whole:
                return
            width, cost = width * WIDTH_GROWTH, int((self.steps - before) * WIDTH_GROWTH)

    def expand(self, node: Node, samples: int = SAMPLES) -> list[Edge]:
        match = node.match
        actor = next((each for each in match.actors() if each not in node.decided), None)
        actions: list[Action | None] = [None]
        if actor:
            types, targets = match.options(actor)
            barred = self.utility.barred(match.turn, node.levels, node.standings)
            pairs = zip(types.tolist(), targets.tolist(), strict=True)
            actions += [Action(kind, actor, target) for kind, target in pairs if kind not in barred]
        first = int(self.rng.integers(LUCKS))
        if node.edges is None:
            self.layers[node.stage].expanded.append(node)
            self._visits.update([node.identity, *enumerate(node.features.tolist())])
        node.edges = [Edge(action, list(self._results(node, actor, action, first, samples))) for action in actions]
        return node.edges

    def back_up(self, since: Stage, until: Stage | None = None) -> None:
        """Work out the values of the stages from `until`, by default the last, back to `since`."""
        ends = self._ends
        if ends and self._first is not None:
            turns, are_lost = np.array([(end.stage[0], end.match.outcome == "loss") for end in ends]).T
            levels, standings = np.array([end.levels for end in ends], float), [end.standings for end in ends]
            worths = self.utility.worth(levels, standings, turns, are_lost, self._first)
            for end, worth in zip(ends, worths.tolist(), strict=True):
                end.value = end.proven = worth
        for stage in sorted((each for each in self.layers if since <= each <= (until or each)), reverse=True):
            layer = self.layers[stage]
            for node in layer.expanded:
                node.value = max([edge.value for edge in node.edges or ()])
                node.proven = max([edge.results[0].proven for edge in node.edges or ()])
            if layer.expanded:
                fitted = layer.expanded[-MOST_FITTED // 2 :]
                earlier = layer.expanded[: -MOST_FITTED // 2]
                fitted += earlier[:: 1 + len(earlier) // (MOST_FITTED // 2)]
                layer.fit = Fit(np.array([node.features for node in fitted]), np.array([node.value for node in fitted]))
            guessed = [
                node for node in layer.nodes.values() if not node.is_end and (self.has_chance or node.edges is None)
            ]
            if guessed and layer.fit:
                for node, value in zip(
                    guessed, layer.fit(np.array([n.features for n in guessed])).tolist(), strict=True
                ):
                    node.value = value if node.edges is None else (value + node.value) / 2  # few samples are noisy

    def _results(
        self, node: Node, actor: Entity | None, action: Action | None, first: int, samples: int
    ) -> Iterator[Node]:
        generator, earlier = self._chance.bit_generator, None
        for sample in range(samples):
            generator.state = luck = self._lucks[(first + sample) % LUCKS]
            copy: Match = node.match.fork(self._chance)  # type: ignore[attr-defined]
            if action:
                copy.perform(action)
            decided = (*node.decided, actor) if actor else ()
            if not actor or all(each in decided for each in copy.actors()):
                self._end_turn(copy)
                decided = ()
            self.steps += 1
            levels, standings = self.utility.levels(copy), node.standings
            if self.utility.is_path_dependent:
                standings = self.utility.standings(
                    standings, action.type if action else -1, copy.turn, node.levels, levels
                )
            yield (result := self.node(copy, decided, levels, standings))
            if generator.state == luck:
                return
            self.has_chance |= earlier not in (None, result)
            earlier = result

    def _end_turn(self, copy: Match) -> None:
        """End a turn, with any rivals acting at random."""
        for rival in copy.rivals():
            for actor in rival.actors():
                types, targets = rival.options(actor)
                if len(types):
                    choice = self._chance.integers(len(types))
                    rival.perform(Action(int(types[choice]), actor, int(targets[choice])))
        copy.advance()

    def _forward(self, root: Node, width: int) -> bool:
        """Expand the chosen nodes of each stage, and tell whether none was left out."""
        waiting: dict[Stage, dict[Node, float]] = {root.stage: {root: 0.0}}  # with what the way to each gives up
        is_whole = True
        while waiting:
            regrets = waiting.pop(min(waiting))
            chosen = self._choose(regrets, width)
            is_whole &= len(chosen) == len(regrets)
            for node in chosen:
                edges = node.edges or self.expand(node)
                values = [edge.value for edge in edges]
                best = max(values)
                for edge, value in zip(edges, values, strict=True):
                    for result in (each for each in edge.results if not each.is_end):
                        stage, regret = waiting.setdefault(result.stage, {}), regrets[node] + best - value
                        stage[result] = min(regret, stage.get(result, regret))
        return is_whole

    def _choose(self, regrets: dict[Node, float], width: int) -> list[Node]:
        """Return the nodes to go on from: as many new ones as `width`, and the best of those already expanded."""
        nodes = list(regrets)
        fresh = [node for node in nodes if node.edges is None]
        if len(fresh) <= width:
            return nodes
        known = sorted((node for node in nodes if node.edges), key=regrets.__getitem__)[: 2 * width]
        features, noise = np.array([node.features for node in fresh]), self.rng.random(len(fresh))
        spread = np.ptp(features, axis=0)
        varying = np.flatnonzero(spread).tolist()
        rarity = np.zeros(len(fresh))
        for column in varying:
            values, places, counts = np.unique(features[:, column], return_inverse=True, return_counts=True)
            visits = np.array([self._visits[column, value] for value in values.tolist()])
            rarity += (1 / np.sqrt(1 + visits) / np.sqrt(counts))[places]
        rarity /= 1 + 3 * np.array([self._visits[node.identity] for node in fresh])
        terms = len(self.utility.directions)
        wanted = (features[:, :terms] - features[:, :terms].min(axis=0)) / np.maximum(spread[:terms], 1e-9)
        mix = self.rng.exponential(size=terms) ** 2 * self.utility.directions
        orders = [np.lexsort((noise, -rarity)), np.lexsort((noise, -(wanted @ mix)))]
        if self.layers[fresh[0].stage].fit:
            by_regret = np.lexsort((noise, np.round([regrets[node] for node in fresh], 9)))
            orders = [by_regret, orders[0], by_regret, orders[1]]
        chosen: dict[int, None] = {}
        turns = [iter(order.tolist()) for order in orders]
        for place in range(width):
            chosen[next(each for each in turns[place % len(turns)] if each not in chosen)] = None
        return known + [fresh[each] for each in chosen]


def _text_features(shown: dict[str, Any]) -> Array:
    """Return a fixed random code for what a state shows in other forms than numbers, such as the name of a place."""
    texts: list[tuple[str, str]] = []
    for name, value in shown.get("values", shown).items():
        if type(value) in (list, tuple) and value and type(value[0]) not in (int, float, bool):
            texts += [(name, repr(each)) for each in value]
        elif type(value) not in (int, float, bool, dict, list, tuple):
            texts.append((name, repr(value)))
    return _code(tuple(texts))


@lru_cache(maxsize=2**16)
def _code(texts: tuple[tuple[str, str], ...]) -> Array:
    bits = np.array([crc32(repr(text).encode()) for text in texts], np.int64)[:, None] >> np.arange(TEXT_FEATURES)
    return (bits & 1).sum(axis=0).astype(float)
