"""Crafting: logs become planks, and planks become stools or, with a bench, tables."""

from reasoner.simple import SimpleGame, action


class Workshop(SimpleGame):
    goal = "maximize coins"
    turns = 24
    state = dict(logs=0, planks=0, coins=0, has_bench=False)

    @action
    def chop(self, s):
        s.logs += 2

    @action(cost={"logs": 1})
    def saw(self, s):
        s.planks += 3 if s.has_bench else 2

    @action(cost={"planks": 4, "coins": 3}, when=lambda s: not s.has_bench)
    def build_bench(self, s):
        s.has_bench = True

    @action(cost={"planks": 2})
    def make_stool(self, s):
        s.coins += 3

    @action(cost={"planks": 5}, when=lambda s: s.has_bench)
    def make_table(self, s):
        s.coins += 14
