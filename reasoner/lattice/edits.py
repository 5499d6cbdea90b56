"""The user's edits: a layer over the learned lattice, which is replayed whenever that is learned again."""

from collections.abc import Callable, Sequence
from typing import Literal, Protocol

from msgspec.structs import replace

from kb.errors import InputError
from reasoner.domain import Aim, Domain, GoalKind, Influence, Record, Source, Term
from reasoner.lattice.compile import Draft, compile_lattice
from reasoner.lattice.naming import OF_PROPOSITIONS, direction_of
from reasoner.lattice.reachability import unreachable
from reasoner.lattice.structure import Goal, Lattice, Link, plain
from reasoner.lattice.wish import Occasion, Wish
from reasoner.model import Model, Policy

MAX_PRIORITY = 1e6
MAX_NAME = 200

Verb = Literal[
    "top", "add", "remove", "enable", "disable", "link", "unlink", "priority", "rename", "balance",
    "influence", "policy", "forbid", "allow", "wish",
]  # fmt: skip


class Edit(Record):
    """One edit. It refers to goals by their terms, which outlive both renaming and relearning.

    | verb | `terms` | also |
    |---|---|---|
    | top | the goal | `kind` |
    | add | the goal, then its parent if that is not the first top goal | `kind` |
    | remove, enable, disable | the goal | |
    | link, unlink | parent, child | |
    | priority | the goal | `number`: the factor on its worth |
    | rename | the goal | `name` |
    | balance | the two goals of a tradeoff | `number`: the first one's share |
    | influence, policy | | `influence`, `policy` |
    | forbid, allow | an action or a proposition | |
    | wish | the name of the goal that stands for it | `wish` |
    """

    verb: Verb
    terms: tuple[Term, ...] = ()
    kind: GoalKind = "maximize"
    number: float = 1.0
    name: str = ""
    influence: Influence | None = None
    policy: Policy | None = None
    wish: Wish | None = None

    def __str__(self) -> str:
        if self.verb in ("top", "add"):
            return f'{self.verb} "{self.kind} {self.terms[0]}"' + "".join(f' under "{up}"' for up in self.terms[1:])
        if self.verb == "wish":
            return f'wish "{self.terms[0]}"'
        rest = {"priority": f"{self.number:g}", "balance": f"{self.number:g}", "rename": f'"{self.name}"'}
        parts = [self.verb, *(f'"{term}"' for term in self.terms), rest.get(self.verb), self.influence, self.policy]
        return " ".join(str(part) for part in parts if part)


class Basis(Protocol):
    """What a lattice was compiled from. Only the edits that elaborate it ask for these."""

    @property
    def domain(self) -> Domain: ...

    @property
    def model(self) -> Model: ...


def layer(basis: Basis, learned: Lattice, edits: Sequence[Edit]) -> tuple[Lattice, dict[int, str]]:
    """Return the edited lattice, and by position the cause for each edit that no longer applies.

    The last top goal that was set decides which lattice the other edits are applied to.
    """
    lattice, idle = learned, {}
    for position, edit in sorted(enumerate(edits), key=lambda entry: entry[1].verb != "top"):
        try:
            lattice = apply(basis, lattice, edit)
        except InputError as error:
            idle[position] = error.cause
    return lattice, idle


def apply(basis: Basis, lattice: Lattice, edit: Edit) -> Lattice:
    """Return the lattice after one edit, or raise `InputError` with the reason that it cannot be made."""
    return _EDITORS[edit.verb](basis, lattice, edit)


def wishing(wish: Wish) -> list[Edit]:
    """Return the edits that make a wish. A prohibition that holds always and everywhere needs no goal."""
    if wish.kind == "never" and wish.occasion == Occasion():
        return [Edit("forbid", (term,)) for term in wish.actions + wish.terms]
    return [Edit("wish", (Term("", str(wish)),), wish=wish)]


