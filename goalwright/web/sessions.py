"""Games that go on between the page's calls. Each is played a little at a time, and only while the page asks."""

import secrets
import time
from collections.abc import Callable, Iterator
from threading import Lock
from typing import Any, Generic, TypeVar

from msgspec import Struct

from goalwright.debugging.branch import Branch
from goalwright.debugging.live import Live, Pause
from goalwright.debugging.rerun import Rerun
from goalwright.run import in_words
from goalwright.web.recording import BoardRecorder, Counts
from goalwright.what_if import Divergence
from kb.errors import InputError

SLICE = 0.2  # seconds of play for one call
MOST_STUDIED = 2  # episodes whose notes are held: those of 250 turns of Freeciv take some hundred megabytes

Session = TypeVar("Session")


class RecentSessions(Generic[Session]):
    """The sessions that were used last, by key. All requests share them."""

    def __init__(self, most: int, gone: str) -> None:
        self._most, self._gone, self._lock = most, gone, Lock()
        self._kept: dict[str, Session] = {}

    def add(self, session: Session) -> str:
        self.get(key := secrets.token_hex(4), lambda: session)
        return key

    def get(self, key: str, make: Callable[[], Session] | None = None) -> Session:
        made = make() if make and key not in self._kept else None
        with self._lock:
            if (session := self._kept.pop(key, made)) is None:
                raise InputError(self._gone)
            self._kept = dict([*self._kept.items(), (key, session)][-self._most :])
        return session

    def drop(self, key: str) -> None:
        with self._lock:
            self._kept.pop(key, None)

    def latest_first(self) -> list[tuple[str, Session]]:
        return list(self._kept.items())[::-1]


def sliced() -> Iterator[None]:
    """Yield once, and then for as long as one call may play."""
    deadline = time.perf_counter() + SLICE
    yield
    while time.perf_counter() < deadline:
        yield


class RerunSession:
    """A stored episode that is being played again, for its goals' worths and for checkpoints to branch from."""

    def __init__(self, rerun: Rerun) -> None:
        self.rerun, self.lock = rerun, Lock()

    def go_on(self) -> dict[str, Any]:
        rerun = self.rerun
        with self.lock:
            for _ in sliced():
                if rerun.is_done:
                    break
                rerun.advance()
        return {"turn": rerun.turn, "done": rerun.is_done, "departs_at": rerun.departs_at, "why": rerun.departure}


class BranchSession:
    """Two futures, with the boards of the first seed."""

    def __init__(self, branch: Branch, lock: Lock) -> None:
        """`lock` is that of the study which it branches from."""
        self.branch, self.lock, self.kept_as = branch, lock, 0
        self._turns, self._recorders, self._turn = branch.turns(), (BoardRecorder(), BoardRecorder()), 0

    def go_on(self, counts: tuple[Counts, Counts]) -> dict[str, Any]:
        branch = self.branch
        with self.lock:
            for _ in sliced():
                was_waiting = not (branch.runs or branch.results)
                if (turn := next(self._turns, None)) is None:
                    break
                self._turn = turn
                for recorder, run in zip(self._recorders, () if branch.results else branch.runs, strict=False):
                    recorder.follow(run)
                if was_waiting and branch.runs:  # show the first boards at once
                    break
            is_first = branch.runs and not branch.results
            so_far = Divergence.of(branch.seeds[0], *map(branch.future, branch.runs)) if is_first else None
            return {
                "futures": [recorder.after(had) for recorder, had in zip(self._recorders, counts, strict=True)],
                "turn": self._turn,
                "seeds": branch.seeds,
                "so_far": so_far,
                "result": branch.result(),
                "can_keep": branch.played is not None,
            }


class RunOptions(Struct, frozen=True):
    """How a live game is to go on."""

    fast: bool = False  # for a slice of time, and not for one turn
    goals: list[str] = []
    surprise: bool = False
    action: str | None = None  # the user's own, for this turn


class LiveSession:
    def __init__(self, live: Live) -> None:
        self.live, self.lock, self._recorder = live, Lock(), BoardRecorder()
        self._recorder.follow(live.run)

    def play(self, how: RunOptions) -> Pause:
        live = self.live
        pause = Pause(live.turn)
        for _ in sliced() if how.fast else [None]:
            if live.is_over or pause.cause:
                break
            pause = live.play(1, how.goals, how.surprise, action=how.action)
            self._recorder.follow(live.run)
        return pause

    def state(self, counts: Counts, wants_advice: bool) -> dict[str, Any]:
        """Return what the page lacks. A game that has ended is stored."""
        live, recorder = self.live, self._recorder
        live.take_up_edits()
        recorder.add_decisions(live.run.decisions[recorder.decisions :], live.lattices)
        actions, setup = live.actions(), live.setup
        conditions = {"player": setup.player, "level": live.level, "turns": setup.turns, "settings": setup.given}
        return {
            **recorder.after(counts),
            "conditions": conditions | {"seed": live.run.seed},
            "turn": live.turn,
            "stored": live.finish() if live.is_over else None,
            "edits": [(one.turn, in_words(one)) for one in live.run.interventions if one.lattice],
            "warning": live.warning,
            "has_lattice": live.run.knowledge is not None,
            "has_expectations": live.has_expectations,
            "actions": actions,
            "advice": live.advice() if wants_advice and actions else None,
        }


class Sessions:
    def __init__(self) -> None:
        self.studies = RecentSessions[RerunSession](MOST_STUDIED, "")
        self.branches = RecentSessions[BranchSession](4, "this branch is no longer held; play it again")
        self.lives = RecentSessions[LiveSession](
            16, "this live game is no longer held, as after the server was started again"
        )
        self.playing: dict[str, Live] = {}  # games that one call plays to their end, by the page's ticket

    def add_live(self, live: Live) -> str:
        """Hold a game. Of those that have been stored, only the last few are held on, for their notes."""
        stored = [key for key, session in self.lives.latest_first() if session.live.episode]
        for key in stored[MOST_STUDIED - 1 :]:
            self.lives.drop(key)
        return self.lives.add(LiveSession(live))
