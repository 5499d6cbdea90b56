"""An episode in progress, a turn at a time. Plain play, live play and branches all go through it."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from goalwright.forcing import ForcedAction
from reasoner.board import Board
from reasoner.capabilities import Reseedable, offered
from reasoner.episode import PlayerSpec, seat
from reasoner.game import Knowledge, Match, Player
from reasoner.goals.verdicts import Referee
from reasoner.storage.archive import Intervention
from reasoner.trace import Decision, Pass


class Observer:
    """Looks on while a run plays. It must change nothing."""

    def turn_begins(self, match: Match) -> None:
        """Also called at the end of the game."""

    def decided(self, player: Player, decision: Decision) -> None:
        """Called while the player still holds the working of that decision."""

    def all_have_acted(self, run: "Run", made: Sequence[Decision]) -> None:
        """Called before the turn ends, and at the end of the game with no decisions."""


class Run:
    """A match with its players seated, and all that they have decided so far. Between steps it is at a turn's start."""

    def __init__(self, match: Match, seed: int, me: PlayerSpec, opponent: PlayerSpec | None) -> None:
        match.first_turn = match.turn if match.first_turn is None else match.first_turn
        self.match, self.seed, self.first_turn = match, seed, match.first_turn
        self.players = seat(match, seed, me, opponent)
        self.knowledge = me.knowledge  # as it was last given; the player may have grown its own since
        self.decisions: list[Decision] = []
        self.heat: dict[int, Sequence[float]] = {}
        self.boards: dict[int, Board] = {}  # of a match that cannot be replayed
        self.interventions: list[Intervention] = []  # each takes effect when its turn comes
        self.passes: list[Pass] = []  # of the players who have given up the seat
        self.surprises: Sequence[str] = ()  # the expectations that failed in the last turn
        self.is_taken_over = match.turn > match.first_turn  # its players were seated in the middle of the game
        self._me, self._referee, self._judged_since = me, Referee(match, me.knowledge), 0

    @property
    def is_over(self) -> bool:
        return self.match.outcome is not None

    def intervene(self, intervention: Intervention) -> None:
        """Add what the user does at this turn or a later one. It replaces the like of it at that turn."""
        place = intervention.turn, intervention.actor, intervention.after
        others = (one for one in self.interventions if (one.turn, one.actor, one.after) != place)
        self.interventions = [*others, intervention]

    def step(self, observer: Observer | None = None) -> list[Decision]:
        """Play one turn, and return the player's decisions."""
        self.begin_turn()
        me = self.players[0]
        play: Callable[[], Iterable[Decision]] = me.play
        for order in (one for one in self.interventions if one.turn == self.match.turn and one.actor):
            play = ForcedAction(me, play, order, partial(self._reseed, order.seed)).play
        return self.finish_turn(play(), observer)

    def begin_turn(self) -> None:
        """Put in force the lattice that is due at this turn, if one is."""
        for one in (one for one in self.interventions if one.turn == self.match.turn and not one.actor):
            if self.knowledge and one.lattice and one.lattice != self.knowledge.lattice:
                self._revise(Knowledge(self.knowledge.model, one.lattice, one.edits))
            self._reseed(one.seed)

    def finish_turn(self, choices: Iterable[Decision], observer: Observer | None = None) -> list[Decision]:
        """Take the player's decisions, let the rivals play, and end the turn."""
        me, *rivals = self.players
        observer, made = observer or Observer(), []
        for decision in choices:
            made.append(decision)
            observer.decided(me, decision)
        for rival in rivals:
            list(rival.play())
        self._referee.observe()
        self.decisions += made
        self.surprises = me.surprises() or ()
        self._note(made, observer)
        self.match.advance()
        observer.turn_begins(self.match)
        if self.is_over:
            self._note([], observer)
        return made

    def stats(self) -> dict[str, Any]:
        """Return the figures of a game that has ended."""
        verdicts = self._referee.stats()
        for verdict in verdicts.get("wishes", ()) if self._judged_since else ():
            verdict["note"] += f" (judged from the edit at turn {self._judged_since})"
        done = [f"turn {one.turn}: {in_words(one)}" for one in self.interventions if one.words or one.action]
        stats = {**self.match.stats(), **self.players[0].stats(), **verdicts}
        if self.match.outcome == "loss" and "cause" not in stats:  # a planner's reason, or else the plain facts
            top = self.match.domain.tops[0]
            unmet = f'the game ended at turn {self.match.turn} without meeting the goal "{top.kind} {top.term}"'
            stats["cause"] = stats.get("reason", unmet)
        return stats | ({"interventions": done} if done else {})

    def _note(self, made: Sequence[Decision], observer: Observer) -> None:
        if len(heat := self.players[0].heat()):
            self.heat[self.match.turn] = np.round(heat, 3).tolist()
        if not self.match.replayable:
            self.boards[self.match.turn] = self.match.board()
        observer.all_have_acted(self, made)

    def _revise(self, knowledge: Knowledge) -> None:
        me, self.knowledge = self.players[0], knowledge
        if not (self.match.turn or self.match.history):  # just as if the edit had been made before the game
            self.players[0] = seat(self.match, self.seed, self._me._replace(knowledge=knowledge))[0]
        else:
            self.players[0] = me.revised(knowledge)
        self.passes += me.passes if self.players[0] is not me else ()
        self.match.forewarn = None
        self._referee, self._judged_since = Referee(self.match, knowledge), self.match.turn

    def _reseed(self, seed: int | None) -> None:
        if seed is None:
            return
        if chance := offered(self.match, Reseedable):
            chance.reseed(seed)
        for player, stream in zip(self.players, np.random.default_rng(seed).spawn(len(self.players)), strict=True):
            player.rng.bit_generator.state = stream.bit_generator.state


def in_words(intervention: Intervention) -> str:
    return intervention.words or f'{intervention.actor} was made to "{intervention.action}"'


class BoardObserver(Observer):
    """Shows each turn's board and decisions to a function."""

    def __init__(self, watch: Callable[[Board, Sequence[Decision]], None]) -> None:
        self.watch = watch

    def all_have_acted(self, run: Run, made: Sequence[Decision]) -> None:
        self.watch(run.match.board().painted(run.heat.get(run.match.turn, ())), made)
