"""A crafting chain that takes 11 steps at best. A player that goes on wanting what it has enough of never ends it."""

import numpy as np
import pytest

from reasoner.board import Board, Look
from reasoner.domain import ActionType, Aim, Condition, Domain, Rules, Term
from reasoner.episode import PlayerSpec, seat, turns
from reasoner.game import Game, Knowledge, Match, Options, Study
from reasoner.lattice.compile import compile_lattice
from reasoner.players.rational import Rational
from reasoner.players.reflective import Reflective
from reasoner.sample import Entity, Sample, Table

ME = Entity("me", 0)
MATERIALS = ("wood", "stone", "iron")
RECIPES = {  # item: what it uses up, and the tools that it needs
    "wood": ({}, ()),
    "stone": ({}, ("pick",)),
    "iron": ({}, ("furnace",)),
    "table": ({"wood": 2}, ()),
    "pick": ({"wood": 1}, ("table",)),
    "drill": ({"iron": 1}, ("table",)),
    "furnace": ({"stone": 2}, ("table",)),
    "diamond": ({}, ("drill",)),
}
ITEMS = tuple(RECIPES)


def term(item):
    return Term("me", item) if item in MATERIALS else Term("me", "has", item)


def action(item):
    uses, tools = RECIPES[item]
    needs = [Condition((term(name),), count) for name, count in uses.items()] + [Condition((term(t),)) for t in tools]
    return ActionType(Term("me", "get", item), tuple(needs), costs=tuple((term(name), n) for name, n in uses.items()))


class Workshop(Match):
    def __init__(self, domain, length):
        super().__init__(domain)
        self.now, self.last_turn, self.acted, self.held = 0, length, False, dict.fromkeys(ITEMS, 0)

    turn = property(lambda self: self.now)
    score = property(lambda self: 100 - self.now if self.held["diamond"] else 0)
    outcome = property(lambda self: "win" if self.held["diamond"] else "loss" if self.now >= self.last_turn else None)

    def can_get(self, item):
        uses, tools = RECIPES[item]
        has_enough = all(self.held[name] >= count for name, count in uses.items())
        return has_enough and all(self.held[tool] for tool in tools) and (item in MATERIALS or not self.held[item])

    def actors(self):
        return [ME]

    def options(self, actor):
        types = np.array([index for index, item in enumerate(ITEMS) if not self.acted and self.can_get(item)], int)
        return Options(types, np.full(len(types), -1))

    def perform(self, action):
        if action.type not in self.options(ME).types:
            return False
        for name, count in RECIPES[ITEMS[action.type]][0].items():
            self.held[name] -= count
        self.held[ITEMS[action.type]] += 1
        self.acted = True
        return True

    def advance(self):
        self.now, self.acted = self.now + 1, False

    def sample(self):
        return Sample({"me": Table(np.array([0]), np.array([list(self.held.values())], np.float32))}, {})

    def board(self):
        return Board(1, 1, (Look("me", "#000000", "m", "circle"),))


class Crafting(Game):
    domain = Domain(
        me="me",
        tops=(Aim("achieve", term("diamond")),),
        quantities=tuple(map(term, ITEMS[:3])),
        propositions=tuple(map(term, ITEMS[3:])),
        actions=tuple(map(action, ITEMS)),
    )

    def __init__(self, path, settings):
        self.rules = Rules((str(path),), (), {})

    def start(self, level, seed, length, settings):
        return Workshop(self.domain, length or 40)


@pytest.mark.parametrize("player", [Rational, Reflective])
def test_it_is_won_by_the_shortest_way_and_wood_is_for_what_still_needs_it(player):
    game = Crafting("crafting", {})
    model, match = game.learn(Study({}, lambda *_: None)), game.start(0, 0, None, {})
    spec = PlayerSpec(player, Knowledge(model, compile_lattice(game.domain, model)), {})
    decisions = [decision for turn in turns(seat(match, 0, spec)) for decision in turn]
    assert (match.outcome, match.turn) == ("win", 11)
    uses = [decision.goals[1] for decision in decisions if decision.action == "get wood"]
    assert uses == ["achieve me has table", "achieve me has table", "achieve me has pick"]
