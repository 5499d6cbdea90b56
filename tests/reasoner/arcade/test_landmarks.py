import pytest

KEEP = """
BasicGame
    SpriteSet
        exit > Door
        key > Resource limit=1
            redkey >
            bluekey >
        lock > Immovable
            redlock >
            bluelock >
        boots > Resource limit=1
        lava > Immovable
        moth > RandomNPC
        avatar > MovingAvatar
    InteractionSet
        key avatar > collectResource
        boots avatar > collectResource
        redlock avatar > killIfOtherHasMore resource=redkey limit=1
        bluelock avatar > killIfOtherHasMore resource=bluekey limit=1
        avatar wall lock > stepBack
        moth wall > stepBack
        avatar lava > killIfHasLess resource=boots limit=0
        exit avatar > killSprite
    TerminationSet
        SpriteCounter stype=exit limit=0 win=True
        SpriteCounter stype=avatar limit=0 win=False
    LevelMapping
        A > avatar
        E > exit
        r > redkey
        R > redlock
        b > bluekey
        B > bluelock
        o > boots
        l > lava
        m > moth
"""
LEVEL = """
wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww
wE.l.R.A..................................................bw
wwrwwww.wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww
wwwwwww.B.................................................rw
w.m.www.wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww
w...www...................................................ow
wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww
"""


def test_it_opens_the_locks_in_order_and_a_step_toward_a_key_names_its_lock(write_game, play):
    game = write_game(KEEP, LEVEL)
    episode, decisions = play(game, turns=450, budget_calls=200)
    assert episode.outcome == "win"
    for_blue = next(one for one in decisions if "maximize avatar holds bluekey" in one.goals and one.turn > 10)
    assert "the bluekey at (58, 1)" in for_blue.purpose
    assert "which it needs for the bluelock at (8, 3)" in for_blue.purpose
    assert "its plan opens the bluelock at (8, 3), then the redlock at (5, 1), on the way to the exit" in for_blue.notes
    assert any("maximize avatar holds boots" in one.goals for one in decisions)
    assert play(game, turns=450, budget_calls=200, lattice=False)[0].outcome != "win"


@pytest.mark.parametrize(
    ("rule", "influence"),
    [
        (
            "avatar lava > killIfHasLess resource=boots limit=0",
            "avatar holds boots raises the chance of avatar is alive",
        ),
        (
            "avatar moth > shieldFrom stype=lava ftype=killSprite\n        avatar lava > killSprite",
            "avatar touches moth raises the chance of avatar is alive",
        ),
        (
            "moth avatar > attractGaze\n        lava moth > killSprite scoreChange=1",
            "avatar touches moth raises moth is pushed",
        ),
    ],
)
def test_protection_shields_and_steering_are_influences(agent, write_game, rule, influence):
    game = write_game(KEEP, LEVEL, {"avatar lava > killIfHasLess resource=boots limit=0": rule})
    assert influence in {str(one) for link in agent.goals(game).lattice.links for one in link.evidence}


def test_on_a_large_level_it_crosses_to_a_far_key_among_wandering_things(write_game, play):
    rows = [["w", *"." * 88, "w"] for _ in range(58)]
    rows[0][1], rows[0][3], rows[57][88], rows[5][5] = "A", "D", "k", "m"
    for row in rows[:50]:
        row[45] = "w"
    moving = {"moss > Immovable": "moss > RandomNPC", "avatar wall >": "moss wall > stepBack\n        avatar wall >"}
    game = write_game(level="\n".join(["w" * 90, *map("".join, rows), "w" * 90]), replace=moving)
    assert play(game, turns=500, budget_calls=300)[0].outcome == "win"


BRIDGES = {
    "moth > RandomNPC": "moth > RandomNPC\n        plank > Immovable",
    "avatar lava > killIfHasLess resource=boots limit=0": (
        "avatar plank > shieldFrom stype=lava ftype=killSprite\n        avatar lava > killSprite"
    ),
    "l > lava": "l > lava\n        p > lava plank",
}
BRIDGED = f"""
wwww{"w" * 40}ww
wAl{"p" * 42}w
wpp{"p" + "l" * 40}pw
www{"w" * 41}pw
wE{"p" * 43}w
wwww{"w" * 40}ww
wm.w{"w" * 40}ww
wwww{"w" * 40}ww
"""


@pytest.mark.parametrize("rules", ["read", "hidden"])
def test_deadly_ground_under_a_shield_is_a_way(write_game, play, rules):
    episode, decisions = play(write_game(KEEP, BRIDGED, BRIDGES), turns=130, budget_calls=150, rules=rules)
    assert episode.outcome == "win"
    assert "achieve avatar touches exit" in decisions[20].goals


def test_with_the_rules_hidden_it_plans_the_lock_before_a_thing_that_it_has_not_reached(write_game, play):
    rows = ["w" * 90, "wE" + "." * 80 + "B..A..bw", "w" * 90, "wm.w" + "w" * 86, "w" * 90]
    episode, decisions = play(write_game(KEEP, "\n".join(rows)), turns=160, budget_calls=60, rules="hidden")
    assert episode.outcome == "win"
    assert any("its plan opens the bluelock at (82, 1), on the way to the exit" in one.notes for one in decisions)


@pytest.mark.parametrize(("effect", "opens"), [("killBoth", True), ("transformTo stype=lava", False)])
def test_a_lock_that_only_turns_into_another_obstacle_is_not_planned_as_a_way(write_game, play, effect, opens):
    changes = {
        "boots > Resource limit=1": "boots > Passive",
        "boots avatar > collectResource": f"boots avatar > bounceForward\n        bluelock boots > {effect}",
        "killIfHasLess resource=boots limit=0": "killSprite",
    }
    level = "wwwwwwwwww\nw.......ww\nwA.o...BEw\nw..m....ww\nwwwwwwwwww"
    decisions = play(write_game(KEEP, level, changes), turns=40, budget_calls=60)[1]
    assert any("its plan opens the bluelock" in note for one in decisions for note in one.notes) == opens
