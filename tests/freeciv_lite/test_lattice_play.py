"""The rational and the reflective player on the bundled ruleset, and the previews that they rest on."""

import random
import re
import shutil
from functools import cache
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest

from freeciv_lite.domain.actions import Order, Verb
from freeciv_lite.game import Freeciv
from freeciv_lite.ruleset.paths import BUNDLED
from freeciv_lite.scripts.instructor import Instructor
from reasoner.episode import Entrant, retrace, seat, turns
from reasoner.game import Knowledge, Options, Study
from reasoner.lattice.compile import compile_lattice
from reasoner.lattice.edits import Edit, apply
from reasoner.players.legal import Legal
from reasoner.players.rational import Rational
from reasoner.players.reflective import Reflective
from reasoner.players.scene import Scene
from reasoner.sample import Action, Entity

both = pytest.mark.parametrize("player", [Rational, Reflective])
ALONE = {"players": 1}


@cache
def learned(folder):
    game = Freeciv(folder, {})
    model = game.learn(Study({"experiments": 0}, lambda *_: None))
    return SimpleNamespace(game=game, domain=game.domain, model=model, lattice=compile_lattice(game.domain, model))


def play(basis, player, length=40, disabled=None):
    lattice = basis.lattice
    if disabled:
        lattice = apply(basis, lattice, Edit("disable", (lattice.named(disabled).term,)))
    match = basis.game.start(0, 7, length, ALONE)
    entrant = Entrant(player, Knowledge(basis.model, lattice), {})
    return match, [decision for turn in turns(seat(match, 7, entrant)) for decision in turn]


def rewritten(folder, change):
    shutil.copytree(BUNDLED, folder)
    for file in folder.glob("*.ruleset"):
        file.write_text("\n".join(map(change, file.read_text().splitlines())) + "\n")
    return folder


@pytest.fixture(scope="module")
def scrambled(tmp_path_factory):
    """The bundled ruleset with a meaningless name for each tech, unit, building, government, terrain and extra."""
    rules, rng = learned(BUNDLED).game.ruleset, random.Random(0)
    things = (*rules.techs, *rules.units, *rules.buildings, *rules.governments, *rules.terrains, *rules.extras)
    names = {thing.name: "".join(rng.choices("bcdfgklmnp", k=9)).title() for thing in things}
    names.pop("Sea")  # a class of unit has this name too

    def scramble(line):
        keywords = re.match(r'\s*(flags|roles|\w*causes|class|category|compat_special)\b|.*(Flag|Class)"', line)
        return line if keywords else re.sub(r'"([^"]*)"', lambda found: f'"{names.get(found[1], found[1])}"', line)

    return learned(rewritten(tmp_path_factory.mktemp("rules") / "scrambled", scramble))


@pytest.fixture(scope="module")
def changed(tmp_path_factory):
    """The bundled ruleset in which Scouts found cities, and Settlers do not."""
    swaps = {
        "[unit_settlers]": {'"Cities", ': "", '"CitiesStartUnit"': '""'},
        "[unit_scouts]": {"flags = ": 'flags = "Cities", ', "roles = ": 'roles = "CitiesStartUnit", '},
    }
    section = [""]

    def change(line):
        section[0] = line if line.startswith("[") else section[0]
        for old, new in swaps.get(section[0], {}).items():
            line = line.replace(old, new)
        return line

    return learned(rewritten(tmp_path_factory.mktemp("rules") / "changed", change))


def test_each_player_beats_the_one_before_it():
    legal, rational, reflective = (play(learned(BUNDLED), each, 60)[0].score for each in (Legal, Rational, Reflective))
    assert 3 * legal < rational < reflective


@both
def test_scrambled_names_are_played_as_well(scrambled, player):
    match, decisions = play(scrambled, player)
    assert not any(name in repr(decisions) for name in ("Settlers", "Irrigation", "Workers"))
    assert match.score >= 0.9 * play(learned(BUNDLED), player)[0].score


