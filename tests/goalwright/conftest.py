from pathlib import Path
from typing import NamedTuple

import pytest

from goalwright import Agent


class Case(NamedTuple):
    game: str
    turns: int
    settings: dict = {}  # noqa: RUF012


ONE_OF_EACH_FAMILY = {
    "freeciv": Case("freeciv", 24),
    "vgdl": Case("zelda", 20, {"budget_calls": 400}),
    "tag": Case("tag", 12, {"particles": 100}),
    "rts": Case("rts", 2000),
    "pddl": Case("couriers", 40, {"polish": 0}),
    "python": Case(str(Path(__file__).parents[2] / "examples" / "games" / "dice.py"), 8, {"steps": 1000}),
    "hive": Case("hive", 12),
}


@pytest.fixture(scope="session")
def learned(tmp_path_factory):
    """An agent that keeps what it learns from test to test. A test that edits its lattices undoes that."""
    with Agent(tmp_path_factory.mktemp("games") / "kb.db") as agent:
        yield agent


@pytest.fixture(params=ONE_OF_EACH_FAMILY)
def case(request, learned):
    """A short game of each family, for its default player. Edits of it are undone afterwards."""
    case = ONE_OF_EACH_FAMILY[request.param]
    goals = learned.goals(case.game, {"experiments": 0} if case.game == "freeciv" else {})
    before = len(goals.log())
    yield case
    for change in goals.log()[before:]:
        if not change.undone:
            goals.undo(change.id)
