"""An episode that is played as far as it is asked to go. An edit that is made meanwhile counts from the next turn."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from msgspec import Struct

from goalwright.debugging.branch import one_line
from goalwright.debugging.notes import Notes
from goalwright.debugging.worth_log import Values
from goalwright.forcing import force, is_meant, legal_actions
from goalwright.loader import GameLoader
from goalwright.match_setup import prepare_episode
from goalwright.registry import GameRef
from kb.errors import InputError
from reasoner.board import Board
from reasoner.explain import Explanation, Lattices
from reasoner.family import PlayerKind
from reasoner.lattice.difference import difference
from reasoner.sample import Action
from reasoner.storage.archive import Archive, Intervention
from reasoner.storage.game_store import GameStore
from reasoner.trace import Decision, Episode


class Pause(Struct):
    """Why play has stopped."""

    turn: int  # the next to be played
    cause: str = ""  # the breakpoint that was met, in words; empty if none was
    decision: int | None = None  # the one that met it, by its place among all

    def __str__(self) -> str:
        return f"Paused before turn {self.turn}" + f": {self.cause}" * bool(self.cause) + "."


class Live:
    """One episode, paused at the start of a turn. It is stored when `finish` is called."""

    def __init__(
        self, loader: GameLoader, ref: GameRef, kind: PlayerKind, level: int | None, seed: int, turns: int | None
    ) -> None:
        self.loader, self.ref = loader, ref
        self.setup, self.level = prepare_episode(loader, ref, kind, level, seed, turns)
        self.run = self.setup.start(self.level, seed)
        self.notes = Notes(self.setup, self.run)
        assert self.notes.log
        self.log, self.follows_edits = self.notes.log, True
        self.episode: Episode | None = None  # once it is stored
        self._advice: tuple[Action | None, Decision | None] | None = None  # of this turn, if it has been asked for
        self._seconds, self._last_played = 0.0, self.turn
        self.warning = ""  # why edits no longer count, if they do not
        self._fault: Exception | None = None

    @property
    def turn(self) -> int:
        return self.run.match.turn

    @property
    def is_over(self) -> bool:
        return self.run.is_over or self._fault is not None

    @property
    def has_expectations(self) -> bool:
        return self.run.players[0].surprises() is not None

    @property
    def lattices(self) -> Lattices:
        """The lattices that explain its decisions. One that the player grows explains them all."""
        first, now = self.setup.me.knowledge, self.run.players[0].knowledge
        if not (first and now) or now is not self.run.knowledge:
            return Lattices({0: now.lattice if now else None})
        return Lattices({0: first.lattice, **{one.turn: one.lattice for one in self.run.interventions if one.lattice}})

    def board(self) -> Board:
        return self.run.match.board()

    def why(self, turn: int | None = None) -> list[Explanation]:
        """Explain the decisions of a turn, by default the last that was played."""
        turn = self._last_played if turn is None else turn
        return self.lattices.explain(decision for decision in self.run.decisions if decision.turn == turn)

    def values(self, decision: int = -1) -> Values:
        """Return the goals as a decision saw them, by its place among all; by default the latest."""
        made = self.run.decisions
        if not -len(made) <= decision < len(made) or not (lattice := self.lattices.at(made[decision].turn)):
            raise InputError(f"there is no decision {decision} that was made by a lattice")
        return self.log.values(decision % len(made), made[decision], lattice)

    def step(self, action: str | None = None) -> list[Explanation]:
        """Play one turn, and explain it. In a game of one actor, `action` is taken in place of the player's choice."""
        if self.is_over:
            raise InputError("the game is over")
        self.play(1, action=action)
        return self.why()

    def play(
        self, turns: int | None = None, goals: Sequence[str] = (), surprise: bool = False, action: str | None = None
    ) -> Pause:
        """Play on to the end or for some turns, but only until one of `goals` is served, or an expectation fails.

        `action` is for the first of them, as in `step`.
        """
        self.take_up_edits()
        if surprise and not self.has_expectations:
            raise InputError(f"{self.setup.player} has no expectations that could fail in this game")
        names = set(map(self._goal_named, [goals] if isinstance(goals, str) else goals))
        last = None if turns is None else self.turn + turns
        if action is not None:
            self._choose(action)
        while not self.is_over and (last is None or self.turn < last):
            first = len(self.run.decisions)
            self._step()
            if pause := next(self._breakpoints(first, names, surprise), None):
                return pause
        return Pause(self.turn)

    def actions(self) -> list[str]:
        """Return what `step` can be given: the legal actions, if the game has one actor and no rival."""
        match = self.run.match
        actors = [] if self.is_over or match.rivals() else match.actors()
        return list(legal_actions(match, actors[0])) if len(actors) == 1 else []

    def advice(self) -> Explanation | None:
        """Return what the player would do now in a game of one actor; None if it would wait."""
        if not self.actions():
            raise InputError("advice is for a game that goes on, with one actor and no rival")
        if not self._advice:
            self.take_up_edits()
            with self._timed():
                self._advice = self._think()
        decision = self._advice[1]
        return self.lattices.explain([decision])[0] if decision else None

    def take_up_edits(self) -> None:
        """Put the game's lattice in force if it has been edited, whether here, on a page or in a terminal."""
        if not (self.follows_edits and self.run.knowledge) or self.is_over:
            return
        turn, store = self.turn + bool(self._advice), GameStore(self.loader.kb, self.ref.key)
        revisions = [one for one in self.run.interventions if one.lattice]
        with self.loader.kb.reading():
            edits = tuple(store.edits())
            if not (store.edition and store.edition.model == self.setup.model):
                if not self.warning:
                    self.warning = "The game has been learned anew, so this episode takes up no more edits."
                    logging.getLogger("goalwright").warning("%s", self.warning)
                return
            if edits == (revisions[-1].edits if revisions else self.run.knowledge.edits):
                return
            words = one_line(difference(self.run.knowledge.lattice, store.lattice))
        if edits == self.run.knowledge.edits:  # an edit was undone before it had any effect
            self.run.interventions.remove(revisions[-1])
        else:
            self.run.intervene(Intervention(turn, store.lattice, edits, words))

    def finish(self) -> Episode:
        """Play to the end, and store the episode."""
        if not self.episode:
            self.play()
            with closing(self.run.match):
                played = self.setup.result(self.run, self.level, self._seconds, self._fault)
            self.episode = self.setup.store(Archive(self.loader.kb), self.ref.key, played._replace(error=None))
            if played.error:
                played.error.add_note(f"What was played is kept as episode {self.episode.id}.")
                raise played.error
        return self.episode

    def close(self) -> None:
        """Give up an episode that is not finished. Nothing is stored."""
        self.run.match.close()

    def _step(self) -> None:
        advice, self._advice, self._last_played = self._advice, None, self.turn
        try:
            if advice:  # the player is in the middle of its turn, which is no place for a checkpoint
                with self._timed():
                    self.run.finish_turn(self._follow(*advice), self.log)
            else:
                with self.notes.turn(), self._timed():
                    self.run.step(self.log)
        except Exception as error:  # as in any play, a fault ends the episode as a failure
            self._fault = error
            self.finish()

    def _choose(self, words: str) -> None:
        """Note the user's action for this turn, unless it is the advised one."""
        self.advice()
        assert self._advice
        match, (actor,) = self.run.match, self.run.match.actors()
        if not any(is_meant(match, action, words) for action in legal_actions(match, actor).values()):
            raise InputError(f'{match.name(actor)} cannot "{words}" now; it can: {", ".join(self.actions()[:12])}')
        if not (self._advice[0] and is_meant(match, self._advice[0], words)):
            self.run.intervene(Intervention(self.turn, actor=match.name(actor), action=words))

    def _think(self) -> tuple[Action | None, Decision | None]:
        """Let the player decide. Its action is held back, though it is told that the game took it."""
        match, tried = self.run.match, []

        def hold_back(action: Action) -> bool:
            tried.append(action)
            return True

        self.run.begin_turn()
        match.intercept = hold_back
        try:
            decision = next(iter(self.run.players[0].play()), None)
        finally:
            match.intercept = None
        return next(iter(tried), None), decision

    def _follow(self, advised: Action | None, decision: Decision | None) -> Iterator[Decision]:
        """Take the user's action for this turn, or else the advised one."""
        match = self.run.match
        if order := next((one for one in self.run.interventions if one.turn == self.turn and one.action), None):
            yield force(
                self.run.players[0], match.actors()[0], order.action, match.describe(advised) if advised else ""
            )
        elif advised and match.act(advised) and decision:
            yield decision

    def _breakpoints(self, first: int, goals: set[str], surprise: bool) -> Iterator[Pause]:
        made = list(enumerate(self.run.decisions[first:], start=first))
        for number, decision in made:
            for goal in goals.intersection(decision.goals):
                yield Pause(self.turn, f'{decision.actor} chose "{decision.action}", which serves "{goal}"', number)
        for text in self.run.surprises if surprise else ():
            yield Pause(self.turn, text, next((at for at, one in made if text.startswith(f"{one.actor}:")), None))

    def _goal_named(self, name: str) -> str:
        if not (lattice := self.lattices.at(self.turn)):
            raise InputError(f"{self.setup.player} does not use the lattice, so it serves no goal")
        return lattice.named(name).name

    @contextmanager
    def _timed(self) -> Iterator[None]:
        """Count only the time in which it plays as the episode's."""
        began = time.perf_counter()
        yield
        self._seconds += time.perf_counter() - began
