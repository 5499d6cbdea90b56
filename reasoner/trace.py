"""Traces and episodes: what was decided, and the numbers that decided it."""

from typing import Any, Literal

from msgspec import Struct

from reasoner.domain import Record
from reasoner.plans import Marking

Outcome = Literal["win", "loss", "tie"]


class Alternative(Record):
    """An action that was considered and lost."""

    action: str
    goal: str  # the goal that it would have served best; empty if it serves none
    value: float
    reason: str = ""  # why it lost, when that is not its lower value
    is_valued: bool = True  # if not, `value` only puts it last


class Decision(Struct, frozen=True, gc=False):
    """One choice, recorded by the computation that made it. Every number is a finite Python float."""

    turn: int
    actor: str
    action: str  # starts with the phrase of its action type
    goals: tuple[str, ...]  # names, leaf first, each serving the next, up to a top goal; empty if none was served
    alternatives: tuple[Alternative, ...] = ()  # best first
    value: float = 0.0
    numbers: tuple[tuple[str, float], ...] = ()  # the labelled parts of `value`, and other figures that counted
    notes: tuple[str, ...] = ()  # the trigger, plan, case, policy or failed expectation behind it, in plain words
    plan: Marking | None = None  # the plan that it is a step of
    purpose: str = ""  # ends the sentence "It chose this ...": "for +2 shields, for the Settlers that it is building"


class Pass(Struct, frozen=True, gc=False, array_like=True):
    """A ranking after which an actor did nothing. It is no decision to explain, but `why-not` answers from it."""

    turn: int
    actor: str
    actions: list[int]  # indexes of `Domain.actions`, best first
    values: list[float]
    reason: str
    refusals: dict[int, str] = {}  # by action: why it was ruled out, whatever its value
    is_barred: bool = False  # these were not ranked at all, as a wish barred them from a decision


class Episode(Struct, frozen=True, kw_only=True):
    """The result of one game. One that crashed has the outcome "failure" and its cause in `stats["error"]`."""

    id: int = 0  # given by the knowledge base
    game: str
    level: int
    player: str
    seed: int
    outcome: Outcome | Literal["failure"]
    score: float
    steps: int
    seconds: float
    stats: dict[str, Any]
    turns: int | None = None
    settings: dict[str, Any] = {}  # those that the user set

    def __str__(self) -> str:
        where = f"{self.game}, level {self.level}, seed {self.seed}"
        result = f"{self.outcome}, score {self.score:g} after {self.steps} steps, in {self.seconds:.2f} s"
        result += f"\n  Lost because {self.stats['cause']}." if "cause" in self.stats else ""
        steps_in = self.stats.get("interventions", ())
        result += f"\n  You stepped in at {steps_in[0]}" if steps_in else ""
        result += f", and {len(steps_in) - 1} more time{'s' * (len(steps_in) > 2)}" if steps_in[1:] else ""
        verdicts = self.stats.get("wishes", ())
        wishes = (f'\n  {"met" if one["met"] else "MISSED"}: "{one["wish"]}": {one["note"]}' for one in verdicts)
        return f"Episode {self.id}: {self.player} on {where}: {result}" + "".join(wishes)
