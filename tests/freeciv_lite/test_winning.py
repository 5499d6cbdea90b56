"""Winning as the top goal of Freeciv: the ways to win, voyages, and the economy of a long game."""

import re
from collections import Counter

import numpy as np
import pytest

from freeciv_lite.domain.terms import Player
from freeciv_lite.ruleset.paths import BUNDLED
from freeciv_lite.scripts.instructor import Instructor
from freeciv_lite.sim import cities
from freeciv_lite.sim.sampling import strengths, threats
from freeciv_lite.sim.state import NOBODY
from kb.errors import InputError
from reasoner.episode import PlayerSpec, seat, turns
from reasoner.game import Knowledge
from reasoner.goals.actions import Candidates
from reasoner.players.rational import Rational
from reasoner.players.reflective import Reflective
from reasoner.sample import Entity
from tests.lattices import edited, learned

SMALL = {"xsize": 18, "ysize": 18}
CONQUEST, SPACESHIP = "achieve player wins by conquest", "achieve player wins by spaceship"


def seated(basis, length, settings, *commands, seed=3, player=Reflective):
    match, knowledge = basis.game.start(0, seed, length, settings), Knowledge(basis.model, edited(basis, *commands))
    return seat(match, seed, PlayerSpec(player, knowledge, {}), PlayerSpec(Instructor, None, {}))


def played(players, length=10**6):
    return [decision for _, turn in zip(range(length), turns(players), strict=False) for decision in turn]


def test_the_ways_to_win_are_those_of_the_rules(freeciv_data):
    def ways(basis):
        (top,) = basis.lattice.tops
        return {basis.lattice.by_term[link.child].name for link in basis.lattice.below[top] if link.is_way}

    usual = {"maximize player score", "minimize player rival score", CONQUEST}
    assert ways(learned(BUNDLED)) == usual
    assert ways(learned(freeciv_data / "classic")) == usual | {SPACESHIP, "prevent player rival spaceship launched"}


def test_a_short_game_is_played_for_the_score_and_the_trace_says_why():
    players = seated(learned(BUNDLED), 30, {})
    notes = {note for each in played(players) for note in each.notes if note.startswith("victory")}
    assert players[0].stats()["pursues"] == "maximize player score"
    assert notes and all('"maximize player score" is the nearest way to win' in note for note in notes)


@pytest.mark.parametrize(("length", "commands"), [(5000, ()), (200, [["priority", CONQUEST, "10"]])])
def test_it_conquers_a_small_world_if_told_to_or_if_the_last_turn_is_far(length, commands):
    players = seated(learned(BUNDLED), length, SMALL, *commands)
    decisions = played(players, 150)
    assert players[0].match.stats().get("victory") == "conquest" and players[0].match.outcome == "win"
    assert any(CONQUEST in each.goals for each in decisions if each.action.startswith("conquer"))


def test_a_way_that_is_disabled_is_not_pursued():
    players = seated(learned(BUNDLED), 5000, SMALL, ["disable", CONQUEST])
    assert not any(CONQUEST in each.goals for each in played(players, 40))
    assert players[0].stats()["pursues"] == "maximize player score"


def test_a_goal_that_is_added_counts_beside_the_score_and_none_is_linked_among_the_ways():
    basis = learned(BUNDLED)
    lattice = edited(basis, ["add", "maximize city distance"])
    assert Player.SCORE in {link.parent for link in lattice.above[lattice.named("maximize city distance").term]}
    with pytest.raises(InputError, match="only the ways to win"):
        edited(basis, ["link", "achieve player wins", "maximize player treasury"])


def space_age(basis, *commands):
    """Return the players of a game in which mine knows all techs, and has five large cities without factories."""
    players = seated(basis, 400, {}, *commands)
    played(players, 40)
    sim = players[0].match.sim
    sim.players[0]["knows"][: len(sim.ruleset.techs)] = True
    for city in sim.cities_of(0).tolist():
        cities.resize(sim, city, 6)
    sim.review(0)
    return players


