"""From a game's text to facts, and from facts back to lines. Everything else is built from the facts alone.

Facts say what the file says, in its order and its dialect's words: defaults and inheritance are left to `reader`.
docs/vgdl-reference.md lists the categories and their predicates.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from gvgp_games.vgdl.description import Dialect, Note
from gvgp_games.vgdl.dialects import NAMING, VOCABULARIES, recognise
from gvgp_games.vgdl.published import published_as
from gvgp_games.vgdl.syntax import FORMS, MAX_DEPTH, Line, Syntax, descendants, nest, parse
from gvgp_games.vgdl.values import Slips, literal
from kb.errors import InputError
from reasoner.domain import Fact, Source

MAX_SPRITE_TYPES = 500
MAX_PAIRS = 5000

IMPLICIT_SPRITES = (Line(["wall", "Immovable"], {"solid": "True"}, 0), Line(["avatar", "MovingAvatar"], {}, 0))
IMPLICIT_MAPPINGS = (Line(["w", "wall"], {}, 0), Line(["A", "avatar"], {}, 0))

_IMPLICIT = Source("implicit", "every VGDL game has this unless it says otherwise")
_SECTIONS = {
    "sprite": "SpriteSet",
    "interaction": "InteractionSet",
    "termination": "TerminationSet",
    "mapping": "LevelMapping",
}
# The predicates of a line's words, in order. The last may repeat, and in a sprite or a mapping it may be missing.
_WORDS = {
    "game": ("class",),
    "sprite": ("name", "class"),
    "interaction": ("first", "second", "effect"),
    "termination": ("condition",),
    "mapping": ("character", "makes"),
}
_OTHER_PREDICATES = {"game": ("dialect", "tolerates"), "sprite": ("parent",)}
_RESERVED = {predicate for table in (_WORDS, _OTHER_PREDICATES) for some in table.values() for predicate in some}
_SPRITE_PREDICATES = {"first", "second", "makes", *NAMING}


class GameOutline(NamedTuple):
    """A game's facts as nested lines."""

    file: Path  # its name alone
    dialect: Dialect
    tolerated: tuple[str, ...]  # the words whose slips the published game has
    header: Line
    lines: list[tuple[str, Line]]  # each with its section, in the order of the file


def game_facts(text: str, file: Path, dialect: Dialect | None, tolerate: bool) -> tuple[list[Fact], list[Note]]:
    """Return what a game's text says, and notes on how it was read."""
    syntax = parse(text, file)
    published = published_as(syntax)
    slips = Slips(file, published.slips if published else (), tolerate)
    if dialect:
        reason = "it was asked for"
    else:
        dialect, reason = (
            (published.dialect, f"it is the published {published.name}") if published else recognise(syntax)
        )
    slips.note(f"read in the {dialect} dialect, as {reason}; --set dialect=NAME chooses another")
    return list(_FactWriter(syntax, dialect, slips).facts()), list(slips.notes)


def outline(facts: Iterable[Fact]) -> GameOutline:
    """Return the lines that a game's facts stand for."""
    found = things(facts)
    game = next((about for (category, _), about in found.items() if category == "game"), None)
    if not game:
        raise InputError("the facts describe no VGDL game")
    file = Path(game[0].source.file)
    lines: list[tuple[str, Line]] = []
    sprites: dict[str, tuple[Line, int]] = {}  # each with its depth
    for (category, subject), about in found.items():
        if category in ("game", "level"):
            continue
        if category not in _SECTIONS:
            raise InputError(f'a VGDL game has no things of the category "{category}"', file)
        line, parents = _line(about, file), values(about, "parent") if category == "sprite" else []
        if parents and parents[0] not in sprites:
            raise InputError(f'the parent of "{subject}" must be a sprite type defined before it', file, line.number)
        if category == "sprite":
            sprites[subject] = line, sprites[parents[0]][1] + 1 if parents else 1
            if sprites[subject][1] > MAX_DEPTH:
                raise InputError(f"lines may nest at most {MAX_DEPTH} deep", file, line.number)
        if parents:
            sprites[parents[0]][0].children.append(line)
        else:
            lines.append((_SECTIONS[category], line))
    dialect = next(iter(values(game, "dialect")), Dialect.GVGAI)
    if dialect not in list(Dialect):
        raise InputError(f'the dialect is one of {", ".join(Dialect)}, not "{dialect}"', file)
    return GameOutline(file, Dialect(dialect), tuple(values(game, "tolerates")), _line(game, file), lines)


