"""Real games, on servers that the tests start on loopback."""

import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from queue import Queue

import pytest

from freeciv_lite.domain.actions import Verb
from freeciv_lite.family import INSTRUCTOR, SETTINGS
from freeciv_lite.game import Freeciv
from freeciv_lite.real import watching
from freeciv_lite.real.connection import ServerError, dial
from freeciv_lite.real.forecast import advance_both
from freeciv_lite.real.orders import ACTIONS_ON_CITIES, TO_CITIZENS
from freeciv_lite.real.process import Command, ServerProcess, find_server, read_script
from freeciv_lite.real.savefile import ruleset_of_save
from freeciv_lite.real.savegame import read_position
from freeciv_lite.ruleset.paths import BUNDLED, find_ruleset
from freeciv_lite.scripts.instructor import Instructor
from kb.errors import InputError
from reasoner.episode import PlayerSpec, seat, turns
from reasoner.game import Study
from reasoner.settings import with_defaults

game_at = cache(lambda folder=BUNDLED: Freeciv(folder, {}))


@pytest.fixture
def settings(tmp_path):
    try:
        find_server()
    except ServerError as error:
        pytest.skip(str(error))
    return with_defaults({"engine": "server", "saves": str(tmp_path / "saves"), "patience": 60}, SETTINGS)


def instructor_at(match):
    return seat(match, 0, PlayerSpec(Instructor, None, with_defaults({}, INSTRUCTOR.settings)))


def script(tmp_path, text):
    (path := tmp_path / "game.serv").write_text(text)
    return str(path)


@pytest.mark.parametrize("name", ["riverlands", "classic"])
def test_a_short_game_is_played_as_the_simulator_foresees_and_is_saved(
    each_server, settings, name, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    forecasts, game = [], game_at(find_ruleset(name))
    with closing(game.start(0, 1, 25, settings)) as match:
        assert match.position.map.topology == {"WRAPX"}
        (player,) = instructor_at(match)
        assert 0 < match.sim.tiles["known"].astype(bool).sum() < 50
        while match.outcome is None:
            list(player.play())
            forecasts += advance_both(match)
        stats, server = match.stats(), match.session.server
    assert (match.turn, stats["orders_rejected"]) == (25, 0)
    assert stats["cities"] >= 2
    assert sum(each.simulated == each.real for each in forecasts) >= 0.98 * len(forecasts)
    assert Path(stats["savegame"]).parent == Path("saves")
    assert ruleset_of_save(Path(stats["savegame"])) == game.ruleset.folder
    saved = read_position(Path(stats["savegame"]), game.ruleset)
    assert (saved.turn, saved.nations[saved.me].score) == (26, match.score)
    assert stats["opponent_score"] > 0
    assert stats.get("victory") == (None if match.outcome == "tie" else "score")
    assert server.process.poll() is not None
    assert not server.folder.exists()


def test_the_same_seed_gives_the_same_game(settings):
    def history():
        with closing(game_at().start(0, 0, 6, settings)) as match:
            list(turns(instructor_at(match)))
            return match.history

    assert history() == history() != []


def test_an_order_that_the_server_ignores_is_refused_and_counted(settings):
    with closing(game_at().start(0, 1, 5, settings)) as match:
        assert not match.messenger.carry_out(Verb.RESEARCH, match.me, len(match.sim.ruleset.techs) - 1, -1)
        assert match.stats()["orders_rejected"] == 1
        assert {*match.messenger.senders, *ACTIONS_ON_CITIES, *TO_CITIZENS} == set(Verb)


def test_a_unit_is_recycled_only_in_a_city_that_lacks_shields(each_server, settings):
    with closing(game_at(find_ruleset("classic")).start(0, 1, 5, settings)) as match:
        sim = match.sim
        founder, *_, first, second = sim.units_of(match.me).tolist()
        assert match.order(Verb.FOUND_CITY, founder, target=sim.units["tile"][founder])
        assert match.order(Verb.DISBAND, first)
        (city,) = sim.cities_of(match.me)
        assert sim.cities["shield_stock"][city] == 15 > sim.tables.item_costs[sim.cities["item"][city]]
        assert match.order(Verb.DISBAND, second)
        assert (sim.cities["shield_stock"][city], sim.units["alive"][second]) == (15, False)
        assert match.stats()["orders_rejected"] == 0


@pytest.mark.parametrize(("fault", "cause"), [(signal.SIGKILL, "connection"), (signal.SIGSTOP, "has not answered")])
def test_a_server_that_dies_or_hangs_is_reported_and_removed(settings, fault, cause):
    with closing(game_at().start(0, 1, 50, settings)) as match:
        for _ in range(10):
            match.advance()
        process, match.session.connection.patience = match.session.server.process, 0.5
        os.kill(process.pid, fault)
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WSTOPPED | os.WNOWAIT)
        with pytest.raises(ServerError, match=cause):
            match.advance()
    assert process.poll() is not None
    (kept,) = Path(settings["saves"]).iterdir()
    assert read_position(kept, game_at().ruleset).turn == 10


