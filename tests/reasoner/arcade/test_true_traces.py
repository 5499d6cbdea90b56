from itertools import pairwise

import numpy as np
import pytest
from msgspec.structs import replace

from reasoner.game import Knowledge
from reasoner.players.search import LatticePlayer
from reasoner.settings import with_defaults

GAMES = ["zelda", "boulderdash", "sokoban", "aliens", "survivezombies", "missilecommand", "portals", "lander"]


@pytest.mark.parametrize(("game", "rules"), [*((game, "read") for game in GAMES), ("zelda", "hidden")])
def test_a_chain_follows_links_from_the_largest_number_up_to_a_top_goal(agent, play, game, rules):
    episode, decisions = play(game, level=2, seed=31, turns=80, budget_calls=300, rules=rules)
    lattice = agent.archive.lattice(episode.id)
    links = {(link.child, link.parent) for link in lattice.links if link.kind != "conflict"}
    assert sum(bool(decision.goals) for decision in decisions) > 0.9 * len(decisions)
    for decision in decisions:
        assert sum(number for _, number in decision.numbers) == pytest.approx(decision.value, abs=1e-4)
        assert all(other.value <= decision.value for other in decision.alternatives)
        if by_goal := {name: number for name, number in decision.numbers if name.split()[0] != "the"}:
            assert decision.goals[0] == max(by_goal, key=by_goal.get)
        if rules == "read" and decision.goals:
            terms = [lattice.by_name[name].term for name in decision.goals]
            assert set(pairwise(terms)) <= links
            assert terms[-1] in lattice.tops


def test_no_chain_passes_through_a_goal_that_is_achieved(play):
    _, decisions = play("zelda", seed=32, turns=None)
    taken = next(one.turn for one in decisions if one.purpose.startswith("to reach the key") and " now" in one.purpose)
    assert not any("achieve avatar is keybearer" in one.goals for one in decisions[taken + 1 :])


def decided(agent, game, lattice, seed, presses):
    """Return the decision that a new player makes after some presses."""
    ref = agent.loader.find(game).configured({})
    match = agent.loader.load(ref).game.start(1, seed, None, ref.settings)
    for press in presses:
        match.act(match.parse(press))
        match.advance()
    settings = with_defaults({"budget_calls": 2000}, ref.player("lattice").settings)
    knowledge = Knowledge(agent.goals(game).store.model, lattice)
    return next(LatticePlayer(match, knowledge, settings, np.random.default_rng(seed)).play())


def test_lowering_a_goal_on_the_chain_lowers_the_actions_value_in_the_same_state(agent, play):
    lowered = []
    for game in ["zelda", "boulderdash", "sokoban", "aliens", "survivezombies", "portals"]:
        lattice, presses = agent.goals(game).lattice, [one.action for one in play(game, level=1, seed=33, turns=15)[1]]
        before = decided(agent, game, lattice, 33, presses)
        for name in before.goals:
            after = decided(agent, game, lattice.with_goal(replace(lattice.by_name[name], priority=0.1)), 33, presses)
            values = {other.action: other.value for other in after.alternatives} | {after.action: after.value}
            lowered.append(values[before.action] < before.value)
    assert len(lowered) > 15
    assert np.mean(lowered) >= 0.95


def test_each_alternative_has_its_own_goal(agent, write_game, play):
    moving = {"moss > Immovable": "moss > RandomNPC", "avatar wall >": "moss wall > stepBack\n        avatar wall >"}
    game = write_game(
        level="\n".join(["w" * 20, "wc.A.k" + "." * 12 + "Dw", "w" * 20, "w.m.w" + "w" * 15, "w" * 20]), replace=moving
    )
    agent.goals(game).priority("achieve avatar touches coin", 3)
    first = play(game, turns=30, budget_calls=2000)[1][0]
    goals = {other.action: other.goal for other in first.alternatives} | {first.action: first.goals[0]}
    assert goals["press RIGHT"] == "achieve seeker touches key"
    assert goals["press LEFT"] == "achieve avatar touches coin"