@both
def test_a_changed_rule_changes_the_lattice_and_the_play(changed, player):
    def made(basis):
        return {each.action for each in play(basis, player, 20)[1]} & {"build Settlers", "build Scouts"}

    below_cities = {link.child.argument for link in changed.lattice.below[changed.lattice.named("player cities").term]}
    assert below_cities & {"Scouts", "Settlers"} == {"Scouts"}
    assert (made(learned(BUNDLED)), made(changed)) == ({"build Settlers"}, {"build Scouts"})


@both
@pytest.mark.parametrize(("goal", "words"), [("unit is Settlers", "build Settlers"), ("tile has Mine", "make Mine")])
def test_a_disabled_goal_stops_its_actions(player, goal, words):
    assert any(words in each.action for each in play(learned(BUNDLED), player)[1])
    assert not any(words in each.action for each in play(learned(BUNDLED), player, disabled=goal)[1])


@both
def test_traces_are_faithful(player):
    basis = learned(BUNDLED)
    names = {term: goal.name for term, goal in basis.lattice.by_term.items()}
    links = {(names[link.child], names[link.parent]) for link in basis.lattice.links if link.kind == "subgoal"}
    decisions = play(basis, player, 12)[1]
    assert all(set(pairwise(each.goals)) <= links and each.goals[-1] == "maximize player score" for each in decisions)
    for leaf in {each.goals[0] for each in decisions}:
        assert f"'{leaf}'" not in repr(play(basis, player, 12, leaf)[1])


def test_looking_ahead_leaves_the_game_as_it_is():
    basis = learned(BUNDLED)
    match, _ = play(basis, Reflective, 60)
    *_, replayed = retrace(basis.game.start(0, 7, 60, ALONE), [match.history])
    for entity, table in match.sample().tables.items():
        assert np.array_equal(table.values, replayed.sample().tables[entity].values)


def test_a_preview_shows_what_then_happens():
    match = learned(BUNDLED).game.start(0, 7, 30, ALONE)
    for _ in zip(range(29), turns(seat(match, 7, Entrant(Instructor, None, {}))), strict=False):
        pass
    match.advance()
    city = Entity("city", int(match.sim.cities_of(0)[0]))
    actions = [Action(match.type_of[Order(Verb.FAVOUR, choice)], city) for choice in (0, 1, 2, 0)]
    match.act(actions[-1])
    seen = []
    for action in actions[1:]:
        (changes,) = match.preview(city, Options(np.array([action.type]), np.array([-1]))).changes
        before = [Scene(match).column(term).sum() for term in match.previewed]
        assert match.act(action)
        seen.append([Scene(match).column(term).sum() - was for term, was in zip(match.previewed, before, strict=True)])
        assert changes.tolist() == seen[-1]
    assert np.any(seen)


def test_a_claimed_site_rules_out_its_neighbours():
    match = learned(BUNDLED).game.start(0, 7, 5, ALONE)
    settlers, found = Entity("unit", 0), np.array([match.type_of[Order(Verb.FOUND_CITY)]])
    nearest = int(match.prospects(settlers, found, []).targets[0])
    others = match.prospects(settlers, found, [Action(int(found[0]), settlers, nearest)]).targets
    assert match.sim.distances(nearest, others).min() == match.sim.setup.citymindist


def test_no_site_is_found_where_the_land_in_reach_is_just_as_large_as_a_first_search(monkeypatch):
    match = learned(BUNDLED).game.start(0, 7, 5, ALONE)
    match.sim.tiles["crowded"] = 1
    monkeypatch.setattr("freeciv_lite.foresight.NEAR", len(match.sim.reachable(0, len(match.sim.tiles))[0]))
    assert not len(match.prospects(Entity("unit", 0), np.array([match.type_of[Order(Verb.FOUND_CITY)]]), []).targets)
