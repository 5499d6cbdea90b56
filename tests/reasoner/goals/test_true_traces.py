"""What the traces and the edits of every lattice player must hold to. A game gets these by registering."""

from collections import Counter
from itertools import islice, product
from pathlib import Path
from pkgutil import resolve_name

import pytest

from benchmarks.traces import Played, lattice_players
from goalwright import Agent, InputError
from goalwright.registry import families
from reasoner.domain import Condition, Source
from reasoner.lattice.edits import Edit
from reasoner.model import Policy

SEEDS = 11, 12
TURNS = {"freeciv": 45, "rts": 16000, "vgdl": 12, "python": 7}
EDITED_TURNS = {"rts": 5000, "python": 7}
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


class Edited:
    """The first of a family's episodes, to be played again for a while under edits."""

    def __init__(self, played):
        self.played, self.store = played, played.agent.goals(played.episode.game).store
        self.lattice, self.plain = played.lattice, self.play()
        early = [one for one in played.reasoned if one.turn <= self.plain[-1][0]]
        chains = [[self.lattice.by_name[name].term for name in one.goals] for one in early]
        ((self.served, _),) = Counter(chain[0] for chain in chains if chain[1:]).most_common(1)
        on_its_way = {goal for chain in chains if self.served in chain for goal in chain}
        self.others = [goal for goal in self.lattice.chains if goal not in on_its_way]

    def play(self, *edits):
        """Return the actions taken under some edits, or None if the family refuses one."""
        setup, episode = self.played.setup, self.played.episode
        family = self.played.agent.loader.find(episode.game).family
        if family.objection and any(resolve_name(family.objection)(edit, self.store.domain) for edit in edits):
            return None
        me = setup.me._replace(knowledge=setup.me.knowledge._replace(lattice=self.store.trial(edits), edits=edits))
        _, _, moves, error = setup._replace(me=me, turns=EDITED_TURNS.get(family.name, 20)).play(
            episode.level, episode.seed
        )
        assert not error
        return moves.histories[0]


@pytest.fixture(scope="module")
def edited(episodes):
    return Edited(next((one for one in episodes if one.episode.game == "zelda"), episodes[0]))


def test_the_commonest_action_is_never_taken_once_it_is_forbidden(edited):
    ((kind, _),) = Counter(action.type for _, action in edited.plain).most_common(1)
    taken = edited.play(Edit("forbid", (edited.played.domain.actions[kind].term,)))
    assert kind not in {action.type for _, action in taken}


def test_play_changes_without_the_goal_that_it_serves_most(edited):
    goal, links = edited.served, edited.lattice.links
    cuts = [Edit("unlink", (link.parent, goal)) for link in links if link.child == goal and link.kind != "conflict"]
    for edits in ([Edit("disable", (goal,))], [Edit("remove", (goal,))], cuts):
        assert edited.play(*edits) != edited.plain, edits


def test_a_preference_changes_play_just_where_and_when_it_says(edited):
    def preferring(goal, **occasion):
        return edited.play(Edit("policy", policy=Policy(goal, edited.served, Source("instruction"), 1e6, **occasion)))

    goal, always = next((goal, play) for goal in edited.others if (play := preferring(goal)) != edited.plain)
    domain = edited.played.domain
    mine = next(term for term in domain.quantities if term.entity == domain.me)
    assert preferring(goal, where=Condition((mine,), -1e9), until=10**6) in (always, None)
    assert preferring(goal, where=Condition((mine,), 1e9)) in (edited.plain, None)
    assert preferring(goal, since=10**6) in (edited.plain, None)


def test_the_two_ends_of_a_balance_are_played_differently(edited):
    tradeoffs = sorted(edited.lattice.tradeoffs, key=lambda tradeoff: edited.served not in tradeoff.goals)
    ends = ([edited.play(Edit("balance", each.goals, number=share)) for share in (0.001, 0.999)] for each in tradeoffs)
    if tradeoffs:
        assert any(one != other for one, other in islice(ends, 3))
    else:
        with pytest.raises(InputError, match="no tradeoff"):
            edited.play(Edit("balance", (edited.served, edited.others[0]), number=0.9))