@pytest.mark.parametrize("fault", [signal.SIGTERM, signal.SIGKILL])
def test_a_client_that_is_killed_leaves_no_server_and_no_folder(settings, fault):
    code = """if True:
        import time
        from freeciv_lite.real.process import ServerProcess
        from freeciv_lite.ruleset.load import load_ruleset
        from freeciv_lite.ruleset.paths import BUNDLED
        link = (server := ServerProcess()).start(load_ruleset(BUNDLED), [], 60)
        print(server.folder, link.getpeername()[1], flush=True)
        time.sleep(60)
    """
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True) as client:
        folder, port = client.stdout.readline().split()
        with dial(f"127.0.0.1:{port}", 30) as link, suppress(ConnectionResetError):
            assert Path(folder).is_dir()
            client.send_signal(fault)
            while link.recv(4096):  # until the server is gone
                pass
    assert not Path(folder).exists()


def test_a_game_starts_from_its_facts_when_its_folder_has_gone(settings, tmp_path):
    rules = Freeciv(shutil.copytree(BUNDLED, tmp_path / "mod"), {}).rules
    shutil.rmtree(tmp_path / "mod")
    with closing(Freeciv.from_rules(rules, {}).start(0, 1, 5, settings)) as match:
        assert len(match.sim.units_of(match.me)) > 0


def test_a_script_changes_settings_but_not_the_ruleset(each_server, settings, tmp_path):
    settings["script"] = script(
        tmp_path,
        "# mine\nrulesetdir classic\nset gold 77\nset endturn 3\nset killstack disabled\nset borders expand\nstart\n",
    )
    with closing(game_at().start(0, 1, None, settings)) as match:
        assert (match.stats()["gold"], match.last_turn) == (77, 3)
        assert (match.sim.setup.killstack, match.sim.setup.borders) == (False, "EXPAND")


def test_a_line_that_the_server_refuses_is_located(settings, tmp_path):
    settings["script"] = script(tmp_path, "set gold 77\n\nset landmass 500\n")
    with pytest.raises(InputError, match=r'game\.serv:3: freeciv-server refuses "set landmass 500"'):
        game_at().start(0, 1, 5, settings)


def test_a_script_cannot_announce_the_game(tmp_path):
    lines = "metaconnection up\n/METAC u\nmetas somewhere\n/ metac up\n//metac up\nmetac_ up\nset gold 1"
    assert [command.text for command in read_script(Path(script(tmp_path, lines)))] == ["set gold 1"]
    for line, cause in ((f"wall {'x' * 1020} metac up", "longer than"), ('"metac" up', "is a command")):
        with pytest.raises(InputError, match=rf"game\.serv:1: .*{cause}"):
            read_script(Path(script(tmp_path, line)))


def test_a_ruleset_that_the_server_cannot_load_is_not_replaced_by_another(each_server, settings, tmp_path):
    folder = shutil.copytree(BUNDLED, tmp_path / "mod")
    (folder / "nations.ruleset").write_text((BUNDLED / "nations.ruleset").read_text().replace('"Valley"', '"Peak"'))
    with pytest.raises(InputError, match=r"cannot load this ruleset: .*Peak"):
        game_at(folder).start(0, 1, 5, settings)


def test_a_missing_server_gets_the_command_that_installs_it(monkeypatch):
    monkeypatch.setenv("FREECIV_SERVER", "no-such-server")
    with pytest.raises(InputError, match="apt-get install freeciv-server"):
        game_at().start(0, 1, 5, with_defaults({"engine": "server"}, SETTINGS))


