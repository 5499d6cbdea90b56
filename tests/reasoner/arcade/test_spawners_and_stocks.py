from reasoner.arcade.vocabulary import at_least, at_most, holds

POND = """
BasicGame
    SpriteSet
        lair > SpawnPoint stype=pike prob=0.03 portal=True
        well > SpawnPoint stype=pearl prob=0.1 portal=True
        pike > Flicker limit=3
        pearl > Flicker limit=20
        avatar > MovingAvatar
    InteractionSet
        avatar wall > stepBack
        avatar pike > killSprite
        pearl avatar > killSprite scoreChange=1
    TerminationSet
        SpriteCounter stype=avatar limit=0 win=False
        Timeout limit=300 win=True
    LevelMapping
        A > avatar
        l > lair
        p > well
"""
POND_LEVEL = """
wwwwwwwwwwww
wp.ll..ll.pw
w..ll.A.l..w
w..........w
wwwwwwwwwwww
"""
ORCHARD = """
BasicGame
    SpriteSet
        gate > Door
        apple > Resource limit=3
        stone > Resource limit=9 value=9
        pebble > Missile
        avatar > ShootAvatar stype=pebble ammo=stone
    InteractionSet
        avatar wall > stepBack
        pebble wall > killSprite
        apple avatar > collectResource
        stone avatar > collectResource
        apple pebble > killBoth scoreChange=5
        gate avatar > killIfOtherHasMore resource=apple limit=3
    TerminationSet
        SpriteCounter stype=gate limit=0 win=True
    LevelMapping
        A > avatar
        G > gate
        a > apple
        s > stone
"""
ORCHARD_LEVEL = """
wwwwwwwwwwww
wAs..a..a..w
w.........Gw
wwwwwwwwwwww
"""


def influences(agent, game):
    return {str(one) for link in agent.goals(game, settings={"rules": "hidden"}).lattice.links for one in link.evidence}


def test_it_walks_around_the_spawners_of_deadly_things(write_game, play):
    game = write_game(POND, POND_LEVEL)
    played = [play(game, turns=310, seed=seed, budget_calls=100) for seed in range(8)]
    assert sum(episode.outcome == "win" and episode.score > 5 for episode, _ in played) >= 6


def test_with_the_rules_hidden_it_finds_where_things_come_from(agent, write_game):
    """Pearls give only points, so no goal counts them, and their source is in the model but not in the lattice."""
    game = write_game(POND, POND_LEVEL)
    assert "lair count adds each turn to pike count" in influences(agent, game)
    model = agent.goals(game, settings={"rules": "hidden"}).store.model
    assert {str(way) for way in model.influences if way.kind == "direct"} == {
        "lair count adds each turn to pike count",
        "well count adds each turn to pearl count",
    }


def test_with_the_rules_hidden_it_collects_what_it_could_shoot_for_more_points(agent, write_game, play):
    game = write_game(ORCHARD, ORCHARD_LEVEL)
    episode, _ = play(game, turns=300, budget_calls=100, rules="hidden")
    assert episode.score == 0
    found = influences(agent, game)
    assert "apple count raises the chance of game is won" in found
    assert "avatar holds stone raises the chance of game is won" not in found  # it is ammunition


def test_with_the_rules_hidden_what_comes_and_goes_by_itself_is_not_guessed_to_win(agent, write_game):
    game = write_game(POND, POND_LEVEL, {"limit=20": "limit=8", "prob=0.1": "prob=0.04"})
    found = influences(agent, game)
    assert any("touches pearl" in one for one in found)
    assert "pearl count lowers the chance of game is won" not in found


def test_with_the_rules_hidden_practice_teaches_that_the_clock_wins(agent, write_game):
    game = write_game(POND, POND_LEVEL, {"limit=300": "limit=30"})

    def knows(games):
        agent.learn(game, settings={"rules": "hidden"}, practice=games)
        return [one for one in influences(agent, game) if "game is won" in one and "game time" in one]

    assert not knows(1)
    assert knows(1) == ["game time at its limit raises game is won"]


def test_with_the_rules_hidden_a_contact_can_kill_the_weak_avatar_and_be_won_by_the_strong(agent, write_game):
    duel = {
        "resource=apple limit=3": "resource=apple limit=2\n        avatar gate > killIfHasLess resource=apple limit=1",
        "win=True": "win=True\n        SpriteCounter stype=avatar limit=0 win=False",
    }
    game = write_game(ORCHARD, "wwwwww\nwA.aGw\nw..aGw\nwwwwww", duel)
    ways = [way for link in agent.goals(game, {"rules": "hidden"}).lattice.links for way in link.evidence]
    needs = {str(way.effect): way.conditions for way in ways if str(way.cause) == "avatar touches gate"}
    assert needs["gate count"] == (at_least(holds("apple"), 2),)
    assert needs["avatar is alive"] == (at_most(holds("apple"), 1),)


def test_with_the_rules_hidden_a_spawner_that_the_avatar_builds_is_found_to_be_one(agent, write_game):
    rules = {
        "pike > Flicker": "bed > Immovable\n        pike > Flicker",
        "avatar pike > killSprite": "bed avatar > transformTo stype=lair\n        avatar pike > killSprite",
        "l > lair": "l > bed",
    }
    found = influences(agent, write_game(POND, POND_LEVEL, rules))
    assert "lair count adds each turn to pike count" in found