def _goal(lattice: Lattice, term: Term) -> Goal:
    if term not in lattice.by_term:
        raise InputError(f'the lattice has no goal for "{term}"')
    return lattice.by_term[term]


def _known(basis: Basis, term: Term) -> Term:
    domain = basis.domain
    if term not in domain.quantities + domain.propositions and all(act.term != term for act in domain.actions):
        raise InputError(f'the game has nothing called "{term}"')
    return term


def _instruction(edit: Edit, parent: Goal, child: Aim) -> Influence:
    """Return the influence that linking a goal under another asserts."""
    kind: Literal["depends", "likelihood", "indirect"] = (
        "depends" if child.kind in OF_PROPOSITIONS else "likelihood" if parent.kind in OF_PROPOSITIONS else "indirect"
    )
    sign = parent.direction * direction_of(child.kind)
    return Influence(kind, child.term, parent.term, sign, Source("instruction", str(edit)))


def _top(basis: Basis, lattice: Lattice, edit: Edit) -> Lattice:
    """Compile the lattice under another top goal.

    A count that only actions raise, such as that of kills, gives no worth to the economy that makes the actors. The
    game's own top goals then stay on behind it.
    """
    aim = Aim(edit.kind, _known(basis, edit.terms[0]))
    compiled = compile_lattice(basis.domain, basis.model, [aim])
    _check_served(basis, compiled, aim, lattice)
    kinds = {influence.kind for link in compiled.below[aim.term] for influence in link.evidence}
    if aim.kind == "maximize" and kinds == {"enables"}:
        others = (top for top in basis.domain.tops if top.term != aim.term)
        return compile_lattice(basis.domain, basis.model, [aim, *others])
    return compiled


def _check_served(basis: Basis, lattice: Lattice, aim: Aim, before: Lattice) -> None:
    """Refuse a goal that cannot be reached, or that no action and none of the goals that there were lead to."""
    if direction_of(aim.kind) > 0 and (why := unreachable(basis.domain, basis.model, lattice.told).get(aim.term)):
        raise InputError(f'"{aim.term}" cannot be reached [{why}]')
    for term in (below := [aim.term]):
        old, goal = before.by_term.get(term), lattice.by_term[term]
        is_a_circumstance = term in basis.domain.propositions and not before.below.get(term)
        if goal.means or (old and old.direction == goal.direction and not is_a_circumstance):
            return
        subgoals = (link.child for link in lattice.below[term] if lattice.by_term[link.child].kind != "learn")
        below += [child for child in subgoals if child not in below]
    # Players find their own way to some states, such as touching a thing, although no action is known to lead there.
    led = {each.effect.predicate for each in basis.model.influences if each.kind == "action"}
    unled = {term.predicate for term in (*basis.model.exogenous, *before.by_term) if term.argument} - led
    is_steered = not any(action.preconditions for action in basis.domain.actions)
    old = before.by_term.get(aim.term)
    was_sought = old and old.kind == "maximize" and not _has_ways(before, aim.term)
    if is_steered and was_sought:  # they can as well seek less of what they sought more of
        return
    if not is_steered or unled.isdisjoint(term.predicate for term in below):
        verbs = ("lowers", "raises") if aim.term in basis.domain.quantities else ("ends", "brings about")
        raise InputError(f'nothing that the agent knows how to do {verbs[direction_of(aim.kind) > 0]} "{aim.term}"')


def _has_ways(lattice: Lattice, term: Term) -> bool:
    subgoals = (lattice.by_term[link.child] for link in lattice.below[term])
    return bool(lattice.by_term[term].means) or any(goal.kind != "learn" for goal in subgoals)


def _add(basis: Basis, lattice: Lattice, edit: Edit) -> Lattice:
    aim = Aim(edit.kind, _known(basis, edit.terms[0]))
    if (old := lattice.by_term.get(aim.term)) and old.direction == direction_of(aim.kind):
        raise InputError(f'the lattice already has that goal, as "{old.name}"')
    parent = _goal(lattice, lattice.measure((*edit.terms[1:], *lattice.tops)[0]))
    return _posted(basis, lattice, aim, _instruction(edit, parent, aim))


