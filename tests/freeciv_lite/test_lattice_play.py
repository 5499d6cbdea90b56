"""The rational and the reflective player on the bundled ruleset, and the previews that they rest on."""

import random
import re
import shutil
from unittest.mock import patch

import numpy as np
import pytest

from freeciv_lite.domain.actions import Order, Verb
from freeciv_lite.domain.terms import City, Flag, Player
from freeciv_lite.game import Freeciv
from freeciv_lite.ruleset.paths import BUNDLED
from freeciv_lite.scripts.instructor import Instructor
from freeciv_lite.sim import cities, government
from reasoner.episode import PlayerSpec, retrace, seat, turns
from reasoner.game import Knowledge, Options
from reasoner.goals.actions import Candidates
from reasoner.goals.state import StateView
from reasoner.lattice.edits import Edit, apply
from reasoner.players.legal import Legal
from reasoner.players.rational import Rational
from reasoner.players.reflective import Reflective
from reasoner.sample import Action, Entity
from tests.lattices import edited, learned

both = pytest.mark.parametrize("player", [Rational, Reflective])
ALONE = {"players": 1}


def play(basis, player, length=40, disabled=None):
    lattice = basis.lattice
    if disabled:
        lattice = apply(basis, lattice, Edit("disable", (lattice.named(disabled).term,)))
    match = basis.game.start(0, 7, length, ALONE)
    spec = PlayerSpec(player, Knowledge(basis.model, lattice), {})
    return match, [decision for turn in turns(seat(match, 7, spec)) for decision in turn]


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
def recycling(tmp_path_factory):
    """The bundled ruleset in which a disbanded unit leaves its city shields."""
    folder = tmp_path_factory.mktemp("rules") / "recycling"
    return learned(rewritten(folder, lambda line: line.replace('"Home City"', '"Recycle Unit"')))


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


@pytest.mark.parametrize(
    ("player", "goal", "words"),
    [
        (Rational, "unit is Settlers", "build Settlers"),
        (Reflective, "unit is Settlers", "build Settlers"),
        (Rational, "tile has Mine", "make Mine"),
        (Reflective, "tile has Irrigation", "make Irrigation"),
    ],
)
def test_a_disabled_goal_stops_its_actions(player, goal, words):
    assert any(words in each.action for each in play(learned(BUNDLED), player, 60)[1])
    assert not any(words in each.action for each in play(learned(BUNDLED), player, 60, goal)[1])


def test_looking_ahead_leaves_the_game_as_it_is():
    basis = learned(BUNDLED)
    match, _ = play(basis, Reflective, 60)
    *_, replayed = retrace(basis.game.start(0, 7, 60, ALONE), [match.history])
    for entity, table in match.sample().tables.items():
        assert np.array_equal(table.values, replayed.sample().tables[entity].values)


def test_a_preview_shows_what_then_happens():
    match = learned(BUNDLED).game.start(0, 7, 30, ALONE)
    for _ in zip(range(29), turns(seat(match, 7, PlayerSpec(Instructor, None, {}))), strict=False):
        pass
    match.advance()
    city = Entity("city", int(match.sim.cities_of(0)[0]))
    actions = [Action(match.type_of[Order(Verb.FAVOUR, choice)], city) for choice in (0, 1, 2, 0)]
    match.act(actions[-1])
    seen = []
    for action in actions[1:]:
        (changes,) = match.preview(city, Options(np.array([action.type]), np.array([-1]))).changes
        before = [StateView(match).column(term).sum() for term in match.previewed]
        assert match.act(action)
        seen.append(
            [StateView(match).column(term).sum() - was for term, was in zip(match.previewed, before, strict=True)]
        )
        for term, foreseen, found in zip(match.previewed, changes, seen[-1], strict=True):
            assert foreseen == pytest.approx(found, abs=1.0 if term in (Player.SCIENCE, Player.INCOME) else 0)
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
    monkeypatch.setattr("freeciv_lite.foresight.prospects.NEAR", len(match.sim.reachable(0, len(match.sim.tiles))[0]))
    assert not len(match.prospects(Entity("unit", 0), np.array([match.type_of[Order(Verb.FOUND_CITY)]]), []).targets)


