import pytest

from gvgp_games.vgdl.family import BUNDLED
from kb.errors import InputError

MOVES = {"LEFT": (-1, 0), "RIGHT": (1, 0), "UP": (0, -1), "DOWN": (0, 1)}
KEY, MOSS = (11, 1), (6, 1)

SMITHY = """
BasicGame
    SpriteSet
        ore > Resource limit=3
        ingot > Resource limit=1
        furnace > Immovable
        anvil > Immovable
        dragon > Immovable
        blade > Immovable
        moth > RandomNPC
        avatar > MovingAvatar
            smith >
            knight >
    InteractionSet
        avatar wall > stepBack
        ore avatar > collectResource
        avatar furnace > spawnIfHasMore resource=ore limit=3 spend=3 stype=ingot
        ingot avatar > collectResource
        smith anvil > spawnIfHasMore resource=ingot limit=1 spend=1 stype=blade
        smith blade > transformTo stype=knight killSecond=True
        moth wall > stepBack
        dragon knight > killSprite
    TerminationSet
        SpriteCounter stype=dragon limit=0 win=True
        SpriteCounter stype=avatar limit=0 win=False
    LevelMapping
        A > smith
        o > ore
        F > furnace
        V > anvil
        D > dragon
        z > moth
"""
SMITHY_LEVEL = """
wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww
wo.................A..................ow
w.wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww.w
w.wV..................................Fw
w.wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww
w...................o............z....Dw
wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww
"""


def visited(decisions):
    """Return the cells of the vault that the avatar has been in."""
    cells = [(3, 1)]
    for decision in decisions:
        dx, dy = MOVES.get(decision.action.split()[-1], (0, 0))
        cells.append((min(max(cells[-1][0] + dx, 1), 11), min(max(cells[-1][1] + dy, 1), 3)))
    return cells


@pytest.mark.parametrize("rules", ["read", "hidden"])
def test_it_fetches_the_key_and_then_opens_the_door_and_says_so(write_game, play, rules):
    episode, decisions = play(write_game(), rules=rules)
    assert episode.outcome == "win"
    door = ("achieve bearer touches door", "minimize door count", "achieve game is won")
    assert decisions[-1].goals == door
    assert ("achieve seeker touches key", "achieve avatar is bearer", *door) in {one.goals for one in decisions}


def test_a_fatal_alternative_is_given_as_such(write_game, play):
    _, decisions = play(
        write_game(level="wwwwwwwwww\nwtAkDw.m.w\nwwwwwwwwww", replace={"moss > Immovable": "moss > RandomNPC"})
    )
    left = next(other for other in decisions[0].alternatives if other.action == "press LEFT")
    assert left.reason == "it loses at once, to the trap"


def test_scrambled_names_give_the_same_play(write_game, play):
    plain = [decision.action for decision in play(write_game())[1]]
    names = {"door": "qa", "key": "qb", "coin": "qc", "trap": "qd", "seeker": "qe", "bearer": "qf"}
    episode, decisions = play(write_game(replace=names))
    assert episode.outcome == "win"
    assert [decision.action for decision in decisions] == plain


@pytest.mark.parametrize("rules", ["read", "hidden"])
def test_when_the_key_kills_and_the_trap_opens_lattice_and_play_follow(agent, write_game, play, rules):
    game = write_game(replace={"avatar trap >": "avatar key >", "seeker key >": "seeker trap >"})
    episode, decisions = play(game, rules=rules)
    assert episode.outcome == "win"
    assert KEY not in visited(decisions)
    names = agent.goals(game, {"rules": rules}).lattice.by_name
    assert "achieve seeker touches trap" in names
    assert not any(name.startswith("achieve") and name.endswith("key") for name in names)


@pytest.mark.parametrize("goal", ["achieve seeker touches key", "achieve avatar is bearer"])
def test_with_the_keys_goal_disabled_the_avatar_leaves_the_key(agent, write_game, play, goal):
    game = write_game()
    agent.goals(game).disable(goal)
    episode, decisions = play(game)
    assert episode.outcome == "tie"
    assert KEY not in visited(decisions)
    assert not any(goal in decision.goals for decision in decisions)


def test_told_to_avoid_a_harmless_sprite_it_walks_around(agent, write_game, play):
    game = write_game()
    assert MOSS in visited(play(game)[1])
    agent.tell(game, "avoid moss")
    episode, decisions = play(game)
    assert episode.outcome == "win"
    assert MOSS not in visited(decisions)


