import csv
import os
import sys
from pathlib import Path

import pytest
from distributed import LocalCluster
from joblib.externals.loky import get_reusable_executor
from msgspec.structs import replace

from goalwright import InputError, registry
from goalwright.experiments.comparison import Comparison
from goalwright.experiments.tables import as_csv, as_report
from reasoner.family import PlayerKind
from reasoner.settings import Setting
from reasoner.storage.archive import Archive

TROUBLE = """
import os
from pathlib import Path
from reasoner.players.legal import Legal

class Trouble(Legal):
    def play(self):
        if self.match.turn == 2 and self.match.counts.sum() % 3 == 0:
            how, flag = self.settings["how"], Path(self.settings["flag"])
            if how == "raise":
                raise ValueError("a player's bug")
            if how == "die" or (how == "die-once" and not flag.exists()):
                flag.touch()
                os._exit(1)
        return super().play()
"""


@pytest.fixture
def trouble(agent, tmp_path, monkeypatch):
    """Return a function that plays eight seeds with a player that fails on some of them."""
    (tmp_path / "trouble.py").write_text(TROUBLE)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}{os.pathsep}{os.environ['PYTHONPATH']}")
    monkeypatch.delitem(sys.modules, "trouble", raising=False)
    settings = (Setting("how", "", ""), Setting("flag", str(tmp_path / "flag"), ""))
    monkeypatch.setattr(registry, "HUMAN", PlayerKind("trouble", "", "trouble:Trouble", settings))
    get_reusable_executor().shutdown()  # its workers would not see the new path
    return lambda how, workers: agent.compare("hive", ["trouble"], range(8), settings={"how": how}, workers=workers)


def results(episodes):
    return [replace(episode, id=0, seconds=0, settings={}) for episode in episodes]


def test_one_worker_two_workers_and_a_cluster_give_the_same_episodes(agent):
    def sweep(**where):
        episodes = agent.compare("hive", ["legal", "greedy"], range(6), **where)
        return results(episodes), [agent.why(episode.id) for episode in episodes]

    alone = sweep(workers=1)
    assert sweep(workers=2) == alone
    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        assert sweep(scheduler=cluster.scheduler_address) == alone
        assert len({one.key for one in cluster.scheduler.transition_log if "play" in one.key}) == 12


def test_a_cluster_without_workers_is_refused(agent, monkeypatch):
    monkeypatch.setattr("goalwright.experiments.workers.CONNECT_SECONDS", 1)
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster,
        pytest.raises(InputError, match="no worker"),
    ):
        agent.compare("hive", scheduler=cluster.scheduler_address)


@pytest.mark.parametrize(("how", "workers", "cause"), [("raise", 1, "a player's bug"), ("die", 2, "worker process")])
def test_a_crash_is_a_failure_and_not_a_loss(trouble, how, workers, cause):
    sound, crashed = trouble("never", 1), trouble(how, workers)
    failed = [episode for episode in crashed if episode.outcome == "failure"]
    assert 0 < len(failed) < 8
    assert all(cause in episode.stats["error"] for episode in failed)
    kept = [episode for episode in sound if episode.seed not in {one.seed for one in failed}]
    row = dict(zip(crashed.table().columns, crashed.table().rows[0], strict=True))
    assert (row["failures"], row["score"].estimate) == (len(failed), sum(one.score for one in kept) / len(kept))


def test_a_killed_worker_loses_nothing(trouble, agent, tmp_path):
    assert results(trouble("die-once", 2)) == results(trouble("never", 1))
    assert (tmp_path / "flag").exists()
    assert len(agent.episodes()) == 16


def test_an_interrupted_sweep_resumes_and_a_finished_one_is_played_afresh(agent, monkeypatch):
    add = Archive.add

    def interrupted(archive, *arguments):
        if len(archive.episodes()) == 3:
            raise KeyboardInterrupt
        return add(archive, *arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Archive, "add", interrupted)
        agent.compare("hive", ["greedy"], range(5), workers=1)
    assert [episode.id for episode in agent.compare("hive", ["greedy"], range(5), workers=1)] == [1, 2, 3, 4, 5]
    assert [episode.id for episode in agent.compare("hive", ["greedy"], range(5), workers=1)] == [6, 7, 8, 9, 10]


def test_a_setting_is_swept_only_for_the_players_that_have_it(trouble, agent):
    episodes = agent.compare("hive", ["legal", "trouble"], [0], settings={"how": "a,b"}, workers=1)
    assert [(one.player, one.settings) for one in episodes] == [
        ("legal", {}),
        ("trouble", {"how": "a"}),
        ("trouble", {"how": "b"}),
    ]
    with pytest.raises(InputError, match='did you mean "how"'):
        agent.compare("hive", ["legal", "trouble"], settings={"hw": "a"})


def test_compare_writes_csv_a_plot_and_a_report(cli):
    printed = cli(
        "compare hive --players legal,greedy --seeds 0-2 --workers 1 --csv a.csv --plot a.png --report a.html"
    )
    rows = list(csv.DictReader(Path("a.csv").read_text().splitlines()))
    mean = sum(float(row["score"]) for row in rows if row["player"] == "greedy") / 3
    assert f"{mean:.1f} (" in printed.stdout
    assert f"{mean:.1f} (" in Path("a.html").read_text()
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")


def test_names_stay_text_in_reports_and_csv(agent):
    episode = replace(agent.play("hive", "legal"), player="<script>$\\frac$")
    assert "<script>" not in as_report("<script>", [Comparison([episode]).table()])
    assert as_csv(["name", "score"], [["=1+1", -3]]).split() == ["name,score", "'=1+1,-3"]