def things(facts: Iterable[Fact]) -> dict[tuple[str, str], list[Fact]]:
    """Group facts by their category and subject, in order."""
    found: dict[tuple[str, str], list[Fact]] = {}
    for fact in facts:
        found.setdefault((fact.category, fact.subject), []).append(fact)
    return found


def values(facts: Iterable[Fact], predicate: str) -> list[str]:
    """Return the values of one predicate, as text."""
    return [str(fact.value) for fact in facts if fact.predicate == predicate]


def _line(about: Sequence[Fact], file: Path) -> Line:
    category, number = about[0].category, about[0].source.line
    words = [values(about, predicate) for predicate in _WORDS[category]]
    for predicate, given in zip(_WORDS[category], words, strict=True):
        if not all(given) or (not given and (category, predicate) not in (("sprite", "class"), ("mapping", "makes"))):
            raise InputError(f'the {category} "{about[0].subject}" has no {predicate}', file, number)
        if len(given) > 1 and predicate not in ("makes", "second"):
            raise InputError(f'the {category} "{about[0].subject}" has more than one {predicate}', file, number)
    own = (*_WORDS[category], *_OTHER_PREDICATES.get(category, ()))
    names = dict.fromkeys(fact.predicate for fact in about if fact.predicate not in own)
    parameters = {name: ",".join(values(about, name)) for name in names}
    if parameters and category == "mapping":
        raise InputError(f'a mapping has a character and what it makes, and no "{min(parameters)}"', file, number)
    return Line([word for given in words for word in given], parameters, number)


