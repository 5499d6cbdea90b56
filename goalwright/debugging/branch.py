"""Two futures of one moment in an episode: as the player would go on, and with an edit or a forced action."""

import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

from msgspec.structs import replace

from goalwright.debugging.rerun import Rerun
from goalwright.match_setup import MAX_SEED, PlayedEpisode
from goalwright.run import Run
from goalwright.views import in_brief
from goalwright.what_if import Divergence, Future, WhatIf, read_edit
from kb.database import KnowledgeBase
from kb.errors import InputError
from reasoner.explain import Lattices
from reasoner.game import Knowledge
from reasoner.lattice.difference import Difference, difference
from reasoner.lattice.edits import Edit
from reasoner.lattice.structure import plain
from reasoner.storage.archive import Intervention
from reasoner.storage.game_store import GameStore
from reasoner.trace import Decision


class Change(NamedTuple):
    """What is done in the second future, and its counterpart that does nothing, in the first."""

    made: Intervention
    control: Intervention
    difference: Difference = Difference((), (), ())
    understood: Sequence[str] = ()
    notes: Sequence[str] = ()


class Branch:
    """Plays both futures a turn at a time, for one seed after another. The episode's own seed keeps its chance."""

    def __init__(self, rerun: Rerun, change: Change, seeds: Sequence[int] = (), ahead: int | None = None) -> None:
        if ahead is not None and ahead < 1:
            raise InputError(f"play on for at least 1 turn, not {ahead}")
        if not all(0 <= seed <= MAX_SEED for seed in seeds):
            raise InputError(f"a seed is from 0 to {MAX_SEED}")
        self.rerun, self.change, self.turn, self.ahead = rerun, change, change.made.turn, ahead
        self.seeds = list(dict.fromkeys(seeds)) or [rerun.episode.seed]
        self.results: list[Divergence] = []
        self.runs: Sequence[Run] = ()  # the two that are being played
        self.played: PlayedEpisode | None = None  # the changed future of the episode's own seed, once it has ended
        self._is_taken_over = False

    def turns(self) -> Iterator[int]:
        """Play, and yield each turn as it is reached: first those on the way to the branch, then those of `runs`."""
        for seed in self.seeds:
            self.runs = ()
            self.runs = yield from self._both(seed)
            with closing(self.runs[0].match), closing(self.runs[1].match):
                seconds = 0.0
                yield self.turn
                while going := [run for run in self.runs if not self._has_ended(run)]:
                    for run in going:
                        began = time.perf_counter()
                        run.step()
                        seconds += (time.perf_counter() - began) * (run is self.runs[1])
                    yield going[0].match.turn
                if seed == self.rerun.episode.seed and self.runs[1].is_over:
                    self.played = self.rerun.setup.result(self.runs[1], self.rerun.episode.level, seconds)
                self.results.append(Divergence.of(seed, *map(self.future, self.runs)))

    def play(self) -> WhatIf:
        for _ in self.turns():
            pass
        return self.result()

    def future(self, run: Run) -> Future:
        """Return what a run has come to since the branch."""
        match, knowledge = run.match, run.players[0].knowledge
        made = [decision for decision in run.decisions if decision.turn >= self.turn]
        return Future(match.score, match.outcome, made, Lattices({0: knowledge.lattice if knowledge else None}))

    def result(self) -> WhatIf:
        """Return the results of the seeds that have been played."""
        episode, change = self.rerun.episode, self.change
        return WhatIf.of(
            change.difference,
            self.results,
            understood=list(change.understood),
            player=episode.player,
            level=episode.level,
            turns=episode.turns,
            settings=episode.settings,
            episode=episode.id,
            turn=self.turn,
            ahead=self.ahead,
            forced=f'{change.made.actor} is made to "{change.made.action}"' * bool(change.made.action),
            notes=[*change.notes, *self._notes()],
        )

    def _both(self, seed: int) -> Generator[int, None, tuple[Run, Run]]:
        first = yield from self.rerun.at(self.turn)
        second = self.rerun.notes.copied(first) or (yield from self.rerun.at(self.turn))
        chance, self._is_taken_over = None if seed == self.rerun.episode.seed else seed, first.is_taken_over
        self.turn = first.match.turn  # in a game that does not wait, the players act only at some turns
        first.intervene(replace(self.change.control, turn=self.turn, seed=chance))
        second.intervene(replace(self.change.made, turn=self.turn, seed=chance))
        return first, second

    def _has_ended(self, run: Run) -> bool:
        return run.is_over or (self.ahead is not None and run.match.turn >= self.turn + self.ahead)

    def _notes(self) -> Iterator[str]:
        episode = self.rerun.episode
        own = next((one for one in self.results if one.seed == episode.seed and one.outcome_before), None)
        if self.seeds != [episode.seed]:
            yield f"Any seed but the episode's {episode.seed} draws all chance anew from turn {self.turn} on."
        if self._is_taken_over:
            yield "The players no longer repeat the episode, so in both futures new ones take over its position."
        elif any(one.turn > self.turn for one in self.rerun.moves.interventions):
            yield "What you did at later turns of the episode is left out of both futures."
        if self.change.made.lattice and self.turn and any(one.differences for one in self.results):
            yield "After an edit the player works out its values again, which can also tip a close call."
        if own and own.score_before != episode.score:
            yield f"The episode itself scored {episode.score:g}."


