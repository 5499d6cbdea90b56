"""Faults to plant in rulesets and VGDL games, each by changing or adding a line or two, as a designer's slip would."""

import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from freeciv_lite.game import Freeciv
from freeciv_lite.ruleset.model import Place, Requirement, Ruleset
from gvgp_games.vgdl.description import Level
from gvgp_games.vgdl.game import VgdlGame

LENIENT = {"slips": "tolerate"}  # a changed copy of a published game is not forgiven its slips otherwise


class Fault(NamedTuple):
    sort: str
    kind: str  # of the finding that should report it
    edits: dict[Place, str]  # the new text of some lines
    lines: Sequence[Place] = ()  # any of which is right to report, after the edits; by default those changed


def line_at(place: Place) -> str:
    return place.file.read_text().split("\n")[place.line - 1]


def plant(fault: Fault) -> None:
    for place, text in sorted(fault.edits.items(), reverse=True):
        lines = place.file.read_text().split("\n")
        lines[place.line - 1] = text
        place.file.write_text("\n".join(lines))


def _below(place: Place, lines: int = 1) -> Place:
    return Place(place.file, place.line + lines)


def _also(sort: str, kind: str, first: Requirement, row: str) -> Fault:
    """Return a fault that adds a row to a table of requirements."""
    return Fault(sort, kind, {first.place: f"{line_at(first.place)}\n{row}"}, [_below(first.place)])


def _new_effect(sort: str, kind: str, rules: Ruleset, effect: str, value: int, *rows: str) -> Fault:
    """Return a fault that adds an effect. A dead one is at fault in its last row, and any other in its value."""
    last = max((one for one in rules.effects if one.place.file.name == "effects.ruleset"), key=lambda one: one.place)
    head = ["[effect_planted]", f'type = "{effect}"', f"value = {value}", 'reqs = { "type", "name", "range", "present"']
    text = "\n".join([*head, *rows, "}", line_at(last.place)])
    return Fault(sort, kind, {last.place: text}, [_below(last.place, 3 + len(rows) if kind == "dead-rule" else 2)])


def ruleset_faults(path: Path, rng: random.Random) -> Iterator[Fault]:
    """Yield one fault of each sort."""
    rules = Freeciv(path, {}).ruleset
    yield from _out_of_reach(rules, rng)
    yield from _out_of_scale(rules, rng)
    yield from _never_firing(rules, rng)
    refund = ('"Action", "Recycle Unit", "Local", TRUE', f'"Tech", "{rng.choice(rules.techs).name}", "Player", TRUE')
    yield _new_effect("disbanding pays", "dominant", rules, "Unit_Shield_Value_Pct", rng.randint(50, 70), *refund)
    yield _new_effect(
        "units cheaper than their refund", "dominant", rules, "Unit_Build_Cost_Pct", -rng.randint(50, 70), refund[1]
    )
    yield _new_effect(
        "buying and selling pays", "dominant", rules, "Building_Buy_Cost_Pct", -rng.randint(55, 80), refund[1]
    )


def _out_of_reach(rules: Ruleset, rng: random.Random) -> Iterator[Fault]:
    tech = rng.choice([one for one in rules.techs if one.researchable and one.reqs])
    yield Fault("a tech needs Never", "unreachable", {tech.place_of("req2"): 'req2 = "Never"'})
    root = f'root_req = "{tech.name}"\n{line_at(tech.place_of("req1"))}'
    yield Fault("a tech is its own root", "unreachable", {tech.place_of("req1"): root})
    state = rng.choice([one for one in rules.governments if one.reqs])
    yield _also("a government needs itself", "unreachable", state.reqs[0], f'"Gov", "{state.name}", "Player"')
    stacked = [(one, need) for one in rules.buildings for need in one.reqs if need.kind == "building" and need.present]
    for upper, need in (
        rng.sample([pair for pair in stacked if rules.buildings[pair[1].value].reqs], 1) if stacked else ()
    ):
        row = f'"Building", "{upper.name}", "City"'
        yield _also("two buildings need each other", "unreachable", rules.buildings[need.value].reqs[0], row)
    building = rng.choice([one for one in rules.buildings if one.reqs and one.reqs[0].kind == "tech"])
    tech = rules.techs[building.reqs[0].value]
    table = f'research_reqs = {{ "type", "name", "range"\n"Building", "{building.name}", "Player"\n}}'
    if not tech.research_reqs:
        place = tech.place_of("req1")
        yield Fault(
            "a tech needs its own building", "unreachable", {place: f"{table}\n{line_at(place)}"}, [_below(place)]
        )
    unit = rng.choice([one for one in rules.units if one.buildable and one.reqs and one.attack])
    older = [one for one in rules.units if one.buildable and not one.reqs and one.obsolete_by != unit.id]
    yield Fault(
        "obsolete on arrival",
        "unreachable",
        {unit.place_of("obsolete_by"): f'obsolete_by = "{rng.choice(older).name}"'},
    )


