"""A stored episode played again by its own players, so that their minds are at any turn as they were then.

The same seed gives the same episode, and each turn is checked against the record. Where that fails, as under a budget
in milliseconds or after the code has changed, a turn is reached by the recorded actions, and new players take over.
"""

from collections.abc import Generator, Iterator
from itertools import dropwhile

from msgspec.structs import replace

from goalwright.debugging.notes import Notes
from goalwright.debugging.worth_log import WorthLog
from goalwright.loader import GameLoader
from goalwright.match_setup import prepare
from goalwright.registry import HUMAN
from goalwright.replay import check_repeats, check_replayable, game_of, histories_of, ref_of, retraced
from goalwright.run import Run
from kb.episodes import snapshots_of
from kb.errors import InputError
from reasoner.episode import retrace
from reasoner.game import Knowledge, Match
from reasoner.storage.archive import Archive
from reasoner.storage.game_store import GameStore
from reasoner.trace import Decision, Episode


class Rerun:
    """Making one reads the knowledge base; nothing else does. Use it from one thread at a time."""

    def __init__(
        self, loader: GameLoader, episode: Episode, keeps_notes: bool = False, notes: Notes | None = None
    ) -> None:
        """With `keeps_notes`, it takes notes on its way. Given those of the play itself, it has no way to go."""
        archive, ref = Archive(loader.kb), ref_of(loader, episode)
        self.episode, self.ref, self.moves = episode, ref, archive.moves(episode.id)
        check_replayable(episode, self.moves)
        if HUMAN.name in (episode.player, str(episode.settings.get("opponent", "")).casefold()):
            raise InputError(f"a person played in episode {episode.id}, so it cannot be played on without them")
        self.decisions, self.lattices = archive.decisions(episode.id), archive.lattices(episode.id)
        setup = prepare(loader, ref, ref.player(episode.player), episode.turns)
        rules = replace(setup.rules, facts=snapshots_of(loader.kb, episode.id).rules or setup.rules.facts)
        self.setup, self.edition = setup._replace(game=game_of(loader, episode), rules=rules), None
        if (now := setup.me.knowledge) and (lattice := archive.first_lattice(episode.id)):
            editions = GameStore(loader.kb, ref.key).editions()
            self.edition = next((one.number for one in editions if one.model == self.moves.model), None)
            model, edits = GameStore(loader.kb, ref.key, self.edition).model, self.moves.edits
            me = setup.me._replace(knowledge=Knowledge(model, lattice, edits if self.moves.model else now.edits))
            self.setup = self.setup._replace(me=me, model=self.moves.model if self.edition else setup.model)
        self.departs_at: int | None = None  # the first turn at which its players now act otherwise
        self.notes = notes or Notes(self.setup, self._begin(), keeps_notes)
        self._run, self.log = self.notes.run, self.notes.log
        self.turn, self.last_turn = self._run.match.turn, self._run.first_turn + episode.steps
        self.is_done, self._is_checked = self._run.is_over, False
        self._followed: Iterator[Match] = iter(())  # the recorded actions, from where the players depart

    @property
    def departure(self) -> str:
        """Why the worths from some turn on are not known, if they are not."""
        cause = "as after a change to the code or under a budget in milliseconds"
        return (
            "" if self.departs_at is None else f"played again, it goes otherwise from turn {self.departs_at}, {cause}"
        )

    def advance(self) -> None:
        """Go on to the next turn at which the players act."""
        if self.departs_at is None:
            count = len(self._run.decisions)
            with self.notes.turn():
                repeats = self._repeats_turn(self._run, self.log)
            if repeats:
                self.turn, self.is_done = self._run.match.turn, self._run.is_over
                return
            self.departs_at = self.turn
            if self.log:
                self.log.forget(count)
            self._followed = dropwhile(lambda match: match.turn <= self.turn, self._retraced())
        if match := next(self._followed, None):
            self.turn = match.turn
            if self.log:
                self.log.turn_begins(match)
        self.is_done = match is None

    def at(self, turn: int) -> Generator[int, None, Run]:
        """Return a run of its own at a turn, or the next at which the players act. Yield those played to get there."""
        while self._run.match.is_plain_data and self.departs_at is None and self.turn < turn and not self.is_done:
            yield self.turn
            self.advance()
        if self.departs_at is None or turn <= self.departs_at:
            is_there = self.departs_at is None and self.turn == turn
            run = (self.notes.copied(self._run) if is_there else self.notes.latest(turn)) or self._begin()
            run.interventions, repeats = list(self.moves.interventions), True
            while repeats and run.match.turn < turn and not run.is_over:
                yield run.match.turn
                repeats = self._repeats_turn(run)
            if repeats:
                return self._cut(run)
        return self._cut(self._taken_over(turn))

    def knowledge_at(self, turn: int) -> Knowledge | None:
        """Return what the player had been given to go by at a turn."""
        first = self.setup.me.knowledge
        revised = (one for one in reversed(self.moves.interventions) if one.turn <= turn)
        return next((Knowledge(first.model, one.lattice, one.edits) for one in revised if first and one.lattice), first)

    def made_at(self, turn: int) -> list[Decision]:
        return [decision for decision in self.decisions if decision.turn == turn]

    def _begin(self) -> Run:
        run = self.setup.start(self.episode.level, self.episode.seed)
        run.interventions = list(self.moves.interventions)
        return run

    def _check_repeats(self) -> None:
        """Refuse an episode whose recorded actions no longer lead to its end."""
        if not self._is_checked:
            check_repeats(self.setup.game, self.ref, self.episode, self.moves)
        self._is_checked = True

    def _retraced(self) -> Iterator[Match]:
        self._check_repeats()
        return retraced(self.setup.game, self.ref, self.episode, self.moves)

    def _repeats_turn(self, run: Run, log: WorthLog | None = None) -> bool:
        """Play a turn, and tell whether it went as recorded."""
        try:
            run.step(log)
        except InputError:  # an action that was forced then is not legal now
            return False
        return self._agrees(run)

    def _agrees(self, run: Run) -> bool:
        """Tell whether each seat has taken the recorded actions so far, and the player has valued its own alike."""
        turn, count = run.match.turn, len(run.decisions)
        for player, recorded in zip(run.players, self.moves.histories, strict=False):
            taken = player.match.history
            latest = next((at for at in range(len(taken), 0, -1) if taken[at - 1][0] < taken[-1][0]), 0)
            is_all = len(recorded) == len(taken) or (len(recorded) > len(taken) and recorded[len(taken)][0] >= turn)
            if not is_all or taken[latest:] != list(recorded[latest : len(taken)]):
                return False
        mine, theirs = run.decisions[-1:], self.decisions[max(count - 1, 0) : count]
        return [(one.turn, one.value) for one in mine] == [(one.turn, one.value) for one in theirs]

    def _taken_over(self, turn: int) -> Run:
        """Return a run in which new players take over the recorded position."""
        self._check_repeats()
        match = self.setup.game.start(self.episode.level, self.episode.seed, self.episode.turns, self.setup.settings)
        match.first_turn = match.turn
        next(each for each in retrace(match, histories_of(self.moves)) if each.turn >= turn or each.outcome)
        setup = self.setup._replace(me=self.setup.me._replace(knowledge=self.knowledge_at(turn)))
        run = setup.seated(match, self.episode.seed)
        run.decisions = [decision for decision in self.decisions if decision.turn < turn]
        run.passes = [passed for passed in self.moves.passes if passed.turn < turn]
        run.heat = {at: heat for at, heat in self.moves.heat.items() if at < turn}
        return run

    def _cut(self, run: Run) -> Run:
        """Leave a run without what the user did at later turns of the episode."""
        run.interventions = [one for one in self.moves.interventions if one.turn <= run.match.turn]
        return run
