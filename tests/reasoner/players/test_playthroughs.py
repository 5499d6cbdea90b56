"""Recorded games of Outposts (see conftest.py), line by line. They catch change, not error.

REWRITE_PLAYTHROUGHS=1 pytest tests/reasoner/players/test_playthroughs.py
"""

import os
from pathlib import Path

import pytest

from reasoner.explain import explain
from reasoner.players.rational import Rational
from reasoner.players.reflective import Reflective


@pytest.mark.parametrize("player", [Rational, Reflective])
def test_a_game_is_played_as_recorded(outposts, player):
    _, decisions = outposts.play(player, length=20)
    lines = [
        f"{each.turn}: {each.sentence} {each.value:.3g} {' < '.join(each.goals)}\n" for each in explain(decisions, None)
    ]
    file = Path(__file__).with_name("playthroughs") / f"{player.__name__.lower()}.txt"
    if os.environ.get("REWRITE_PLAYTHROUGHS"):
        file.write_text("".join(lines))
    assert lines == file.read_text().splitlines(keepends=True)
