"""What every lattice player's traces must hold to, in every family. A game gets these by registering."""

from collections import Counter
from itertools import product
from pathlib import Path

import pytest
from msgspec.structs import replace

from benchmarks.traces import Played, lattice_players
from goalwright import Agent
from goalwright.registry import families

SEEDS = 11, 12
TURNS = {"freeciv": 45, "rts": 16000, "vgdl": 12}
PROBED = 8  # of a family's episodes, at most, are played again with each goal lowered and asked why not
EXAMPLES = Path(__file__).parents[3] / "examples" / "games"
GAMES = {family.name: list(family.bundled) for family in families()}
GAMES["python"] = [str(EXAMPLES / name) for name in ("village.py",)]


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    with Agent(tmp_path_factory.mktemp("traces") / "kb.db") as agent:
        yield agent


@pytest.fixture(
    scope="module",
    params=[(each.name, player) for each in families() for player in lattice_players(each)],
    ids="-".join,
)
def episodes(request, learned):
    family, player = request.param
    return [Played(learned, game, player, seed, TURNS.get(family, 40)) for game, seed in product(GAMES[family], SEEDS)]


def probed(episodes):
    return episodes[:: 1 + 2 * (len(episodes) // (2 * PROBED))]


def check(cases, share=1.0):
    cases = list(cases)
    failures = [case.about for case in cases if not case.is_true]
    assert cases
    assert len(failures) <= (1 - share) * len(cases), (len(cases), failures[:10])


def test_a_chain_follows_links_up_to_a_top_goal(episodes):
    assert sum(len(one.reasoned) for one in episodes) > sum(len(one.decisions) for one in episodes) / 2
    check(case for one in episodes for case in one.follows_links())


def test_the_goal_with_the_largest_number_is_on_the_chain(episodes):
    check(case for one in episodes for case in one.has_largest())


def test_chains_pass_through_no_goal_that_is_achieved_or_never_worked_towards(episodes):
    check((case for one in episodes for case in one.is_open()), 0.98)


def test_lowering_a_goal_on_the_chain_lowers_the_actions_value(episodes):
    cases = [case for one in probed(episodes) for case in one.falls_with_priority(2)]
    check((case for case in cases if case.is_true or not case.is_other_line), 0.95)
    check(cases, 0.8)  # a search that is run again can find a better line, which it had missed


def test_why_not_agrees_with_the_engine_and_the_record(episodes):
    check(case for one in probed(episodes) for case in one.why_not_is_right(2, 3))


def test_the_commonest_action_is_never_taken_once_it_is_forbidden(episodes):
    played = episodes[0]
    taken = Counter(played.domain.actions[action[0]].term for _, action in played.moves.histories[0])
    ((term, _),) = taken.most_common(1)
    me = played.setup.me
    knowledge = me.knowledge._replace(lattice=replace(me.knowledge.lattice, forbidden=(term,)))
    setup = played.setup._replace(me=me._replace(knowledge=knowledge), turns=played.setup.turns // 2)
    _, _, moves, error = setup.play(played.episode.level, played.episode.seed)
    assert not error
    assert term not in {played.domain.actions[action.type].term for _, action in moves.histories[0]}
