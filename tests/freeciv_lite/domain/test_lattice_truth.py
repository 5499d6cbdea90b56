"""The lattices of real and changed rulesets say what is true of them."""

import shutil
from dataclasses import replace
from functools import cache

import pytest

from freeciv_lite.domain.build import domain_of
from freeciv_lite.domain.terms import Player
from freeciv_lite.game import Freeciv
from freeciv_lite.ruleset.load import load_ruleset
from freeciv_lite.ruleset.paths import BUNDLED
from freeciv_lite.scripts.instructor import Instructor
from freeciv_lite.sim.state import Effect
from reasoner.domain import Term
from reasoner.episode import PlayerSpec, seat, turns
from reasoner.game import Knowledge, Study
from reasoner.lattice.compile import compile_lattice
from reasoner.lattice.reachability import unreachable
from reasoner.learning.induce import induce
from reasoner.players.reflective import Reflective

SETTINGS = '\n[settings]\nset = {{ "name", "value"\n"startunits", "{}"\n"citymindist", {}\n}}\n'


@cache
def learned(folder):
    game = Freeciv(folder, {})
    model = induce(game, Study({}, lambda *_: None))
    return game, model, compile_lattice(game.domain, model)


def changed(folder, **changes):
    shutil.copytree(BUNDLED, folder)
    for name, change in changes.items():
        file = folder / f"{name}.ruleset"
        file.write_text(change(file.read_text()))
    return folder


def below(lattice, name):
    return {lattice.by_term[link.child].name for link in lattice.below[lattice.named(name).term]}


def line_at(source, folder=BUNDLED):
    return (folder / source.file).read_text().splitlines()[source.line - 1]


def test_roads_serve_trade_even_where_routes_hide_the_sum(tmp_path):
    _, _, lattice = learned(changed(tmp_path / "mod", game=lambda text: text + SETTINGS.format("cc", 5)))
    assert "maximize tile trade" in below(lattice, "maximize city trade")
    assert "achieve tile has Road" in below(lattice, "maximize tile trade")
    assert "achieve city has Barracks" in below(lattice, "maximize unit veteran level")
    assert "achieve player at war" not in below(lattice, "minimize city threat")
    assert "achieve unit is Settlers" not in below(lattice, "maximize city size")
    ruled = [each.source for link in lattice.links for each in link.evidence if each.source.kind == "rule"]
    assert all(source.line > 0 for source in ruled)
    lines = [line_at(each.source) for each in lattice.evidence("achieve unit is Settlers", "maximize player cities")]
    assert ['"Cities"' in line for line in lines] == [True, False]
    assert lines[1].startswith("[actionenabler_found_city")


def test_a_nation_explores_though_its_instructor_never_did(tmp_path):
    def far_sighted(text):
        return text.replace('"City_Vision_Radius_Sq"\nvalue = 5', '"City_Vision_Radius_Sq"\nvalue = 20')

    folder = changed(tmp_path / "mod", game=lambda text: text + SETTINGS.format("ccwd", 6), effects=far_sighted)
    game, model, lattice = learned(folder)
    assert Term("unit", "explore") in {each.cause for each in lattice.by_term[Player.KNOWN_TILES].means}

    def played(player):
        match = game.start(0, 1, 60, {})
        for _ in turns(
            seat(match, 1, PlayerSpec(player, Knowledge(model, lattice), {}), PlayerSpec(Instructor, None, {}))
        ):
            pass
        return match

    mine = played(Reflective)
    assert mine.stats()["cities"] > 1
    assert mine.score >= 0.9 * played(Instructor).score


def test_the_lattice_of_classic_is_true_of_it(freeciv_data):
    game, model, lattice = learned(freeciv_data / "classic")
    assert "achieve city has Super Highways" in below(lattice, "maximize tile trade")
    assert "tile trade lowers city route trade" not in set(map(str, model.influences))
    assert "achieve city has Barracks" in below(lattice, "maximize unit veteran level")
    assert "maximize city defense" in below(lattice, "maintain city held")
    assert not [name for name in below(lattice, "unit defense strength") if name.endswith(("Workers", "AWACS"))]
    assert set(map(str, unreachable(game.domain, model))) == {"unit is Leader", "unit is Barbarian Leader"}


@pytest.mark.parametrize("name", ["civ1", "civ2"])
def test_exploring_brings_known_tiles_and_buying_does_not(freeciv_data, name):
    means = {each.cause.predicate for each in learned(freeciv_data / name)[2].by_term[Player.KNOWN_TILES].means}
    assert ("explore" in means, "buy" in means) == (True, False)


def test_a_tech_that_needs_never_takes_what_follows_out_of_the_lattice(tmp_path):
    def barred(text):
        head, name, rest = text.partition('name = "Kingship"\n')
        return head + name + 'req1 = "Never"' + rest[rest.index("\n") :]

    game, model, lattice = learned(folder := changed(tmp_path / "mod", techs=barred))
    assert not [name for name in lattice.by_name if "King" in name]
    assert (
        line_at(unreachable(game.domain, model)[Term("player", "governed by", "Kingdom")], folder) == 'req1 = "Never"'
    )


def test_every_simulated_effect_type_yields_an_influence_with_its_line():
    ruleset = load_ruleset(BUNDLED)
    temple = next(each for each in ruleset.effects if each.name == "effect_temple")
    library = next(each for each in ruleset.effects if each.name == "effect_library")
    food = tuple(replace(each, name="food", value=0) for each in library.reqs if each.kind == "outputtype")
    silent = []
    for kind in (each.name.lower() for each in Effect):
        place = temple.place._replace(line=99_999)
        tried = [replace(temple, type=kind, value=100, reqs=temple.reqs + more, place=place) for more in ((), food)]
        stated = domain_of(replace(ruleset, effects=(*ruleset.effects, *tried))).stated
        silent += [kind] * all((each.source.line, each.cause.argument) != (place.line, "Temple") for each in stated)
    assert silent == []


def test_a_building_flag_stands_for_the_buildings_that_have_it():
    ruleset = load_ruleset(BUNDLED)
    buildings = [
        replace(b, flags=b.flags | {"drill"}) if b.name in ("Temple", "Court") else b for b in ruleset.buildings
    ]
    training = next(each for each in ruleset.effects if each.type == "veteran_build")
    training = replace(
        training, reqs=(replace(training.reqs[0], kind="buildingflag", name="drill"), *training.reqs[1:])
    )
    stated = domain_of(replace(ruleset, buildings=tuple(buildings), effects=(training,))).stated
    assert {each.cause.argument for each in stated if each.effect.predicate == "veteran level"} == {"Temple", "Court"}
