"""Resolving the names by which rules refer to each other, and reading requirement lists."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from freeciv_lite.ruleset.formats import FREECIV21, OLD
from freeciv_lite.ruleset.model import NOTHING, OUTPUTS, Requirement, Requirements
from freeciv_lite.ruleset.sections import Section, distinct, plain
from freeciv_lite.ruleset.vocabulary import ACTIONS, NUMERIC_KINDS, OPEN_KINDS, RANGES, RELATION_KINDS, SPELLINGS, WORDS
from kb.errors import InputError, did_you_mean

MAX_OBJECTS = 2000  # of one kind; Freeciv itself stops at a few hundred
NOUNS = {
    "diplrel": "diplomatic relation",
    "serversetting": "true-or-false server setting",
    "gov": "government",
    "unittype": "unit",
    "unitclass": "unit class",
}
KINDS_OF_OTHER_FORMATS = {"resource": "extra", "road": "extra", "base": "extra", "special": "extra"}
RENAMED_ACTIONS = {"disband unit recover": "recycle unit", "suicide attack": "attack"}
_DEFAULT_RANGES = {  # that a server puts in the place of one that it does not know; for other kinds, local
    kind: reach
    for reach, kinds in {
        "city": "minsize minculture nationality good citystatus minforeignpct",
        "player": "gov achievement style tech techflag nation nationgroup diplrel ai nationalintelligence",
        "world": "minyear mincalfrag topology mintechs serversetting",
    }.items()
    for kind in kinds.split()
}


def action_named(section: Section, key: str) -> tuple[str, str]:
    """Return the action that a key names: without the differences among its variants, and as it is written."""
    variant = section.word(key)
    if (action := re.sub(r"[ _]\d$", "", variant)) not in ACTIONS:
        raise section.error(key, f'no action is named "{section.text(key)}"{_hint(action, ACTIONS)}')
    return RENAMED_ACTIONS.get(action, action), variant


def _hint(word: str, words: Iterable[str]) -> str:
    return did_you_mean(word, [each.capitalize() for each in words])


@dataclass
class Catalogue:
    """The sections that define one kind of object, found by rule name in any case."""

    noun: str
    sections: list[Section]
    names: list[str] = field(default_factory=list)
    ids: dict[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if len(self.sections) > MAX_OBJECTS:
            raise InputError(f"more than {MAX_OBJECTS:,} of the kind {self.noun}", *self.sections[MAX_OBJECTS].place)
        for section in self.sections:
            name = plain(section.text("rule_name" if "rule_name" in section else "name"))
            if not name:
                raise section.error("name", "the name is empty")
            if name.lower() in self.ids:
                cause, name = f'a second {self.noun} is named "{name}"', distinct(name, self.ids)
                section.slip("name", cause, f'rules that use the name mean the first, and this one is "{name}"')
            self.ids[name.lower()] = len(self.names)
            self.names.append(name)

    def identity(self, id: int, *more: dict[str, int]) -> dict[str, Any]:
        """Return the fields that every named object has, with any more that are given."""
        section, name = self.sections[id], self.names[id]
        fields = {"id": id, "name": name, "label": plain(section.text("name", name)), "place": section.place}
        fields["places"] = {key: section.place_of(key) for key in section.entries}
        return fields | {key: value for numbers in more for key, value in numbers.items()}

    def find(self, name: str, section: Section, key: str) -> int:
        """Return the id of a name that is written under a key."""
        if (id := self.ids.get(plain(name).lower())) is None:
            raise section.error(key, f'no {self.noun} is named "{name}"{did_you_mean(name, self.names)}')
        return id

    def one(self, section: Section, key: str) -> int:
        """Return the object that a key names, or NOTHING if it is absent or says so."""
        name = section.text(key, "")
        return NOTHING if name.lower() in ("", "none", "no") else self.find(name, section, key)

    def many(self, section: Section, key: str) -> tuple[int, ...]:
        """Return the objects that a key lists."""
        return tuple(self.find(name, section, key) for name in section.texts(key) if name.lower() != "none")


class Names:
    """Every name that a ruleset defines, by the kind of requirement that refers to it."""

    def __init__(self, sections: dict[str, list[Section]], user_words: dict[str, list[str]], version: str) -> None:
        self.format = version
        self.catalogues = {kind: Catalogue(NOUNS.get(kind, kind), found) for kind, found in sections.items()}
        self.words = {kind: words | frozenset(user_words.get(kind, ())) for kind, words in WORDS.items()}

    def __getitem__(self, kind: str) -> Catalogue:
        return self.catalogues[kind]

    def flags(self, section: Section, kind: str) -> frozenset[str]:
        """Return an object's flags, each of which is Freeciv's or is declared by the ruleset."""
        for flag in section.texts("flags"):
            if flag.strip().lower() not in self.words[kind]:
                raise section.error("flags", f'no flag is named "{flag}"{did_you_mean(flag, self.words[kind])}')
        return section.words("flags")

    def requirements(self, section: Section, key: str = "reqs") -> Requirements:
        """Return the requirements in a table."""
        section.used.add(key)
        rows = section.requirements.get(key, ())
        return tuple(self._requirement(row) for row in rows if row.word("type") != "none")

    def negated(self, section: Section, key: str) -> Requirements:
        """Return the opposites of the requirements in a table."""
        return tuple(replace(req, present=not req.present) for req in self.requirements(section, key))

    def _requirement(self, row: Section) -> Requirement:
        kind = KINDS_OF_OTHER_FORMATS.get(row.word("type"), row.word("type"))
        name, value = self._subject(kind, row)
        name = "is foreign" if kind in RELATION_KINDS and name == "foreign" else name
        text = f"{SPELLINGS.get(kind, kind.title())} {row.value('name')}"
        present, survives = row.flag("present", True), row.flag("survives", False)
        return Requirement(kind, name, value, self._range(kind, row), present, survives, row.place, text)

    def _range(self, kind: str, row: Section) -> str:
        if row.word("range") not in RANGES and self.format in (*OLD, FREECIV21):
            reach = _DEFAULT_RANGES.get(kind, "local")
            cause = f'range cannot be "{row.text("range")}"{_hint(row.word("range"), RANGES)}'
            row.slip("range", cause, f"as on the server, it is taken as {reach.title()}")
            return reach
        reach = row.choice("range", RANGES)
        of_its_city = self.format == "3.2" and kind in ("building", "buildingflag")
        return "local" if reach == "tile" and not of_its_city else reach

    def _subject(self, kind: str, row: Section) -> tuple[str, int]:
        """Return the name and the value of what a requirement asks for."""
        written = str(row.value("name")).strip()
        word = written.lower()
        if kind == "tech" and word == "none":
            return word, NOTHING
        if kind in self.catalogues:
            id = self[kind].find(written, row, "name")
            return self[kind].names[id], id
        if kind in NUMERIC_KINDS:
            if not re.fullmatch(r"[+-]?[0-9]{1,9}", word):
                raise row.error("name", f'{row.text("type")} needs a number, not "{written}"')
            return word, int(word)
        if kind in self.words:
            if word not in self.words[kind]:
                raise row.error(
                    "name", f'no {NOUNS.get(kind, kind)} is named "{written}"{_hint(word, self.words[kind])}'
                )
            return word, OUTPUTS.index(word) if kind == "outputtype" else NOTHING
        if kind == "action":
            variant = action_named(row, "name")[1]
            return RENAMED_ACTIONS[variant] if variant == "disband unit recover" else variant, NOTHING
        if kind in OPEN_KINDS:
            return word, NOTHING
        hint = did_you_mean(kind, [*self.catalogues, *NUMERIC_KINDS, *self.words, *OPEN_KINDS])
        raise row.error("type", f'there is no kind of requirement "{row.text("type")}"{hint}')
