import shutil
from functools import cache

import pytest

from goalwright import Agent
from reasoner.instruction.tell import Reader


@pytest.fixture(scope="package")
def school(tmp_path_factory):
    """An agent that has learned the bundled ruleset. Tests that edit take `pupil`."""
    with Agent(tmp_path_factory.mktemp("school") / "goalwright.db") as agent:
        agent.learn("freeciv", {"experiments": 0})
        yield agent


@pytest.fixture
def pupil(school, tmp_path):
    school.kb.rows("pragma wal_checkpoint(truncate)")
    with Agent(shutil.copy(school.kb.path, tmp_path)) as agent:
        yield agent


@pytest.fixture(scope="package")
def reader(school):
    @cache
    def of(game):
        store = school.goals(game).store
        return Reader(store, store.lattice)

    return of
