import json
import os
import sqlite3
import stat
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest

from gvgp_games.rts.family import BUNDLED
from gvgp_games.tag.game import Tag

MAP = """[player 1]
stock = 2000 gold, 1500 wood
town hall = 1 1
peasant = 5 2
[player 2]
peasant = 14 5
[deposits]
gold mine = 7 0 5000
[terrain]
................
...............T
...............T
................
..........~~....
..........~~....
"""
CAVE = """BasicGame
    SpriteSet
        gem > Resource limit=2
        exit > Door
    LevelMapping
        * > gem
        e > exit
    InteractionSet
        avatar wall > stepBack
        gem avatar > collectResource scoreChange=1
        exit avatar > killIfOtherHasMore resource=gem limit=2
    TerminationSet
        SpriteCounter stype=exit win=True
"""
CAVE_LEVEL = "wwwwwwww\nwA * * w\nw     ew\nwwwwwwww\n"


class Write(NamedTuple):
    """Writes a user's own small games into a folder, and returns the path that names each."""

    def rts(self, folder):
        folder.mkdir(exist_ok=True)
        (folder / "my.rts").write_text(BUNDLED.read_text().replace("tie at = 100000", "tie at = 200"))
        (folder / "my_lvl0.map").write_text(MAP)
        return folder / "my.rts"

    def cave(self, folder):
        folder.mkdir(exist_ok=True)
        (folder / "cave.txt").write_text(CAVE)
        (folder / "cave_lvl0.txt").write_text(CAVE_LEVEL)
        return folder / "cave.txt"

    def hive(self, folder):
        folder.mkdir(exist_ok=True)
        (folder / "my.hive").write_text("bees 3\nclover 1\nmites -2\n")
        return folder / "my.hive"

    def board(self, folder, places=8):
        folder.mkdir(exist_ok=True)
        (folder / "g.edges").write_text("".join(f"{at} {(at + 1) % places}\n" for at in range(places)))
        return folder / "g.edges"

    def demonstration(self, file, actions=2):
        entry = {"action": "unit train peasant", "actor": 0, "kind": "town hall", "state": {"gold": 400}}
        lines = [*({"turn": 25 * at, **entry} for at in range(actions)), {"turn": 999, "outcome": "win", "state": {}}]
        Path(file).write_text("\n".join(map(json.dumps, lines)))
        return Path(file)


@pytest.fixture(scope="session")
def write():
    return Write()


@pytest.fixture
def sql(tmp_path):
    """Run SQL on the knowledge base, behind goalwright's back."""

    def run(statement):
        with closing(sqlite3.connect(tmp_path / "goalwright.db")) as connection, connection:
            return connection.execute(statement).fetchall()

    return run


@pytest.fixture(autouse=True)
def few_lessons(monkeypatch):
    monkeypatch.setattr(Tag, "lessons", Tag.lessons[:20])


@pytest.fixture
def read_only(monkeypatch):
    """Take away the right to write to a file or folder for a while. Root is held to that too."""

    def allowed(path, mode, access=os.access):
        return access(path, mode) and not (mode & os.W_OK and not Path(path).stat().st_mode & stat.S_IWUSR)

    @contextmanager
    def lock(path):
        path, mode = Path(path).absolute(), Path(path).stat().st_mode
        path.chmod(mode & ~0o222)
        try:
            yield
        finally:
            path.chmod(mode)

    monkeypatch.setattr(os, "access", allowed)
    return lock