def test_told_to_win_by_spaceship_it_builds_what_the_parts_need_and_launches(freeciv_data):
    players = space_age(learned(freeciv_data / "classic"), ["priority", SPACESHIP, "10"], ["forbid", "conquer"])
    orders = [each.action for each in played(players, 150)]
    firsts = [orders.index(each) for each in ("build Factory", "build Space Module", "launch spaceship")]
    assert firsts == sorted(firsts) and "build Apollo Program" in orders
    assert (players[0].match.outcome, players[0].match.stats()["victory"]) == ("win", "space")


def test_a_rivals_launch_turns_the_campaign_on_its_capital(freeciv_data):
    players = seated(learned(freeciv_data / "classic"), 150, {})  # so large a map that no city falls meanwhile
    played(players, 45)
    sim, campaigns = players[0].match.sim, players[0].plans.campaigns
    sim.cities["known"][sim.cities_of(1)] |= 1
    sim.tiles["known"] |= 1

    def share_of_the_capital():
        played(players, 6)
        capital = sim.players[1]["centres"][0]
        return campaigns.stakes.values[campaigns.contests.sites == capital].sum() / campaigns.stakes.values.sum()

    before = share_of_the_capital()
    sim.players[1]["launched"], sim.players[1]["arrival_year"] = True, 9999
    assert before < 0.5 < share_of_the_capital()


def test_it_settles_other_islands_and_each_step_names_its_voyage():
    players = seated(learned(BUNDLED), 110, {"startpos": "single", "landmass": 25, "players": 3}, seed=1)
    sim, home = players[0].match.sim, players[0].match.sim.reachable(0, 1)[0][0]
    steps = [each for each in played(players) if each.notes and each.notes[0].startswith("plan: voyage")]
    assert {each.notes[0].rpartition(" ")[2] for each in steps} >= {"board", "cross", "land"}
    island, is_land = {int(home)}, ~sim.rules["terrains"]["ocean"][sim.tiles["terrain"]]
    while more := {int(t) for t in sim.around[list(island), 1:9].ravel() if t >= 0 and is_land[t]} - island:
        island |= more
    assert len(set(sim.cities["tile"][sim.cities_of(0)].tolist()) - island) >= 2


def test_caravans_pool_shields_in_wonders_and_no_young_unit_is_scrapped(freeciv_data):
    players = seated(learned(freeciv_data / "classic"), 110, {}, ["forbid", "conquer"], seed=4)
    decisions, units = played(players), players[0].match.sim.units
    assert Counter(each.action.partition(" (")[0] for each in decisions)["help build"] >= 3
    for each in (each for each in decisions if each.action == "disband" and "shield stock" in each.goals[0]):
        assert each.turn - units["born"][int(each.actor.split()[-1])] >= 20


@pytest.mark.parametrize("player", [Rational, Reflective])
def test_a_revolution_is_not_begun_again_and_again(freeciv_data, player):
    players = seated(learned(freeciv_data / "classic"), 130, {"players": 1, "techlevel": 40, **SMALL}, player=player)
    adopted = [each.turn for each in played(players) if each.action.startswith("adopt")]
    assert 1 <= len(adopted) <= 6 and np.count_nonzero(np.diff(adopted) < 6) <= 1


def test_where_settlers_cost_two_citizens_it_expands_at_once_and_soon_leaves_its_first_government(freeciv_data):
    players = seated(learned(freeciv_data / "civ2civ3"), 200, {"players": 1})
    opening = [each.action for each in played(players, 15) if each.action.startswith("build")]
    assert "build Settlers" in opening[:3]
    played(players, 65)
    stats = players[0].match.stats()
    assert stats["cities"] >= 14 and stats["government"] != "Despotism"