def test_a_push_is_for_the_kind_that_is_there(write_game, play):
    rules = {"coin > Immovable": "dough > Passive\n            loaf >\n            bun >", "c > coin": "c > bun"}
    rules["coin avatar > killSprite scoreChange=1"] = "dough avatar > bounceForward\n        dough trap > killSprite"
    rules |= {"stype=door limit": "stype=dough limit", "door bearer > killSprite": "bun moss > transformTo stype=loaf"}
    episode, decisions = play(write_game(level="wwwwwww\nwA.c.tw\nwwwwwww", replace=rules))
    assert episode.outcome == "win"
    assert decisions[-1].goals[:3] == ("achieve dough touches trap", "minimize bun count", "minimize dough count")


def test_only_a_level_that_was_won_counts_as_solved(write_game, play):
    assert play(write_game())[0].stats["solved"] == 1
    walled_in = write_game(level="wwwwwww\nwAkwD.w\nwwwwwww")
    assert play(walled_in)[0].stats["solved"] == 0


def test_why_not_gives_the_reason_in_the_trace(agent, write_game, play):
    play(write_game(level="wwwwwwwwww\nwtAkDw.m.w\nwwwwwwwwww", replace={"moss > Immovable": "moss > RandomNPC"}))
    [refusal] = agent.why_not("press LEFT", turn=0)
    assert "it loses at once, to the trap" in refusal.reason


def test_a_key_that_was_never_tried_is_given_no_value_and_no_margin(agent, play):
    decisions = play("sokoban", level=1, seed=41)[1]
    turn, key = next((one.turn, other.action) for one in decisions for other in one.alternatives if not other.is_valued)
    [refusal] = agent.why_not(key, turn=turn)
    assert (refusal.verdict, refusal.margin) == ("outranked", None) and "value" not in refusal.reason


def test_with_the_rules_hidden_why_cites_what_that_episode_found(agent, write_game, play, tmp_path):
    game = write_game(level="wwwww\nwA.cw\nwwwww")
    for level in range(1, 6):
        (tmp_path / f"game_lvl{level}.txt").write_text(
            "wwwwwww\nwA k Dw\nwwwwwww\n" if level == 5 else "www\nwAw\nwww\n"
        )
    play(game, level=5, rules="hidden")
    assert "achieve seeker touches key" not in agent.goals(game, {"rules": "hidden"}).lattice.by_name
    first = agent.why()[0]
    assert first.goals[0] == "achieve seeker touches key"
    assert "simulated collisions" in first.evidence[0].because[0]


def test_with_the_rules_hidden_practice_carries_over_to_the_next_level(agent, write_game, play, tmp_path):
    game = write_game()
    (tmp_path / "game_lvl1.txt").write_text("\n".join(["w" * 60, "wDA" + " " * 55 + "kw", "w" * 60]) + "\n")
    assert "achieve seeker touches key" not in play(game, level=1, rules="hidden", budget_calls=10)[1][20].goals
    agent.learn(game, settings={"rules": "hidden"}, practice=1)
    _, decisions = play(game, level=1, turns=1000, rules="hidden", budget_calls=50)
    assert "achieve seeker touches key" in decisions[20].goals


@pytest.fixture
def shared_keys(write_game):
    """All keys must go. Taking one also opens the door, and the moss, which is shut in, would clear them too."""
    rules = {
        "moss > Immovable": "moss > RandomNPC cooldown=500",
        "coin avatar > killSprite scoreChange=1": "key moss > killSprite",
        "SpriteCounter stype=door limit=0": "MultiSpriteCounter stype1=door stype2=key limit=0",
    }
    return write_game(level="wwwwwwwwwww\nwAkwDwmwkww\nwwwwwwwwwww", replace=rules)


def test_a_low_priority_on_one_use_of_a_contact_takes_off_that_use(agent, shared_keys, play):
    before = play(shared_keys, turns=1)[1][0]
    agent.goals(shared_keys).priority("minimize key count", 0.1)
    after = play(shared_keys, turns=1)[1][0]
    assert before.action == after.action == "press RIGHT"
    assert before.value - after.value == pytest.approx(0.9, abs=0.01)


def test_a_contact_with_a_low_priority_is_not_paid_as_another_means_would_be(agent, shared_keys, play):
    agent.goals(shared_keys).priority("achieve seeker touches key", 0.1)
    assert play(shared_keys, turns=1)[1][0].action != "press RIGHT"
