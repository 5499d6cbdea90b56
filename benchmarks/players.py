"""The lattice players on Freeciv: scores, duels, a race to a tech, what each part adds, and scaling.

python benchmarks/players.py scores freeciv classic civ2civ3 --seeds 101-120
python benchmarks/players.py duels classic --seeds 101-120
With no arguments it scores two seeds of the bundled ruleset, which takes under 40 s.
"""

import tempfile
import time
from pathlib import Path
from pkgutil import resolve_name
from statistics import fmean
from unittest.mock import patch

import click
import numpy as np
from msgspec.structs import replace

from freeciv_lite.family import FAMILY
from goalwright import Agent
from goalwright.registry import find
from reasoner.domain import Aim, Term
from reasoner.episode import PlayerSpec, seat, turns
from reasoner.game import Knowledge, Study
from reasoner.lattice.compile import compile_lattice
from reasoner.players import practice
from reasoner.statistics import mean_interval

PLAYERS = {kind.name: kind.player for kind in FAMILY.players}
REPUBLIC = Term("player", "knows", "The Republic")
NO_PRICES = "reasoner.goals.prices.Valuation.record", lambda *_: None
NO_EXPECTATIONS = "reasoner.players.expectations.Expectations.check", lambda _: []
SHORT = 60  # turns of a game in an ablation
WAR = {"length": 50, "opponent": "warlike", "xsize": 16, "ysize": 16}  # so small a map that the script soon attacks
PRACTICES = 5  # each with its own games, and judged on its own share of the seeds


class Bench:
    """One ruleset with what was learned of it."""

    def __init__(self, agent, ruleset, experiments, seeds):
        self.name, self.seeds = Path(ruleset).name, seeds
        self.game = agent.loader.load(find(ruleset).configured({})).game
        if experiments is not None:
            began = time.process_time()
            agent.learn(ruleset, {"experiments": experiments} if experiments >= 0 else {})
            print(f"{self.name}: learned in {time.process_time() - began:.0f} CPU s")
        goals = agent.goals(ruleset)
        self.knowledge = Knowledge(goals.store.model, goals.lattice)

    def play(
        self, player, seed, length=100, opponent="instructor", knowledge=None, until=None, previews=True, **settings
    ):
        match = self.game.start(0, seed, length, find("freeciv").settings | settings)
        me, rival = (
            PlayerSpec(resolve_name(PLAYERS[each]), knowledge or self.knowledge, {"previews": previews})
            for each in (player, opponent)
        )
        for _ in turns(seat(match, seed, me, rival)):
            if until and until(match):
                break
        return match

    def scores(self, player, **how):
        return [self.play(player, seed, **how).score for seed in self.seeds]


def scores(bench):
    means = {}
    for player in ("legal", "instructor", "rational", "reflective"):
        began, scored = time.process_time(), bench.scores(player)
        means[player] = fmean(scored)
        print(f"  {player}: {mean_interval(scored)}, {(time.process_time() - began) / len(scored):.1f} CPU s a game")
    pairs = ("rational", "legal"), ("rational", "instructor"), ("reflective", "instructor"), ("reflective", "rational")
    print("  " + "; ".join(f"{one} / {other} = {means[one] / max(means[other], 1):.2f}" for one, other in pairs))
    model = bench.knowledge.model
    print(
        f"  practice: {' '.join(f'{score:g}' for score in model.curve)}; kept: {[str(each) for each in model.policies]}"
    )


def duels(bench):
    for opponent in ("rational", "warlike"):
        matches = [bench.play("reflective", seed, 200, opponent) for seed in bench.seeds]
        mine, theirs = fmean(each.score for each in matches), fmean(each.stats()["opponent_score"] for each in matches)
        wins = sum(each.outcome == "win" for each in matches)
        print(f"  against {opponent}: {wins} wins in {len(matches)}, {mine:.0f} to {theirs:.0f}")


def race(bench):
    tech = next((tech.id for tech in bench.game.ruleset.techs if tech.name == REPUBLIC.argument), None)
    if tech is None:
        print(f"  it has no {REPUBLIC.argument}")
        return
    model, taken = bench.knowledge.model, []
    for knowledge in (
        bench.knowledge,
        Knowledge(model, compile_lattice(bench.game.domain, model, [Aim("achieve", REPUBLIC)])),
    ):
        how = {"knowledge": knowledge, "until": lambda match: match.sim.players[match.me]["knows"][tech]}
        taken.append(fmean(bench.play("reflective", seed, 150, **how).turn for seed in bench.seeds))
    print(f"  turns under the score goal {taken[0]:.1f}, as the top goal {taken[1]:.1f}: {taken[1] / taken[0]:.2f}x")


