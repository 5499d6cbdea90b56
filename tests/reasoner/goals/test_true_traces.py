"""What every lattice player's traces must hold to, in every family. A game gets these by registering."""

from collections import Counter
from contextlib import closing
from itertools import pairwise
from unittest.mock import patch

import numpy as np
import pytest
from msgspec.structs import replace

from goalwright import Agent
from goalwright.match_setup import prepare
from goalwright.registry import families
from reasoner.episode import retrace
from reasoner.goals.state import StateView
from reasoner.why_not import WhyNot

SEED = 11
TURNS = {"freeciv": 45, "rts": 4000}
SHOWN = {"vgdl": "zelda"}  # otherwise a family's first game


def pairings():
    """Yield a game of each family with each of its own lattice players. The papers' baselines are left as published."""
    for family in families():
        players = {kind.player: kind.name for kind in family.players if kind.uses_lattice}
        for player, name in players.items():
            if family.bundled and player.startswith("reasoner.players."):
                yield SHOWN.get(family.name, next(iter(family.bundled))), name


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    with Agent(tmp_path_factory.mktemp("traces") / "kb.db") as agent:
        yield agent


class Played:
    """One episode, and the means to stand at the start of any of its turns again."""

    def __init__(self, agent, game, player):
        ref = agent.loader.find(game)
        kind = ref.player(player)
        self.setup = prepare(agent.loader, ref.configured(None, kind), kind, TURNS.get(game, 40))
        self.lattice, self.domain = self.setup.me.knowledge.lattice, self.setup.game.domain
        _, self.decisions, self.moves, error = self.setup.play(self.setup.game.levels[0], SEED)
        assert not error
        self.lattice = self.moves.lattice or self.lattice
        self.reasoned = [decision for decision in self.decisions if decision.goals]

    def replay(self):
        setup = self.setup
        with closing(setup.game.start(setup.game.levels[0], SEED, setup.turns, setup.settings)) as match:
            yield from retrace(match, self.moves.histories)

    def at_some_turns(self, count):
        busy = sorted({decision.turn for decision in self.reasoned})
        chosen = set(busy[:: -(-len(busy) // count)])
        return (match for match in self.replay() if match.turn in chosen and match.outcome is None)

    def values(self, match, lowered=None):
        """Return the decisions and values of a new player in a state that its actions leave as it is."""
        me, lattice = self.setup.me, self.setup.me.knowledge.lattice
        if lowered:
            lattice = lattice.with_goal(replace(goal := lattice.by_name[lowered], priority=0.9 * goal.priority))
        with patch.object(match, "act", lambda action: True):
            player = me.player(match, me.knowledge._replace(lattice=lattice), me.settings, np.random.default_rng(0))
            return {(made.actor, made.action): made for made in reversed(list(player.play()))}


@pytest.fixture(scope="module", params=list(pairings()), ids="-".join)
def played(request, learned):
    return Played(learned, *request.param)


def test_a_chain_follows_links_up_to_a_top_goal(played):
    names = {goal.term: goal.name for goal in played.lattice.goals}
    links = {(names[link.child], names[link.parent]) for link in played.lattice.links if link.kind != "conflict"}
    assert len(played.reasoned) > len(played.decisions) / 2
    for decision in played.reasoned:
        assert set(pairwise(decision.goals)) <= links, decision
        assert decision.goals[-1] in map(names.get, played.lattice.tops), decision


def test_the_goal_with_the_largest_number_is_on_the_chain(played):
    for decision in played.reasoned:
        if numbers := {name: number for name, number in decision.numbers if name in played.lattice.by_name}:
            assert max(numbers.values()) in [numbers.get(name) for name in decision.goals], decision


def test_no_chain_passes_through_a_goal_that_is_achieved(played):
    achieved = {}
    for match in played.replay():
        state = StateView(match)
        to_achieve = (goal for goal in played.lattice.goals if goal.kind == "achieve")
        achieved[match.turn] = {goal.name for goal in to_achieve if state.mine(goal.term)}
    assert not [decision for decision in played.reasoned if achieved[decision.turn] & set(decision.goals)]


def test_lowering_a_goal_on_the_chain_lowers_the_actions_value(played):
    if played.setup.me.settings.get("iterations") is not None or "budget_ms" in played.setup.me.settings:
        pytest.skip("a search's values in one state are compared in tests/reasoner/arcade")
    if "polish" in played.setup.me.settings:
        pytest.skip("a planner's value is the cost still to go, which no priority scales")
    lowered = []
    for match in played.at_some_turns(3):
        before = played.values(match)
        for goal in sorted({goal for made in before.values() for goal in made.goals}):
            for key, made in played.values(match, goal).items():
                if key in before and goal in before[key].goals:
                    lowered.append((made.value < before[key].value, match.turn, goal, *key))
    failures = [case for is_lower, *case in lowered if not is_lower]
    assert lowered
    assert len(failures) <= 0.05 * len(lowered), (len(lowered), failures)


def test_why_not_agrees_with_the_engine_and_the_record(played):
    rng, seen = np.random.default_rng(SEED), set()
    for match in played.at_some_turns(4):
        made = [decision for decision in played.decisions if decision.turn == match.turn]
        first = next(actor for actor in match.actors() if match.name(actor) == made[0].actor)
        legal = set(match.options(first).types.tolist())
        kinds = [number for number, kind in enumerate(played.domain.actions) if kind.term.entity == first.type]
        for number in {*sorted(legal)[:1], *rng.choice(kinds, 2).tolist()}:
            phrase = played.domain.actions[number].term.phrase
            question = WhyNot(played.domain, played.lattice, played.decisions, played.moves.passes, phrase)
            answer = next(
                each for each in question.at(match.turn, played.replay, made[0].actor) if each.actor == made[0].actor
            )
            mine = [decision for decision in made if decision.actor == answer.actor]
            margins = [one.value - other.value for one in mine for other in one.alternatives if other.action == phrase]
            seen.add(answer.verdict)
            if any(f"{one.action} ".startswith(f"{phrase} ") for one in mine):
                assert answer.verdict == "chosen"
            elif margins and answer.verdict != "planned":
                assert answer.verdict == "outranked"
                assert answer.margin <= min(margins)
            elif answer.verdict not in ("planned", "outranked"):
                assert (answer.verdict == "illegal") == (number not in legal), answer
    assert seen & {"chosen", "outranked", "illegal"}


def test_the_commonest_action_is_never_taken_once_it_is_forbidden(played):
    taken = Counter(played.domain.actions[action.type].term for _, action in played.moves.histories[0])
    ((term, _),) = taken.most_common(1)
    me = played.setup.me
    knowledge = me.knowledge._replace(lattice=replace(me.knowledge.lattice, forbidden=(term,)))
    setup = played.setup._replace(me=me._replace(knowledge=knowledge), turns=played.setup.turns // 2)
    _, _, moves, error = setup.play(setup.game.levels[0], SEED)
    assert not error
    assert term not in {played.domain.actions[action.type].term for _, action in moves.histories[0]}
