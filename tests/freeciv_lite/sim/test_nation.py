"""Research, governments and rates."""

import csv

import pytest

from freeciv_lite.sim import government, research
from freeciv_lite.sim.state import GOLD, LUXURY, NOBODY, SCIENCE


def test_a_tech_is_learned_when_its_bulbs_are_in_and_the_rest_carry_over(grass):
    player = grass.sim.players[0]
    assert not grass.order("RESEARCH", 0, "Writing") and grass.order("RESEARCH", 0, "Alphabet")
    player["bulbs"] = 30
    grass.advance()
    assert player["knows"][grass.id("techs", "Alphabet")]
    assert (player["bulbs"], player["researching"]) == (30 - 28, NOBODY)


def test_changing_research_forfeits_the_bulbs(grass):
    grass.order("RESEARCH", 0, "Alphabet")
    grass.sim.players[0]["bulbs"] = 20
    grass.order("RESEARCH", 0, "Pottery")
    assert grass.sim.players[0]["bulbs"] == 0


def test_only_the_first_to_learn_philosophy_gets_a_free_tech(grass):
    for player in (0, 1):
        research.learn(grass.sim, player, grass.id("techs", "Philosophy"))
    assert grass.sim.players["n_techs"].tolist() == [2, 1]


@pytest.mark.parametrize("name", ["classic", "civ2civ3"])
def test_techs_cost_what_the_server_charges(field, shared, request, name):
    land = field(request.getfixturevalue(name), "Plains")
    lines = [line for line in (shared / "freeciv" / "tech_costs.tsv").read_text().splitlines() if line[0] != "#"]
    rows = [row for row in csv.DictReader(lines, delimiter="\t") if row["ruleset"] == name]
    assert len(rows) == 87
    for row in rows:
        assert research.cost(land.sim, 0, land.id("techs", row["tech"])) == int(row["bulbs"])


def test_a_revolution_passes_through_anarchy(field, classic):
    land = field(classic, "Grassland", revolentype="FIXED", revolen=3)
    land.city(5, 5)
    assert not land.order("ADOPT", 0, "Monarchy")
    land.teach("Monarchy")
    assert land.order("ADOPT", 0, "Monarchy")
    seen = []
    for _ in range(4):
        seen.append(land.ruleset.governments[land.sim.players[0]["government"]].name)
        land.advance()
    assert seen == ["Anarchy"] * 3 + ["Monarchy"]


def test_rates_stay_within_the_governments_limit(grass):
    government.fit_rates(grass.sim, 0)
    assert grass.sim.players[0]["rates"][GOLD:].tolist() == [40, 0, 60]
    assert not government.can_shift(grass.sim, 0, GOLD, SCIENCE)
    assert not government.can_shift(grass.sim, 0, LUXURY, GOLD)
    assert government.can_shift(grass.sim, 0, SCIENCE, LUXURY)