def _posted(basis: Basis, lattice: Lattice, aim: Aim, reason: Influence) -> Lattice:
    """Add a goal and elaborate it. One that opposes the term's present goal takes its place, and keeps its costs."""
    served = lattice.above.get(aim.term, [])
    if aim.term in lattice.by_term:
        opposed = [link for link in lattice.links if link.child == aim.term and link.kind == "conflict"]
        lattice = _remove(basis, lattice, Edit("remove", (aim.term,)))
        served = [link for link in served + opposed if link.parent in lattice.by_term]
    _goal(lattice, reason.effect)
    draft = Draft(basis.domain, basis.model, lattice)
    draft.post(aim)
    draft.join(reason.effect, reason)
    for link in served:
        for influence in link.evidence:
            if influence.kind != "enables" and not lattice.by_term[link.parent].wish:
                draft.join(link.parent, influence)
    draft.elaborate()
    return _with_unique_names(draft.finish())


def _wish(basis: Basis, lattice: Lattice, edit: Edit) -> Lattice:
    """Add a wish as a further top goal, over goals for what it asks to have more or less of."""
    (name,), wish = edit.terms, edit.wish
    assert wish
    tests = wish.occasion.where + wish.occasion.after + wish.occasion.before
    for term in (*wish.terms, *wish.actions, *(term for test in tests for term in test.terms)):
        _known(basis, term)
    if old := lattice.by_term.get(name):
        return lattice.with_goal(replace(old, enabled=True))
    kind = _KIND_OF_WISH[wish.kind]
    goal = Goal(str(name), kind, name, direction_of(kind), f'as told: "{wish.source.text}"', wish=wish)
    before, lattice = lattice, replace(lattice, tops=(*lattice.tops, name), goals=(*lattice.goals, goal))
    for aim in _aims(basis, lattice, wish):
        sign = goal.direction * direction_of(aim.kind)
        reason = Influence(
            "indirect", aim.term, name, sign, wish.source, magnitude=0.0
        )  # the wish sets its worth in play
        old = lattice.by_term.get(aim.term)
        if old and old.direction == direction_of(aim.kind):
            link = Link(name, aim.term, (reason,), "loop" if aim.term in lattice.tops else "subgoal")
            lattice = replace(lattice.with_goal(replace(old, enabled=True)), links=(*lattice.links, link))
        elif old and (aim.term in lattice.tops or not _turns_round(wish) or _only_spares(basis, wish, aim.term)):
            lattice = replace(lattice, links=(*lattice.links, Link(name, aim.term, (reason,), "conflict")))
        else:
            lattice = _posted(basis, lattice, aim, reason)
            is_share = any(aim.term in total.terms for total in basis.model.totals)  # raising another lowers it
            if wish.direction and len(wish.terms) == 1 and not (is_share and wish.direction < 0):
                _check_served(basis, lattice, aim, before)
    return _with_unique_names(lattice)


_KIND_OF_WISH: dict[str, GoalKind] = {"level": "maintain", "more": "maximize", "less": "minimize"}
_KIND_OF_WISH |= {"achieve": "achieve", "prevent": "prevent", "never": "prevent"}


def _aims(basis: Basis, lattice: Lattice, wish: Wish) -> list[Aim]:
    """Return what a wish needs goals for: its terms or, if it names only actions, what those are known to change."""
    if wish.kind == "never" or (wish.kind == "less" and wish.actions) or (wish.change and not wish.least):
        return []
    direction = wish.direction or (1 if wish.least else -1)
    if not wish.terms:
        served = (goal for goal in lattice.goals if any(means.cause in wish.actions for means in goal.means))
        return [Aim(goal.kind, goal.term) for goal in served if direction > 0 and goal.term not in lattice.tops][:1]
    kinds = ("prevent", "achieve") if wish.terms[0] in basis.domain.propositions else ("minimize", "maximize")
    return [Aim(kinds[direction > 0], term) for term in wish.terms]  # type: ignore[arg-type]


