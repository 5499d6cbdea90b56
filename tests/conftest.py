import atexit
import os
import shlex
import shutil
import sys
import tempfile
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from freeciv_lite.ruleset.installation import server_program
from freeciv_lite.ruleset.paths import find_ruleset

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
    """The rulesets of the Freeciv server, of whatever version it is."""
    if not (classic := find_ruleset("classic")):
        pytest.skip("needs Freeciv's rulesets: apt-get install freeciv-data")
    return classic.parent


@pytest.fixture(scope="session")
def freeciv_3_0_data(freeciv_data):
    """The same, for a test whose figures are those of Freeciv 3.0."""
    if "+Freeciv-3.0" not in (freeciv_data / "classic" / "game.ruleset").read_text():
        pytest.skip("compares with figures of Freeciv 3.0, and another version is installed")
    return freeciv_data


SERVERS = [None, *filter(None, os.environ.get("FREECIV_TEST_SERVERS", "").split(os.pathsep))]


@pytest.fixture(params=SERVERS, ids=lambda program: Path(program).parent.name if program else "installed")
def each_server(request, monkeypatch):
    """Run a test with the installed Freeciv server, and again with each that FREECIV_TEST_SERVERS lists."""
    if request.param:
        monkeypatch.setenv("FREECIV_SERVER", request.param)
    elif not server_program():
        pytest.skip("needs Freeciv's server: apt-get install freeciv-server")


def register_example():
    """Make the example package visible to this process and its children, as installing it would."""
    example = Path(__file__).parents[1] / "examples" / "hive"
    project = tomllib.loads((example / "pyproject.toml").read_text())["project"]
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    (info := folder / "hive-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: hive\nVersion: 1.0\n")
    groups = project["entry-points"].items()
    lines = [line for group, entries in groups for line in (f"[{group}]", *map(" = ".join, entries.items()))]
    (info / "entry_points.txt").write_text("\n".join(lines))
    sys.path += [str(folder), str(example)]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(folder), str(example)]))


register_example()


@pytest.fixture
def agent(tmp_path):
    from goalwright import Agent

    with Agent(tmp_path / "goalwright.db") as agent:
        yield agent


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run a command line in an empty folder, and check its exit status."""
    from goalwright.cli import main

    monkeypatch.chdir(tmp_path)

    def run(line, status=0, input=None):
        result = CliRunner().invoke(main, shlex.split(line), input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
