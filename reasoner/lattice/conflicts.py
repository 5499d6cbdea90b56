"""Wishes that cannot both be met. A wish replaces one that it flatly contradicts; any other clash is pointed out."""

from collections.abc import Iterator, Sequence
from math import inf

from kb.errors import InputError
from reasoner.domain import IS, Source, Term
from reasoner.lattice.edits import Basis, Edit
from reasoner.lattice.structure import Lattice
from reasoner.lattice.wish import Occasion, Wish


def settled(edits: Sequence[Edit], basis: Basis, lattice: Lattice) -> tuple[list[Edit], list[str]]:
    """Return new edits, after those that withdraw the wishes which they contradict, and each clash in words."""
    judge, withdrawn, notes = _Judge(basis), [], []
    standing = {Edit("remove", (goal.term,)): goal.wish for goal in lattice.wishes if goal.wish and goal.enabled}
    standing |= {Edit("allow", (term,)): judge.prohibition(term) for term in lattice.forbidden}
    standing = {undoing: wish for undoing, wish in standing.items() if undoing not in edits}
    own: list[Wish] = []
    for edit in edits:
        new = judge.prohibition(edit.terms[0]) if edit.verb == "forbid" else edit.wish
        if new is None:
            continue
        for undoing, old in (*standing.items(), *((None, wish) for wish in own)):
            if _overlap(old.occasion, new.occasion) and judge.contradict(old, new):
                if not undoing and old.occasion == new.occasion:
                    raise InputError(f'"{new}" contradicts "{old}" in the same sentence, so nothing is changed')
                if undoing and old.occasion == new.occasion:
                    withdrawn.append(undoing)
                    notes.append(f'This contradicts "{old}", which it replaces.')
                else:
                    winner = old if _is_binding(old) and not _is_binding(new) else new
                    notes.append(f'"{new}" conflicts with "{old}". Where both apply, "{winner}" prevails.')
            elif undoing and str(old) != str(new) and _restates(new, old):
                withdrawn.append(undoing)
                notes.append(f'This replaces "{old}".')
            elif _overlap(old.occasion, new.occasion):
                notes += judge.hindrances(old, new)
        own.append(new)
    return [*dict.fromkeys(withdrawn), *edits], list(dict.fromkeys(notes))


def _restates(new: Wish, old: Wish) -> bool:
    """Tell whether a wish gives another level, strength or deadline for the same thing."""
    about = [(one.kind, one.terms, one.actions, one.total, one.change, one.occasion) for one in (new, old)]
    covers = (old.least is None or new.least is not None) and (old.most is None or new.most is not None)
    return about[0] == about[1] and covers


def _is_binding(wish: Wish) -> bool:
    return wish.kind == "never" or wish.most is not None


def _overlap(one: Occasion, other: Occasion) -> bool:
    """Tell whether two occasions may be in force at once."""
    for first, second in ((one, other), (other, one)):
        is_over = (
            first.until is not None and 0 <= first.until <= second.since and (first.until >= 1 or second.since < 1)
        )
        opposed = any(
            (a.terms, a.least, not a.negated) == (b.terms, b.least, b.negated)
            for a in first.where
            for b in second.where
        )
        kinds = [
            [{*test.terms} for test in each.where if test.terms[0].predicate == IS and not test.negated]
            for each in (first, second)
        ]
        opposed |= any(a.isdisjoint(b) and next(iter(a))[0] == next(iter(b))[0] for a in kinds[0] for b in kinds[1])
        if is_over or opposed or (first.before and first.before == second.after):
            return False
    return True


class _Judge:
    def __init__(self, basis: Basis) -> None:
        self.domain, self.model = basis.domain, basis.model
        self.actions = {action.term: action for action in self.domain.actions}

    def prohibition(self, term: Term) -> Wish:
        actions, terms = ((term,), ()) if term in self.actions else ((), (term,))
        return Wish("never", Source("instruction"), terms, actions)

    def contradict(self, one: Wish, other: Wish) -> bool:
        for first, second in ((one, other), (other, one)):
            if first.kind == "never" and second.direction > 0:
                barred = {*first.actions, *first.terms}
                if any(named and barred.issuperset(named) for named in (second.actions, second.terms)):
                    return True
        if one.kind == other.kind == "achieve" and one.terms != other.terms:
            return any({*one.terms, *other.terms} <= {*total.terms} for total in self.model.totals)
        is_same = one.terms == other.terms and (one.terms or one.actions == other.actions)
        if not is_same or "never" in (one.kind, other.kind):
            return False
        if one.kind == other.kind == "level":
            floor = max(wish.least or -inf for wish in (one, other))
            ceiling = min(inf if wish.most is None else wish.most for wish in (one, other))
            return (one.total, one.change) == (other.total, other.change) and floor > ceiling
        return "level" not in (one.kind, other.kind) and one.direction == -other.direction

    def hindrances(self, one: Wish, other: Wish) -> Iterator[str]:
        """Yield where one wish bars a step that the other needs, or two floors overdraw a fixed total."""
        for ban, want in ((one, other), (other, one)):
            if ban.kind == "never" and want.direction > 0:
                barred = {*ban.actions, *ban.terms}
                if want.terms and all(self._is_cut_off(term, barred, {}) for term in want.terms):
                    yield f'"{want}" cannot be met while "{ban}" holds, which prevails.'
            if ban.most is not None and want.kind == "more" and ban.terms == want.terms != () and ban.change >= 0:
                yield f'"{want}" is held back by "{ban}", which prevails.'
        floors = [wish.least for wish in (one, other) if wish.least and len(wish.terms) == 1 and not wish.change]
        are_shares = one.terms != other.terms and any(
            {*one.terms, *other.terms} <= {*t.terms} for t in self.model.totals
        )
        if are_shares and len(floors) == 2 and sum(floors) > 100:
            yield f'"{other}" conflicts with "{one}": they are percentages of one total.'

    def _is_cut_off(self, term: Term, barred: set[Term], seen: dict[Term, bool]) -> bool:
        """Tell whether every action that leads to a term is barred, or needs something that is cut off."""
        if term in barred or term in seen:
            return seen.get(term, True)
        seen[term] = False
        if action := self.actions.get(term):
            needs = (need.terms for need in action.preconditions if not need.negated)
            seen[term] = any(all(self._is_cut_off(each, barred, seen) for each in terms) for terms in needs)
        else:
            causes = [
                one for one in self.model.influences if one.effect == term and one.sign > 0 and one.kind != "rate"
            ]
            seen[term] = bool(causes) and all(self._is_cut_off(one.cause, barred, seen) for one in causes)
        return seen[term]