def _turns_round(wish: Wish) -> bool:
    """Tell whether a wish reverses a contrary goal. A ceiling, or a wish for less on some occasions, only checks it."""
    is_general = wish.occasion == Occasion() and (wish.kind != "level" or wish.most == 0 or wish.change < 0)
    return wish.direction > 0 or is_general


def _only_spares(basis: Basis, wish: Wish, term: Term) -> bool:
    """Tell whether a floor is on something that nothing raises, so that it can only ask to leave some."""
    is_raised = any(
        each.effect == term and each.sign > 0 and each.source.kind != "implicit" for each in basis.model.influences
    )
    return wish.kind == "level" and not wish.change and bool(wish.least) and not is_raised


def _remove(basis: Basis, lattice: Lattice, edit: Edit) -> Lattice:
    """Remove a goal, with the subgoals that serve nothing else."""
    goal = _goal(lattice, edit.terms[0])
    if [top for top in lattice.tops if not lattice.by_term[top].wish] == [goal.term]:
        raise InputError(f'"{goal.name}" is the only top goal; set another in its place')
    gone, waiting = {goal.term}, [goal.term]
    while waiting:
        for link in lattice.below[waiting.pop()]:
            if (
                link.child not in gone
                and link.child not in lattice.tops
                and all(up.parent in gone for up in lattice.above[link.child])
            ):
                gone.add(link.child)
                waiting.append(link.child)
    return replace(
        lattice,
        tops=tuple(top for top in lattice.tops if top not in gone),
        goals=tuple(goal for goal in lattice.goals if goal.term not in gone),
        links=tuple(link for link in lattice.links if link.parent not in gone and link.child not in gone),
        tradeoffs=tuple(tradeoff for tradeoff in lattice.tradeoffs if gone.isdisjoint(tradeoff.goals)),
        policies=tuple(policy for policy in lattice.policies if gone.isdisjoint((policy.prefer, policy.over))),
    )


def _switch(basis: Basis, lattice: Lattice, edit: Edit) -> Lattice:
    return lattice.with_goal(replace(_goal(lattice, edit.terms[0]), enabled=edit.verb == "enable"))


def _link(basis: Basis, lattice: Lattice, edit: Edit) -> Lattice:
    parent, child = (_goal(lattice, term) for term in edit.terms)
    if lattice.measure(parent.term) != parent.term:
        raise InputError(f'only the ways to win stand below "{parent.name}": link "{child.name}" below one of them')
    if any(link.child == child.term for link in lattice.below[parent.term]):
        raise InputError(f'"{child.name}" is already a subgoal of "{parent.name}"')
    if way := lattice.way_up(parent.term, child.term):
        raise InputError("that would make a cycle: " + " serves ".join(f'"{name}"' for name in (child.name, *way)))
    if child.term in lattice.tops:
        raise InputError(f'"{child.name}" is a top goal, so it cannot be a subgoal')
    link = Link(parent.term, child.term, (_instruction(edit, parent, Aim(child.kind, child.term)),))
    return replace(lattice, links=(*_links_except(lattice, parent, child), link))


def _unlink(basis: Basis, lattice: Lattice, edit: Edit) -> Lattice:
    parent, child = (_goal(lattice, term) for term in edit.terms)
    links = _links_except(lattice, parent, child)
    if len(links) == len(lattice.links):
        raise InputError(f'"{child.name}" is not a subgoal of "{parent.name}"')
    return replace(lattice, links=links)


def _links_except(lattice: Lattice, parent: Goal, child: Goal) -> tuple[Link, ...]:
    pair = (parent.term, child.term)
    return tuple(link for link in lattice.links if (link.parent, link.child) != pair or link.kind == "conflict")


