from reasoner.players.search import LatticePlayer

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
