"""An episode as the viewer takes it, whole or as it is played. What repeats is sent once, under a number."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, Generic, TypeVar

from msgspec import Struct
from msgspec.structs import astuple, replace

from goalwright.display.colours import BACKGROUND, HEAT
from goalwright.drawing import lattice as lattices
from goalwright.drawing import nets
from goalwright.run import Run
from goalwright.verbs import Verbs
from kb.errors import InputError
from reasoner.board import Board
from reasoner.explain import Explanation, Lattices, lost_by
from reasoner.lattice.structure import Lattice
from reasoner.trace import Decision, Episode

MOST_ALTERNATIVES = 12  # of a decision; "Why not" answers for the rest

Item = TypeVar("Item", bound=Hashable)
Counts = Mapping[str, int]  # by list of a recorder: how many of its items the page has


class Numbering(dict[Item, int], Generic[Item]):
    """Gives each distinct item a number, the first time that it is looked up."""

    def __missing__(self, item: Item) -> int:
        return self.setdefault(item, len(self))


class Frame(Struct):
    """A board, with its parts as numbers in the recorder's lists."""

    turn: int
    width: int
    height: int
    grid: str
    wraps: bool
    looks: int
    ground: int
    overlays: list[int]
    marks: list[int]
    heat: Sequence[float]
    gauges: Sequence[tuple[str, float]]
    lines: Sequence[str]


class BoardRecorder:
    """Lists that only grow, so that the page can ask for what it lacks. Only the last frame may yet be painted on."""

    def __init__(self) -> None:
        self._frames: list[Frame] = []
        self._decisions: list[dict[str, Any]] = []
        names = "looks", "grounds", "overlays", "marks", "chains", "links", "plans"
        self._numbered = {name: Numbering[Any]() for name in names}

    def add_board(self, turn: int, board: Board) -> None:
        looks, grounds, overlays, marks = map(self._numbered.__getitem__, ("looks", "grounds", "overlays", "marks"))
        parts = [overlays[each] for each in board.overlays], [marks[mark] for mark in board.marks]
        place = (
            board.width,
            board.height,
            board.grid,
            board.wraps,
            looks[tuple(board.looks)],
            grounds[tuple(board.ground)],
        )
        self._frames.append(Frame(turn, *place, *parts, board.heat, board.gauges, board.lines))

    def add_decisions(self, decisions: Iterable[Decision], by: Lattices) -> None:
        self._decisions += (self._entry(one, by.since(one.turn)) for one in by.explain(decisions))

    def follow(self, run: Run) -> None:
        """Add the board of a run, if it has reached a new turn. Its score is made one of the gauges."""
        if self._frames and self._frames[-1].turn == run.match.turn:
            return
        if self._frames:
            self._frames[-1].heat = run.heat.get(self._frames[-1].turn, ())
        board, score = run.match.board(), float(run.match.score)
        self.add_board(run.match.turn, replace(board, gauges=tuple(({"score": score} | dict(board.gauges)).items())))

    @property
    def decisions(self) -> int:
        return len(self._decisions)

    def after(self, counts: Counts) -> dict[str, Any]:
        """Return the rest of each list, and under `firsts` the place at which each rest begins."""
        lists: dict[str, list[Any]] = {"frames": self._frames, "decisions": self._decisions}
        lists |= {name: list(items) for name, items in self._numbered.items()}
        firsts = {name: max(counts.get(name, 0) - (name == "frames"), 0) for name, items in lists.items() if items}
        rests = {name: items[firsts.get(name, 0) :] for name, items in lists.items()}
        rests |= {name: list(map(sent_as, rests[name])) for name, sent_as in _SENT_AS.items()}
        return {**rests, "firsts": firsts, "background": BACKGROUND, "heat": HEAT}

    def _entry(self, one: Explanation, since: int) -> dict[str, Any]:
        links = tuple(self._numbered["links"][link] for link in one.evidence)
        others = one.alternatives[:MOST_ALTERNATIVES]
        return {
            "turn": one.turn,
            "actor": one.actor,
            "action": one.action,
            "purpose": one.purpose,
            "chain": self._numbered["chains"][one.goals, links, since],
            "value": one.value,
            "numbers": one.numbers,
            "notes": one.notes,
            "alternatives": [(other.action, other.value, lost_by(other, one)) for other in others],
            "unlisted": len(one.alternatives) - len(others),
            "plan": None if one.plan is None else self._numbered["plans"][one.plan],
        }


_SENT_AS: dict[str, Any] = {
    "marks": astuple,
    "chains": lambda chain: dict(zip(("goals", "links", "since"), chain, strict=True)),
    "links": lambda link: link.because,
    "plans": lambda plan: {"name": plan.name, "svg": nets.plan(plan).svg(standalone=False)},
}


def film(agent: Verbs, episode: int) -> dict[str, Any]:
    """Play an episode's actions again, and return its boards, or why there are none."""
    recorder = BoardRecorder()
    try:
        for turn, board in agent.boards(episode):
            recorder.add_board(turn, board)
    except InputError as error:
        return BoardRecorder().after({}) | {"problem": str(error)}
    return recorder.after({})


def traces(agent: Verbs, episode: Episode) -> dict[str, Any]:
    recorder = BoardRecorder()
    with agent.kb.reading():
        recorder.add_decisions(agent.archive.decisions(episode.id), agent.archive.lattices(episode.id))
    return {"episode": episode, **recorder.after({})}


def chain(lattice: Lattice | None, goals: Sequence[str]) -> str:
    """Draw a chain of goals in its lattice; nothing if the player had none."""
    return lattices.chain(lattice, goals).svg(standalone=False) if lattice and goals else ""
