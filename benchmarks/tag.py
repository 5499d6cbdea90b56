"""Tag's targets: python benchmarks/tag.py optimal TSV | strength | teams | speed [--episodes N]

`speed` needs the peer: pip install pomdp-py
"""

import argparse
import csv
import random
import tempfile
import time
from pathlib import Path

import numpy as np

from goalwright import Agent
from goalwright.experiments.tables import Table
from goalwright.registry import find
from gvgp_games.tag.game import Tag
from reasoner.baselines.belief import PartialSearch
from reasoner.belief.tabular import action_values
from reasoner.sample import Action
from reasoner.settings import with_defaults
from reasoner.statistics import mean_interval

FIRST_SEED = 5000  # the player was tuned on seeds from 1000


def start(seed, **settings):
    ref = find("tag").configured(settings)
    return Tag(ref.path, ref.settings).start(0, seed, None, ref.settings)


def play(agent, player, episodes, **settings):
    """Return the utility, and the CPU milliseconds a move once the tables are solved."""
    agent.compare("tag", [player], [0], settings=settings, workers=1)
    began = time.process_time()
    played = agent.compare("tag", [player], range(FIRST_SEED, FIRST_SEED + episodes), settings=settings, workers=1)
    pace = 1000 * (time.process_time() - began) / sum(one.steps for one in played)
    return mean_interval([one.score for one in played]), pace, played[0].stats


def exact_qmdp(seed, **settings):
    """Play one episode against one adversary by QMDP over the exact belief."""
    match = start(seed, **settings)
    model, (actor,) = match.factored, match.actors()
    q, places = action_values(model, model.kinds, match.last_turn), np.arange(len(model.successors))
    while match.outcome is None:
        mine, other = match.forward_model().places[0]
        if other >= 0:
            belief = (places == other).astype(float)
        belief[mine] = 0
        action = int((q[mine] @ belief).argmax())
        flows = belief[:, None] / belief.sum() * model.chances[places, model.ways[0, mine, action]]
        belief = np.bincount(model.successors.ravel(), flows.ravel(), len(places))
        match.act(Action(action, actor))
        match.advance()
    return match.score


def optimal(agent, options):
    rows = []
    for row in csv.DictReader(options.tsv.read_text().splitlines(), delimiter="\t"):
        best, settings = float(row.pop("utility")), {"radar": 1, "particles": 1, **row}
        utility, _, stats = play(agent, "value-iteration", options.episodes, **settings)
        rows.append(
            [
                *row.values(),
                best,
                abs(stats["value"] - best),
                utility,
                utility.low - 0.01 <= best <= utility.high + 0.01,
            ]
        )
    return Table("value-iteration", ["size", "jitter", "optimum", "error", "played", "in the interval"], rows)


def strength(agent, options):
    rows = []
    for size, jitter in [(10, 0.1), (6, 0.1), (8, 0.05), (8, 0.2), (12, 0.25)]:
        seeds = range(FIRST_SEED, FIRST_SEED + options.episodes)
        exact = mean_interval([exact_qmdp(seed, size=size, jitter=jitter) for seed in seeds])
        ours, pace, _ = play(agent, "lattice", options.episodes, size=size, jitter=jitter)
        rows.append([size, jitter, exact, ours, ours.estimate / exact.estimate, pace])
    return Table("lattice", ["size", "jitter", "exact QMDP", "lattice", "ratio", "ms a move"], rows)


def teams(agent, options):
    rows = []
    for team in [
        "chase,ambush",
        "chase,ambush,feign",
        "chase,ambush,feign,patrol",
        "chase,chase",
        "chase,chase,chase",
    ]:
        theirs, _, _ = play(agent, "pomcp", options.episodes, adversaries=team)
        ours, pace, _ = play(agent, "lattice", options.episodes, adversaries=team)
        rows.append([team, theirs, ours, ours.estimate / theirs.estimate, pace])
    return Table("teams", ["adversaries", "pomcp", "lattice", "ratio", "ms a move"], rows)


def peer_planner(match):
    """Return a function that plans the first move with pomdp-py, on our tables and with the same leaf estimate."""
    import pomdp_py

    model = match.forward_model()
    successors, chances, ways = model.successors.tolist(), model.chances.cumsum(2).tolist(), model.ways[0].tolist()
    distances = model.distances.tolist()

    def valued(base):
        def initialise(self, value):
            self.value = value

        members = {"__hash__": lambda self: hash(self.value), "__eq__": lambda self, other: self.value == other.value}
        return type(base.__name__, (base,), {"__init__": initialise, **members})

    state, observation = valued(pomdp_py.State), valued(pomdp_py.Observation)
    actions = [valued(pomdp_py.Action)(number) for number in range(4)]

    def moved(place, way):
        return random.choices(successors[place], cum_weights=chances[place][way])[0]

    class World(pomdp_py.BlackboxModel):
        def sample(self, before, action):
            mine, other = before.value
            after = (
                (mine, other)
                if mine == other
                else (moved(mine, action.value), moved(other, ways[mine][action.value][other]))
            )
            return (
                state(after),
                observation(after if random.random() < model.radar else after[:1]),
                float(mine != other),
                1,
            )

    class Policy(pomdp_py.RolloutPolicy):
        def get_all_actions(self, state=None, history=None):
            return actions

    class Planner(pomdp_py.POMCP):
        def _rollout(self, at, history, root, depth):
            return model.endless * min(1, distances[at.value[0]][at.value[1]] / model.threshold)

    def plan():
        belief = pomdp_py.Particles([state(tuple(model.places[0].tolist()))] * 1000)
        agent = pomdp_py.Agent(belief, Policy(), blackbox_model=World())
        Planner(20, discount_factor=0.99, num_sims=500, exploration_const=15, rollout_policy=Policy()).plan(agent)

    return plan


def speed(agent, options):
    def rate(plan, repeats):
        plan()
        began = time.process_time()
        for _ in range(repeats):
            plan()
        return 500 * repeats / (time.process_time() - began)

    match = start(0)
    player = PartialSearch(
        match, None, with_defaults({}, find("tag").player("pomcp").settings), np.random.default_rng(0)
    )
    ours, theirs = rate(lambda: player.search.plan(player.model, player.belief), 4000), rate(peer_planner(match), 60)
    return Table("POMCP simulations a second", ["goalwright", "pomdp-py", "ratio"], [[ours, theirs, ours / theirs]])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (optimal, strength, teams, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("tsv", type=Path, nargs="?")
    parser.add_argument("--episodes", type=int, default=200)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Agent(Path(folder, "tag.db")) as benchmarked:
        print(parts[arguments.part](benchmarked, arguments))
