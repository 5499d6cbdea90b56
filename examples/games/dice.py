"""Chance: roll on and risk the pot, or bank it."""

from reasoner.simple import SimpleGame, action


class Dice(SimpleGame):
    goal = "maximize banked"
    turns = 20
    state = dict(banked=0, pot=0)

    @action
    def roll(self, s):
        face = int(s.rng.integers(1, 7))
        s.pot = 0 if face == 1 else s.pot + face

    @action(when=lambda s: s.pot > 0)
    def bank(self, s):
        s.banked, s.pot = s.banked + s.pot, 0
