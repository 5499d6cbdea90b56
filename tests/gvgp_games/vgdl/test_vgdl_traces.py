"""The engine against GVGAI's own games and its recorded episodes."""

import gzip
import json
from functools import cache

import pytest

from gvgp_games.vgdl.game import load
from kb.errors import InputError
from tests.gvgp_games.vgdl.reading import read_game


def read_trace(file):
    header, *lines = map(json.loads, gzip.decompress(file.read_bytes()).splitlines())
    return header, lines


@pytest.mark.parametrize("level", [0, 1])
def test_every_recorded_episode_replays_tick_for_tick(shared, level):
    files, game_in = sorted(shared.glob(f"vgdl/traces/*_lvl{level}_*.jsonl.gz")), cache(load)
    assert len(files) == 260
    for file in files:
        header, lines = read_trace(file)
        game = game_in(shared / "vgdl/games" / header["family"] / f"{header['game']}.txt")
        assert game.levels == (0, 1, 2, 3, 4)
        assert game.layouts[level].block_size == header["block_size"]
        match = game.start(level, header["seed"], None, {})
        for line in lines:
            if line["action"]:
                match.act(match.parse(line["action"]))
                match.advance()
            assert match.state() == line, file.name


def test_replay_prints_the_lines_of_a_trace(shared, cli, tmp_path):
    header, lines = read_trace(shared / "vgdl/traces/aliens_lvl1_1.jsonl.gz")
    (tmp_path / "actions.txt").write_text("".join(f"{line['action']}\n" for line in lines[1:]))
    game = shared / "vgdl/games/gridphysics/aliens.txt"
    result = cli(f"replay {game} --level 1 --seed {header['seed']} --actions actions.txt")
    assert [json.loads(line) for line in result.stdout.splitlines()] == lines


def test_generated_games_without_levels_load(shared):
    games = [read_game(file) for file in shared.glob("vgdl/games/*/*_ggame.txt")]
    assert len(games) == 4
    assert all(game.sprites for game in games)


def test_only_the_published_game_is_let_off_its_slip(shared, tmp_path):
    text = (shared / "vgdl/games/gridphysics/invest.txt").read_text()
    (tmp_path / "renamed.txt").write_text("# a comment\n" + text.replace("\n", " \r\n"))
    (tmp_path / "changed.txt").write_text(text.replace("scoreChange=", "scoreChange=1", 1))
    assert load(tmp_path / "renamed.txt").description.interactions
    with pytest.raises(InputError):
        load(tmp_path / "changed.txt")


def test_a_published_slip_runs_as_in_gvgai_and_is_reported(shared):
    game = load(shared / "vgdl/games/gridphysics/invest.txt")
    assert game.description.terminations == ()
    assert any("invest.txt:37" in note and "killIfScoreNegative" in note for note in game.rules.notes)
