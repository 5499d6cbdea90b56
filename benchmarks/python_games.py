"""How near the players come to the optimum in small Python games, which backward induction solves exactly.

    python benchmarks/python_games.py examples/games/*.py

A goal to achieve is scored by the fewest turns over the turns taken. With chance, the policy's loss against the optimum
is summed along each episode from the exact values, so that the luck of a few seeds cancels.
"""

import argparse
import sys
import time
from pathlib import Path
from statistics import fmean

import numpy as np

from goalwright.python_games.loading import PythonGame
from reasoner.episode import PlayerSpec, seat
from reasoner.game import Knowledge, Study
from reasoner.lattice.compile import compile_lattice
from reasoner.players.dispatch import reflective
from reasoner.players.legal import Legal
from reasoner.sample import Action
from reasoner.simple import PLAYER

GRID = 20  # `random()` is taken to be one of so many equal steps, which is exact for chances in twentieths


class Scripted:
    """Stands in for a generator, to go through every draw in turn."""

    def __init__(self, choices):
        self.choices, self.sizes = choices, []

    def integers(self, low, high=None):
        low, high = (0, low) if high is None else (low, high)
        self.sizes.append(high - low)
        return low + (self.choices[len(self.sizes) - 1] if len(self.sizes) <= len(self.choices) else 0)

    def random(self):
        return (self.integers(GRID) + 0.5) / GRID


class Optimum:
    def __init__(self, game):
        self.is_race, self.values = game.domain.tops[0].kind == "achieve", {}

    def value(self, match):
        if match.outcome:
            return match.score
        key = repr(match.state())
        if key not in self.values:
            self.values[key] = max(self.after(match, each) for each in (None, *match.options(PLAYER).types.tolist()))
        return self.values[key]

    def fewest_turns(self, match):
        """Return the length of the shortest win, in a game that has no chance and ignores the turn."""
        waiting = [match]
        for match in waiting:
            for action in match.options(PLAYER).types.tolist():
                copy = match.fork(None)
                copy.perform(Action(action, PLAYER))
                copy.advance()
                if copy.outcome == "win":
                    return copy.turn
                if self.values.setdefault(repr(vars(copy.now)), copy) is copy:
                    waiting.append(copy)
        raise ValueError("the game cannot be won")

    def after(self, match, action, choices=()):
        copy = match.fork(draws := Scripted(choices))
        if action is not None:
            copy.perform(Action(action, PLAYER))
        copy.advance()
        if len(draws.sizes) == len(choices):
            return self.value(copy)
        return fmean(self.after(match, action, (*choices, each)) for each in range(draws.sizes[len(choices)]))


def share_of_optimum(game, optimum, best, spec, seed):
    match = game.start(0, seed, None, {})
    lost, (player,) = 0.0, seat(match, seed, spec)
    while match.outcome is None:
        before, count = match.fork(None), len(match.history)
        list(player.play())
        taken = match.history[-1][1].type if len(match.history) > count else None
        lost += 0 if optimum.is_race else optimum.value(before) - optimum.after(before, taken)
        match.advance()
    if optimum.is_race:
        return best / match.turn * (match.outcome == "win")
    return (best - lost) / best if best > 0 else best / (best - lost)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    sys.setrecursionlimit(10_000)
    print(f"{'game':14}{'optimum':>9}{'states':>9}{'reflective':>12}{'worst':>7}{'legal':>7}{'CPU s':>7}")
    for file in given.files:
        game = PythonGame(file.resolve(), {})
        model, optimum = game.learn(Study({}, lambda *_: None)), Optimum(game)
        best = (optimum.fewest_turns if optimum.is_race else optimum.value)(game.start(0, 0, None, {}))
        ours = PlayerSpec(reflective, Knowledge(model, compile_lattice(game.domain, model)), {})
        began = time.process_time()
        shares = [share_of_optimum(game, optimum, best, ours, seed) for seed in range(given.seeds)]
        seconds = (time.process_time() - began) / given.seeds
        legal = np.mean(
            [share_of_optimum(game, optimum, best, PlayerSpec(Legal, None, {}), seed) for seed in range(20)]
        )
        figures = f"{fmean(shares):12.1%}{min(shares):7.0%}{legal:7.0%}{seconds:7.1f}"
        print(f"{file.stem:14}{abs(best):9.4g}{len(optimum.values):9,}{figures}", flush=True)


if __name__ == "__main__":
    main()