def test_a_warship_is_no_threat_to_a_city(freeciv_data):
    sim = learned(freeciv_data / "classic").game.start(0, 1, 10, {}).sim
    kinds = [next(unit.id for unit in sim.ruleset.units if unit.name == name) for name in ("Frigate", "Knights")]
    assert strengths(sim, "attack")[kinds].tolist() == [8, 4] and threats(sim)[kinds].tolist() == [0, 4]


def test_an_empty_city_is_easy_prey_only_for_the_units_that_are_near():
    players = seated(learned(BUNDLED), 200, {})
    played(players, 20)
    match = players[0].match
    sim, tile = match.sim, int(match.sim.cities["tile"][match.sim.cities_of(1)[0]])
    for unit in sim.units_on(tile):
        cities.remove_unit(sim, unit)
    sim.players["peace"][:2], sim.players["met"][:2] = 0, (0b10, 0b01)
    soldier = int((sim.rules["unit_types"]["attacks"] & sim.rules["unit_types"]["conquers"]).argmax())
    beside = next(each for each in sim.around[tile, 1:9] if sim.tiles["occupant"][each] == NOBODY)
    near, far = (sim.add_unit(0, soldier, at, NOBODY, 0) for at in (beside, sim.cities["tile"][sim.cities_of(0)[0]]))
    sim.cities["known"] |= 1
    sim.renew_sight()
    contests = match.contests()
    against = match.strengths(contests.only(np.flatnonzero(contests.sites == tile).tolist()))
    assert against[Entity("unit", near)] > 5 * against[Entity("unit", far)] > 0


def test_a_nation_that_has_lost_its_cities_is_hunted_down():
    players = seated(learned(BUNDLED), 200, SMALL, ["priority", CONQUEST, "10"])
    sim, steps = players[0].match.sim, []
    while not len(players[0].match.contests().sites) or len(sim.cities_of(0)) < 6:
        played(players, 2)
    for unit in sim.units_of(1)[sim.units["home"][sim.units_of(1)] != NOBODY].tolist():
        cities.remove_unit(sim, unit)
    for city in sim.cities_of(1).tolist():
        cities.destroy(sim, city)
    assert len(sim.units_of(1))
    while players[0].match.outcome is None and players[0].match.turn < 120:  # the rival's units stay where they are
        steps += [note for each in players[0].play() for note in each.notes]
        players[0].match.advance()
    assert players[0].match.stats().get("victory") == "conquest"
    assert any(note.startswith("plan: campaign against the unit at") for note in steps)


def test_war_is_declared_when_a_force_is_about_to_arrive_and_several_cities_are_attacked_at_once():
    players = seated(learned(BUNDLED), 200, {}, ["priority", CONQUEST, "10"])
    sim, campaigns, fronts, declared = players[0].match.sim, players[0].plans.campaigns, 0, []
    sim.players["peace"][:2] = 0b10, 0b01
    for _, decisions in zip(range(110), turns(players), strict=False):
        out = [each for each in campaigns.running.values() if each.is_out]
        declared += [bool(out) for each in decisions if each.action.startswith("declare war")]
        fronts = max(fronts, len(out))
    assert declared and all(declared) and fronts >= 2


def test_cities_at_their_size_limit_build_what_raises_it_and_grow_on(freeciv_data):
    players = seated(learned(freeciv_data / "classic"), 150, {"players": 1, **SMALL})
    played(players, 60)
    sim = players[0].match.sim
    sim.players[0]["knows"][[tech.id for tech in sim.ruleset.techs if tech.name == "Construction"]] = True
    for city in sim.cities_of(0)[:6].tolist():
        cities.resize(sim, city, 8 - int(sim.cities["size"][city]))
    sim.review(0)
    orders = [each for each in played(players) if each.action == "build Aqueduct"]
    assert any("food surplus" in each.purpose for each in orders) and (sim.cities["size"][sim.cities_of(0)] > 8).any()