def after(length, last_turn=100):
    """Return the reflective player, in the middle of a game and before its turn."""
    basis = learned(BUNDLED)
    spec = PlayerSpec(Reflective, Knowledge(basis.model, basis.lattice), {})
    (player,) = seat(basis.game.start(0, 7, last_turn, ALONE), 7, spec)
    for _ in range(length):
        list(player.play())
        player.match.advance()
    return player


def action_of(match, phrase):
    return next(number for number, kind in enumerate(match.domain.actions) if kind.term.phrase == phrase)


def test_the_numbers_of_every_trace_add_up_to_its_value(recycling):
    decisions = play(recycling, Reflective, 60)[1]
    assert any("what it gives up" in dict(each.numbers) for each in decisions)
    for decision in decisions:
        numbers = dict(decision.numbers)
        divisor = numbers.pop("divided by turns", 1)
        assert sum(numbers.values()) / divisor == pytest.approx(decision.value, abs=1e-6)


@pytest.mark.parametrize(("size", "shields", "wanted"), [(1, 200, City.FOOD_SURPLUS), (3, 0, City.SHIELD_SURPLUS)])
def test_a_city_that_builds_settlers_wants_the_supply_that_they_wait_for(size, shields, wanted):
    player = after(6)
    city, order = next((actor, order) for actor, order in player.orders.items() if actor.type == "city")
    assert order.action == action_of(player.match, "build Settlers")
    cities.resize(player.match.sim, city.id, size - 1)
    player.match.sim.cities["shield_stock"][city.id] = shields
    player.state.forget()
    factors = player.supplies.factors(city, order.action)
    assert max(factors, key=factors.get) == wanted


def test_only_the_reflective_player_directs_governors_and_disbands_and_that_only_near_the_end(recycling):
    rational, reflective = (play(recycling, each, 60)[1] for each in (Rational, Reflective))
    assert not any(each.action.startswith(("favour", "disband")) for each in rational)
    assert {"favour food", "favour shields"} <= {each.action for each in reflective}
    assert min(each.turn for each in reflective if each.action == "disband") >= 30


def test_a_tech_that_ends_a_unit_in_use_is_charged_for_it():
    player = after(6)
    match, units = player.match, player.match.sim.ruleset.units
    unit = next(each for each in units if each.buildable and not each.reqs and each.obsolete_by >= 0)
    (need,) = units[unit.obsolete_by].reqs
    player.projects.note_choice(action_of(match, f"build {unit.name}"), 1.0)
    assert player.projects.closed()[match.type_of[Order(Verb.RESEARCH, need.value)]] > 1
    city = int(match.sim.cities_of(0)[0])
    assert match.sim.buildable(city)[unit.id]
    match.sim.players[0]["knows"][need.value] = True
    assert not match.sim.buildable(city)[unit.id]


def test_sites_are_previewed_under_the_government_that_ends_a_revolution():
    match = after(6).match
    city, found = Entity("city", int(match.sim.cities_of(0)[0])), np.array([match.type_of[Order(Verb.FOUND_CITY)]])
    sites = Options(*match.prospects(city, found, [])[:2])
    before = match.preview(city, sites).changes
    government.revolt(match.sim, 0, int(match.sim.players[0]["government"]))
    assert match.sim.players[0]["government"] == match.sim.rules["anarchy"]
    assert before[:, match.previewed.index(Player.SCIENCE)].any()
    assert np.array_equal(match.preview(city, sites).changes, before)


def test_a_revolution_to_the_same_government_is_previewed_as_the_loss_that_it_is():
    match = after(20).match
    present = int(match.sim.players[0]["government"])
    options = Options(np.array([match.type_of[Order(Verb.ADOPT, present)]]), np.array([-1]))
    preview = match.preview(Entity("player", 0), options)
    assert np.allclose(preview.changes, 0)
    assert preview.meanwhile[0, match.previewed.index(Player.SCIENCE)] < 0


def test_a_long_game_is_not_reckoned_to_compound_for_ever():
    player = after(0, last_turn=500)
    assert player.valuation.turns_left == 100
    player.match.sim.game["turn"] = 441
    assert player.valuation.turns_left == 60


def play_edited(player, edit, length):
    basis = learned(BUNDLED)
    match = basis.game.start(0, 7, length, ALONE)
    spec = PlayerSpec(player, Knowledge(basis.model, apply(basis, basis.lattice, edit)), {})
    return match, [decision for turn in turns(seat(match, 7, spec)) for decision in turn]


