from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def folder_or_skip(folder, reason):
    if not folder.is_dir():
        pytest.skip(reason)
    return folder


@pytest.fixture(scope="session")
def shared():
    return folder_or_skip(Path(__file__).parents[2] / "shared", "needs the reference data in ../shared")


@pytest.fixture(scope="session")
def freeciv_data():
    return folder_or_skip(Path("/usr/share/games/freeciv"), "needs Freeciv's rulesets: apt-get install freeciv-data")