def test_it_takes_cities_overseas_with_units_that_its_ships_can_carry(freeciv_data):
    islands = {"startpos": "single", "landmass": 30, "xsize": 24, "ysize": 24, "techlevel": 12}
    players = seated(learned(freeciv_data / "civ2civ3"), 200, islands, ["priority", CONQUEST, "10"])
    match, named = players[0].match, {unit.name: unit.id for unit in players[0].match.sim.ruleset.units}
    assert match.ferries.holds[[named["Horsemen"], named["Chariot"]], named["Trireme"]].tolist() == [2, 0]
    plans = players[0].plans
    for decisions in turns(players):
        ashore = (each for each in plans.voyages.passages if match.can_act(each) and not match.carrier_of(each))
        assert {each for each in ashore if "conquer" in plans.voyages.passages[each].aim} <= plans.enlisted()
        if any(each.action.startswith("conquer") for each in decisions):
            break
    assert match.turn < 200 and any(each.action.startswith("conquer") for each in decisions)
    assert players[0].stats()["passengers landed"] > 0


def test_no_ship_is_made_for_a_job_on_land(freeciv_data):
    players = seated(learned(freeciv_data / "civ2civ3"), 200, {"players": 1, "techlevel": 70, "landmass": 30})
    me, sim, seen = players[0], players[0].match.sim, 0
    transport = me.actions.phrases.index("build Transport")
    played(players, 25)
    for city in (Entity("city", each) for each in me.match.ferries.ports().tolist()):
        types = np.array([transport, me.actions.phrases.index("build Engineers")])
        jobs = me.appraise(city, Candidates(types, np.full(2, NOBODY), np.zeros(2))).jobs
        seen += 1 in jobs
        assert 0 not in jobs or sim.rules["terrains"]["ocean"][sim.tiles["terrain"][jobs[0].action.target]]
    assert seen


def test_a_long_order_is_thought_over_but_not_for_a_wonder_that_another_city_is_building(freeciv_data):
    players = seated(learned(freeciv_data / "classic"), 200, {"players": 1, "techlevel": 30})
    builders, changes = {}, 0
    for each in played(players, 70):
        if each.notes and (better := re.match('"(.*)" has become far better', each.notes[0])):
            changes += 1
            action = players[0].actions.phrases.index(better[1])
            others = (order for city, order in builders.items() if city != each.actor)
            assert not (
                players[0].actions.unique[action] and (better[1], True) in ((o, t < each.turn) for o, t in others)
            )
        if each.action.startswith("build"):
            builders[each.actor] = each.action, each.turn
    assert changes


def test_a_wonder_that_is_nearly_done_is_not_dropped_for_settlers(freeciv_data):
    players = seated(learned(freeciv_data / "classic"), 200, {"players": 1, "techlevel": 10})
    me, sim = players[0], players[0].match.sim
    played(players, 15)
    city = Entity("city", int(sim.cities_of(0)[0]))
    cities.resize(sim, city.id, 3)
    legal = me.match.options(city).types
    wonder = int(legal[me.actions.unique[legal]][0])
    assert me.pursue(city, wonder)
    me.match.advance()  # within one turn, changing back would waste nothing
    me.match.advance()
    sim.cities["shield_stock"][city.id] = sim.cities["before_change"][city.id] = me.effects.costs[wonder] - 1
    me.state.forget()
    types = np.array([wonder, me.actions.phrases.index("build Settlers")])
    values = me.appraise(city, Candidates(types, np.full(2, NOBODY), np.zeros(2))).values
    assert values[1] < -10 < values[0]


def test_passages_that_take_longer_than_measured_make_later_ones_seem_longer():
    players = seated(learned(BUNDLED), 110, {"startpos": "single", "landmass": 25, "players": 3}, seed=1)
    voyages = players[0].plans.voyages
    assert any(each.turns for _ in turns(players) for each in voyages.passages.values())
    assert voyages.delay == 1
    players[0].match.sim.game["turn"] += 3 * round(voyages.patience)  # nobody has come for the passengers meanwhile
    voyages.review(lambda _: True)
    assert voyages.delay > 1.5