@both
@pytest.mark.parametrize("share", [0.4, 0.5])
def test_a_balance_of_two_rates_is_kept_by_decisions_that_say_so(player, share):
    match, decisions = play_edited(player, Edit("balance", (Player.SCIENCE_RATE, Player.TAX_RATE), number=share), 10)
    science, tax = (StateView(match).value(rate) for rate in (Player.SCIENCE_RATE, Player.TAX_RATE))
    assert science / (science + tax) == pytest.approx(share, abs=0.06)
    assert "to keep the balance" in next(each.purpose for each in decisions if each.action == "shift science to tax")


def test_shields_are_for_what_that_city_is_building_and_a_purchase_is_named():
    orders, checked = {}, 0
    for each in play(learned(BUNDLED), Reflective, 40)[1]:
        verb, _, thing = each.action.partition(" ")
        if verb == "build":
            orders[each.actor] = thing
        elif verb == "buy" or (each.action == "favour shields" and "maximize city shield stock" in each.goals):
            assert f"for the {orders[each.actor]} that it is building" in each.purpose
            assert thing in ("shields", orders[each.actor])
            checked += 1
        elif verb in ("make", "found"):  # a tile's yield goes to no order that the player knows of
            assert not re.search(r"for the .* is building", each.purpose)
            checked += 1
    assert checked > 5


def test_without_previews_it_plays_from_its_learned_effects():
    basis = learned(BUNDLED)
    match = basis.game.start(0, 7, 60, ALONE)
    with patch.object(type(match), "preview", side_effect=AssertionError):
        list(turns(seat(match, 7, PlayerSpec(Reflective, Knowledge(basis.model, basis.lattice), {"previews": False}))))
    assert match.score > 0.8 * play(basis, Rational, 60)[0].score


def test_a_defender_counts_only_against_a_threat_and_that_is_remembered_for_a_while():
    player = after(6)
    match, city = player.match, next(actor for actor in player.orders if actor.type == "city")
    soldier = next(unit for unit in match.sim.ruleset.units if unit.attack and unit.buildable and not unit.reqs)
    build = Candidates(np.array([action_of(match, f"build {soldier.name}")]), np.array([-1]), np.zeros(1))

    def worth(turns_later, threat):
        match.sim.game["turn"] += turns_later
        player.state.forget()
        player.state.column(City.THREAT)[:] = threat
        player.hazards.watch()
        parts = player.appraise(city, build).contributions(0)
        return sum(part.worth for part in parts if part.goal == City.DEFENSE)

    assert [worth(0, 0) > 0, worth(0, 4) > 0, worth(3, 0) > 0, worth(40, 0) > 0] == [False, True, True, False]


def defence_met(player, city, unit):
    """Return how much of a threat building a unit would meet, for each point of its defence."""
    build = Candidates(np.array([action_of(player.match, f"build {unit.name}")]), np.array([-1]), np.zeros(1))
    prediction = player.appraise(city, build).prediction
    return prediction.changes[0, player.effects.shown.index(City.DEFENSE)] / unit.defense / unit.hitpoints


def soldiers_of(match):
    soldiers = (unit for unit in match.sim.ruleset.units if unit.attack and unit.buildable and not unit.unit_class)
    return sorted(soldiers, key=lambda unit: unit.defense * unit.hitpoints)


def test_against_a_great_threat_a_strong_defender_counts_for_more_than_its_strength_but_only_if_it_comes_soon():
    player = after(6)
    match, city = player.match, next(actor for actor in player.orders if actor.type == "city")
    weak, *_, strong = soldiers_of(match)
    player.state.column(City.THREAT)[:] = 100
    player.hazards.watch()
    late = defence_met(player, city, strong)
    match.sim.cities["kept_shields"][city.id] = strong.build_cost
    assert defence_met(player, city, strong) > max(1.5 * defence_met(player, city, weak), 1.15 * late) > 0


def test_a_city_that_has_seen_no_enemy_wants_a_defender_once_others_have():
    player = after(25)
    threatened, *_, safe = (actor for actor in player.match.actors() if actor.type == "city")
    weak, *_ = soldiers_of(player.match)
    player.state.column(City.DEFENSE)[:] = 0
    assert defence_met(player, safe, weak) == 0
    player.state.column(City.THREAT)[player.state.row(threatened)] = 2
    player.hazards.watch()
    assert 0 < defence_met(player, safe, weak) < defence_met(player, threatened, weak)


