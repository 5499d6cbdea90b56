"""Inducing influences from simulated collisions, for a game whose rules are hidden."""

from collections.abc import Iterable, Iterator
from itertools import chain

import networkx as nx
import numpy as np

from reasoner.arcade.operators import Amounts
from reasoner.arcade.vocabulary import (
    ALIVE,
    HEALTH,
    HOLDS,
    ME,
    NUMBER,
    ROOM,
    SCORE,
    TIME,
    TOUCHES,
    WON,
    Change,
    at_least,
    at_most,
    caused,
    ending,
    holds,
    is_none_left,
    number,
    pushed,
)
from reasoner.domain import IS, Condition, Influence, Source, Term
from reasoner.learning.collisions.evidence import (
    BACKGROUND,
    FELL,
    LEVELS,
    MOST_BIRTHS,
    ROSE,
    SHOWN,
    SIGHTED,
    STAYED,
    VANISHED,
    Evidence,
)
from reasoner.learning.collisions.sightings import COMMON
from reasoner.search.novelty.terrain import Terrain
from reasoner.search.spatial import Records

USUAL = 0.6  # the share of its occasions on which an effect must follow
RELIABLE = 0.25  # the share of its occasions on which a collision must work
STAGE = 2.5  # the weight of the guess that a lasting change of the avatar is progress; other guesses have 1
KEEPING = 1.5  # and that of the guess that what can be collected should not be destroyed, which outweighs any points
LIFT = 3.0  # how much likelier an effect must be after a collision than at any step


