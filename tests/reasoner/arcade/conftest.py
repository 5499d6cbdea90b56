import textwrap

import pytest

VAULT = """
BasicGame
    SpriteSet
        door > Door
        key > Immovable
        coin > Immovable
        trap > Immovable
        moss > Immovable
        avatar > MovingAvatar
            seeker >
            bearer >
    InteractionSet
        avatar wall > stepBack
        avatar trap > killSprite
        coin avatar > killSprite scoreChange=1
        seeker key > transformTo stype=bearer killSecond=True
        door bearer > killSprite
    TerminationSet
        SpriteCounter stype=door limit=0 win=True
        SpriteCounter stype=avatar limit=0 win=False
    LevelMapping
        A > seeker
        D > door
        k > key
        c > coin
        t > trap
        m > moss
"""
VAULT_LEVEL = """
wwwwwwwwwwwww
wD.A..m....kw
w.....t.....w
wc..........w
wwwwwwwwwwwww
"""


@pytest.fixture
def write_game(tmp_path):
    """Write a game with one level, by default the vault, with some words replaced; return its file."""

    def write(rules=VAULT, level=VAULT_LEVEL, replace=()):
        for old, new in dict(replace).items():
            assert old in rules
            rules = rules.replace(old, new)
        (tmp_path / "game_lvl0.txt").write_text(textwrap.dedent(level).strip().replace(".", " ") + "\n")
        (tmp_path / "game.txt").write_text(textwrap.dedent(rules).strip() + "\n")
        return tmp_path / "game.txt"

    return write


@pytest.fixture
def play(agent):
    """Play an episode; return it and its decisions."""

    def run(game, player="lattice", turns=150, level=0, seed=0, **settings):
        decisions = []
        settings = settings if "budget_ms" in settings else {"budget_calls": 500} | settings
        episode = agent.play(game, player, level, seed, turns, settings, lambda _, made: decisions.extend(made))
        return episode, decisions

    return run