def test_a_city_in_danger_counts_its_defence_by_what_a_city_is_worth():
    player = after(25)
    city, column = next(actor for actor in player.orders if actor.type == "city"), player.network.index[City.DEFENSE]
    calm, alarmed = (player.valuation.values(city, alarms).full[0, column] for alarms in ([], [Flag.HELD]))
    a_city = player.valuation.holdings("city") / len(player.match.sim.cities_of(0))
    assert alarmed - player.parameters.alarm**0.5 * calm > 0.03 * a_city > 0


def test_a_city_whose_wonder_another_has_built_loses_nothing_by_changing_to_the_next():
    player = after(6)
    match, city = player.match, next(actor for actor in player.orders if actor.type == "city")
    sim, builds = match.sim, match.options(city)
    wonder = int(sim.rules["buildings"]["great_wonder"].argmax())
    record = sim.cities[city.id]
    record["item"] = record["changed_from"] = sim.tables.n_units + wonder
    record["shield_stock"] = record["before_change"] = 500
    sim.game["ever_built"][wonder] = sim.game["standing"][wonder] = True
    units = np.array([kind for kind in builds.types if match.orders[kind].verb is Verb.BUILD_UNIT])
    changes = match.preview(city, Options(units, np.full(len(units), -1))).changes
    assert not changes[:, match.previewed.index(City.SHIELD_STOCK)].any()


def test_in_a_revolution_research_is_previewed_at_the_pace_that_will_follow():
    match = after(30).match
    me, sim = Entity("player", 0), match.sim
    techs = np.array([kind for kind in match.options(me).types if match.orders[kind].verb is Verb.RESEARCH])
    before = match.preview(me, Options(techs, np.full(len(techs), -1))).pace
    sim.players["next_government"][0], sim.players["government"][0] = sim.players["government"][0], sim.rules["anarchy"]
    sim.review(0)
    assert match.preview(me, Options(techs, np.full(len(techs), -1))).pace == pytest.approx(before, rel=0.35)
    assert before > 3


def test_an_actor_is_worth_less_to_make_while_others_of_its_kind_stand_idle():
    player = after(12)
    city, (order, *_) = next((each, order) for each, order in player.orders.items() if each in player.planned_jobs)
    build = Candidates(np.array([order]), np.array([-1]), np.zeros(1))
    player.appraiser.idle.clear()
    (alone,) = player.appraise(city, build).sequels
    player.appraiser.idle[player.actions.makes[order]] = 2
    assert player.appraise(city, build).sequels[0] == pytest.approx(0.7225 * alone) and alone > 0


def war(game, length, *edits):
    """Return a short game against the instructor on a small map, and my decisions."""
    basis, match = learned(BUNDLED), game.start(0, 3, length, {"players": 2, "xsize": 18, "ysize": 18})
    lattice = edited(basis, *edits)
    players = seat(
        match, 3, PlayerSpec(Reflective, Knowledge(basis.model, lattice), {}), PlayerSpec(Instructor, None, {})
    )
    return match, [decision for turn in turns(players) for decision in turn]


def test_with_overwhelming_soldiers_it_campaigns_unasked_and_each_step_names_its_plan(tmp_path):
    game = Freeciv(rewritten(tmp_path / "giants", lambda line: re.sub(r"^(attack\s*=) 1\b", r"\1 30", line)), {})
    steps = [each for each in war(game, 60)[1] if each.plan]
    assert {"go", "conquer"} <= {each.action.split()[0] for each in steps}
    plans = ("\n".join(each.notes[:2]) for each in steps)
    assert all(re.match("(plan: voyage .*\n)?plan: campaign against the (city|unit) at", each) for each in plans)
    assert all(each.goals[-1] == "achieve player wins" for each in steps)
    assert not [each for each in war(game, 60, ["forbid", "conquer"])[1] if "campaign" in each.purpose]


def test_told_to_take_the_enemys_cities_it_does():
    goal, game = "minimize player enemy cities", learned(BUNDLED).game
    _, decisions = war(game, 80, ["priority", "achieve player wins by conquest", "10"])
    taken = [each for each in decisions if each.action.startswith("conquer")]
    assert len(taken) >= 3 and all(goal in each.goals for each in taken[-3:])
    assert any("to join the campaign" in each.purpose for each in decisions if each.action.startswith("build"))
