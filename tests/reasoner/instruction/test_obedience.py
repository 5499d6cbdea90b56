"""Wishes in play on the bundled ruleset. What is asserted comes from the game's figures and the recorded actions."""

import pytest

from goalwright import Agent

TURNS = 45


def played(agent: Agent, sentence, player=None, turns=TURNS):
    agent.tell("freeciv", sentence)
    episode = agent.play("freeciv", player, seed=3, turns=turns)
    return episode, agent.archive.decisions(episode.id)


def taking(decisions, action):
    return [decision for decision in decisions if decision.action.startswith(action)]


@pytest.fixture(scope="module")
def usual(school):
    episode = school.play("freeciv", seed=3, turns=TURNS)
    return episode, school.archive.decisions(episode.id)


@pytest.mark.parametrize("player", ["reflective", "rational"])
def test_a_ceiling_is_kept(pupil, player):
    episode, _ = played(pupil, "build only 3 cities", player)
    assert episode.stats["cities"] == 3
    assert episode.stats["wishes"] == [
        {"wish": "keep player cities at most 3", "met": True, "note": "it held throughout"}
    ]


def test_a_floor_is_reached_and_kept_at_little_cost(pupil, usual):
    episode, _ = played(pupil, "keep at least 100 gold")
    assert usual[0].stats["gold"] < 100 <= episode.stats["gold"]
    assert episode.score >= 0.8 * usual[0].score
    assert 'met: "keep player treasury at least 100": it held from turn' in str(episode)


def test_a_prohibition_begins_at_its_turn(pupil, usual):
    _, decisions = played(pupil, "never build Settlers after turn 20")
    assert max(one.turn for one in taking(decisions, "build Settlers")) < 20
    assert max(one.turn for one in taking(usual[1], "build Settlers")) >= 20
    refusals = {one.verdict: one.reason for one in pupil.why_not("build Settlers")}
    assert refusals["forbidden"].startswith('the wish "never build Settlers, from turn 20" forbids it')


def test_what_is_asked_for_first_comes_first_and_the_trace_names_the_wish(pupil):
    _, decisions = played(pupil, "research Law first", turns=30)
    research = taking(decisions, "research")
    until_law = research[: [one.action for one in research].index("research Law") + 1]
    assert {one.goals[-1] for one in until_law} == {"achieve and keep player knows Law, as soon as possible"}
    assert 'because you said "research Law first"' in research[0].purpose


def test_a_state_is_kept_once_achieved(pupil):
    episode, decisions = played(pupil, "stay in Chiefdom; set the science rate to 50%; research Kingship first")
    assert [one["met"] for one in episode.stats["wishes"]] == [True] * 3
    assert not taking(decisions, "adopt") and episode.stats["government"] == "Chiefdom"


def test_a_target_for_each_entity_comes_before_all_else(pupil):
    episode, decisions = played(pupil, "keep two defenders in each city")
    firsts = {one.actor: one for one in reversed(taking(decisions, "build"))}
    assert {one.goals[-1] for one in firsts.values()} == {"keep city garrison at least 2 for each city"}
    note, cities = episode.stats["wishes"][0]["note"], episode.stats["cities"]
    assert cities > 4 and note.startswith(
        (f"all {cities} met it", f"at the end 1 of {cities} fell short")
    )  # the newest


def test_more_and_less_of_an_action(pupil, usual):
    _, decisions = played(pupil, "fewer Settlers, more Barracks")
    assert len(taking(decisions, "build Settlers")) < len(taking(usual[1], "build Settlers"))
    assert len(taking(decisions, "build Barracks")) > len(taking(usual[1], "build Barracks"))


def test_a_missed_wish_is_reported_with_the_cause(pupil):
    episode, _ = played(pupil, "switch to Republic", turns=10)
    (verdict,) = episode.stats["wishes"]
    assert not verdict["met"] and '"adopt Republic" needs player knows The Republic' in verdict["note"]
    assert "MISSED" in str(episode)


def test_the_referee_does_not_take_the_player_s_word(agent):
    agent.tell("hive", "never add bees after turn 2")
    (verdict,) = agent.play("hive", "greedy").stats["wishes"]
    assert not verdict["met"] and verdict["note"].startswith("it was done")


def test_sentries_stay_while_a_campaign_calls_up_the_rest(pupil):
    episode, decisions = played(pupil, "keep a defender in each city. Conquer cities first.", turns=70)
    assert any(one.plan for one in taking(decisions, "go to"))
    assert "was 0" not in episode.stats["wishes"][0]["note"]
    assert any('you said "keep a defender in each city"' in one.purpose for one in taking(decisions, "fortify"))


def test_an_order_that_would_be_late_for_a_wish_is_bought(pupil):
    _, decisions = played(pupil, "a Granary in every city by turn 25", turns=25)
    assert any('you said "a Granary in every city by turn 25"' in one.purpose for one in taking(decisions, "buy"))
    ordered = taking(decisions, "build Granary")[0].turn
    assert all(one.action == "buy Granary" for one in taking(decisions, "buy") if ordered < one.turn < 20)


def test_using_up_a_unit_for_its_job_is_no_loss(pupil):
    episode, _ = played(pupil, "avoid losing units; protect our Settlers", turns=25)
    assert episode.stats["cities"] > 3 and episode.stats["units_lost"] == 0
    assert [one["met"] for one in episode.stats["wishes"]] == [True, True]


def test_a_target_that_takes_most_of_the_game_does_not_stop_all_growth(pupil, usual):
    episode, _ = played(pupil, "a Library in every city")
    assert episode.stats["cities"] > usual[0].stats["cities"] / 4


def test_a_way_to_win_is_chosen_or_ruled_out(pupil):
    assert pupil.tell("freeciv", "go for a domination victory").understood == ["win by conquest"]
    assert pupil.play("freeciv", seed=3, turns=10).stats["pursues"] == "achieve player wins by conquest"
    pupil.goals("freeciv").forbid("player wins by conquest")
    assert pupil.play("freeciv", seed=3, turns=10).stats["pursues"] == "maximize player score"


def test_an_action_that_serves_no_goal_is_taken_where_a_wish_asks_for_it(pupil):
    episode, decisions = played(pupil, "disband the Scouts", turns=25)
    assert episode.stats["wishes"][0]["met"]
    assert {one.actor.split()[0] for one in taking(decisions, "disband")} == {"Scouts"}


def test_fewer_cities_are_still_some(pupil, usual):
    episode, _ = played(pupil, "fewer cities")
    assert 1 < episode.stats["cities"] < usual[0].stats["cities"]
