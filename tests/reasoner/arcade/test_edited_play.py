"""Each kind of edit changes play as it says. The hall has coins to the left, gems to the right, and a clock."""

from collections import Counter
from itertools import pairwise

import pytest

HALL = """
BasicGame
    SpriteSet
        coin > Resource limit=9
        gem > Resource limit=9
        moth > RandomNPC
        crate > Passive
        wand > OrientedFlicker limit=1
        avatar > ShootAvatar stype=wand
    InteractionSet
        avatar wall > stepBack
        moth wall > stepBack
        crate avatar > bounceForward
        crate wall > killSprite scoreChange=1
        coin avatar > collectResource scoreChange=1
        gem avatar > collectResource scoreChange=1
    TerminationSet
        Timeout limit=1000 win=True
    LevelMapping
        A > avatar
        c > coin
        g > gem
        x > crate
"""
LEVEL = "wwwwwwwwwwwwwwwww\nwccc....A....gggw\nwwwwwwwwwwwwwwwww"
COIN, GEM = "achieve avatar touches coin", "achieve avatar touches gem"


@pytest.fixture
def hall(write_game):
    return write_game(HALL, LEVEL)


@pytest.fixture
def taken(agent, play, hall):
    """Play; return the first letters of what was picked up, in order."""

    def run(**settings):
        episode, _ = play(hall, turns=70, **settings)
        left = [Counter(board.looks[mark.look].name for mark in board.marks) for _, board in agent.boards(episode.id)]
        return "".join(name[0] for one, other in pairwise(left) for name in one - other if name in ("coin", "gem"))

    return run


@pytest.mark.parametrize("rules", ["read", "hidden"])
@pytest.mark.parametrize(("goal", "order"), [(COIN, "cccggg"), (GEM, "gggccc")])
def test_a_priority_puts_its_goal_first(agent, hall, taken, rules, goal, order):
    agent.goals(hall, {"rules": rules}).priority(goal, 5)
    assert taken(rules=rules) == order


@pytest.mark.parametrize(("goal", "order"), [(GEM, "cccggg"), (COIN, "gggccc")])
def test_a_low_priority_puts_its_goal_last(agent, hall, taken, goal, order):
    agent.goals(hall).priority(goal, 0.2)
    assert taken() == order


def test_a_preference_with_a_condition_acts_only_while_that_holds(agent, hall, taken):
    agent.goals(hall).priority(COIN, 3)
    agent.tell(hall, f"prefer {GEM} to {COIN} by a factor of 1000 where avatar holds coin")
    assert taken() == "cgggcc"


@pytest.mark.parametrize("rules", ["read", "hidden"])
@pytest.mark.parametrize("edit", [("disable", COIN), ("forbid", "avatar touches coin")])
def test_what_is_disabled_or_forbidden_is_left_alone(agent, hall, taken, rules, edit):
    agent.goals(hall, {"rules": rules}).edit(*edit)
    assert taken(rules=rules) == "ggg"


@pytest.mark.parametrize(("share", "order"), [(0.99, "ggg"), (0.01, "")])
def test_a_balance_decides_between_points_and_health(agent, write_game, taken, share, order):
    thorns = {
        "stype=wand": "stype=wand healthPoints=9",
        "    Term": "        avatar gem > subtractHealthPoints\n    Term",
    }
    thorns["Timeout"] = "SpriteCounter stype=avatar limit=0 win=False\n        Timeout"
    game = write_game(HALL, LEVEL.replace("c", "."), thorns)
    agent.goals(game).balance("maximize game score", "avatar touches gem", share)
    assert taken() == order


def test_an_added_goal_is_pursued_and_named(agent, hall, play, taken):
    agent.goals(hall).add("maximize avatar holds gem")
    assert taken() == "gggccc"
    assert "maximize avatar holds gem" in play(hall)[1][1].goals


def test_a_forbidden_push_is_never_made(agent, write_game, play):
    game = write_game(HALL, "wwwwwww\nwA.x..w\nwwwwwww")
    assert play(game)[0].score == 1
    agent.goals(game).forbid("crate is pushed")
    assert play(game)[0].score == 0


def test_with_the_shots_switched_off_its_key_is_not_pressed(agent, play):
    assert "press USE" in {one.action for one in play("aliens", turns=20)[1]}
    agent.goals("aliens").disable("maximize laser count")
    _, decisions = play("aliens", turns=20)
    assert "press USE" not in {one.action for one in decisions}
    assert any("is switched off" in other.reason for other in decisions[0].alternatives)


def test_a_new_top_goal_replaces_the_others(agent, write_game, play):
    game = write_game(level="w" * 18 + "\nwDkA............cw\n" + "w" * 18)
    assert play(game)[0].score == 0
    agent.goals(game).top("maximize game score")
    assert play(game)[0].score == 1


@pytest.mark.parametrize(
    ("game", "sentence"),
    [
        ("zelda", "kill all the slimes before you go to the door"),
        ("zelda", "don't get the key before step 50"),
        ("zelda", "kill a monster, then get the key"),
        ("aliens", "press USE at most 5 times"),
        ("boulderdash", "collect 12 gems"),
    ],
)
def test_a_wish_is_met(agent, game, sentence):
    agent.tell(game, sentence)
    episode = agent.play(game, seed=41, turns=250, settings={"budget_calls": 300})
    assert {verdict["met"] for verdict in episode.stats["wishes"]} == {True}


def test_an_unmet_target_holds_back_the_win_and_the_trace_names_the_wish(agent, write_game, play):
    game = write_game(level="w" * 18 + "\nwDkA............cw\n" + "w" * 18)
    agent.tell(game, "keep the score at least 1")
    episode, decisions = play(game)
    assert (episode.outcome, episode.score) == ("win", 1)
    assert any(note.startswith("wish: ") for decision in decisions for note in decision.notes)


def test_a_target_out_of_reach_holds_it_back_only_for_a_while(agent, write_game, play):
    game = write_game()
    agent.tell(game, "keep the score at least 5")
    episode, _ = play(game)
    assert episode.outcome == "win"
    assert episode.steps > 75


def test_a_key_that_is_preferred_is_pressed_more_often(agent, play):
    def pressed():
        return sum(one.action == "press RIGHT" for one in play("survivezombies", seed=42, budget_calls=300)[1])

    before = pressed()
    agent.tell("survivezombies", "prefer going right")
    assert pressed() > before
