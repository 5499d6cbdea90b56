"""The page's calls about one episode, stored or live: its story, its values, and branches from it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from goalwright.debugging.branch import Branch, editing, forcing
from goalwright.debugging.live import Live
from goalwright.debugging.rerun import Rerun
from goalwright.debugging.story import Story
from goalwright.debugging.worth_log import GoalHistory, Values, WorthLog
from goalwright.drawing import lattice as lattices
from goalwright.outline import Outline
from goalwright.verbs import Verbs
from goalwright.views import in_brief
from goalwright.web import recording
from goalwright.web.sessions import BranchSession, LiveSession, RerunSession, RunOptions, Sessions
from kb.errors import InputError
from reasoner.explain import Lattices
from reasoner.lattice.structure import Lattice
from reasoner.storage.encoding import encode
from reasoner.trace import Decision

Source = int | str  # the id of a stored episode, or the key of a live one


class DebuggingApi:
    """Answers one call at a time. The games that are under way belong to all its kind."""

    def __init__(self, agent: Verbs, sessions: Sessions) -> None:
        self._agent, self._sessions = agent, sessions
        self._played: tuple[bytes, Lattices] = (b"", Lattices())

    def episode(self, id: int) -> dict[str, Any]:
        return recording.traces(self._agent, self._agent.archive.episode(id))

    def boards(self, id: int) -> dict[str, Any]:
        return recording.film(self._agent, id)

    def story(self, id: int) -> Story:
        return self._agent.story(id)

    def chain(self, id: Source, goals: list[str], turn: int = 0) -> str:
        """Draw a chain of goals in the lattice that was in force at a turn."""
        return recording.chain(self._lattices(id).at(turn), goals)

    def played_lattice(
        self, id: Source, turn: int, unfolded: dict[str, int] | None, lit: list[str], goal: str = ""
    ) -> dict[str, Any]:
        """Draw the unfolded part of the lattice that was in force at a turn, with a chain and a goal in it."""
        outline = Outline.of(lattice := self._lattice(id, turn)).largest_first()
        unfolded = lattices.overview(outline) if unfolded is None else unfolded
        return {
            "svg": lattices.drawing(lattice, outline, unfolded, (goal,), lit).svg(standalone=False),
            "unfolded": unfolded,
        }

    def study(self, id: int) -> dict[str, Any]:
        """Play a stored episode again for a moment longer, and say how far its values are known."""
        if live := self._just_played(id):
            return {"turn": live.turn, "done": True, "departs_at": None, "why": ""}
        return self._study(id).go_on()

    def values(self, id: Source, decision: int) -> Values:
        """Return the goals as a decision saw them, by its place among all."""
        log, decisions = self._log(id)
        if not 0 <= decision < len(decisions):
            raise InputError(f"there is no decision {decision}")
        return log.values(decision, decisions[decision], self._lattice(id, decisions[decision].turn))

    def course(self, id: Source, goal: str, turn: int, actor: str = "") -> dict[str, Any]:
        """Return a goal of the lattice of some turn, with its worth and its level over the game."""
        found = self._lattice(id, turn).named(goal)
        course: GoalHistory = self._log(id)[0].course(found.term, actor)
        is_mine = found.term.entity == self._lattice(id, turn).tops[0].entity
        about = {
            "term": f"{'' if is_mine else 'mean '}{found.term}",
            "expansion": found.expansion,
            "enabled": found.enabled,
        }
        return {**about, "priority": found.priority, "course": course}

    def branch(
        self,
        id: int,
        turn: int,
        seeds: list[int],
        ahead: int | None = None,
        edit: str = "",
        action: str = "",
        actor: str = "",
        nth: int | None = None,
    ) -> str:
        """Set up a branch with an edit or a forced action, and return its key for `branch_on`."""
        study = self._study(id)
        rerun = study.rerun
        change = editing(self._agent.kb, rerun, turn, edit) if edit else forcing(rerun, turn, action, actor, nth)
        return self._sessions.branches.add(BranchSession(Branch(rerun, change, seeds, ahead), study.lock))

    def branch_on(self, key: str, counts: tuple[dict[str, int], dict[str, int]]) -> dict[str, Any]:
        """Play a branch for a moment longer."""
        state = self._sessions.branches.get(key).go_on(counts)
        return state | {"difference": in_brief(state["result"].difference)}

    def keep_branch(self, key: str) -> int:
        """Store the changed future of the episode's own seed as an episode, once."""
        session = self._sessions.branches.get(key)
        with session.lock:
            rerun, played = session.branch.rerun, session.branch.played
            if not played:
                raise InputError("only a future of the episode's own seed that was played to its end can be kept")
            session.kept_as = session.kept_as or rerun.setup.store(self._agent.archive, rerun.ref.key, played).id
        return session.kept_as

    def live(
        self, key: str, counts: dict[str, int], play: RunOptions | None = None, advice: bool = False
    ) -> dict[str, Any]:
        """Return what is new of a live game, after playing on if that is asked for."""
        with self._live(key) as session:
            pause = session.play(play) if play else None
            return session.state(counts, advice) | {"pause": pause}

    def drop_live(self, key: str) -> None:
        with self._live(key) as session:
            self._sessions.lives.drop(key)
            session.live.close()

    @contextmanager
    def _live(self, key: str) -> Iterator[LiveSession]:
        session = self._sessions.lives.get(key)
        with session.lock:
            session.live.loader = self._agent.loader  # a connection to the knowledge base is for one call at a time
            yield session

    def _just_played(self, id: int) -> Live | None:
        """Return the game that became an episode, if it is still held. It has its notes already."""
        episode, lives = self._agent.archive.episode(id), self._sessions.lives.latest_first()
        return next((session.live for _, session in lives if session.live.episode == episode), None)

    def _study(self, id: int) -> RerunSession:
        episode = self._agent.archive.episode(id)

        def begin() -> RerunSession:
            live = self._just_played(id)
            return RerunSession(Rerun(self._agent.loader, episode, True, live.notes if live else None))

        return self._sessions.studies.get(encode(episode).decode(), begin)

    def _log(self, id: Source) -> tuple[WorthLog, list[Decision]]:
        if live := self._sessions.lives.get(id).live if isinstance(id, str) else self._just_played(id):
            return live.log, live.run.decisions
        rerun = self._study(int(id)).rerun
        assert rerun.log
        return rerun.log, rerun.decisions

    def _lattices(self, id: Source) -> Lattices:
        if isinstance(id, str):
            return self._sessions.lives.get(id).live.lattices
        if self._played[0] != (key := encode(self._agent.archive.episode(id))):
            self._played = key, self._agent.archive.lattices(id)
        return self._played[1]

    def _lattice(self, id: Source, turn: int) -> Lattice:
        if not (lattice := self._lattices(id).at(turn)):
            raise InputError("this player does not use the lattice")
        return lattice