class Induction:
    """One reading of the evidence. `trigger` is the key that is taken to make the avatar's shots."""

    def __init__(self, evidence: Evidence, terrain: Terrain, amounts: Amounts, trigger: Term) -> None:
        self.evidence, self.terrain, self.amounts, self.types = evidence, terrain, amounts, amounts.types
        self.kinds = list(self.types.categories)
        self.trigger = trigger
        self.steps = int(evidence.pairs["tried"][BACKGROUND])
        self.background = evidence.shifts["times"][BACKGROUND]

    def influences(self) -> list[Influence]:
        """Return what collisions do, what happens without them, how the game ends and, failing that, guesses."""
        used, times = self.evidence.totals[2], self.evidence.shifts["times"]
        rows = 1 + np.flatnonzero(self.evidence.pairs["worked"][1:used])
        is_sighted = self.evidence.pairs["how"][rows] == SIGHTED
        rows, sighted = rows[~is_sighted], rows[is_sighted]
        accepted = self._accepted(rows)
        found = list(chain.from_iterable(map(self._of, rows.tolist(), accepted)))
        explained = (times[rows] * accepted).sum(axis=0)
        passing = self._passing(explained)
        sighted, effects = self._sighted(sighted, passing, explained > 0)
        inferred = list(chain.from_iterable(map(self._of, sighted.tolist(), effects)))
        skipped = np.maximum(self.background / COMMON, 1)  # a common change is looked into only the first times
        found += self._processes(explained + skipped * (times[sighted] * effects).sum(axis=0))
        found += self._obstacles({influence.effect for influence in found + inferred if influence.sign < 0})
        found += self._endings()
        if not any(influence.effect == WON for influence in found):
            scoring = {way.cause for way in inferred if way.effect == SCORE and way.sign > 0}
            gainful = found + [way for way in inferred if way.cause in scoring]
            found += list(self._guesses(gainful, passing | self._revealed(found) | _recycled(found + inferred)))
        return found + inferred

    def _sighted(self, rows: np.ndarray, passing: set[Term], known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the pairs that are taken to have met unreported, with their effects as `_accepted` gives them.

        Each lasting change with no `known` cause is put down to the pair that was most often seen with it.
        """
        looks, nearby, pairs = self.evidence.looks[:, :, None], self.evidence.nearby, self.evidence.pairs[rows]
        shares = np.minimum((nearby + 1) / (looks + 2), 0.9)  # capped, or what is always near could seem a partner
        odds = shares / (1 - shares)
        is_partner = (nearby[:, VANISHED] >= 3) & (odds[:, VANISHED] > LIFT**2 * odds[:, STAYED])
        rows = rows[(is_partner | is_partner.T)[pairs["first"], pairs["second"]]]
        effects = self._accepted(rows)
        mine = [*self.amounts.avatars, *self.amounts.shots, *range(len(self.kinds), self.amounts.index[SCORE])]
        effects[:, [*mine, self.amounts.alive]] = False
        shifts, kinds = self.evidence.shifts[rows], len(self.kinds)
        is_single = abs(shifts["amount"]) < 1.5 * shifts["times"]  # a larger change of a count is not one contact's
        effects[:, :kinds] &= is_single[:, :kinds]
        support = effects * shifts["times"]
        is_lasting = np.array([term not in passing for term in self.amounts.terms])[:, None]
        best = np.unique(support.argmax(axis=0)[support.any(axis=0) & is_lasting & ~known]) if len(rows) else rows
        return rows[best], effects[best]

    def _accepted(self, rows: np.ndarray) -> np.ndarray:
        """Return by pair, amount and direction whether the collision is taken to cause that change."""
        pairs, times = self.evidence.pairs[rows], self.evidence.shifts["times"][rows]
        worked, tried = pairs["worked"][:, None, None], pairs["tried"][:, None, None]
        usual = (times >= USUAL * worked) & (times / worked > LIFT * self.background / max(self.steps, 1))
        exclusive = (times >= USUAL * self.background) & (times > 0) & (tried < 0.3 * self.steps)
        own = np.zeros_like(usual)
        for side in ("first", "second"):
            own[np.arange(len(rows)), pairs[side], FELL] = True
        sure = (worked >= RELIABLE * tried) & (usual | exclusive & (own | (times >= USUAL * worked)))
        rare = (exclusive & own & ~sure.any(axis=0)).any(axis=(1, 2), keepdims=True)  # such as under a condition
        accepted: np.ndarray = sure | rare & (usual | exclusive & own)
        accepted[:, sorted(self.amounts.shots), ROSE] = False
        return accepted

    def _of(self, row: int, effects: np.ndarray) -> Iterator[Influence]:
        """Yield what a collision does. One that kills the weak avatar and is won by the strong has two conditions."""
        pair, changes = self.evidence.pairs[row], []
        is_mine = not self.amounts.avatars.isdisjoint((pair["first"], pair["second"]))
        removes = self.evidence.trials["removed"][row].any()  # which is surer, since a wound may be another's doing
        usual = self._conditions(row, "removed" if removes else "worked") if is_mine else ()
        may_kill = is_mine and effects[[self.amounts.alive, *self.amounts.avatars], FELL].any()
        deadly = self._conditions(row, "fatal", RELIABLE) if may_kill else ()
        effects[self.amounts.alive, FELL] |= bool(deadly)
        deadly = deadly if effects[self.amounts.alive, FELL] else usual
        for at, direction in np.argwhere(effects).tolist():
            times, amount = self.evidence.shifts[row, at, direction].item()
            term = self.amounts.terms[at]
            made = term.predicate == NUMBER and direction == ROSE
            is_death = direction == FELL and (term == ALIVE or at in self.amounts.avatars)
            conditions = deadly if is_death else usual
            changed = [change.term for change in self.types.making(term.entity)] if made else [term]
            changes += [Change(term, round(amount / times, 1), conditions) for term in changed]
        text = f"it had an effect in {pair['worked']} of {pair['tried']} simulated collisions"
        text = f"one vanished next to the other in {pair['worked']} simulated steps" if pair["how"] == SIGHTED else text
        source = Source("experiment", text)
        return caused(self.types.touches(self.kinds[pair["first"]], self.kinds[pair["second"]]), changes, source)

    def _conditions(self, row: int, success: str, rare: float = 0.0) -> tuple[Condition, ...]:
        """Return each bound on a resource beyond which a collision was tried and did not work.

        `success` is the field of `TRIAL` that counts as working. Doing so in no more than a `rare` share is chance.
        One that accounts for nearly all the failures stands alone: the others are stocks that grew on the same way.
        """
        failures: dict[Condition, int] = {}
        pair, table = self.evidence.pairs[row], self.evidence.trials[row]
        successes = table[success].sum(axis=1).max(initial=0)
        for resource, trials in zip(self.types.resources, table[["tried", success]].tolist(), strict=True):
            working = [stock for stock, (tried, worked) in enumerate(trials) if worked > rare * tried]
            if not working:
                continue
            sure = all(tried == worked for tried, worked in trials[working[0] : working[-1] + 1])
            least = 1 if sure else 3
            if (failed := sum(tried for tried, _ in trials[: working[0]])) >= least:
                failures[at_least(holds(resource), working[0])] = failed
            elif (failed := sum(tried for tried, _ in trials[working[-1] + 1 :])) >= least:
                failures[at_most(holds(resource), working[-1])] = failed
        alone = (one for one, failed in failures.items() if failed >= 0.95 * (pair["tried"] - successes))
        return tuple(alone) or tuple(failures)

    def _processes(self, explained: np.ndarray) -> Iterator[Influence]:
        """Yield the things that appear without a collision."""
        for at, kind in enumerate(self.kinds):
            if self.background[at, ROSE] > 1.5 * explained[at, ROSE] + 1 and at not in self.amounts.avatars:
                source = Source("experiment", f"it appeared {self.background[at, ROSE]} times in simulation")
                if at in self.amounts.shots:
                    yield from caused(self.trigger, self._firing(at, explained), source)
                else:
                    for cause in self._spawners(at) or [TIME]:
                        yield from caused(cause, self.types.making(kind), source)

    def _passing(self, explained: np.ndarray) -> set[Term]:
        """Return the counts of the kinds that mostly come and go by themselves, as sparks do."""
        alone = (self.background - explained > USUAL * self.background).all(axis=1)
        return {number(kind) for kind, is_passing in zip(self.kinds, alone, strict=False) if is_passing}

    def _revealed(self, found: list[Influence]) -> set[Term]:
        """Return the counts of the kinds that appear from nowhere, and that the game has gone on without."""
        appearing = {way.effect for way in found if way.cause == TIME}
        return {count for count in appearing if self.evidence.ranges[self.amounts.index[count], FELL] == 0}

    def _firing(self, shot: int, explained: np.ndarray) -> list[Change]:
        """Return what the trigger changes. A stock that falls by itself whenever there is a shot is its ammunition."""
        unexplained = self.background[:, FELL] - explained[:, FELL]
        stocks = map(holds, self.types.resources)
        spent = [one for one in stocks if unexplained[self.amounts.index[one]] >= self.background[shot, ROSE]][:1]
        changes = self.types.making(self.kinds[shot]) + [Change(stock, -1) for stock in spent]
        return [change._replace(conditions=tuple(at_least(stock, 1) for stock in spent)) for change in changes]

    def _spawners(self, made: int) -> list[Term]:
        """Return the counts of the kinds on which things of this one appear far more often than by chance."""
        shares = self.evidence.births[made] / min(self.background[made, ROSE], MOST_BIRTHS)
        likely = (shares > RELIABLE) & (shares > LIFT * self.terrain.stands.mean(axis=1))
        return [number(self.kinds[at]) for at in np.flatnonzero(likely) if at != made]

    def _obstacles(self, lowered: set[Term]) -> Iterator[Influence]:
        """Yield the things that shield the avatar, that give way to it, or that stop it but can be removed."""
        standing = self.terrain.stands.sum(axis=1)
        for at, (tried, passed, fatal, sheltered, *_) in enumerate(self.terrain.passage.tolist()):
            kind, rows = self.kinds[at], self.evidence.rows[SHOWN, at, sorted(self.amounts.avatars)]
            carries = sheltered > max(USUAL * tried, 3) and (passed > RELIABLE * tried or not standing[at])
            if carries and number(kind) not in lowered:
                text = f"the avatar lived on deadly ground in {sheltered / tried:.0%} of its simulated collisions"
                yield Influence("likelihood", Term(ME, TOUCHES, kind), ALIVE, 1, Source("experiment", text))
                continue
            if tried < 3 or not standing[at]:
                continue
            source = Source("experiment", f"the avatar got by it in {passed / tried:.0%} of its simulated collisions")
            pairs = self.evidence.pairs[rows[rows > 0]]
            opened = pairs["worked"].sum() / max(pairs["tried"].sum(), 1)  # as a lock is, once the key is held
            if (yielded := pairs["yielded"].sum()) > 0.03 * pairs["tried"].sum() and opened < RELIABLE:
                source = Source("experiment", f"it gave way in {yielded} simulated collisions")
                yield from caused(Term(ME, TOUCHES, kind), [Change(pushed(kind), 1)], source)
            elif passed < min(opened + 0.05, 0.95) * (tried - fatal) and number(kind) in lowered:
                yield Influence("indirect", number(kind), ROOM, -1, source)

    def _endings(self) -> Iterator[Influence]:
        (losses, wins), ends = self.evidence.totals[:2].tolist(), self.evidence.ends
        if deaths := int(ends["times"][0, -1, FELL]):
            source = Source("experiment", f"the avatar was dead in {deaths} of {losses} simulated losses")
            yield ending(False, Condition((ALIVE,), negated=True), source)
        if self.background[self.amounts.index[HEALTH], FELL]:
            source = Source("experiment", "health fell in simulation")
            yield Influence("limit", HEALTH, ALIVE, 1, source, conditions=(at_least(HEALTH, 1),))
        for won, total in ((False, losses - deaths), (True, wins)):
            conditions = tuple(self._final_conditions(won, total))
            source = Source("experiment", f"it held at the end of {total} simulated {'wins' if won else 'losses'}")
            yield from (ending(won, condition, source, conditions if won else ()) for condition in conditions)

    def _final_conditions(self, won: bool, total: int) -> list[Condition]:
        """Return the counts that ran out in nearly all such endings, or else one that always reached or passed a value.

        A game may end only at the very value, and go on after a rare leap past it. What has also held in a game that
        went on cannot end it alone. For a win it may be one of several counts that must all run out, and the others
        are then those that no win has left any of.
        """
        kinds = len(self.kinds)
        ends, ranges = self.evidence.ends[int(won), :kinds], self.evidence.ranges[:kinds]
        decisive = ends["times"] > 0.05 * total
        mine = sorted(self.amounts.shots | self.amounts.avatars)
        decisive[mine] = False
        steady = decisive & (ends["lowest"] == ends["highest"])
        decisive[:, ROSE] &= ends["lowest"][:, ROSE] > ranges[:, ROSE]
        decisive[:, FELL] &= ends["highest"][:, FELL] < ranges[:, FELL]
        values = ends["lowest"].clip(0, LEVELS).astype(int)
        decisive |= steady & ~np.take_along_axis(self.evidence.survived[:kinds], values, axis=1)
        if (conditions := self._reached(ends, decisive, total)) or not won:
            return conditions
        conditions = self._reached(ends, steady, total)
        if conditions and all(map(is_none_left, conditions)):
            used_up = (ranges[:, ROSE] > 0) & (self.background[:kinds, ROSE] == 0)
            used_up[mine] = False
            cleared = np.flatnonzero(used_up & (self.evidence.left_at_wins[:kinds] == 0))
            conditions += [at_most(self.amounts.terms[at], 0) for at in cleared]
        return list(dict.fromkeys(conditions))

    def _reached(self, ends: Records, candidates: np.ndarray, total: int) -> list[Condition]:
        """Return the conditions that explain so many endings, from the candidates by kind and direction."""
        emptied = np.flatnonzero(candidates[:, FELL] & (ends["highest"][:, FELL] == 0))
        if ends["times"][emptied, FELL].sum() >= max(1, 0.8 * total):
            return [at_most(self.amounts.terms[at], 0) for at in emptied]
        return [
            at_most(self.amounts.terms[at], float(ends["highest"][at, FELL]))
            if direction == FELL
            else at_least(self.amounts.terms[at], float(ends["lowest"][at, ROSE]))
            for at, direction in np.argwhere(candidates & (ends["times"] >= 0.9 * total)).tolist()[:1]
        ]

    def _guesses(self, found: list[Influence], passing: set[Term]) -> Iterator[Influence]:
        """Guess that a game is won by something untried, by removing things, by collecting, or by changing for good.

        Things that are only `passing` are not guessed at: their coming and going would drown out what is gained.
        """
        harms = (way for way in found if way.sign < 0 and way.effect in (ALIVE, HEALTH, SCORE))
        harmful = {(way.cause, way.conditions) for way in harms}
        source = Source("implicit", "a guess, while no win has been simulated")
        mine = self.amounts.shots | self.amounts.avatars
        changes = {way.cause: way.effect.argument for way in found if way.effect.predicate == IS and way.sign > 0}
        changes = {cause: kind for cause, kind in changes.items() if cause.predicate == TOUCHES}
        keys = {number(cause.argument) for cause in changes}
        guesses: dict[Term, float] = {}
        for way in found:
            if way.cause.predicate == TOUCHES and harmful.isdisjoint([(way.cause, ()), (way.cause, way.conditions)]):
                if way.effect.predicate == NUMBER and way.sign < 0 and self.amounts.index[way.effect] not in mine:
                    guesses[way.effect] = -1
                elif way.effect.predicate == HOLDS and way.sign > 0:
                    guesses[way.effect] = 1
        for count, stock in _wasted(found):
            guesses |= {count: KEEPING, stock: KEEPING + 1} if stock in guesses else {}
        guarded = {way.cause for way in found if way.kind == "limit"}
        guarded |= {way.effect for way in found if way.cause == self.trigger and way.sign < 0}
        yield from (
            Influence("likelihood", term, WON, 1 if weight > 0 else -1, source, magnitude=abs(weight))
            for term, weight in guesses.items()
            if term not in guarded | keys | passing
        )
        untried = Source("implicit", "a guess, while no simulation has reached one")
        yield from (Influence("likelihood", Term(ME, TOUCHES, kind), WON, 1, untried) for kind in self._unmet())
        turns = [(cause.entity, kind) for cause, kind in changes.items()]
        returning = {self.kinds[at] for at in self.amounts.avatars if self.background[at, ROSE]} - {*changes.values()}
        turns += [(kind, back) for back in sorted(returning) for kind in changes.values()]  # by no contact that shows
        for kind, stage in _stages(turns):
            yield Influence("likelihood", Term(ME, IS, kind), WON, 1, source, magnitude=STAGE * stage)

    def _unmet(self) -> list[str]:
        """Return the kinds that stand somewhere, and that the avatar has neither touched nor shared a cell with."""
        stands, visited = self.terrain.stands, self.terrain.cells["visited"]
        unmet = stands.any(axis=1) & ~stands[:, visited].any(axis=1) & (self.terrain.passage["tried"] == 0)
        return [self.kinds[at] for at in np.flatnonzero(unmet) if at not in self.amounts.shots]


def _wasted(found: list[Influence]) -> Iterator[tuple[Term, Term]]:
    """Yield the count of each kind that one contact collects and another destroys, with the stock that it gives."""
    stocks = {way.cause: way.effect for way in found if way.effect.predicate == HOLDS and way.sign > 0}
    for contact, stock in stocks.items():
        removers = {way.cause for way in found if way.effect == number(contact.argument) and way.sign < 0}
        if contact in removers and removers - stocks.keys():
            yield number(contact.argument), stock


def _recycled(found: list[Influence]) -> set[Term]:
    """Return the counts of the kinds that turn into each other in a circle, as a ball does when it rolls and stops."""
    changes = [way for way in found if way.effect.predicate == NUMBER]
    gone, made = ([way for way in changes if way.sign == sign] for sign in (-1, 1))
    turns = nx.DiGraph([(old.effect, new.effect) for old in gone for new in made if old.cause == new.cause])
    return {count for circle in nx.strongly_connected_components(turns) if len(circle) > 1 for count in circle}


def _stages(changes: Iterable[tuple[str, str]]) -> Iterator[tuple[str, int]]:
    """Yield each kind of avatar that lies beyond others, with the number of those that it cannot turn back into."""
    graph = nx.DiGraph(list(changes))
    for kind in graph:
        if stage := len(nx.ancestors(graph, kind) - nx.descendants(graph, kind)):
            yield kind, stage
