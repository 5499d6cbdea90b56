"""What `review` returns, and how it prints."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal

from msgspec import Struct

from reasoner.review.findings import Finding
from reasoner.statistics import Interval
from reasoner.storage.revisions import Revision

_SHOWN = 6  # of each kind of finding, and of each list of changes


class LevelReport(Struct):
    level: int
    verdict: Literal["winnable", "unwinnable", "unknown"]
    reason: str  # how the verdict is known
    solution: list[str] = []  # the lines of a file that `replay` takes
    seed: int = 0  # for that replay
    subgoals: list[str] = []
    file: str = ""  # with `line`: what makes it unwinnable
    line: int = 0
    episode: int | None = None
    win_rates: dict[str, float] = {}  # by weaker player
    traps: list[str] = []  # moves off the solution after which the game goes on, but cannot be won
    steps: int = 0  # that the solution takes
    difficulty: Literal["", "easy", "medium", "hard"] = ""

    def finding(self) -> Finding:
        """Return an unwinnable level as a finding."""
        return Finding("unreachable", f"level {self.level}", f"It cannot be won: {self.reason}.", self.file, self.line)

    def __str__(self) -> str:
        place = f" ({self.file}:{self.line})" if self.file else ""
        lines = [f"Level {self.level} is {self.verdict}{place}: {self.reason}."]
        if self.subgoals:
            steps = (
                self.subgoals
                if len(self.subgoals) <= _SHOWN
                else [*self.subgoals[: _SHOWN - 1], "…", self.subgoals[-1]]
            )
            lines.append(f"the way: {' → '.join(steps)}")
        if self.win_rates:
            rates = ", ".join(f"{name} {rate:.0%}" for name, rate in self.win_rates.items())
            lines.append(f"{self.difficulty}; " * bool(self.difficulty) + f"weaker players win: {rates}")
        if self.traps:
            lines.append(f"lost for good by: {'; '.join(self.traps)}")
        if self.episode:
            lines[0] += f" See episode {self.episode}."
        return "\n  ".join(lines)


class Usage(Struct):
    """How the default player used one item of the rules."""

    subject: str
    action: str
    games_legal: int
    games_chosen: int
    times_chosen: int
    per_game: Interval
    miss: float | None  # the least share of the chosen action's value by which it lost, if it was ever a runner-up


class Trial(Struct):
    """Paired games with an item, and with the item forbidden."""

    subject: str
    strategy: str  # what the player was told
    games: int
    score_without: float
    gain: Interval  # in score


class Changes(Struct):
    against: str
    rules: list[Revision]
    influences: list[Revision]
    goals: list[Revision]
    levels: list[Revision] = []  # verdicts that differ
    games: int = 0
    score: Interval | None = None  # the paired difference, new less old
    wins: Interval | None = None

    def lines(self) -> Iterator[str]:
        if not self.rules:
            yield f"Against {self.against}: the rules are the same."
            return
        yield f"Against {self.against}:"
        for title in ("rules", "influences", "goals", "levels"):
            if revisions := getattr(self, title):
                yield f"  {title}:"
                yield from _cut([f"    {one}" for one in revisions], "    ")
        if self.score and self.wins:
            wins = f"the share of wins by {self.wins:+.0%}" if any(self.wins) else "the same games are won"
            figures = f"the score changes by {self.score:+.1f}, and {wins}"
            yield f"  play: in {self.games} paired games {figures} (95% intervals)."


class Review(Struct):
    game: str
    findings: list[Finding]
    levels: list[LevelReport] = []
    changes: Changes | None = None
    usage: list[Usage] = []
    trials: list[Trial] = []
    notes: list[str] = []

    def has(self, kinds: Sequence[str]) -> list[str]:
        """Return those of some kinds of finding, or verdicts, that occur."""
        occurring = {*(one.kind for one in self.findings), *(one.verdict for one in self.levels)}
        return [kind for kind in kinds if kind in occurring]

    def __str__(self) -> str:
        told_below = {one.finding().subject for one in self.levels}
        told = [one for one in self.findings if one.subject not in told_below]
        by_kind = groupby((one for one in told if not one.follows), lambda one: one.kind)
        findings = [line for _, same in by_kind for line in _cut([_with_consequences(one, told) for one in same])]
        parts = [findings if self.findings else ["Nothing was found in the rules."], map(str, self.levels)]
        parts += [self.changes.lines() if self.changes else [], self.notes]
        return "\n\n".join(filter(None, map("\n".join, parts)))


def _with_consequences(cause: Finding, findings: Sequence[Finding]) -> str:
    """Return a finding in words, with what is out of reach or dead only because of it."""
    following = [one for one in findings if one.follows == cause.subject and cause.kind == "unreachable"]
    names = [one.subject for one in following if one.kind == "unreachable"]
    names[_SHOWN:] = [f"{len(names) - _SHOWN} more"] * (len(names) > _SHOWN)
    dead = sum(one.kind == "dead-rule" for one in following)
    lost = f" With it go {', '.join(names)}." * bool(names)
    return f"{cause}{lost}" + f" So {dead} {'rule never applies' if dead == 1 else 'rules never apply'}." * bool(dead)


def _cut(lines: list[str], indent: str = "") -> list[str]:
    if len(lines) <= _SHOWN + 1:
        return lines
    return [*lines[:_SHOWN], f"{indent}… and {len(lines) - _SHOWN} more of these; --json and --report have them all."]
