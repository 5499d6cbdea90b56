"""Learning goals, settled by controlled experiments (Hinrichs & Forbus, section 3.3).

A trial replays a demonstration to some turn twice. In one an actor takes an action; then, in both, nobody does anything
for a few turns. What differs between the two, the same way in trial after trial, is the action's effect.
"""

from collections.abc import Collection, Iterator
from contextlib import closing
from itertools import chain, islice, zip_longest
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from reasoner.domain import Influence, Source, Term
from reasoner.game import Match
from reasoner.learning.findings import Findings, tidy
from reasoner.learning.observations import Observations, Values
from reasoner.learning.rewinding import Rewinder
from reasoner.learning.validation import Surprise, Validation
from reasoner.sample import Action, Sample

LONGEST_WAIT = (5, 0.05)  # after an action: so many turns, or this share of a demonstration if that is more
MOST_ACTIONS = 12  # that one learn experiments with
MOST_TRIALS = 6  # of one action
AGREEING = 3  # trials that must show an effect
SURE = 4.0  # standard errors, for a term that goes up and down by itself


class TrialStart(NamedTuple):
    replay: int
    turn: int
    action: Action | None  # as it was taken there, if it was


class Experiments:
    """The experiments of one learn. What they show is added to the findings."""

    def __init__(self, data: Observations, findings: Findings) -> None:
        self.data, self.replays, self.findings = data, data.replays, findings
        self.kinds = data.domain.actions
        self.notes: list[str] = []
        self._trials: dict[Term, int] = {}  # by action: how many were made
        self._terms = [term for panel in data.panels.values() for term in panel.terms]
        turns = max(np.bincount(data.game, data.elapsed))
        self._waits = (0, 1, max(LONGEST_WAIT[0], int(LONGEST_WAIT[1] * turns)))  # the games are compared after each
        self._rewinder = Rewinder(self.replays)
        self._controls: dict[tuple[int, int], list[Sample]] = {}

    def idle_actions(self) -> list[Term]:
        """Return the actions that are not known to change any quantity, nor any proposition that matters."""
        needed = {term for kind in self.kinds for need in kind.preconditions for term in need.terms}
        mattering = {*needed, *self.data.domain.quantities, *(top.term for top in self.data.domain.tops)}
        mattering |= {each.cause for each in self.findings.influences}
        return [
            kind.term
            for kind in self.kinds
            if not any(each.effect in mattering or each.effect.argument for each in self.findings.of_action(kind.term))
        ]

    def run(self, useless: Collection[Term], validation: Validation) -> None:
        """Try the actions that seem useless, those that can settle a question, and those that go with the surprises."""
        # An action that brings about what it names, such as a government, acts through that.
        named = {each.cause for each in self.findings.influences if each.effect.argument == each.cause.argument != ""}
        idle = [action for action in useless if action not in named]
        levers = {each: self._lever(each) for each in self.findings.questions}
        suspects = {each.term: self._suspect(validation, each, named) for each in validation.surprises()}
        actions = dict.fromkeys(filter(None, (*idle, *levers.values(), *suspects.values())))
        for action in list(actions)[: max(MOST_ACTIONS, len(idle))] if self.replays else ():
            asked = [question for question, lever in levers.items() if lever == action]
            sought = set(self._terms) if action in idle else {term for term in suspects if suspects[term] == action}
            differences = self._differences(action, sought | {question.effect for question in asked})
            self._trials[action] = len(differences)
            if len(differences) >= AGREEING - 1:
                self._add_effects(action, differences, sought)
                for question in asked:
                    self._settle(question, action, differences)

    def verdict(self, action: Term) -> str:
        """Say what the experiments came to, for an action that is still idle."""
        if trials := self._trials.get(action):
            return f"it made no steady difference in {trials} trial{'s' * (trials > 1)} against a control"
        return "there was no occasion to try it" if self.replays else "the demonstrations cannot be replayed to try it"

    def _suspect(self, validation: Validation, surprise: Surprise, cleared: set[Term]) -> Term | None:
        """Return the action that is most often running when a quantity changes unforeseen, and seldom otherwise."""
        turned = self.data.elapsed > 0
        usual = np.column_stack([validation.running[:, each].mean(axis=1) for each in (~turned, turned) if each.any()])
        excess = (validation.running[:, surprise.moments] - usual[:, -turned[surprise.moments].astype(int)]).mean(
            axis=1
        )
        stocks = {stock for kind in self.kinds for stock, _ in kind.costs}  # a purchase, too, acts through another
        known = {
            each.cause
            for term in (surprise.term, *stocks)
            for each in self.findings.into(term, "action")
            if each.sign > 0 or term == surprise.term
        }
        ranked = (self.kinds[index].term for index in np.argsort(-excess, kind="stable") if excess[index] > 0.05)
        return next((term for term in ranked if term not in known and term not in cleared), None)

    def _lever(self, question: Influence) -> Term | None:
        """Return the quickest action that moves a question's cause and is not known to reach its effect."""
        if question.kind == "action":
            return question.cause
        for each in sorted(self.findings.into(question.cause, "action"), key=lambda each: each.delay):
            moved = {effect.effect for effect in self.findings.of_action(each.cause)}
            if each.delay < self._waits[-1] and question.effect not in moved | self.findings.downstream(moved):
                return each.cause
        return None

    def _occasions(self, kind: int) -> Iterator[TrialStart]:
        """Yield turns on which an action was taken, then others: from each game in turn, at various depths.

        Openings alone would mislead, being much alike; and late turns take long to replay.
        """
        taken, others, rng = [], [], np.random.default_rng(kind)
        for number, replay in enumerate(self.replays):
            done = {turn: TrialStart(number, turn, each) for turn, each in replay.histories[0] if each.type == kind}
            turns = sorted({0, *(turn for turn, _ in replay.histories[0])} - done.keys())
            early = list(done.values())[: max(2, len(done) // 3)]
            taken.append([early[index] for index in rng.permutation(len(early))])
            others.append([TrialStart(number, turn, None) for turn in turns[:: len(turns) // 3 + 1]])
        return filter(None, chain.from_iterable(chain(zip_longest(*taken), zip_longest(*others))))

    def _differences(self, action: Term, sought: set[Term]) -> Values:
        """Return what an action changed: by trial, by wait, then by term. Stop once all that is sought is settled."""
        kind = next(index for index, each in enumerate(self.kinds) if each.term == action)
        found, watched = [], np.array([term in sought for term in self._terms])
        for occasion in islice(self._occasions(kind), 2 * MOST_TRIALS):
            if treated := self._play(occasion, kind):
                if occasion[:2] not in self._controls:
                    self._controls[occasion[:2]] = self._play(occasion, None)
                found.append(
                    [self._compared(*pair) for pair in zip(treated, self._controls[occasion[:2]], strict=True)]
                )
                rose, fell = (np.array(found) > 0).sum(axis=0), (np.array(found) < 0).sum(axis=0)
                hopeful = watched & (rose * fell == 0) & (len(found) - rose - fell < 2 + (rose + fell) // 2)
                open_ = (self._terms[column] for column in np.flatnonzero(hopeful.any(axis=0)))
                if len(found) == MOST_TRIALS or all(self._shown(term, np.array(found)) is not None for term in open_):
                    break
        return np.array(found)

    def _play(self, occasion: TrialStart, kind: int | None) -> list[Sample]:
        """Return a sample after each wait; none if the action could not be taken."""
        samples = []
        with closing(self._rewinder.match_at(occasion.replay, occasion.turn)) as match:
            if kind is not None and not _intervene(match, kind, occasion.action):
                return []
            for wait in range(self._waits[-1] + 1):
                if wait and match.outcome is None:
                    match.advance()
                samples += [match.sample()] if wait in self._waits else []
        return samples

    def _compared(self, treated: Sample, control: Sample) -> Values:
        """Return each term's difference, summed over the entities that both samples have."""
        parts = []
        for entity, panel in self.data.panels.items():
            one, other = treated.tables.get(entity), control.tables.get(entity)
            if one is None or other is None:
                parts.append(np.zeros(len(panel.terms)))
            else:
                _, mine, theirs = np.intersect1d(one.ids, other.ids, return_indices=True)
                parts.append((one.values[mine] - other.values[theirs]).sum(axis=0))
        return np.concatenate(parts)

    def _shown(self, term: Term, differences: Values) -> int | None:
        """Return the first wait after which a term differed the same way in most trials, if there is one."""
        panel = self.data.panels[term.entity]
        usual = panel.change(term, panel.turn_ends)
        volatile = min(np.count_nonzero(usual > 0), np.count_nonzero(usual < 0)) > 0.2 * len(usual)
        for wait, each in enumerate(differences[:, :, self._terms.index(term)].T):
            agreeing = abs(np.sign(each).sum())
            steady = len(each) == MOST_TRIALS and abs(each.mean()) * np.sqrt(len(each) - 1) >= SURE * each.std()
            if agreeing == np.count_nonzero(each) >= max(AGREEING, 0.6 * len(each)) and (steady or not volatile):
                return wait
        return None

    def _add_effects(self, action: Term, differences: Values, sought: set[Term]) -> None:
        """Add an action's effects, but not what follows from its other effects by known influences."""
        moved = (self._terms[column] for column in np.flatnonzero(differences.any(axis=(0, 1))))
        waits = {term: wait for term in moved if (wait := self._shown(term, differences)) is not None}
        known = {each.effect for each in self.findings.of_action(action)}
        for term, wait in waits.items():
            others = {each for each in waits if waits[each] <= wait and each != term}
            filled = {each.cause for each in self.findings.into(term, "direct", "limit")} & others
            if term in sought - known and not filled and term not in self.findings.downstream(others | known):
                each = differences[:, wait, self._terms.index(term)]
                text = f"it differed from a control in {np.count_nonzero(each)} of {len(each)} trials"
                sign, source = int(np.sign(each.sum())), Source("experiment", text)
                relation = self.data.join(action, term)
                self.findings.add(
                    Influence("action", action, term, sign, source, relation, tidy(each.mean()), self._waits[wait])
                )
                self.notes.append(f"An experiment showed that {self.findings.influences[-1]}.")

    def _settle(self, question: Influence, lever: Term, differences: Values) -> None:
        """Accept a question if its effect followed its cause, and drop it if the cause moved and that never did."""
        effects = differences[:, -1, self._terms.index(question.effect)]
        causes = (
            np.ones(len(effects))
            if question.kind == "action"
            else differences[:, -1, self._terms.index(question.cause)]
        )
        slopes = question.sign * effects[causes != 0] / causes[causes != 0]
        if (slopes > 0).sum() >= max(2, 0.6 * len(slopes)) and (slopes >= 0).all():
            text = f"it followed {lever} in {(slopes > 0).sum()} of {len(slopes)} trials against a control"
            size = tidy(slopes.mean()) if question.kind == "indirect" else question.magnitude
            self.findings.add(replace(question, source=Source("experiment", text), magnitude=size))
        elif len(slopes) < 2 or (slopes > 0).sum() > 1 or question.kind == "likelihood":  # a chance needs many trials
            return
        self.notes.append(f"An experiment {'confirmed' if (slopes > 0).sum() > 1 else 'refuted'} that {question}.")
        self.findings.questions.remove(question)


def _intervene(match: Match, kind: int, taken: Action | None) -> bool:
    """Take an action as it was taken, or else by any actor that can; return whether one did."""
    if match.outcome is not None:
        return False
    actors = [actor for actor in match.actors() if actor.type == match.domain.actions[kind].term.entity]
    for actor in sorted(actors, key=lambda actor: not (taken and actor == taken.actor)):
        options = match.options(actor)
        if targets := options.targets[options.types == kind].tolist():
            return match.act(Action(kind, actor, taken.target if taken and taken.target in targets else targets[0]))
    return False
