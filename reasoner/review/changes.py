"""How two games differ in their rules, and in the influences and goals that follow from those."""

from collections.abc import Iterator

from msgspec.structs import replace

from reasoner.domain import Domain, Record
from reasoner.game import Game
from reasoner.lattice.compile import compile_lattice
from reasoner.lattice.difference import difference
from reasoner.lattice.reachability import unreachable
from reasoner.lattice.structure import Lattice
from reasoner.model import Model
from reasoner.review.code import code_revisions
from reasoner.storage.revisions import Revision, influence_revisions, rule_revisions


class Consequences(Record):
    rules: list[Revision]
    influences: list[Revision]
    goals: list[Revision]


def consequences(old: Game, old_model: Model, new: Game, new_model: Model) -> Consequences:
    """Return what differs, free of learning noise.

    Two learnings differ by chance. So both lattices are compiled here from the same learned influences, and each
    game's own stated ones: whatever differs between them comes from the rules.
    """
    shared = _terms(old.domain) & _terms(new.domain)
    learned = tuple(
        one
        for one in new_model.influences
        if one.source.kind not in ("rule", "implicit") and {one.cause, one.effect} <= shared
    )
    seen = dict(old_model.averages)
    common = replace(new_model, averages=tuple(pair for pair in new_model.averages if pair[0] in seen), questions=())
    games = (old.domain, new.domain)
    models = [replace(common, influences=(*domain.stated, *learned), unexplained=()) for domain in games]
    known = [domain.stated for domain in games]
    if not any(known):  # rules that are code state nothing, so the experiments on it are all that there is to compare
        models, truths = [old_model, new_model], {*old.domain.propositions, *new.domain.propositions}
        # The size of an influence on a proposition is how often it was seen to act, which differs by chance.
        known = [
            tuple(replace(one, magnitude=1.0) if one.effect in truths else one for one in each.influences)
            for each in models
        ]
    before, after = map(compile_lattice, games, models)
    was_out, is_out = map(unreachable, games, models)
    influences = [Revision(str(term), "now out of reach") for term in is_out if term not in was_out]
    influences += [Revision(str(term), "now within reach") for term in was_out if term not in is_out and term in shared]
    # What an action costs is told once, and what has gone out of reach, or come within it, takes its influences along.
    costs = {(action.term, stock) for domain in games for action in domain.actions for stock, _ in action.costs}
    moved = was_out.keys() ^ is_out.keys()
    told = (
        [one for one in some if (one.cause, one.effect) not in costs and not {one.cause, one.effect} & moved]
        for some in known
    )
    influences += [*_action_revisions(*games), *influence_revisions(*told)]
    rules = list(code_revisions(old.rules.files, new.rules.files)) or rule_revisions(old.rules.facts, new.rules.facts)

    def nearest_first(revisions: list[Revision]) -> list[Revision]:
        return sorted(revisions, key=lambda one: not any(rule.subject in one.subject for rule in rules))

    return Consequences(rules, nearest_first(influences), nearest_first(_goal_revisions(before, after)))


def _goal_revisions(before: Lattice, after: Lattice) -> list[Revision]:
    """Return the goals that are new, gone or changed, and what newly serves what. A link's kind does not count."""
    revisions = []
    for one, other, word, verb in ((after, before, "new", "now"), (before, after, "gone", "no longer")):
        revisions += [Revision(goal.name, word) for goal in one.goals if goal.term not in other.by_term]
        pairs = {(link.parent, link.child) for link in other.links}
        revisions += [
            Revision(one.by_term[link.child].name, f'{verb} serves "{one.by_term[link.parent].name}"')
            for link in one.links
            if (link.parent, link.child) not in pairs and link.parent in other.by_term and link.child in other.by_term
        ]
        for goal in (goal for goal in one.goals if goal.term in other.by_term):
            had = {means.cause for means in other.by_term[goal.term].means}
            if fresh := dict.fromkeys(means.cause.phrase for means in goal.means if means.cause not in had):
                revisions.append(Revision(goal.name, f"{verb} served by {', '.join(fresh)}"))
    changes = (line.split(": ", 1) for line in difference(before, after).changed)
    return revisions + [Revision(name, text) for name, text in changes if not text.startswith(("renamed", "served"))]


def _terms(domain: Domain) -> set[object]:
    return {*domain.quantities, *domain.propositions, *(action.term for action in domain.actions)}


def _action_revisions(old: Domain, new: Domain) -> Iterator[Revision]:
    """Yield the changes in what actions cost and need."""
    before = {action.term: action for action in old.actions}
    for action in new.actions:
        if (was := before.get(action.term)) is None:
            continue
        cost, costs = dict(was.costs), dict(action.costs)
        for stock in cost | costs:
            if cost.get(stock, 0) != costs.get(stock, 0):
                yield Revision(str(action.term), f"takes {costs.get(stock, 0):g} {stock}, not {cost.get(stock, 0):g}")
        unpriced = (
            (need for need in one.preconditions if (cost | costs).keys().isdisjoint(need.terms))
            for one in (was, action)
        )
        needed, needs = (dict.fromkeys(map(str, some)) for some in unpriced)
        yield from (Revision(str(action.term), f"now needs {need}") for need in needs if need not in needed)
        yield from (Revision(str(action.term), f"no longer needs {need}") for need in needed if need not in needs)