def ablation(bench):
    """Print what each part adds to the score, seed by seed."""

    def report(part, whole, without):
        gains = [more - less for more, less in zip(whole, without, strict=True)]
        print(f"  {part}: {mean_interval(gains)}, from {fmean(without):.1f}", flush=True)

    whole = bench.scores("reflective", length=SHORT)
    with patch(*NO_PRICES):
        report("prices from its own purchases", whole, bench.scores("reflective", length=SHORT))
    practised, start = [], bench.game.start
    for number, seeds in enumerate(np.array_split(bench.seeds, PRACTICES)):
        with (
            patch.object(bench.game, "start", lambda level, seed, _, settings: start(level, seed, SHORT, settings)),
            patch.object(practice, "FIRST_SEED", practice.FIRST_SEED + 100 * number),
        ):
            study = Study(find("freeciv").settings | {"experiments": 10}, lambda *_: None)
            model = practice.practise(bench.game, study, bench.knowledge.model)
        print(f"    practice {number + 1} kept {[str(policy) for policy in model.policies]}", flush=True)
        knowledge = Knowledge(model, replace(bench.knowledge.lattice, policies=model.policies))
        for seed in seeds.tolist():
            same = whole[bench.seeds.index(seed)]
            practised.append(
                bench.play("reflective", seed, SHORT, knowledge=knowledge).score if model.policies else same
            )
    report("ten games of practice", practised, whole)
    for name, how in (("in war", WAR), ("in a whole game", {})):
        watchful = bench.scores("reflective", **how)
        with patch(*NO_EXPECTATIONS):
            report(f"expectations, {name}", watchful, bench.scores("reflective", **how))


def unpreviewed(bench):
    for player in ("rational", "reflective"):
        print(f"  {player}: {mean_interval(bench.scores(player, length=SHORT, previews=False))}", flush=True)


def scaling(bench):
    """Time ten turns around a first size of the empire, and ten once it has ten times the cities and units."""
    samples = []

    def clock(match):
        samples.append((len(match.sim.cities_of(0)) + len(match.sim.units_of(0)), time.process_time()))
        return len(samples) > 10 and samples[-10][0] >= 400

    bench.play("reflective", bench.seeds[0], 200, until=clock, players=1, xsize=64, ysize=64)
    windows = []
    for size in (samples[-10][0] / 10, samples[-10][0]):
        first = next(turn for turn, (pieces, _) in enumerate(samples) if pieces >= size)
        window = samples[first : first + 10]
        windows.append((fmean(pieces for pieces, _ in window), (window[-1][1] - window[0][1]) / (len(window) - 1)))
    (few, quick), (many, slow) = windows
    print(f"  {few:.0f} pieces: {quick * 1000:.0f} ms a turn; {many:.0f}: {slow * 1000:.0f} ms;", end=" ")
    print(f"{slow / quick:.1f}x for {many / few:.1f}x")


TABLES = {table.__name__: table for table in (scores, duels, race, ablation, unpreviewed, scaling)}


@click.command(help=__doc__)
@click.argument("table", type=click.Choice(list(TABLES)), required=False)
@click.argument("rulesets", nargs=-1)
@click.option("--seeds", default="101-102", help="FIRST-LAST")
@click.option("--experiments", type=int, help="learn first, with so many practice games (-1: as a plain learn)")
@click.option("--kb", help="a knowledge base to keep the lattices in")
def main(table, rulesets, seeds, experiments, kb):
    first, last = map(int, seeds.split("-"))
    with tempfile.TemporaryDirectory() as scratch, Agent(kb or Path(scratch) / "goalwright.db") as agent:
        for ruleset in rulesets or ["freeciv"]:
            bench = Bench(agent, ruleset, experiments if table else 0, range(first, last + 1))
            print(f"{bench.name}, {table or 'scores'}, seeds {seeds}")
            TABLES[table or "scores"](bench)


if __name__ == "__main__":
    main()
