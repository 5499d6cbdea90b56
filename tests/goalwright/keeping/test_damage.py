"""A knowledge base that is damaged, read-only, or larger than it need be."""

import os
import random
import shlex
import stat
from pathlib import Path

import pytest
from click.testing import CliRunner

from goalwright import Agent
from goalwright.cli import main

COMMANDS = [
    "goals tree hive",
    "goals log hive",
    "goals export hive --format turtle",
    "editions list hive",
    "why",
    "why-not 'add mites'",
    "episodes list",
    "query 'ask { ?s ?p ?o }'",
    "goals priority hive 'keeper bees' 5",
    "play hive --turns 2",
]
CUT = "update {0} set {1} = substr({1}, 1, length({1}) / 2)"


@pytest.fixture
def used(cli):
    cli("goals disable hive 'keeper mites'")
    cli("play hive --turns 3")
    return cli("goals tree hive").stdout


def statuses():
    """Run each command, letting any exception through."""
    return [CliRunner().invoke(main, shlex.split(line), catch_exceptions=False).exit_code for line in COMMANDS]


@pytest.mark.parametrize(
    "damage",
    [
        CUT.format("documents", "body"),
        CUT.format("snapshots", "body"),
        CUT.format("editions", "body"),
        CUT.format("games", "rules"),
        "delete from snapshots",
        "delete from editions",
    ],
)
def test_damage_gets_a_clear_error_and_learn_repairs_it_and_keeps_the_edits(cli, sql, used, damage):
    sql(damage)
    assert '"goalwright learn" repairs it' in cli("goals diff hive", 2).stderr
    assert set(statuses()) <= {0, 2}
    cli("learn hive")
    assert cli("goals tree hive").stdout.replace(" [priority 5]", "") == used
    cli("play hive --turns 2")


@pytest.mark.parametrize(
    "damage",
    [
        CUT.format("games", "identity"),
        CUT.format("changes", "body"),
        CUT.format("episodes", "body"),
        CUT.format("recordings", "traces"),
        "update recordings set moves = null",
        "update facts set object = null, subject = 'x', source = null",
        "drop table recordings",
    ],
)
def test_other_damage_gives_no_traceback(sql, used, damage):
    sql(damage)
    assert set(statuses()) <= {0, 2}


@pytest.mark.parametrize("seed", range(3))
def test_nor_do_scrambled_pages(used, seed):
    body, rng = bytearray(Path("goalwright.db").read_bytes()), random.Random(seed)
    for _ in range(200):
        body[rng.randrange(4096, len(body))] = rng.randrange(256)
    Path("goalwright.db").write_bytes(body)
    assert set(statuses()) <= {0, 2}


@pytest.mark.parametrize("locked", ["goalwright.db", "."])
def test_a_read_only_knowledge_base_is_read_and_left_as_it_is(cli, used, read_only, locked):
    before = Path("goalwright.db").read_bytes()
    with read_only(locked):
        assert statuses() == [0] * 8 + [2] * 2
        assert "read-only" in cli("learn hive", 2).stderr
        assert [file.name for file in Path().iterdir()] == ["goalwright.db"]
    assert Path("goalwright.db").read_bytes() == before
    cli("goals undo hive")


def test_side_files_that_were_left_read_only_do_not_block_writing(cli, used, read_only):
    with Agent("goalwright.db"), read_only("goalwright.db-shm"):
        cli("goals undo hive")
        assert os.stat("goalwright.db-shm").st_mode & stat.S_IWUSR  # noqa: PTH116


def test_deleting_episodes_shrinks_the_file(cli):
    cli("compare hive --seeds 0-39 --workers 1")
    before = Path("goalwright.db").stat().st_size
    cli("episodes delete 1-39")
    assert Path("goalwright.db").stat().st_size < 0.6 * before
    cli("why-not 'add mites'")
