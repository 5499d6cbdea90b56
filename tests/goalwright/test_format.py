"""A knowledge base of format 1 still opens whole. `format_1.sql` is never made anew: users have such files."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from goalwright import Agent
from reasoner.storage.encoding import encode


@pytest.fixture
def old(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("meadow.hive").write_bytes(b"bees 3\nclover 1\nmites -2\n")
    with closing(sqlite3.connect("old.db")) as connection:
        connection.executescript(Path(__file__).with_name("format_1.sql").read_text(encoding="utf-8"))
    with Agent("old.db") as agent:
        monkeypatch.setattr(agent.loader, "_learn", lambda *given: pytest.fail("the stored model was not used"))
        yield agent


def test_every_stored_field_is_read(old):
    store = old.goals("hive").store
    with closing(sqlite3.connect("")) as dump:
        dump.executescript(Path(__file__).with_name("format_1.sql").read_text(encoding="utf-8"))
        stored = dict(dump.execute("select part, body from documents"))
    for part, value in {"domain": store.domain, "model": store.model, "learned lattice": store.learned}.items():
        assert json.loads(encode(value)) == json.loads(stored[part])


def test_its_edits_stand_and_can_be_undone(old):
    goals = old.goals("hive")
    assert [change.undone for change in goals.log()] == [False, True, False, False, False]
    assert [(goal.name, goal.priority) for goal in goals.lattice.goals[1:3]] == [
        ("maximize keeper bees", 2.5),
        ("flowers", 1),
    ]
    assert goals.tree().policies == ["prefer keeper bees to keeper clover (×4) until turn 2"]
    assert goals.tree().forbidden == ["keeper add mites"]
    for _ in range(4):
        goals.undo()
    assert goals.lattice == goals.store.learned


def test_its_episode_is_explained_replayed_and_followed_by_another(old):
    (decision,) = old.why(1, turn=2)
    assert (decision.action, decision.alternatives[0].goal) == ("add bees", "flowers")
    assert "150 of 150 cases" in decision.evidence[0].because[0]
    assert dict(old.boards(1))[3].gauges == (("honey", 51),)
    assert old.query("select ?score { ?e a gw:Episode; gw:score ?score }") == [{"score": 51}]
    assert old.play("hive", "greedy", turns=3).id == 2
