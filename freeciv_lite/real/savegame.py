"""Reading one player's position from a savegame of Freeciv 2.6 to 3.2."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from freeciv_lite.real.position import (
    CHOICES,
    DIPLOMATIC_STATES,
    LAUNCHED,
    SETTINGS,
    SHIP_PARTS,
    SIGNED_NUMBERS,
    SWITCHES,
    City,
    Item,
    Map,
    Nation,
    Position,
    Unit,
)
from freeciv_lite.real.savefile import open_save
from freeciv_lite.ruleset.model import NOTHING, Named, Ruleset
from freeciv_lite.ruleset.sections import Section, SectionFile
from freeciv_lite.sim.state import MAX_PLAYERS, MAX_SHIP_PARTS
from kb.errors import InputError, did_you_mean

MAX_TILES = 2**18  # 512 x 512
UNKNOWN_TERRAIN = "u"
HEX_DIGITS = {digit: int(digit, 16) for digit in "0123456789abcdef"}


def read_position(path: Path, ruleset: Ruleset, player: str = "") -> Position:
    """Return what a player knows in a savegame: the one of this name or number, or else the first human."""
    return _Reader(open_save(path), ruleset).position(player)


class _Reader:
    """A savegame's sections, with its own numbering of things matched to the ruleset's by name."""

    def __init__(self, save: SectionFile, ruleset: Ruleset) -> None:
        self.save, self.ruleset = save, ruleset
        header = save["savefile"]
        self.ids = {
            kind: {thing.name.lower(): thing.id for thing in things} for kind, things in self._kinds(ruleset).items()
        }
        self.ids["tech"] |= dict.fromkeys(("a_none", "a_unset", "a_future", "a_unknown", ""), NOTHING)
        self.order = {
            kind: [self._id(kind, name, header, key) for name in header.texts(key)]
            for kind, key in (
                ("tech", "technology_vector"),
                ("building", "improvement_vector"),
                ("extra", "extras_vector"),
            )
        }
        self.activities = [name.lower() for name in header.texts("activities_vector")]
        self.settings = {row.word("name"): row for row in save.required("settings").rows("set")}
        self.players = {
            int(name[6:]): section for name, section in save.sections.items() if re.fullmatch(r"player[0-9]{1,3}", name)
        }
        if len(self.players) > MAX_PLAYERS:
            raise InputError(f"the game has {len(self.players)} players; the limit is {MAX_PLAYERS}", save.path, 1)
        if not self.players:
            raise InputError(
                "there are no players in this savegame: it is cut off, or a scenario not begun", save.path, 1
            )
        self.width, self.height = (
            self._setting("xsize").number("value", None, 4),
            self._setting("ysize").number("value", None, 4),
        )
        if self.width * self.height > MAX_TILES:
            raise self._setting("xsize").error("value", f"the map has more than the limit of {MAX_TILES:,} tiles")

    @staticmethod
    def _kinds(ruleset: Ruleset) -> dict[str, Sequence[Named]]:
        return {
            "tech": ruleset.techs,
            "building": ruleset.buildings,
            "extra": ruleset.extras,
            "unit": ruleset.units,
            "terrain": ruleset.terrains,
            "government": ruleset.governments,
        }

    def position(self, player: str) -> Position:
        """Return the position of one player. Foreign units are all listed; those out of sight are dropped later."""
        if "research" not in self.save.sections:
            raise InputError("the savegame is cut off: it has no [research] section", self.save.path, 1)
        me, game = self._choose(player), self.save.required("game")
        built = {
            building for number in self.players for city in self._cities(number).values() for building in city.buildings
        }
        built.update(self._marked("building", self.save["players"], "destroyed_wonders"))
        land = self._map(me)
        for row in (*self.players[me].rows("u"), *self.players[me].rows("c")):
            if land.terrain[self._tile(row)] == NOTHING:
                raise row.error("x", "this stands on a tile that its owner's map does not show")
        return Position(
            map=land,
            game=game.text("id", ""),
            me=me,
            turn=game.number("turn", None, 0, 32767),
            year=game.number("year"),
            settings={name: self._setting_value(name) for name in SETTINGS & self.settings.keys()},
            nations={number: self._nation(number, me) for number in sorted(self.players)},
            cities=self._foreign_cities(me) | self._cities(me),
            units={
                row.number("id", None, 1): self._unit(row, number)
                for number, section in self.players.items()
                for row in self._counted(section, "u", "nunits")
            },
            world_techs=frozenset(self._marked("tech", game, "global_advances")),
            wonders_built=frozenset(id for id in built if self.ruleset.buildings[id].genus == "greatwonder"),
        )

    def _choose(self, player: str) -> int:
        names = {section.text("name"): number for number, section in self.players.items()}
        if player:
            for name, number in names.items():
                if player.casefold() in (name.casefold(), str(number)):
                    return number
            raise InputError(f'no player is named "{player}"; the players are {", ".join(names)}', self.save.path)

        def rank(number: int) -> tuple[bool, bool, int]:
            section = self.players[number]
            is_ai = "ai" in section.words("flags") or section.flag("ai.control", False)
            return not section.flag("is_alive", True), is_ai, number

        return min(self.players, key=rank)

    # Names and numbers

    def _setting(self, name: str) -> Section:
        if name not in self.settings:
            raise self.save["settings"].error("set", f'the setting "{name}" is missing')
        return self.settings[name]

    def _setting_value(self, name: str) -> int | str:
        row = self.settings[name]
        if name in CHOICES:
            return row.text("value").upper()
        if name in SWITCHES:
            return row.flag("value")
        return row.number("value", None, -32_767 if name in SIGNED_NUMBERS else 0, 32_767)

    def _id(self, kind: str, name: str, section: Section, key: str) -> int:
        if (id := self.ids[kind].get(name.lower())) is None:
            hint = did_you_mean(name, self.ids[kind]) or "; is the game of another ruleset?"
            raise section.error(key, f'the ruleset {self.ruleset.name} has no {kind} "{name}"{hint}')
        return id

    def _named(self, kind: str, section: Section, key: str) -> int:
        return self._id(kind, section.text(key), section, key)

    def _marked(self, kind: str, section: Section, key: str) -> tuple[int, ...]:
        """Return the things that a string of ones and zeros marks."""
        marks = zip(section.text(key, ""), self.order[kind], strict=False)
        return tuple(id for mark, id in marks if mark == "1" and id != NOTHING)

    def _tile(self, row: Section) -> int:
        return row.number("y", None, 0, self.height - 1) * self.width + row.number("x", None, 0, self.width - 1)

    def _counted(self, section: Section, table: str, count: str) -> list[Section]:
        rows = section.rows(table)
        if len(rows) != section.number(count, 0):
            raise section.error(count, f"{count} is {section.number(count, 0)}, but {len(rows)} are listed")
        return rows

    # The map

    def _map(self, me: int) -> Map:
        """Return the player's own map. A game without fog has none, and the true one serves where it is known."""
        true = self.save.required("map")
        section, prefix = (self.players[me], "map_") if "map_t0000" in self.players[me] else (true, "")
        words = "|".join(self.settings[name].text("value") for name in ("topology", "wrap") if name in self.settings)
        result = Map.unknown(
            self.width, self.height, frozenset(words.upper().split("|")) - {""}, len(self.ruleset.extras)
        )
        result.terrain = self._letters(section, f"{prefix}t", self._terrain_letters())
        if not prefix and f"k{me // 4:02}_0000" in true:
            result.terrain[self._letters(true, f"k{me // 4:02}_", HEX_DIGITS) >> me % 4 & 1 == 0] = NOTHING
        for first in range(0, len(self.order["extra"]), 4):
            digits = self._letters(section, f"{prefix}e{first // 4:02}_", HEX_DIGITS)
            for bit, extra in enumerate(self.order["extra"][first : first + 4]):
                result.extras[:, extra] = digits >> bit & 1
        if f"{prefix}res0000" in section:  # format 2.6 keeps resources apart
            letters = {extra.identifier: extra.id for extra in self.ruleset.extras} | {" ": NOTHING}
            resources = self._letters(section, f"{prefix}res", letters)
            result.extras[resources != NOTHING, resources[resources != NOTHING]] = True
        borders = (section, "map_owner") if "map_owner0000" in section else (true, "owner")
        known = result.terrain != NOTHING
        result.owner = np.where(known, self._numbers(*borders, NOTHING), NOTHING)
        result.worked = np.where(known, self._numbers(true, "worked", 0), 0)
        result.extras &= known[:, None]
        return result

    def _terrain_letters(self) -> dict[str, int]:
        listed = {
            row.text("identifier"): self._named("terrain", row, "name")
            for row in self.save["savefile"].rows("terrident")
        }
        return {UNKNOWN_TERRAIN: NOTHING} | (
            listed or {terrain.identifier: terrain.id for terrain in self.ruleset.terrains}
        )

    def _letters(self, section: Section, layer: str, meanings: Mapping[str, int]) -> NDArray[np.int64]:
        """Return a layer of the map that has a character for each tile."""
        values: list[int] = []
        for key in (f"{layer}{y:04}" for y in range(self.height)):
            row = section.text(key)
            if len(row) != self.width or not meanings.keys() >= set(row):
                raise section.error(key, f"{key} is not a row of {self.width} tiles")
            values += map(meanings.__getitem__, row)
        return np.array(values)

    def _numbers(self, section: Section, layer: str, nothing: int) -> NDArray[np.int64]:
        """Return a layer of the map that has a number or a dash for each tile."""
        values: list[int] = []
        for key in (f"{layer}{y:04}" for y in range(self.height)):
            cells = section.text(key).rstrip(",").split(",")
            if len(cells) != self.width or not all(re.fullmatch(r"-|[0-9]{1,9}", cell) for cell in set(cells)):
                raise section.error(key, f"{key} is not a row of {self.width} tiles")
            values += (nothing if cell == "-" else int(cell) for cell in cells)
        return np.array(values)

    # Players, cities and units

    def _nation(self, number: int, me: int) -> Nation:
        section, score = self.players[number], self.save.required(f"score{number}")
        nation = Nation(section.text("name"), section.flag("is_alive", True))
        nation.government = self._named("government", section, "government_name")
        if number != me:
            nation.relation = self._relation(me, number)
            nation.score = score.number("total", 0) * (nation.relation != "never met")
            return nation
        nation.score, nation.gold = score.number("total", 0), section.number("gold")
        nation.units_built, nation.units_killed = score.number("units_built", 0), score.number("units_killed", 0)
        most = zip(SHIP_PARTS, MAX_SHIP_PARTS, strict=True)
        nation.ship_parts = tuple(section.number(f"spaceship.{part}", 0, 0, limit) for part, limit in most)
        nation.ship_launched = section.number("spaceship.state", 0) >= LAUNCHED
        tax, luxury, science = (section.number(f"rates.{rate}", None, 0, 100) for rate in ("tax", "luxury", "science"))
        nation.rates = tax, luxury, science
        if "target_government_name" in section:
            nation.next_government = self._named("government", section, "target_government_name")
            nation.revolution_ends = section.number("revolution_finishes", NOTHING)
        self._add_research(nation, number)
        return nation

    def _relation(self, me: int, other: int) -> str:
        rows = self.players[me].rows("diplstate")
        if other >= len(rows):
            return "never met"
        row = rows[other]
        if "current" in row:
            return row.choice("current", DIPLOMATIC_STATES)
        return DIPLOMATIC_STATES[row.number("type", None, 0, len(DIPLOMATIC_STATES) - 1)]

    def _add_research(self, nation: Nation, number: int) -> None:
        pooled = "team_pooled_research" not in self.settings or self.settings["team_pooled_research"].flag("value")
        owner = self.players[number].number("team_no", number) if pooled else number
        for row in self.save["research"].rows("r"):
            if row.number("number") == owner:
                nation.techs = frozenset(self._marked("tech", row, "done"))
                nation.researching = self._named("tech", row, "now_name")
                nation.bulbs, nation.future_techs = row.number("bulbs"), row.number("futuretech", 0, 0)
                return
        raise self.save["research"].error("r", f"the research of player {number} is missing")

    def _seen_city(self, row: Section, owner: int) -> City:
        size = row.number("size", None, 1, 255)
        buildings = self._marked("building", row, "improvements")
        return City(row.text("name"), owner, self._tile(row), size, buildings, row.flag("occupied", False))

    def _foreign_cities(self, me: int) -> dict[int, City]:
        rows = (row for row in self.players[me].rows("dc") if row.number("owner") in self.players.keys() - {me})
        return {row.number("id", None, 1): self._seen_city(row, row.number("owner")) for row in rows}

    def _cities(self, owner: int) -> dict[int, City]:
        return {
            row.number("id", None, 1): self._city(row, owner)
            for row in self._counted(self.players[owner], "c", "ncities")
        }

    def _city(self, row: Section, owner: int) -> City:
        city = self._seen_city(row, owner)
        city.specialists = tuple(row.number(f"nspe{kind.id}", 0, 0, city.size) for kind in self.ruleset.specialists)
        city.food_stock, city.shield_stock = row.number("food_stock"), row.number("shield_stock")
        city.item, city.changed_from = self._item(row, "currently_building"), self._item(row, "changed_from")
        city.shields_before_change = row.number("before_change_shields", 0)
        city.founded, city.last_built = row.number("turn_founded", 0), row.number("turn_last_built", 0)
        city.history = row.number("history", 0)
        city.bought = row.value("did_buy") not in (0, -1)
        accounts = ("disbanded_shields", "caravan_shields", "last_turns_shield_surplus")
        city.shield_accounts = tuple(row.number(key, 0) for key in accounts)  # type: ignore[assignment]
        city.was_happy = row.flag("was_happy", False)
        city.citizens = {n: row.number(f"citizen{n}", 0, 0, 255) for n in self.players if f"citizen{n}" in row}
        partners = (row.number(key) for key in row.entries if re.fullmatch(r"traderoute\d+", key))
        city.routes = tuple((partner, NOTHING) for partner in partners if partner)
        return city

    def _item(self, row: Section, key: str) -> Item | None:
        if row.word(f"{key}_kind") not in ("unittype", "building"):
            return None
        is_unit = row.word(f"{key}_kind") == "unittype"
        return Item(is_unit, self._named("unit" if is_unit else "building", row, f"{key}_name"))

    def _unit(self, row: Section, owner: int) -> Unit:
        kind = self._named("unit", row, "type_by_name")
        target = row.number("activity_tgt", NOTHING, NOTHING, len(self.order["extra"]) - 1)
        return Unit(
            owner=owner,
            type=kind,
            tile=self._tile(row),
            hp=row.number("hp", None, 0, 10_000),
            veteran=min(row.number("veteran", 0, 0), len(self.ruleset.units[kind].veteran_levels) - 1),
            activity=self.activities[row.number("activity", None, 0, len(self.activities) - 1)],
            target=self.order["extra"][target] if target != NOTHING else NOTHING,
            carrier=max(row.number("transported_by", 0), 0),
            home=row.number("homecity", 0),
            moves=row.number("moves", 0, 0),
            progress=row.number("activity_count", 0, 0),
        )
