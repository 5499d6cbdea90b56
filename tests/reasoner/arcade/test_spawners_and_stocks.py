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
    played = [play(game, turns=310, seed=seed, budget_calls=100) for seed in range(4)]
    assert [episode.outcome for episode, _ in played] == ["win"] * 4
    assert all(episode.score > 5 for episode, _ in played)


def test_with_the_rules_hidden_it_finds_where_things_come_from(agent, write_game):
    found = influences(agent, write_game(POND, POND_LEVEL))
    assert "well count adds each turn to pearl count" in found
    assert "lair count adds each turn to pearl count" not in found


def test_with_the_rules_hidden_it_collects_what_it_could_shoot_for_more_points(agent, write_game, play):
    game = write_game(ORCHARD, ORCHARD_LEVEL)
    episode, _ = play(game, turns=300, budget_calls=100, rules="hidden")
    assert episode.score == 0
    found = influences(agent, game)
    assert "apple count raises the chance of game is won" in found
    assert "avatar holds stone raises the chance of game is won" not in found  # it is ammunition