class _FactWriter:
    """Turns the lines of one file into facts."""

    def __init__(self, syntax: Syntax, dialect: Dialect, slips: Slips) -> None:
        self.syntax, self.dialect, self.slips, self.file = syntax, dialect, slips, slips.file
        # A type or character that is defined again is known by its last line.
        self.sprites = {line.words[0]: line.number for line in (*IMPLICIT_SPRITES, *syntax.lines("SpriteSet"))}
        self.characters = {line.words[0]: line.number for line in (*IMPLICIT_MAPPINGS, *syntax.lines("LevelMapping"))}
        self.subjects: Counter[tuple[str, str]] = Counter()

    def facts(self) -> Iterator[Fact]:
        self.check_size()
        header = self.syntax.header
        yield from self.thing("game", "game", header)
        yield Fact("game", "game", "dialect", str(self.dialect), self.source(header))
        yield from (Fact("game", "game", "tolerates", word, self.source(header)) for word in self.slips.tolerated)
        for line in IMPLICIT_SPRITES:
            yield from self.sprite(line, "") if not self.sprites[line.words[0]] else ()
        for line in IMPLICIT_MAPPINGS:
            yield from self.thing("mapping", line.words[0], line) if not self.characters[line.words[0]] else ()
        for section in self.nested_sections():
            for line in section.children:
                yield from self.line(section.words[0], line)

    def check_size(self) -> None:
        if len(self.sprites) > MAX_SPRITE_TYPES:
            cause = f"a game may have at most {MAX_SPRITE_TYPES} sprite types"
            raise InputError(cause, self.file, max(self.sprites.values()))
        pairs = 0
        for line in self.syntax.lines("InteractionSet"):
            if (pairs := pairs + len(line.words) - 2) > MAX_PAIRS:
                raise InputError(f"a game may have at most {MAX_PAIRS:,} interactions", self.file, line.number)

    def line(self, section: str, line: Line) -> Iterator[Fact]:
        first, *others = line.words
        if section == "SpriteSet":
            yield from self.sprite(line, "")
        elif line.lacks_arrow:
            cause = f'cannot read "{" ".join(line.words)[:80]}"; {FORMS[section]}'
            self.slips.slip(first, cause, line.number, "it is ignored")
        elif section == "InteractionSet":
            for second in others[:-1]:
                pair = Line([first, second, others[-1]], line.parameters, line.number, repeated=line.repeated)
                yield from self.thing("interaction", " ".join(pair.words), pair)
        elif section == "TerminationSet":
            yield from self.thing("termination", first, line)
        else:
            yield from self.thing("mapping", _subject(line, self.characters), line)

    def sprite(self, line: Line, parent: str) -> Iterator[Fact]:
        if len(line.words) > 2:
            cause = f'"{line.words[0]}" names two classes; a parameter is written name=value'
            raise InputError(cause, self.file, line.number)
        facts = list(self.thing("sprite", _subject(line, self.sprites), line))
        subject = facts[0].subject
        yield from facts
        if parent:
            yield Fact("sprite", subject, "parent", parent, self.source(line), "sprite")
        for child in line.children:
            yield from self.sprite(child, subject)

    def thing(self, category: str, subject: str, line: Line) -> Iterator[Fact]:
        """Yield the facts of a line. Things of one name are numbered from the second on."""
        self.subjects[category, subject] += 1
        if (count := self.subjects[category, subject]) > 1:
            subject = f"{subject} {count}"
        predicates, source = _WORDS[category], self.source(line)
        said: list[tuple[str, str | int | float | bool]] = [
            (predicates[min(place, len(predicates) - 1)], word) for place, word in enumerate(line.words)
        ]
        for name in line.repeated:
            self.slips.note(f"{name} is given twice, and the last value counts", line.number)
        for name, text in line.parameters.items():
            if name in _RESERVED:
                self.slips.slip(name, f'no parameter is named "{name}"', line.number, "it is ignored")
            else:
                said += [(name, part) for part in text.split(",")] if name in NAMING else [(name, literal(text))]
        for predicate, value in said:
            is_sprite = predicate in _SPRITE_PREDICATES and value in self.sprites
            yield Fact(category, subject, predicate, value, source, "sprite" if is_sprite else "")

    def source(self, line: Line) -> Source:
        return Source("rule", file=self.file.name, line=line.number) if line.number else _IMPLICIT

    def nested_sections(self) -> list[Line]:
        """Nest the lines, with the first width of a tab under which the indentation makes sense."""
        attempts = [self.nested(tab_size) for tab_size in VOCABULARIES[self.dialect].tab_sizes]
        sections, faults = min(attempts, key=lambda attempt: len(attempt[1]))
        for line, cause, consequence in sorted(faults, key=lambda fault: fault[0].number):
            self.slips.slip(line.words[0], f'bad indentation: "{line.words[0]}" {cause}', line.number, consequence)
        return sections

    def nested(self, tab_size: int) -> tuple[list[Line], list[tuple[Line, str, str]]]:
        sections, faults, kept = [], [], "it is read as it stands"
        for section in self.syntax.sections:
            name = section.words[0]
            lines, uneven = nest(section.children, tab_size, self.file)
            depth = len(section.indent.expandtabs(tab_size))
            shallow = [line for line in lines if len(line.indent) <= depth]
            if shallow and self.dialect is Dialect.RC_RL:  # where it ends the section
                lost = [line for line in descendants(lines) if line.number >= shallow[0].number]
                faults += [(line, f"is not under {name}", "it is ignored") for line in lost]
                lines, uneven = nest(
                    [line for line in section.children if line.number < lost[0].number], tab_size, self.file
                )
            else:
                faults += [(line, f"should be indented further than {name}", kept) for line in shallow]
            faults += [(line, "does not line up with the lines at its level", kept) for line in uneven]
            if name != "SpriteSet":
                lost = [child for line in lines for child in descendants(line.children)]
                faults += [(line, "is indented under the line before", "it is ignored") for line in lost]
            sections.append(Line(section.words, {}, section.number, children=lines))
        return sections, faults


def _subject(line: Line, last_lines: dict[str, int]) -> str:
    name = line.words[0]
    return name if last_lines[name] == line.number else f"earlier {name}"
