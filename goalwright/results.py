"""What the verbs return. Each prints as the command prints it, and is the command's `--json` as a record."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Generic, TypeVar

from msgspec import Struct

from goalwright.experiments.tables import Table
from goalwright.loader import EditionChange
from goalwright.omissions import LeftOut, listing
from goalwright.registry import players_of
from reasoner.domain import Rules
from reasoner.family import Family
from reasoner.lattice.difference import Difference
from reasoner.lattice.gaps import Gaps, gaps
from reasoner.settings import Setting
from reasoner.storage.game_store import GameStore
from reasoner.storage.revisions import Revision

Item = TypeVar("Item")

_CHANGES_SHOWN = 12


class Listing(list[Item], Generic[Item]):
    """A list that prints one item after another."""

    def __str__(self) -> str:
        texts = [str(item) for item in self]
        return ("\n\n" if any("\n" in text for text in texts) else "\n").join(texts) or "none"


class FamilyInfo(Struct):
    """A family of games, with its players and settings."""

    family: str
    summary: str
    games: list[str]
    players: dict[str, str]  # the default first
    settings: dict[str, str]

    @classmethod
    def of(cls, family: Family) -> "FamilyInfo":
        kinds = players_of(family).values()
        settings = {setting.name: _help(setting) for setting in family.settings}
        for setting in (setting for kind in kinds for setting in kind.settings):
            users = ", ".join(kind.name for kind in kinds if any(one.name == setting.name for one in kind.settings))
            settings.setdefault(setting.name, f"{_help(setting)} [{users}]")
        players = {kind.name: kind.summary for kind in kinds}
        return cls(family.name, family.summary, list(family.bundled), players, settings)

    def __str__(self) -> str:
        lines = [f"{self.family}: {self.summary}", f"  games: {', '.join(self.games) or 'none is bundled'}"]
        for heading, items in (("players, the default first", self.players), ("settings", self.settings)):
            width = max(map(len, items), default=0)
            lines += [f"  {heading}:"] * bool(items) + [f"    {name:{width}}  {text}" for name, text in items.items()]
        return "\n".join(lines)


def _help(setting: Setting) -> str:
    return setting.help + (f" (default {setting.default})" if setting.default != "" else "")


class RulesSummary(Struct):
    """What was read from a game's files."""

    game: str
    files: list[str]
    facts: int
    counts: dict[str, int]
    not_simulated: list[str]
    notes: list[str]
    left_out: list[LeftOut]  # with its lines, where the game's family can list it all

    @classmethod
    def of(cls, game: str, rules: Rules) -> "RulesSummary":
        left_out = [LeftOut.of(omission) for omission in rules.omissions]
        return cls(
            game, [*rules.files], len(rules.facts), rules.counts, [*rules.not_simulated], [*rules.notes], left_out
        )

    def __str__(self) -> str:
        counts = ", ".join(f"{count} {name}" for name, count in self.counts.items())
        in_brief = [f"Not simulated: {', '.join(self.not_simulated)}"] if self.not_simulated else []
        left = list(listing(self.left_out)) or in_brief
        files = f"{len(self.files)} file" + "s" * (len(self.files) != 1)
        return "\n".join([f"Read {self.facts:,} facts from {files} of {self.game}: {counts}.", *left, *self.notes])


class LearningSummary(Struct):
    """What has been learned of a game."""

    game: str
    influences: dict[str, int]  # by kind of source
    counts: dict[str, int]
    curve: list[float]  # the score of each practice game
    difference: Difference  # from the lattice that was stored before
    idle_edits: list[str]
    notes: list[str]
    edition: int
    replaced: int  # the edition that was in force before; 0 if there was none, or nothing has changed
    changes: dict[str, Sequence[Revision]]  # from that one: to the "rules", and to the "influences"
    gaps: Gaps

    @classmethod
    def of(cls, store: GameStore, edition_change: EditionChange) -> "LearningSummary":
        model, lattice = store.model, store.lattice
        counted = {"limits": model.limits, "triggers": model.triggers, "plans": model.plans, "policies": model.policies}
        counts = {name: len(items) for name, items in counted.items()}
        counts |= {"goals": len(lattice.goals), "tradeoffs": len(lattice.tradeoffs), "roles": len(lattice.roles)}
        sources: Counter[str] = Counter(influence.source.kind for influence in model.influences)
        idle = [cause for change in store.log() for cause in change.idle]
        notes, changes = (
            [*model.notes, *edition_change.notes],
            {"rules": edition_change.rules, "influences": edition_change.influences},
        )
        editions = store.edition.number if store.edition else 0, edition_change.replaced
        lacking = gaps(store.domain, model, lattice)
        return cls(
            store.key,
            dict(sources),
            counts,
            [*model.curve],
            edition_change.lattice,
            idle,
            notes,
            *editions,
            changes,
            lacking,
        )

    def curve_table(self) -> Table:
        return Table(
            f"Practice at {Path(self.game).name}", ["game", "score"], list(enumerate(self.curve, start=1)), plot="lines"
        )

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        sources = ", ".join(
            f"{count} {'' if kind == 'implicit' else 'by '}{kind}" for kind, count in self.influences.items()
        )
        yield f"Learned {sum(self.influences.values())} influences of {self.game} ({sources})."
        yield "It has " + ", ".join(f"{count} {name}" for name, count in self.counts.items() if count) + "."
        yield from self.notes
        if self.curve:
            yield "Scores in practice: " + " ".join(f"{score:g}" for score in self.curve)
        if self.replaced:
            yield f'This is edition {self.edition}; "goalwright editions restore" brings back edition {self.replaced}.'
            yield from changes_in_brief(self.changes, self.difference)
        elif len(changes := str(self.difference).splitlines()) <= _CHANGES_SHOWN:
            yield from changes
        yield from (f"This edit no longer applies, and stays in the log: {cause}" for cause in self.idle_edits)
        yield from self.gaps.lines()


def changes_in_brief(changes: Mapping[str, Sequence[Revision]], lattice: Difference) -> Iterator[str]:
    """Yield the first lines of what differs between two editions."""
    goals = str(lattice).splitlines() if lattice else []
    for part, lines in {**changes, "goals": goals}.items():
        more = [f"and {len(lines) - _CHANGES_SHOWN:,} more"] * (len(lines) > _CHANGES_SHOWN)
        yield f"Changes to the {part}:" + " none" * (not lines)
        yield from (f"  {line}" for line in [*lines[:_CHANGES_SHOWN], *more])