def _out_of_scale(rules: Ruleset, rng: random.Random) -> Iterator[Fault]:
    building = rng.choice([one for one in rules.buildings if one.genus == "improvement"])
    cost = max(building.build_cost // rng.randint(6, 12), 1)
    yield Fault(
        "a building at a sixth to a twelfth", "dominant", {building.place_of("build_cost"): f"build_cost = {cost}"}
    )
    soldiers = [one for one in rules.units if one.buildable and 0 < one.attack < 18 and one.defense]
    for key in ("attack", "defense", "hitpoints"):
        unit = rng.choice(soldiers)
        edit = {unit.place_of(key): f"{key} = {min(getattr(unit, key) * rng.randint(6, 12), 250)}"}
        yield Fault(f"six to twelve times the {key}", "dominant", edit)
    unit = rng.choice(soldiers)
    yield _new_effect(
        "an attack bonus",
        "dominant",
        rules,
        "Attack_Bonus",
        rng.randint(5, 11) * 100,
        f'"UnitType", "{unit.name}", "Local", TRUE',
    )
    yield Fault(
        "a unit at ten to twenty times",
        "never-chosen",
        {unit.place_of("build_cost"): f"build_cost = {unit.build_cost * rng.randint(10, 20)}"},
    )


def _never_firing(rules: Ruleset, rng: random.Random) -> Iterator[Fault]:
    def dead(sort: str, *rows: str) -> Fault:
        return _new_effect(sort, "dead-rule", rules, "Make_Content", 1, *rows)

    tech = rng.choice([one for one in rules.techs if one.reqs])
    earlier = rules.techs[rng.choice(sorted(tech.ancestors))]
    yield dead(
        "a tech without its ancestor",
        f'"Tech", "{tech.name}", "Player", TRUE',
        f'"Tech", "{earlier.name}", "Player", FALSE',
    )
    size = rng.randint(6, 12)
    yield dead(
        "an empty range of sizes", f'"MinSize", "{size}", "City", TRUE', f'"MinSize", "{size - 2}", "City", FALSE'
    )
    ends = [(one, end) for one in rules.buildings for end in one.obsolete_by if end.kind == "tech"]
    for building, end in rng.sample(ends, 1) if ends else ():
        yield dead(
            "a building with its end",
            f'"Building", "{building.name}", "City", TRUE',
            f'"Tech", "{end.name}", "Player", TRUE',
        )
    unit = rng.choice([one for one in rules.units if "settlers" not in one.flags])
    yield dead(
        "a unit with a flag that it lacks",
        f'"UnitType", "{unit.name}", "Local", TRUE',
        '"UnitFlag", "Settlers", "Local", TRUE',
    )


def sealed_rows(game: VgdlGame, layout: Level, file: Path, centre: tuple[int, int]) -> dict[Place, str]:
    """Return the rows of a level that put walls all round a cell, or none if the avatar would be walled over."""
    rules = game.description
    wall = next((char for char, one in rules.mapping.items() if "wall" in one.sprites), None)
    edits = {}
    for y in range(max(centre[1] - 1, 0), min(centre[1] + 2, layout.height)) if wall else ():
        row = list(line_at(Place(file, y + 1)))
        for x in range(max(centre[0] - 1, 0), min(centre[0] + 2, len(row))):
            if (x, y) != centre:
                if any(rules.sprites[name].is_avatar for name in layout.cells[y][x]):
                    return {}
                row[x] = str(wall)
        edits[Place(file, y + 1)] = "".join(row)
    return edits


def exits(game: VgdlGame, layout: Level) -> list[tuple[int, int]]:
    """Return the cells of the resting sprites that the avatar must remove by touching them, to win."""
    rules = game.description
    wins = [one for one in rules.terminations if one.parameters["win"]]
    if len(wins) != 1 or wins[0].condition != "SpriteCounter" or wins[0].parameters["limit"]:
        return []
    kinds = rules.family(wins[0].counted[0])
    takers = [one.second for one in rules.interactions if one.first in kinds and one.effect != "stepBack"]
    if not takers or not all(
        name in rules.sprites and rules.sprites[rules.family(name)[-1]].is_avatar for name in takers
    ):
        return []
    return [
        (x, y) for name, x, y in layout.placements() if name in kinds and rules.sprites[name].parameters["is_static"]
    ]


def game_faults(path: Path, rng: random.Random) -> Iterator[Fault]:
    """Yield one fault of each sort that the game allows."""
    game = VgdlGame(path, LENIENT)
    rules, layout = game.description, game.layouts[rng.choice(game.levels)]
    avatars = {name for name in rules.sprites if any(rules.sprites[one].is_avatar for one in rules.family(name))}
    walls = [
        one for one in rules.interactions if one.first in avatars and (one.second, one.effect) == ("wall", "stepBack")
    ]
    breakable = any("wall" in rules.family(one.first) for one in rules.interactions)
    cells = exits(game, layout) if walls and not breakable else []
    if cells and (edits := sealed_rows(game, layout, path.with_name(layout.file.name), rng.choice(cells))):
        yield Fault("a walled-off exit", "unreachable", edits)
    for ending in (one for one in rules.terminations if one.condition == "Timeout" and one.parameters["win"]):
        place = Place(path, ending.line)
        row = re.sub(
            r"Timeout.*", f"Timeout limit={ending.parameters['limit'] - rng.randint(1, 50)} win=False", line_at(place)
        )
        yield Fault(
            "time runs out before the win", "dead-rule", {place: f"{line_at(place)}\n{row}"}, [place, _below(place)]
        )
    for rule in rng.sample(rules.interactions, len(rules.interactions)):
        place = Place(path, rule.line)
        row, given = line_at(place).partition("#")[0].rstrip(), rule.parameters
        indent = row[: len(row) - len(row.lstrip())]
        is_alone = (
            sum(
                {one.first, one.second} == {rule.first, rule.second} or one.line == rule.line
                for one in rules.interactions
            )
            == 1
        )
        is_pickup = (
            rule.second in avatars
            and rule.first not in avatars
            and rule.effect in ("killSprite", "collectResource")
            and is_alone
        )
        if is_pickup and given["scoreChange"] > 0 and rule.effect == "killSprite":
            yield Fault("a prize that is not used up", "dominant", {place: row.replace("killSprite", "stepBack")})
        if is_pickup and rules.sprites[rule.first].parameters.get("is_static"):
            edit = {place: f"{indent}{rule.second} {rule.first} > stepBack\n{row}"}
            yield Fault("a step back before the contact", "dead-rule", edit, [place, _below(place)])
        if rule.effect == "killIfOtherHasMore" and "limit=" in row:
            edit = {place: re.sub(r"limit=\d+", f"limit={rules.resource_limits[given['resource']] + 1}", row)}
            yield Fault("one more than can be held", "dead-rule", edit)
        if rule.effect == "transformTo" and rule.first not in avatars and rule.second in rules.sprites and is_alone:
            edit = {place: f"{indent}{rule.first} {rule.second} > killSprite\n{row}"}
            yield Fault("killed before it is transformed", "dead-rule", edit, [_below(place)])
    for name, mapping in rules.mapping.items():
        last = mapping.sprites[-1]
        made = any(last in str(one.parameters.values()) for one in (*rules.interactions, *rules.sprites.values()))
        is_only = sum(last in one.sprites for one in rules.mapping.values()) == 1 and last not in (*avatars, "wall")
        if (
            mapping.line
            and is_only
            and not made
            and any(name in line_at(Place(path.with_name(layout.file.name), y + 1)) for y in range(layout.height))
        ):
            place = Place(path, mapping.line)
            edit = {place: re.sub(rf"\b{last}\b", "wall", line_at(place).partition("#")[0])}
            yield Fault(
                "a mapping to the wrong sprite", "unreachable", edit, [Place(path, rules.sprites[last].line or 0)]
            )