def test_a_forbidden_key_is_never_pressed(agent, write_game, play):
    game = write_game()
    agent.goals(game).forbid("press RIGHT")
    assert "press RIGHT" not in {decision.action for decision in play(game)[1]}


def test_a_high_priority_on_points_puts_them_before_the_win(agent, write_game, play):
    game = write_game(level="wwwwwwwwwwwwwwwwww\nwDkA............cw\nwwwwwwwwwwwwwwwwww")
    assert play(game)[0].score == 0
    agent.goals(game).priority("achieve avatar touches coin", 100)
    episode, _ = play(game)
    assert (episode.outcome, episode.score) == ("win", 1)


def test_it_follows_a_long_chain_that_the_search_alone_does_not_find(write_game, play):
    game = write_game(SMITHY, SMITHY_LEVEL)
    episode, decisions = play(game, turns=350, budget_calls=200)
    assert episode.outcome == "win"
    assert any(
        decision.goals[:1] == ("achieve avatar touches ore",) and len(decision.goals) > 7 for decision in decisions
    )
    assert play(game, turns=350, budget_calls=200, lattice=False)[0].outcome != "win"


def test_it_passes_up_points_that_destroy_the_way_to_win(write_game, play):
    lure = {"        door bearer": "        coin avatar > killAll stype=key\n        door bearer"}
    lure["coin avatar > killSprite scoreChange=1"] = "avatar coin > changeResource resource=coin value=0 scoreChange=50"
    lure |= {"moss > Immovable": "moss > RandomNPC", "avatar wall >": "moss wall > stepBack\n        avatar wall >"}
    level = "\n".join(["w" * 64, "wDcA" + "." * 58 + "kw", "w" + "." * 61 + "mw", "w" * 64])
    game = write_game(level=level, replace=lure)
    assert play(game, turns=300)[0].outcome == "win"
    assert play(game, turns=300, lattice=False)[0].outcome != "win"


def test_hidden_rules_cite_no_line_and_find_the_threshold(agent, write_game):
    toll = {"coin > Immovable": "coin > Resource limit=5", "coin avatar > killSprite": "coin avatar > collectResource"}
    toll["door bearer > killSprite"] = "door avatar > killIfOtherHasMore resource=coin limit=3"
    game = write_game(level="wwwwwwwwwwww\nwAD..c..c.cw\nw..........w\nwwwwwwwwwwww", replace=toll)
    lattice = agent.goals(game, {"rules": "hidden"}).lattice
    evidence = [influence for link in lattice.links for influence in link.evidence]
    assert not any(influence.source.file for influence in evidence)
    opening = next(one for one in evidence if str(one) == "seeker touches door lowers door count")
    assert [str(condition) for condition in opening.conditions] == ["avatar holds coin at least 3"]


@pytest.mark.parametrize("game", BUNDLED)
def test_the_first_level_of_each_bundled_game_is_won(play, game):
    episode, _ = play(game, turns=None, budget_calls=900)
    assert episode.outcome == "win"
    assert episode.stats["overruns"] == 0
    assert episode.stats["calls"] <= 900 * episode.steps


@pytest.mark.parametrize("game", ["zelda", "sokoban", "lander"])
@pytest.mark.parametrize("calls", [1, 2, 7, 40])
def test_the_smallest_budgets_are_kept(play, game, calls):
    episode, _ = play(game, turns=60, budget_calls=calls)
    assert episode.stats["overruns"] == 0


def test_two_budgets_at_once_are_refused(agent):
    with pytest.raises(InputError, match="not both"):
        agent.play("zelda", settings={"budget_ms": 5, "budget_calls": 100})


def test_with_the_rules_hidden_play_owes_nothing_to_another_level(agent, write_game, tmp_path):
    def actions(first_level):
        game = write_game(level=first_level, replace={"moss > Immovable": "moss > RandomNPC"})
        (tmp_path / "game_lvl1.txt").write_text("\n".join(["w" * 30, "wD Ac" + " " * 22 + "mkw", "w" * 30]) + "\n")
        agent.learn(game, settings={"rules": "hidden"})
        decisions = []
        settings = {"rules": "hidden", "budget_calls": 20}
        episode = agent.play(game, "lattice", 1, 0, 60, settings, lambda _, made: decisions.extend(made))
        assert 0 < episode.stats["starting_calls"] <= 20 * 20
        return [(decision.action, decision.value) for decision in decisions]

    assert actions("wwwwwww\nwDkAc.w\nwwwwwww") == actions("wwwwwww\nw..A.tw\nwwwwwww")