def check_turn(rerun: Rerun, turn: int) -> None:
    last = max([rerun.last_turn - 1, *(one.turn for one in rerun.decisions[-1:])])
    if not rerun.last_turn - rerun.episode.steps <= turn <= last:
        raise InputError(f"episode {rerun.episode.id} has no turn {turn}: it took {rerun.episode.steps} steps")


def editing(kb: KnowledgeBase, rerun: Rerun, turn: int, edit: str) -> Change:
    """Return an edit, in any form that `what-if` takes, of the lattice that was in force at a turn."""
    check_turn(rerun, turn)
    if not (then := rerun.knowledge_at(turn)):
        raise InputError(f"{rerun.episode.player} does not use the lattice, so no edit changes its play")
    store = _StoreAsItWas(kb, rerun, then)
    edits, understood = read_edit(edit, store)
    edited = store.trial(edits)
    changed = difference(then.lattice, edited)
    made = Intervention(turn, edited, (*then.edits, *edits), "; ".join(understood) or one_line(changed))
    now = GameStore(kb, rerun.ref.key)
    is_present = now.edition and (now.edition.model, tuple(now.edits())) == (rerun.setup.model, then.edits)
    notes = ["The edit is made to the episode's lattice, and the game's has changed since."] * (not is_present)
    earlier = (one for one in rerun.moves.interventions if one.turn == turn and one.lattice)
    return Change(made, next(earlier, Intervention(turn)), changed, understood, notes)


def forcing(rerun: Rerun, turn: int, action: str, actor: str, nth: int | None = None) -> Change:
    """Return the forcing of an action on an actor, in place of its `nth` decision in a turn, or else the likeliest."""
    check_turn(rerun, turn)
    if not action.strip():
        raise InputError("name the action to force")
    own = [decision for decision in rerun.made_at(turn) if decision.actor == actor]
    if nth is not None and not 1 <= nth <= len(own):
        raise InputError(
            f"{actor} made {len(own)} decision{'s' * (len(own) != 1)} at turn {turn}, so none is number {nth}"
        )
    after = _competing(rerun, own, action) if nth is None else nth - 1
    made = Intervention(turn, actor=actor, action=action.strip(), after=after)
    earlier = (one for one in rerun.moves.interventions if (one.turn, one.actor, one.after) == (turn, actor, after))
    return Change(made, next(earlier, replace(made, action="")))


def decider(rerun: Rerun, turn: int, asked: str | None) -> str | None:
    """Return the one actor that decided in a turn and that some words can mean, if there is just one."""
    names = list(dict.fromkeys(decision.actor for decision in rerun.made_at(turn)))
    found = [name for name in names if asked is None or plain(asked) == plain(name)]
    is_alone = asked is not None or len({decision.actor for decision in rerun.decisions}) == 1
    return found[0] if len(found) == 1 and is_alone else None


def one_line(changed: Difference) -> str:
    first, *rest = in_brief(changed).splitlines()
    return first.removeprefix("~ ") + " and more" * bool(rest)


def _competing(rerun: Rerun, own: Sequence[Decision], action: str) -> int:
    """Return the place of the decision that an action competes with; past the last, if it can be taken besides."""
    verb, domain = plain(action).partition(" ")[0], rerun.setup.game.domain
    for at, decision in enumerate(own):
        choices = (decision.action, *(other.action for other in decision.alternatives))
        if any(plain(words).partition(" ")[0] == verb for words in choices):
            return at
    kinds = [kind for kind in domain.actions if plain(kind.term.phrase).partition(" ")[0] == verb]
    has_many_actors = len({kind.term.entity for kind in domain.actions}) > 1
    return len(own) * (has_many_actors and any(kind.costs or kind.term.entity == domain.me for kind in kinds))


class _StoreAsItWas(GameStore):
    """A game's store with the lattice and the edits of some earlier time. It is only for trying edits."""

    def __init__(self, kb: KnowledgeBase, rerun: Rerun, then: Knowledge) -> None:
        super().__init__(kb, rerun.ref.key, rerun.edition, lambda: rerun.setup.game.domain.synonyms)
        self.lattice, self._edits = then.lattice, then.edits

    def edits(self) -> list[Edit]:
        return list(self._edits)
