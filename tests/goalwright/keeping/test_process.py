"""The program itself, with outputs that fail and signals that stop it."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

PROGRAM = [sys.executable, "-m", "goalwright"]

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses /proc and /dev/full")


def shell(line, folder):
    line = line.replace("goalwright", " ".join(PROGRAM))
    return subprocess.run(line, shell=True, cwd=folder, capture_output=True, check=False)


def test_an_output_that_is_not_unicode_gets_the_tree_in_ascii(agent, tmp_path):
    agent.goals("hive").rename("keeper bees", "蜂")
    done = shell("PYTHONIOENCODING=cp1252 goalwright goals tree hive", tmp_path)
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"|- \\u8702  <- add bees" in done.stdout


@pytest.mark.parametrize(
    ("line", "status", "said"),
    [("games > /dev/full", 2, b"Error: No space left on device\n"), ("learn hive >&- 2>&-", 0, b"")],
)
def test_a_full_or_closed_output_gives_one_message_at_most(tmp_path, line, status, said):
    done = shell(f"goalwright {line}", tmp_path)
    assert (done.returncode, done.stderr) == (status, said)


def living(session):
    """Return the processes of a session that have not ended."""
    found = []
    for file in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, _, _, own, *_ = file.read_text().rpartition(")")[2].split()
        except OSError:
            continue
        found += [file.parent.name] * (own == str(session) and state != "Z")
    return found


def soon(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_comparison_that_is_stopped_leaves_nothing_running(agent, tmp_path, stop):
    (temporary := tmp_path / "tmp").mkdir()
    line = [*PROGRAM, "compare", "hive", "--players", "legal", "--seeds", "0-99999", "--workers", "2"]
    settings = os.environ | {"TMPDIR": str(temporary), "JOBLIB_TEMP_FOLDER": str(temporary)}
    with (tmp_path / "said").open("w") as said:
        process = subprocess.Popen(
            line,
            cwd=tmp_path,
            stderr=said,
            env=settings,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits it ignored
        )
    try:
        soon(lambda: agent.episodes(last=1))
        (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)  # a terminal's Ctrl-C reaches them all
        assert process.wait(120) != 0
        soon(lambda: not living(process.pid))
    finally:
        if living(process.pid):
            os.killpg(process.pid, signal.SIGKILL)
    assert not any(temporary.iterdir())
    if stop != signal.SIGKILL:
        assert (tmp_path / "said").read_text().split() in (["playing..."], ["playing...", "Aborted!"])
