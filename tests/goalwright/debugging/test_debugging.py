"""The debugger's parts, and what it does with bad input and with episodes that no longer repeat."""

import json
from collections import defaultdict
from functools import partial

import numpy as np
import pytest
from hive.greedy import Greedy
from hypothesis import given
from hypothesis import strategies as st

from goalwright import InputError
from goalwright.debugging.phases import phase_starts
from goalwright.debugging.story import _drawn_plan
from reasoner.copying import exact_copy, parts_of
from reasoner.plans import Marking
from reasoner.players.legal import Legal
from reasoner.trace import Decision


class Counter:
    def __init__(self, rules):
        self.rules, self.records = rules, np.zeros(5000, [("level", int)])
        self.column, self.record = self.records["level"], self.records[1]
        self.log = defaultdict(list, first=[])
        self.ways = lambda: self.count(), partial(self.count), self.count

    def count(self):
        self.column += 1
        self.record["level"] += 10
        self.log["first"].append(1)


@pytest.mark.parametrize("packs", [False, True])
def test_a_copy_takes_its_views_and_closures_with_it_and_shares_the_rules(packs):
    original = Counter(rules := {"table": np.arange(3)})
    twin = exact_copy(exact_copy(original, parts_of(rules), packs), parts_of(rules))
    for way in twin.ways:
        way()
    assert (twin.records["level"][:3].tolist(), twin.log) == ([3, 33, 3], {"first": [1, 1, 1]})
    assert (original.records["level"][:3].tolist(), original.log) == ([0, 0, 0], {"first": []})
    assert twin.rules is rules


@given(st.lists(st.integers(8, 15), min_size=1, max_size=5))
def test_phases_begin_where_the_topic_changes(lengths):
    topics = [f"topic {at % 2}" for at, length in enumerate(lengths) for _ in range(length)]
    assert phase_starts(range(len(topics)), topics) == [sum(lengths[:at]) for at in range(len(lengths))]


def test_topics_that_are_mixed_alike_throughout_make_one_phase():
    topics = np.random.default_rng(0).choice(list("abc"), 600).tolist()
    assert phase_starts([at // 3 for at in range(600)], topics) == [0]


def test_the_worth_shown_is_the_one_in_the_decisions_sum(agent):
    agent.goals("hive").priority("keeper clover", 1.7)
    agent.play("hive", "rational", turns=5)
    for decision in agent.why():
        goal, part = decision.numbers[0]
        assert agent.values(decision.turn).goals[goal].worth == part == 0.85


def test_a_branch_uses_the_episodes_lattice_whatever_has_been_edited_since(agent):
    episode = agent.play("hive", "greedy")
    agent.tell("hive", "never add clover")
    result = agent.what_if("hive", "never add bees", turn=2)
    assert result.seeds[0].score_before == episode.score
    assert "the game's has changed since" in str(result)


def test_where_the_player_has_changed_new_ones_take_over_and_no_worth_is_made_up(agent, monkeypatch):
    agent.play("hive", "greedy", turns=8)
    as_it_was = Greedy.play
    monkeypatch.setattr(Greedy, "play", lambda me: (Legal.play if me.match.turn == 2 else as_it_was)(me))
    result = agent.try_action("add mites", turn=5)
    assert "new ones take over" in str(result)
    assert result.seeds[0].score_before == agent.episodes()[0].score > result.seeds[0].score_after
    with pytest.raises(InputError, match="goes otherwise from turn 2"):
        agent.values(5)


def test_other_seeds_draw_other_luck_from_the_same_position(learned):
    episode = learned.play("tag", "legal", seed=1, turns=30)
    made = learned.why(episode.id, turn=1)[0]
    seeds = learned.try_action(made.action, episode.id, 1, seeds=range(8)).seeds
    assert seeds[1].score_before == episode.score
    assert all(one.score_before == one.score_after for one in seeds)
    assert len({one.score_before for one in seeds}) > 2


def test_live_play_pauses_when_an_expectation_fails(agent, monkeypatch):
    with pytest.raises(InputError, match="no expectations"):
        agent.live("hive", "greedy").play(surprise=True)
    monkeypatch.setattr(Greedy, "surprises", lambda me: ["keeper 0: expected a swarm"] * (me.match.turn == 4))
    live = agent.live("hive", "greedy")
    assert str(live.play(surprise=True)) == "Paused before turn 5: keeper 0: expected a swarm."
    assert live.play(surprise=True).turn == live.finish().steps


def test_a_game_played_by_hand_repeats(learned):
    live = learned.live("zelda", turns=12, settings={"budget_calls": 300})
    for action in ["down", "press LEFT", None, "press USE", None]:
        assert live.advice().turn == live.turn
        live.step(action)
    with pytest.raises(InputError, match="it can: press"):
        live.step("jump")
    episode = live.finish()
    assert learned.actions(episode.id).startswith("press DOWN\npress LEFT\n")
    assert learned.values(episode.steps - 1, episode.id) == live.values()


def test_a_story_counts_a_voyage_to_its_campaign_and_like_voyages_as_one():
    def told(title, *wider):
        notes = (f"plan: {title}, booked at turn 3, step board", *wider)
        return _drawn_plan(Decision(4, "Galley 9", "go to (1, 2)", (), notes=notes, plan=Marking(title, (), ())))

    campaign = "campaign against the city at (30, 13)"
    assert told("voyage of Chariots 144 to conquer (30, 13)", f"plan: {campaign}, step travel") == campaign
    assert told("voyage of Settlers 131 to found city (28, 3)") == "voyage of Settlers to found city"


def test_a_live_game_that_fails_is_stored_once(agent, monkeypatch):
    live = agent.live("hive", "greedy")
    live.step()
    monkeypatch.setattr(Greedy, "play", lambda me: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        live.play()
    assert [live.finish()] == agent.episodes() and live.episode.outcome == "failure"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("what-if hive never add bees --turn 9", "has no turn 9"),
        ("what-if hive never add bees --turn 2 --turns 9", "played as its episode was"),
        ("what-if hive never add bees --turn 2 --ahead 0", "at least 1 turn"),
        ("what-if tag never move up --turn 2", "no episode of tag"),
        ("what-if tag never move up --turn 2 --episode 1", "is of hive"),
        ("why-not 'add beez' --turn 2 --try", 'did you mean "add bees"'),
        ("why-not 'add mites' --turn 2 --try --nth 2", "made 1 decision"),
        ("why-not 'add mites' --seeds 0-3", "go with --try"),
        ("values --turn 2 --actor queen", "no decision of episode 1"),
        ("story 7", "no episode 7"),
    ],
)
def test_bad_input_is_refused_with_its_cause(cli, line, cause):
    cli("play hive --player greedy --turns 4")
    assert cause in cli(line, 2).stderr


def test_why_not_tries_the_closest_call_and_stores_nothing(cli):
    cli("play hive --player greedy --turns 4")
    (answer,) = json.loads(cli("why-not 'add clover' --json").stdout)
    tried = json.loads(cli("why-not 'add clover' --try --json").stdout)
    assert (tried["turn"], tried["seeds"][0]["after"]["action"]) == (answer["turn"], "add clover")
    assert len(json.loads(cli("episodes list --json").stdout)) == 1
