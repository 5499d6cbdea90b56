import numpy as np

from reasoner.arcade.cost_to_go import HERD
from reasoner.players.search import LatticePlayer
from reasoner.search.novelty.driver import SearchDriver
from reasoner.search.novelty.lines import STEP
from reasoner.search.novelty.precedent import MILESTONE, PLACES, remember

YARD = """
BasicGame
    SpriteSet
        pit > Immovable
        dock > Immovable
        crate > Passive
        wreck > Immovable
        avatar > MovingAvatar
    InteractionSet
        avatar wall pit > stepBack
        crate avatar > bounceForward
        crate wall > undoAll
        crate dock > killSprite
        crate pit > transformTo stype=wreck
    TerminationSet
        SpriteCounterMore stype=wreck limit=1 win=False
        SpriteCounter stype=crate limit=0 win=True
    LevelMapping
        A > avatar
        c > crate
        d > dock
        p > pit
"""
YARD_LEVEL = """
wwwwwwwwwwwwww
w............w
w.p.c.......dw
w....A.......w
wwwwwwwwwwwwww
"""
RAKE = """
BasicGame
    SpriteSet
        sand > Immovable
        raked > Immovable
        avatar > MovingAvatar
    InteractionSet
        avatar wall raked > stepBack
        sand avatar > transformTo stype=raked
    TerminationSet
        SpriteCounter stype=sand limit=0 win=True
    LevelMapping
        A > avatar
        s > sand
"""


def test_a_contact_that_loses_the_game_is_no_way_to_clear_a_thing(write_game, play):
    episode, decisions = play(write_game(YARD, YARD_LEVEL))
    assert episode.outcome == "win"
    assert not any("pit" in one.purpose for one in decisions)


def test_a_loss_is_not_blamed_on_a_count_that_games_have_outlived(agent, write_game):
    two_docks = {"SpriteCounter stype=crate limit=0 win=True": "SpriteCounter stype=dock limit=0 win=True"}
    game = write_game(YARD, YARD_LEVEL.replace(".......d", "..d....."), two_docks)
    links = agent.goals(game, settings={"rules": "hidden"}).lattice.links
    losing = {str(way.cause) for link in links for way in link.evidence if str(way.effect) == "game is lost"}
    assert losing == {"wreck count"}


def test_a_step_whose_time_is_gone_does_not_make_a_still_world_seem_to_move(write_game, play, monkeypatch):
    """The avatar would then set out on the best line so far, and spoil the puzzle."""

    def slow_review(player, turn):
        player.budget._began -= turn == 4  # a second
        return turn == 4  # there is a new evaluator

    monkeypatch.setattr(LatticePlayer, "_review", slow_review)
    rows = ["w" * 12, "wsAssssssssw", "wswssssssssw", *["w" + "s" * 10 + "w"] * 5, "wswwwwwwwwsw", "w" * 12]
    decisions = play(write_game(RAKE, "\n".join(rows)), turns=60, budget_ms=5)[1]  # two dead ends: it cannot be won
    assert {one.action for one in decisions[:12]} == {"press NIL"}


def test_a_precedent_has_no_loops():
    steps = np.zeros(6, STEP)
    steps["milestone"], steps["action"] = [5, 6, 7, 6, 8, 9], [1, 2, 3, 4, 1, 2]
    remember(table := np.zeros(PLACES, MILESTONE), steps)
    assert table[table["progress"] > 0].tolist() == [(5, 1, 1), (6, 2, 4), (8, 3, 1), (9, 4, 2)]


RIDES = """
BasicGame
    SpriteSet
        exit > Door
        coin > Immovable
        chute > Immovable orientation=DOWN
        moth > RandomNPC
        avatar >
            walker > MovingAvatar
            rider > MissileAvatar orientation=DOWN
        net > Immovable
    InteractionSet
        walker wall > stepBack
        moth wall > stepBack
        walker moth > stepBack
        walker chute > transformTo stype=rider forceOrientation=True
        rider net > transformTo stype=walker
        coin avatar > killSprite scoreChange=1
        exit walker > killSprite
    TerminationSet
        SpriteCounter stype=exit limit=0 win=True
    LevelMapping
        A > walker
        E > exit
        c > coin
        v > chute
        n > net
        m > moth
"""
RIDES_LEVEL = f"""
wwwww{"w" * 60}ww
wA..{"." * 6}m{"." * 54}Ew
wwvw.{"." * 60}.w
ww.ww{"w" * 60}ww
wwnccccccccc{"w" * 53}ww
wwwww{"w" * 60}ww
"""


def test_under_chance_it_looks_for_a_win_before_a_ride_of_no_return_and_retraces_it(write_game, play):
    game = write_game(RIDES, RIDES_LEVEL)
    for seed in range(3):
        episode, decisions = play(game, turns=300, seed=seed, budget_calls=200)
        assert (episode.outcome, episode.score) == ("win", 0)
        assert "so it first looks for a win" in decisions[0].notes[0]


PITCH = """
BasicGame
    SpriteSet
        net > Immovable
        ball > Passive
        shot > Missile
        avatar > OrientedAvatar rotateInPlace=false
    InteractionSet
        shot wall > transformTo stype=ball
        ball wall > undoAll
        ball avatar > transformTo stype=shot
        shot avatar > attractGaze
        avatar wall ball shot > stepBack
        net shot > killBoth
    TerminationSet
        SpriteCounter stype=net limit=0 win=True
    LevelMapping
        A > avatar
        b > ball
        n > net
"""