def test_hidden_rules_infer_what_a_pushed_thing_meets(agent, write_game):
    rules = {"coin > Immovable": "coin > Passive", "coin avatar > killSprite": "coin trap > killSprite"}
    rules["avatar trap > killSprite"] = "coin avatar > bounceForward\n        coin wall > undoAll"
    game = write_game(level="wwwwwwww\nw......w\nwAc.t.Dw\nw......w\nwwwwwwww", replace=rules)
    assert "achieve coin touches trap" in agent.goals(game, {"rules": "hidden"}).lattice.by_name


def test_with_the_rules_hidden_an_avatar_that_must_wait_between_steps_still_wins(write_game, play):
    slow = {"avatar > MovingAvatar": "avatar > MovingAvatar cooldown=4"}
    assert play(write_game(replace=slow), rules="hidden", budget_calls=100)[0].outcome == "win"


def test_with_the_rules_hidden_it_looks_for_a_win_before_it_takes_points(write_game, play):
    lure = {"coin avatar > killSprite scoreChange=1": "seeker coin > transformTo stype=cursed scoreChange=50"}
    lure |= {"moss > Immovable": "moss > RandomNPC", "avatar wall >": "moss wall > stepBack\n        avatar wall >"}
    lure["bearer >\n"] = "bearer >\n            cursed >\n"
    rows = ["wDA" + "." * 59 + "kw", "w.wc" + "w" * 60, "w" * 64, "w" + "." * 61 + "mw"]
    game = write_game(level="\n".join(["w" * 64, *rows, "w" * 64]), replace=lure)
    episode, decisions = play(game, turns=1000, rules="hidden", budget_calls=200)
    assert "looks for one" in decisions[0].notes[0]
    assert (episode.outcome, episode.score) == ("win", 0)


def test_it_holds_less_than_would_make_the_exit_deadly(write_game, play):
    greed = {"coin > Immovable": "coin > Resource limit=9", "coin avatar > killSprite": "coin avatar > collectResource"}
    greed |= {"moss > Immovable": "moss > RandomNPC", "avatar wall >": "moss wall > stepBack\n        avatar wall >"}
    greed["door bearer >"] = "bearer door > killIfHasMore resource=coin limit=5\n        door bearer >"
    greed["TerminationSet"] = "TerminationSet\n        SpriteCounter stype=avatar limit=0 win=False"
    level = "\n".join(["w" * 80, "wkA" + "." * 75 + "Dw", "wcccccc" + "." * 71 + "mw", "w" * 80])
    assert play(write_game(level=level, replace=greed), turns=200, budget_calls=300)[0].outcome == "win"


def test_it_builds_what_keeps_making_what_it_needs(write_game, play):
    rules = {"trap > Immovable": "trap > Bomber stype=dart cooldown=30\n        dart > Missile orientation=RIGHT"}
    rules["avatar trap > killSprite"] = "moss avatar > transformTo stype=trap"
    rules["coin avatar > killSprite"] = "coin dart > killSprite"
    _, decisions = play(write_game(level="wA..m..w\nw......w\nwwwwwwww\nwD...c.w", replace=rules), turns=1)
    assert decisions[0].goals[0] == "achieve avatar touches moss"


@pytest.fixture
def maze(write_game):
    """A walk of 180 steps, in a game with chance."""
    corridors = ["w" + "." * 28 + "w", "w" * 28 + ".w", "w" + "." * 28 + "w", "w." + "w" * 28]
    level = "\n".join(["w" * 30, "wAk" + "w" * 27, *corridors * 3, "wDwm.w" + "w" * 24, "w" * 30])
    moving = {"moss > Immovable": "moss > RandomNPC", "avatar wall >": "moss wall > stepBack\n        avatar wall >"}
    return write_game(level=level, replace=moving)


@pytest.mark.parametrize("fields", [True, False])
def test_without_fields_the_search_alone_does_not_cross_a_maze(maze, play, fields):
    played = (play(maze, turns=400, seed=seed, budget_calls=100, lattice=False, fields=fields) for seed in range(4))
    assert any(episode.outcome == "win" for episode, _ in played) == fields


def test_a_way_that_proves_longer_once_the_walls_are_known_is_no_stagnation(maze, play):
    episode, decisions = play(maze, turns=400, budget_calls=300)
    assert episode.outcome == "win"
    assert not any("for want of progress" in one.purpose for one in decisions)
