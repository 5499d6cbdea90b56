"""What commands write is whole, goes over no input, and names no folder."""

import base64
import gzip
import re
import zlib
from pathlib import Path

import pytest
from hive.game import Hive, Season
from msgspec.structs import replace

from kb.errors import InputError
from kb.files import write_file


@pytest.mark.parametrize(
    "line",
    [
        "goals export cave.txt cave.txt",
        "goals export cave.txt cave_lvl0.txt",
        "goals export cave.txt cave_lvl1.txt",
        "goals export hive cave.txt",
        "goals export hive link.txt",
        "goals export hive my.rts --format text",
        "goals export hive goalwright.db --format text",
        "compare tag --set board=g.edges --csv ./g.edges",
        "compare hive --csv out --report out",
        "play my.hive --report my.hive",
        "play my.rts --gif my_lvl0.map",
        "episodes export my.hive",
    ],
)
def test_an_output_never_goes_over_an_input(cli, write, tmp_path, line):
    for game in (write.cave, write.rts, write.hive, write.board):
        game(tmp_path)
    Path("link.txt").symlink_to("cave_lvl0.txt")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert "name another" in cli(line, 2).stderr
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_what_a_stored_game_has_read_is_safe_from_any_command_but_an_export_can_be_repeated(cli, write, tmp_path):
    write.rts(tmp_path), write.board(tmp_path), write.demonstration("mine.jsonl")
    cli("learn my.rts --watch mine.jsonl")
    cli("rules tag --set board=g.edges")
    for file in ("mine.jsonl", "g.edges"):
        assert "read or learned from" in cli(f"episodes export {file}", 2).stderr
    for line in ("export my.rts my.txt", "import my.rts my.txt", "export my.rts my.txt"):
        cli(f"goals {line}")


@pytest.mark.parametrize("name", ["x" * 5000, "a\0b.txt", "~no-such-user/cave.txt", "loop.txt"])
def test_a_name_that_no_file_can_have_is_bad_input(agent, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    Path("loop.txt").symlink_to("loop.txt")
    for command in (agent.rules, agent.goals("hive").export, lambda name: agent.relink("old", name)):
        with pytest.raises(InputError):
            command(name)


def test_a_write_that_fails_midway_leaves_the_earlier_file(tmp_path):
    resource = pytest.importorskip("resource")
    (file := tmp_path / "lattice.txt").write_text("earlier")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(InputError, match="too large"):
            write_file(file, "later" * 1000)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [(one.name, one.read_text()) for one in tmp_path.iterdir()] == [("lattice.txt", "earlier")]


def test_a_write_keeps_a_link_and_a_private_file_s_mode(tmp_path):
    (file := tmp_path / "private").touch(0o600)
    (tmp_path / "link").symlink_to(file)
    write_file(tmp_path / "link", "new")
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("new", 0o600)


def unpacked(file):
    """Return a file's text with that of whatever is packed in it."""
    text = file.read_text()
    packed = [gzip.decompress(base64.b64decode(body)) for body in re.findall(r'application/gzip">([^<]+)', text)]
    packed += [zlib.decompress(base64.b64decode(body)) for body in re.findall(r'gw:body "([^"]+)', text)]
    return text + b"".join(packed).decode()


def test_no_shared_file_names_a_folder(cli, agent, write, tmp_path, monkeypatch):
    def read(game, path, settings, read=Hive.__init__):
        """Cite whole paths, as a plug-in may."""
        read(game, path, settings)
        facts = tuple(replace(fact, source=replace(fact.source, file=str(path))) for fact in game.rules.facts)
        game.rules = replace(game.rules, facts=facts, notes=(f"{path}:1: a slip",))

    monkeypatch.setattr(Hive, "__init__", read)
    monkeypatch.setattr("goalwright.reader._builds", lambda kind: False)
    monkeypatch.setattr(Season, "stats", lambda match: {"savegame": "/elsewhere/secret saves/last.sav"})
    mine, twin = write.hive(tmp_path / "secret plans"), write.hive(tmp_path / "secret copy")
    rts, board = write.rts(mine.parent), write.board(mine.parent)
    (shown := mine.with_name("cut.jsonl")).write_text(write.demonstration("d").read_text().rpartition("\n")[0])
    cli(f"learn '{rts}' --watch '{shown}'")
    cli(f"compare '{mine}' '{twin}' --seeds 0 --turns 3 --workers 1 --csv out.csv --report out.html --plot out.svg")
    cli(f"play tag --player legal --turns 2 --set 'board={board}' --report out.tag.html")
    for suffix in ("txt", "ttl", "graphml", "json", "dot"):
        cli(f"goals export '{rts}' out.rts.{suffix}")
        cli(f"goals export tag out.tag.{suffix} --set 'board={board}'")
    cli("episodes export out.json")
    mine.write_text("bees 1\n")
    agent.report("out.changed.html", 1)
    assert "rules have changed" in unpacked(Path("out.changed.html"))
    assert "my.hive (2)" in Path("out.csv").read_text()
    assert [file.name for file in tmp_path.glob("out.*") if re.search(f"secret|{tmp_path.name}", unpacked(file))] == []
