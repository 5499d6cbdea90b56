import json
import shutil
from pathlib import Path

import pytest

from freeciv_lite.domain.actions import Verb
from freeciv_lite.game import Freeciv
from freeciv_lite.ruleset.paths import BUNDLED
from kb.errors import InputError
from reasoner.game import Study

VALLEY = Path(__file__).with_name("valley.sav")


def test_a_savegame_becomes_a_match_of_what_its_player_sees():
    match = Freeciv(BUNDLED, {}).resume(VALLEY, {"seat": ""})
    (city,) = match.sim.cities[match.sim.cities_of()]
    assert (city["size"], city["food_stock"], city["granary"]) == (2, 7, 24)
    assert len(match.sim.units_of()) == 2  # the rival's garrison is out of sight
    assert {match.name(actor) for actor in match.actors()} >= {"city Delta Landing", "Settlers 101"}


def test_advice_names_each_city_and_unit_with_its_goals(cli):
    shutil.copy(VALLEY, "valley.sav")
    cli("learn freeciv --set experiments=0")
    advice = json.loads(cli("advise valley.sav --game freeciv --json").stdout)
    assert {each["actor"] for each in advice} >= {"city Delta Landing", "Settlers 101", "Workers 102"}
    assert all(each["goals"] for each in advice)


def test_savegames_of_successive_turns_show_the_orders_between_them(tmp_path):
    game, text = Freeciv(BUNDLED, {}), VALLEY.read_text()
    later = text.replace("turn=12", "turn=13").replace('"Building","Temple"', '"UnitType","Militia"')
    (tmp_path / "b.sav").write_text(later.replace("101,4,2,", "101,3,2,").replace("2,7,9,", "2,9,6,"))
    study = Study({"seat": ""}, lambda *progress: None, watch=(tmp_path,))
    with pytest.raises(InputError, match="successive turns"):
        list(game.demonstrations(study))
    (tmp_path / "c.sav").write_text(text)
    (shown,) = game.demonstrations(study)
    moments = list(shown.moments)
    assert [game.orders[a.type].verb for moment in moments for a in moment.actions] == [Verb.GO_TO, Verb.BUILD_UNIT]
    assert (moments[0].turn + 1) == moments[-1].turn
