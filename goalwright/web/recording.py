"""An episode as the viewer takes it, in the page and in a report. What repeats is sent once, under a number."""

from collections.abc import Hashable, Sequence
from typing import Any, Generic, TypeVar

from msgspec import Struct
from msgspec.structs import astuple

from goalwright.display.colours import BACKGROUND, HEAT
from goalwright.drawing import lattice as lattices
from goalwright.drawing import nets
from goalwright.verbs import Verbs
from kb.errors import InputError
from reasoner.board import Look
from reasoner.explain import Evidence, lost_by
from reasoner.lattice.structure import Lattice
from reasoner.plans import Marking
from reasoner.trace import Episode

Item = TypeVar("Item", bound=Hashable)


class Numbered(dict[Item, int], Generic[Item]):
    """Gives each distinct item a number, the first time that it is looked up."""

    def __missing__(self, item: Item) -> int:
        return self.setdefault(item, len(self))


class Frame(Struct):
    """A board, with its parts as numbers in the film's lists."""

    turn: int
    width: int
    height: int
    looks: int
    ground: int
    marks: list[int]
    heat: Sequence[float]
    gauges: Sequence[tuple[str, float]]
    lines: Sequence[str]


class Film(Struct):
    """An episode's boards, or why there are none."""

    frames: list[Frame]
    looks: list[tuple[Look, ...]]
    grounds: list[tuple[int, ...]]
    marks: list[tuple[Any, ...]]  # the fields of `Mark`
    problem: str = ""
    background: str = BACKGROUND
    heat: str = HEAT


def film(agent: Verbs, episode: int) -> Film:
    """Play an episode again, and return its boards."""
    looks, grounds, marks = Numbered[Any](), Numbered[Any](), Numbered[Any]()
    frames = []
    try:
        for turn, board in agent.boards(episode):
            parts = looks[tuple(board.looks)], grounds[tuple(board.ground)], [marks[mark] for mark in board.marks]
            frames.append(Frame(turn, board.width, board.height, *parts, board.heat, board.gauges, board.lines))
    except InputError as error:
        return Film([], [], [], [], str(error))
    return Film(frames, list(looks), list(grounds), [astuple(mark) for mark in marks])


def traces(agent: Verbs, episode: Episode) -> dict[str, Any]:
    """Return an episode's decisions, with each chain of goals, link's evidence and drawing of a plan once."""
    chains, plans, links = Numbered[Any](), Numbered[Marking](), Numbered[Evidence]()
    decisions = [
        {
            "turn": one.turn,
            "actor": one.actor,
            "action": one.action,
            "purpose": one.purpose,
            "chain": chains[one.goals, one.evidence],
            "value": one.value,
            "numbers": one.numbers,
            "notes": one.notes,
            "alternatives": [(other.action, other.value, lost_by(other, one)) for other in one.alternatives],
            "plan": None if one.plan is None else plans[one.plan],
        }
        for one in agent.why(episode.id)
    ]
    return {
        "episode": episode,
        "decisions": decisions,
        "chains": [{"goals": goals, "links": [links[link] for link in evidence]} for goals, evidence in chains],
        "links": [link.because for link in links],
        "plans": [{"name": plan.name, "svg": nets.plan(plan).svg(standalone=False)} for plan in plans],
    }


def chain(lattice: Lattice | None, goals: Sequence[str]) -> str:
    """Draw a chain of goals in its lattice; nothing if the player had none."""
    return lattices.chain(lattice, goals).svg(standalone=False) if lattice and goals else ""