def test_a_ball_at_rest_counts_as_the_shot_that_a_kick_makes_of_it(write_game, play):
    """Otherwise any kick would be worth a contact while the ball rolls, wherever it goes."""
    episode, decisions = play(write_game(PITCH, "wwwwwwwwww\nw........w\nw..b...n.w\nw.....A..w\nwwwwwwwwww"))
    assert episode.outcome == "win"
    assert all("the shot" in one.purpose and "the net" in one.purpose for one in decisions if one.numbers)


FIELD = """
BasicGame
    SpriteSet
        spade > OrientedFlicker limit=1
        avatar > ShootAvatar stype=spade
        soil > Immovable
        ditch > Immovable
        crop > Immovable
        water >
            wave > Spreader spreadprob=1.0 stype=splash
            pool > SpawnPoint stype=wave prob=1.0
            splash > Immovable
    InteractionSet
        avatar wall crop > stepBack
        crop water > killSprite
        water soil wall > killSprite
        splash ditch > transformTo stype=pool killSecond=True
        splash pool > killSprite
        soil spade > transformTo stype=ditch
    TerminationSet
        SpriteCounter stype=crop limit=0 win=True
    LevelMapping
        A > avatar soil
        s > soil
        p > pool
        c > crop
"""


def test_water_is_led_to_a_crop_and_not_spread_for_its_own_sake(write_game, play):
    rows = ["w" * 14, "w" + "s" * 11 + "cw", *["w" + "s" * 12 + "w"] * 3, "wspAsssssssssw", "w" * 14]
    game = write_game(FIELD, "\n".join(rows))
    episode, decisions = play(game, turns=400, budget_calls=100)
    assert episode.outcome == "win"
    assert any("the water toward the crop" in one.purpose or "to the crop" in one.purpose for one in decisions)
    assert play(game, turns=400, budget_calls=100, lattice=False)[0].outcome != "win"


def test_pushes_that_serve_no_goal_are_still_steps_that_cannot_be_taken_back(write_game, play):
    rules = {
        "coin > Immovable": "crate > Passive",
        "coin avatar > killSprite scoreChange=1": "crate avatar > bounceForward\n        crate wall crate > undoAll",
        "walker chute > transformTo stype=rider forceOrientation=True": "",
        "rider net > transformTo stype=walker": "",
        "c > coin": "c > crate",
    }
    _, decisions = play(write_game(RIDES, RIDES_LEVEL, rules), turns=300, budget_calls=200)
    assert "so it first looks for a win" in decisions[0].notes[0]


def test_a_line_that_no_time_was_left_to_search_again_is_not_traced_by_old_figures(write_game, play, monkeypatch):
    """They may be another evaluator's, whose accounts mean other goals or none."""
    explore, searches = SearchDriver.explore, []

    def only_once(driver, until):
        if not searches:
            searches.append(explore(driver, until))

    monkeypatch.setattr(SearchDriver, "explore", only_once)
    moving = {
        "moss > Immovable": "moss > Missile orientation=RIGHT",
        "door bearer > killSprite": "moss wall > reverseDirection",
    }
    _, decisions = play(write_game(replace=moving), turns=150)
    on_a_line = [one for one in decisions if "best line found" in one.notes[0]]
    assert on_a_line[0].alternatives
    assert not on_a_line[-1].alternatives


def test_while_no_win_is_known_water_is_drawn_to_what_gives_points(write_game, play, monkeypatch):
    rows = [
        "w" * 14,
        "wssssssssscwcw",
        "wsscssssssswww",
        "wssssssssssssw",
        "wspAsssssssssw",
        "w" * 14,
    ]  # one is walled in
    game = write_game(FIELD, "\n".join(rows), {"crop water > killSprite": "crop water > killSprite scoreChange=1"})
    drawn_to, decide = set(), LatticePlayer.decide

    def probe(player):
        tables = player._tracer.tables
        pulls = zip(tables.rows, tables.evaluator.graph.operators, strict=False)
        drawn_to.update(row.operator.cause.argument for row, one in pulls if one["mode"] == HERD and one["gain"] > 0)
        return decide(player)

    monkeypatch.setattr(LatticePlayer, "decide", probe)
    play(game, turns=100, budget_calls=300, rules="hidden")
    assert "crop" in drawn_to


def test_in_a_long_search_the_win_alone_takes_turns_with_points(write_game, play):
    rules = {
        "raked > Immovable": "raked > Immovable\n        coin > Immovable",
        "sand avatar >": "coin avatar > killSprite scoreChange=1\n        sand avatar >",
        "s > sand": "s > sand\n        c > coin",
    }
    rows = ["w" * 12, "wsAcsssssssw", "wswssssssssw", *["w" + "s" * 10 + "w"] * 5, "wswwwwwwwwsw", "w" * 12]
    decisions = play(write_game(RAKE, "\n".join(rows), rules), turns=200)[1][:80]  # two dead ends: it cannot be won
    assert {one.action for one in decisions} == {"press NIL"}
    spans = decisions[18:32], decisions[34:64], decisions[66:]
    counts_points = [any("coin" in name for one in span for name, _ in one.numbers) for span in spans]
    assert counts_points == [False, True, False]