@pytest.fixture
def users_server(settings):
    server = ServerProcess()
    try:
        with server.start(
            game_at().ruleset, [Command(f"set {each}") for each in ("aifill 2", "endturn 4", "turnblock disabled")], 60
        ) as link:
            settings["connect"] = f"127.0.0.1:{link.getpeername()[1]}"
            yield server
    finally:
        server.stop()


def test_a_users_game_is_joined_and_played_to_its_end(each_server, settings, users_server):
    with closing(game_at().start(0, 1, None, settings)) as match:
        assert len(list(turns(instructor_at(match)))) == 4
        assert match.stats()["cities"] >= 1


def test_a_late_game_is_joined_and_hundreds_of_units_are_moved(each_server, settings):
    game, server = game_at(find_ruleset("classic")), ServerProcess()
    try:
        shutil.copy(Path(__file__).with_name("turn200.sav.gz"), server.folder)
        with server.start(game.ruleset, [Command("load turn200.sav.gz"), Command("set endturn 300")], 60) as link:
            settings["connect"] = f"127.0.0.1:{link.getpeername()[1]}"
            with closing(game.start(0, 1, 1, settings)) as match:
                for unit in match.sim.units_of(match.me).tolist():
                    match.order(Verb.EXPLORE, unit)
                assert match.turn > 190
                assert match.stats()["orders"] > max(300, 100 * match.stats()["orders_rejected"])
    finally:
        server.stop()


def test_a_person_is_watched_until_the_server_quits(settings, users_server):
    with closing(game_at().start(0, 1, None, settings)) as person, ThreadPoolExecutor(1) as thread:
        turns_seen, seat_name = Queue(), person.position.nations[person.position.me].name
        study = Study(settings | {"seat": seat_name}, lambda stage, turn, last: turns_seen.put(turn))
        watched = thread.submit(lambda: list(watching.games(game_at().ruleset, study)))
        try:
            for turn, _ in zip((1, 2, 3), turns(instructor_at(person)), strict=False):
                assert turns_seen.get(timeout=30) == turn
        finally:
            users_server.stop()
        (positions,) = watched.result()
    assert [position.turn for position in positions] == [1, 2, 3]
    assert positions[-1].cities


def test_a_running_game_is_joined_in_the_seat_that_is_asked_for(settings, users_server):
    with closing(game_at().start(0, 1, None, settings)) as first:
        first.advance()
        rival = next(number for number in first.position.nations if number != first.position.me)
    with closing(game_at().start(0, 1, None, settings | {"seat": str(rival)})) as second:
        assert (second.position.me, second.turn) == (rival, 1)
        assert {unit.owner for unit in second.position.units.values()} == {rival}
        assert not second.position.nations[rival].is_ai
        second.advance()
        assert second.turn == 2


def test_a_users_game_of_other_rules_is_refused(settings, users_server, freeciv_data):
    with pytest.raises(InputError, match='the server plays by "Riverlands"'):
        game_at(freeciv_data / "classic").start(0, 1, None, settings)


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("units", "build_cost = 30", "build_cost = 31", "the build_cost of Settlers is 30 there and 31 here"),
        ("terrain", "trade = 5", "trade = 6", r"the output of Silver is \(0, 0, 5\) there"),
        ("effects", '"Building", "Temple"', '"Building", "Palace"', r"the requirements of \[effect_"),
        ("techs", 'req1 = "Farming"', 'req1 = "Ritual"', "the prerequisites of"),
    ],
)
def test_a_users_game_of_other_values_is_refused(settings, users_server, tmp_path, file, old, new, cause):
    path = shutil.copytree(BUNDLED, tmp_path / "mod") / f"{file}.ruleset"
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(InputError, match=cause):
        Freeciv(path.parent, {}).start(0, 1, None, settings)


def test_watching_the_built_in_ai_shows_its_orders(each_server, settings, tmp_path):
    settings["script"] = script(tmp_path, "set endturn 15")
    game = game_at()
    moments = list(next(iter(game.demonstrations(Study(settings, lambda *progress: None)))).moments)
    verbs = {game.orders[action.type].verb for moment in moments for action in moment.actions}
    assert verbs >= {Verb.GO_TO, Verb.FOUND_CITY, Verb.MAKE}
    assert len(moments[-1].sample.tables["city"].ids) >= 1