def _priority(basis: Basis, lattice: Lattice, edit: Edit) -> Lattice:
    if not 0 <= edit.number <= MAX_PRIORITY:
        raise InputError(f"a priority is a factor from 0 to {MAX_PRIORITY:,.0f}, not {edit.number:g}")
    return lattice.with_goal(replace(_goal(lattice, edit.terms[0]), priority=float(edit.number)))


def _rename(basis: Basis, lattice: Lattice, edit: Edit) -> Lattice:
    goal, name = _goal(lattice, edit.terms[0]), edit.name.strip()
    if not plain(name) or not name.isprintable() or len(name) > MAX_NAME:
        raise InputError(f"a goal's name is one line of 1 to {MAX_NAME} characters")
    if any(other is not goal for other in lattice.matching(name)):
        raise InputError(f'another goal is already named "{name}"')
    return lattice.with_goal(replace(goal, name=name))


def _with_unique_names(lattice: Lattice) -> Lattice:
    for goal in lattice.goals:
        if lattice.by_name[goal.name] is not goal:
            raise InputError(f'another goal is already named "{goal.name}"')
    return lattice


def _balance(basis: Basis, lattice: Lattice, edit: Edit) -> Lattice:
    one, other = (_goal(lattice, term) for term in edit.terms)
    if all(set(tradeoff.goals) != set(edit.terms) for tradeoff in lattice.tradeoffs):
        raise InputError(f'there is no tradeoff between "{one.name}" and "{other.name}"')
    if not 0 < edit.number < 1:
        raise InputError(f"a balance is the first goal's share, above 0 and below 1, not {edit.number:g}")
    odds = edit.number / (1 - edit.number)
    return _with_policy(lattice, Policy(one.term, other.term, Source("instruction", str(edit)), odds))


def _policy(basis: Basis, lattice: Lattice, edit: Edit) -> Lattice:
    assert edit.policy
    over = edit.policy.over  # it need not be a goal: what is preferred to it still counts more
    if _goal(lattice, edit.policy.prefer).term == (over if over in lattice.by_term else _known(basis, over)):
        raise InputError("a goal cannot be preferred to itself")
    if not 0 < edit.policy.strength <= MAX_PRIORITY:
        raise InputError(f"a policy's strength is above 0 and at most {MAX_PRIORITY:,.0f}")
    return _with_policy(lattice, edit.policy)


def _with_policy(lattice: Lattice, policy: Policy) -> Lattice:
    """Add a policy in the place of any other on the same goals, turns and entities."""

    def occasion(one: Policy) -> object:
        return {one.prefer, one.over}, one.since, one.until, one.where

    return replace(lattice, policies=(*(old for old in lattice.policies if occasion(old) != occasion(policy)), policy))


def _influence(basis: Basis, lattice: Lattice, edit: Edit) -> Lattice:
    assert edit.influence
    if _known(basis, edit.influence.cause) == _known(basis, edit.influence.effect):
        raise InputError("an influence joins two different things")
    if edit.influence in lattice.told:
        return lattice
    draft = Draft(basis.domain, basis.model, replace(lattice, told=(*lattice.told, edit.influence)))
    draft.absorb(edit.influence)
    return _with_unique_names(draft.finish())


def _forbid(basis: Basis, lattice: Lattice, edit: Edit) -> Lattice:
    term = _known(basis, edit.terms[0])
    others = tuple(old for old in lattice.forbidden if old != term)
    return replace(lattice, forbidden=(*others, term) if edit.verb == "forbid" else others)


_EDITORS: dict[Verb, Callable[[Basis, Lattice, Edit], Lattice]] = {
    "top": _top,
    "add": _add,
    "remove": _remove,
    "enable": _switch,
    "disable": _switch,
    "link": _link,
    "unlink": _unlink,
    "priority": _priority,
    "rename": _rename,
    "balance": _balance,
    "influence": _influence,
    "policy": _policy,
    "forbid": _forbid,
    "allow": _forbid,
    "wish": _wish,
}
