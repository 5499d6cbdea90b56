"""What actions do, at once and after a delay. An effect that names the action's argument is lifted over all of them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from reasoner.domain import IS, ActionType, Influence, Source, Term
from reasoner.learning.findings import Findings, shown, tidy
from reasoner.learning.observations import NO_ROW, Observations, Panel, Rows, TakenAction, Values, follow, spread

FEW_TYPES = 8  # a class with no more action types than this is also studied type by type
MOST_FOLLOWED = 200  # of one group that are followed up
OFTEN = 0.3  # an action has an effect if that follows this often, and the opposite hardly ever


class ActionSpan(NamedTuple):
    """An action, until its actor was given another in its place."""

    taken: TakenAction
    last: int  # the moment


class ActionGroup(NamedTuple):
    """Action types that are studied together, with every time that one was seen."""

    kinds: tuple[ActionType, ...]
    spans: list[ActionSpan]


class Occasion(NamedTuple):
    """A step of time in which something was done or completed."""

    taken: TakenAction
    moment: int


def spans_of(data: Observations) -> list[ActionSpan]:
    """Return how long each action stood. One that starts a stock filling stands until the next of its verb."""
    kinds = data.domain.actions
    projects = {kind.term[:2] for kind in kinds if kind.costs}
    following: dict[tuple, int] = {}
    spans = []
    for taken in reversed(data.actions):
        game, verb = int(data.game[taken.moment]), kinds[taken.type].term[:2]
        key = (game, taken.actor, verb if verb in projects or taken.actor.type == data.domain.me else None)
        spans.append(ActionSpan(taken, max(taken.moment, following.get(key, data.last[game] + 1) - 1)))
        following[key] = taken.moment
    return spans[::-1]


class ActionEffects:
    """The search for the effects of actions, which it adds to the findings."""

    def __init__(self, data: Observations, spans: list[ActionSpan], findings: Findings) -> None:
        self.data, self.findings = data, findings
        self.kinds = data.domain.actions
        self._spans: dict[Term, list[ActionSpan]] = {kind.term: [] for kind in self.kinds}
        for span in spans:
            self._spans[self.kinds[span.taken.type].term].append(span)
        self._arguments: dict[tuple[str, str], set[str]] = {}  # by entity and verb or predicate
        self._named: dict[str, list[Term]] = {}
        for term in data.domain.quantities + data.domain.propositions:
            if term.argument:
                self._named.setdefault(term.argument, []).append(term)
        for term in (*self._spans, *data.domain.quantities, *data.domain.propositions):
            self._arguments.setdefault(term[:2], set()).add(term.argument)
        self._lifted: set[tuple] = set()  # verbs, with the predicates that they were seen to bring about
        self.groups: list[ActionGroup] = []  # one for each action type seen, unless lifted in a large class

    def find(self) -> None:
        """Study each class of actions as a whole, then the members of small classes one by one."""
        for kinds in self._classes():
            group = ActionGroup(kinds, [span for kind in kinds for span in self._spans[kind.term]])
            lifted = self._lift(group)
            if lifted and len(kinds) > 1:
                self._at_once(group)
            if lifted and len(kinds) > FEW_TYPES:
                continue
            for kind in kinds:
                if spans := self._spans[kind.term]:
                    self.groups.append(single := ActionGroup((kind,), spans))
                    self._on_target(single)
                    self._at_once(single)

    def _classes(self) -> list[tuple[ActionType, ...]]:
        """ActionGroup the action types of one verb whose arguments are the same sort of thing."""
        classes: dict[tuple, list[ActionType]] = {}
        for kind in self.kinds:
            classes.setdefault((kind.term[:2], *(term[:2] for term in self._namesakes(kind))), []).append(kind)
        return sorted((tuple(kinds) for kinds in classes.values()), key=len, reverse=True)

    def _namesakes(self, kind: ActionType) -> Iterator[Term]:
        """Yield the terms that name an action's argument, other than by a coincidence of names."""
        mine = self._arguments[kind.term[:2]]
        for term in self._named.get(kind.term.argument, ()):
            theirs = self._arguments[term[:2]]
            concerned = term.entity in (self.data.actors if term.predicate == IS else (kind.term.entity, kind.target))
            if concerned and len(mine & theirs) >= 0.2 * max(len(mine), len(theirs)):
                yield term

    def _lift(self, group: ActionGroup) -> bool:
        """Add the effects that name the action's argument, for every argument; tell whether there are any."""
        first, found = group.kinds[0], False
        spans = group.spans
        for term in self._namesakes(first):
            outcomes = [(span, self._completion(span, term)) for span in spans]
            steps = [Occasion(span.taken, moment) for span, moment in outcomes if moment is not None]
            known = (first.term[:2], term[:2]) in self._lifted  # from another class of this verb
            expected = (
                known or term.predicate == IS or any(c.negated and c.terms == (term,) for c in first.preconditions)
            )
            if len(steps) >= max(1 if expected else 2, (0.05 if expected else OFTEN) * len(spans)):
                text = f"{first.term.predicate} X led to {term.predicate} X in {len(steps)} of {len(spans)} cases"
                self._add_lifted(group, term, self._delays(group, steps), shown(text))
                self._on_completion(group, steps)
                self._lifted.add((first.term[:2], term[:2]))
            elif expected and (term.predicate != IS or first.costs):
                source = Source(
                    "implicit", f"never seen, but {first.term.predicate} X stands in for {term.predicate} X"
                )
                self._add_lifted(group, term, [1.0 if kind.costs else 0.0 for kind in group.kinds], source)
            else:
                continue
            found = True
        return found

    def _add_lifted(self, group: ActionGroup, example: Term, delays: Sequence[float], source: Source) -> None:
        for kind, delay in zip(group.kinds, delays, strict=True):
            effect = example._replace(argument=kind.term.argument)
            self.findings.add(Influence("action", kind.term, effect, 1, source, self._join(kind, effect), delay=delay))

    def _completion(self, span: ActionSpan, example: Term) -> int | None:
        """Return the moment at which a term, with this action's argument, rose while the action stood."""
        taken, kind = span.taken, self.kinds[span.taken.type]
        term, panel = example._replace(argument=kind.term.argument), self.data.panels[example.entity]
        if term.predicate == IS and term.entity != kind.target:
            rows = np.arange(panel.starts[taken.moment], panel.starts[span.last + 1])
            rows = rows[(panel.before[rows] == NO_ROW) & (panel[term][rows] > 0)]
            if len(rows := rows[self._related(taken, panel, rows)]):
                return int(panel.moment[rows[0]])
            if term.entity != kind.term.entity:
                return None
        id = taken.target if term.entity == kind.target else taken.actor.id
        rows = panel.track(int(self.data.game[taken.moment]), id, taken.moment - 1, span.last)
        risen = np.flatnonzero(np.diff(panel[term][rows]) > 0)
        return int(panel.moment[rows[risen[0] + 1]]) if len(risen) else None

    def _related(self, taken: TakenAction, panel: Panel, rows: Rows) -> np.ndarray:
        """Return which of some new entities belong to an actor; all do, if no relation could tell."""
        ends = (taken.actor.type, panel.entity)
        links = [name for name, each in self.data.relations.items() if (each.subject, each.object) == ends]
        owners = [self.data.subjects(name)[rows] for name in links]
        ids = self.data.panels[taken.actor.type].ids
        return np.any([(owner != NO_ROW) & (ids[owner] == taken.actor.id) for owner in owners] or [rows >= 0], axis=0)

    def _delays(self, group: ActionGroup, steps: list[Occasion]) -> list[float]:
        """Return each action type's delay: its own if seen enough, else the group's, in proportion to its cost."""
        turns = np.array([self._waited(step) for step in steps], dtype=np.float64)
        done = [self.kinds[step.taken.type] for step in steps]
        pace = float(np.median(turns / [_cost(kind) for kind in done]))
        delays = []
        for kind in group.kinds:
            own = turns[[each is kind for each in done]]
            delays.append(tidy(np.median(own) if len(own) >= 3 and not kind.costs else pace * _cost(kind)))
        return delays

    def _waited(self, step: Occasion) -> int:
        return int(self.data.turn[step.moment] - self.data.turn[step.taken.moment - 1])

    def _views(self, kind: ActionType, steps: list[Occasion]) -> Iterator[tuple[Panel, Rows]]:
        """Yield the rows that end some steps, of the actor, the target, the target's owner and me; or `NO_ROW`."""
        panels, me = self.data.panels, self.data.me
        views = [(panels[kind.term.entity], [step.taken.actor.id for step in steps])]
        if kind.target in panels:
            views.append((panels[kind.target], [step.taken.target for step in steps]))
        for panel, ids in views:
            yield panel, np.array([panel.row(step.moment, id) for step, id in zip(steps, ids, strict=True)], np.intp)
        for name, relation in self.data.relations.items():
            if relation.object == kind.target and relation.subject not in (kind.term.entity, me.entity):
                targets, owners = panels[kind.target], panels[relation.subject]
                rows = np.array([targets.row(step.moment - 1, step.taken.target) for step in steps], np.intp)
                yield owners, follow(owners.after, follow(self.data.subjects(name), rows))
                break
        if me.entity != kind.term.entity and len(me) == len(self.data.turn):
            yield me, np.array([step.moment for step in steps], np.intp)

    def _changes(self, kind: ActionType, steps: list[Occasion]) -> Iterator[tuple[Panel, Rows, Term, Values]]:
        """Yield each term that often changed one way in some steps, and hardly ever the other."""
        for panel, seen in self._views(kind, steps):
            rows = seen[seen != NO_ROW]
            if len(rows := rows[panel.before[rows] != NO_ROW]):
                changes = panel.values[rows] - panel.values[panel.before[rows]]
                ups, downs = (changes > 0).sum(axis=0), (changes < 0).sum(axis=0)
                most, fewest = np.maximum(ups, downs), np.minimum(ups, downs)
                for column in np.flatnonzero((most >= max(2, OFTEN * len(steps))) & (fewest <= most / 6)):
                    yield panel, rows, panel.terms[column], changes[:, column]

    def _at_once(self, group: ActionGroup) -> None:
        """Add what changed when nothing but the action happened, leaving out what merely follows from the rest."""
        steps = [Occasion(span.taken, span.taken.moment) for span in group.spans if span.taken.alone]
        arguments = {kind.term.argument for kind in group.kinds}
        needed = _needed(group.kinds[0])
        changed = list(self._changes(group.kinds[0], steps))
        sorts = {term[:2] for term in self._namesakes(group.kinds[0])}  # what it sets, whichever the argument
        alike = [Term(*sort, argument) for sort in sorts for argument in self._arguments[sort]]
        echoes = self.findings.downstream([*alike, *(term for _, _, term, _ in changed)])
        for panel, rows, term, change in changed:
            ended = change.sum() < 0 and (term.argument or term in needed)  # it gave way, or the action used it up
            minor = term in self.data.propositions and (ended or np.mean(change != 0) < 2 * OFTEN)
            remote = term in self.findings.solved and not self.findings.solved.isdisjoint(self.findings.causes(term))
            passing = term[:2] in sorts and term in self.data.propositions  # a state on the way to the one chosen
            if (
                term in echoes
                or minor
                or passing
                or remote
                or (term.argument in arguments - {""} and len(arguments) > 1)
            ):
                continue
            if self._is_general(group, panel, rows, change, steps):
                text = f"it changed at once in {np.count_nonzero(change)} of {len(change)} cases"
                self._add(group, term, float(change.mean()), 0.0, text)

    def _is_general(self, group: ActionGroup, panel: Panel, rows: Rows, change: Values, steps: list[Occasion]) -> bool:
        """Tell whether nearly every action type of a group that was seen had an effect."""
        types = {step.moment: step.taken.type for step in steps}
        seen = Counter(types[moment] for moment in panel.moment[rows].tolist())
        hits = Counter(types[moment] for moment in panel.moment[rows[change != 0]].tolist())
        general = sum(hits[each] > count / 2 for each, count in seen.items()) >= max(2, 0.8 * len(seen))
        return len(group.kinds) == 1 or general

    def _on_completion(self, group: ActionGroup, steps: list[Occasion]) -> None:
        """Add the quantities that change by a fixed amount for each completion of a delayed action."""
        steps = [step for step in steps if self._waited(step)]
        spent = {stock for kind in group.kinds for stock, _ in kind.costs}
        sure = {}
        for panel, rows, term, change in self._changes(group.kinds[0], steps):
            if term in self.data.propositions or term in spent or self.findings.into(term, "direct"):
                continue
            each = change / np.bincount(rows)[rows]  # several may be completed in one step
            size = float(np.median(each))
            hits, usual = int((each == size).sum()), (panel.change(term, panel.turn_ends) == size).mean()
            often = hits >= max(5, 0.75 * len(change)) and usual < 0.6
            if size and often and self._is_general(group, panel, rows, change, steps):
                sure[term] = (size, hits, len(change))
        lifted = [
            effect.effect
            for kind in group.kinds
            for effect in self.findings.of_action(kind.term)
            if effect.effect.argument
        ]
        echoes = self.findings.downstream([*sure, *lifted])
        for term, (size, hits, cases) in sure.items():
            for kind, delay in zip(group.kinds, self._delays(group, steps), strict=True) if term not in echoes else ():
                self._add(
                    ActionGroup((kind,), []), term, size, delay, f"it changed on completion in {hits} of {cases} cases"
                )

    def _on_target(self, group: ActionGroup) -> None:
        """Add the propositions that come to hold of an action's target while the action stands."""
        kind = group.kinds[0]
        if (panel := self.data.panels.get(kind.target)) is None or not panel.terms:
            return
        risen, open_, waits = np.zeros(len(panel.terms)), np.zeros(len(panel.terms)), np.zeros(len(panel.terms))
        for index in spread(np.arange(len(group.spans)), MOST_FOLLOWED):
            taken, last = group.spans[index]
            rows = panel.track(int(self.data.game[taken.moment]), taken.target, taken.moment - 1, last)
            if len(rows):
                rose = panel.values[rows] > panel.values[rows[0]]
                open_ += panel.values[rows[0]] == 0
                risen += rose.any(axis=0)
                waits += panel.turn[rows[rose.argmax(axis=0)]] - panel.turn[rows[0]]
        for column in np.flatnonzero(risen >= np.maximum(3, 0.75 * open_)):
            if (term := panel.terms[column]) in self.data.propositions - _needed(kind) and not term.argument:
                text = f"it came to hold of the target in {risen[column]:.0f} of {open_[column]:.0f} cases"
                self._add(group, term, 1.0, tidy(waits[column] / risen[column]), text)

    def _add(self, group: ActionGroup, term: Term, size: float, delay: float, text: str) -> None:
        for kind in group.kinds:
            sign, relation = 1 if size > 0 else -1, self._join(kind, term)
            self.findings.add(Influence("action", kind.term, term, sign, shown(text), relation, tidy(size), delay))

    def _join(self, kind: ActionType, effect: Term) -> str:
        """Return the relation between an action's actor and its effect's entity, unless that is the target."""
        return "" if effect.entity == kind.target else self.data.join(kind.term, effect)


def _needed(kind: ActionType) -> set[Term]:
    return {term for need in kind.preconditions if not need.negated for term in need.terms}


def _cost(kind: ActionType) -> float:
    return max([1.0, *(cost for _, cost in kind.costs)])
