"""Small games that once went wrong, through the commands."""

import json

import pytest

from gvgp_games.vgdl.family import BUNDLED
from gvgp_games.vgdl.game import load


def test_no_bundled_game_has_a_line_without_effect():
    assert [note for game in map(load, BUNDLED) for note in game.rules.notes[1:]] == []


def test_a_game_with_gravity_is_read_and_learned_and_only_play_refuses(shared, cli):
    game = shared / "cases/gravity-refused/kite.txt"
    read = json.loads(cli(f"rules {game} --json").stdout)
    assert [read["counts"][name] for name in ("sprites", "interactions", "terminations")] == [2, 1, 1]
    assert "physics GravityPhysics (kite.txt:4)" in read["not_simulated"]
    assert "minimize ribbon count" in cli(f"learn {game}").stdout
    assert "kite.txt:4: GravityPhysics is not simulated" in cli(f"play {game}", 2).stderr


@pytest.mark.parametrize("game", ["levels-from-one/shed", "noop-effect/attic", "score-and-spawn-words/kiln"])
def test_play_takes_the_first_level_that_there_is_and_wins(shared, cli, game):
    episode = json.loads(cli(f"play {shared}/cases/{game}.txt --set budget_calls=500 --json").stdout)
    assert (episode["outcome"], episode["steps"]) == ("win", 4)


def test_learn_says_when_no_rule_leads_to_the_win(shared, cli):
    said = cli(f"learn {shared}/cases/unwinnable-unsaid/yard.txt").stdout
    assert 'no known rule or action lowers "statue count" (yard.txt:12)' in said
    assert "Nothing leads" not in cli(f"learn {shared}/cases/levels-from-one/shed.txt").stdout
