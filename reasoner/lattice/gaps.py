"""What is still missing after `learn`: the causes of a quantity, a use for an action, a way to the top goal."""

from collections.abc import Iterable, Iterator

from reasoner.domain import Domain, Record, Source, Term
from reasoner.lattice.reachability import unreachable
from reasoner.lattice.structure import Lattice
from reasoner.model import Model

MOST_NAMED = 12  # in one line


class Gap(Record, omit_defaults=False):
    subject: str
    text: str
    file: str = ""
    line: int = 0

    def __str__(self) -> str:
        return self.text + (f" ({self.file}:{self.line})" if self.file else "")


class Gaps(Record, omit_defaults=False):
    unexplained: tuple[Gap, ...]  # quantities that the model cannot predict, and actions with no known effect
    useless_actions: tuple[str, ...]  # legal at times, but a means to no goal
    unreachable: tuple[Gap, ...]
    dead_ends: tuple[Gap, ...]  # the first top goal, if nothing leads to it

    def lines(self) -> Iterator[str]:
        """Yield a line for each kind of gap that there is, the gravest last."""
        if self.unexplained:
            names = _listed(each.subject for each in self.unexplained)
            yield f"Still unexplained, and kept as learning goals: {names}."
        if self.useless_actions:
            yield f"Actions that serve no goal: {_listed(self.useless_actions)}."
        if self.unreachable:
            yield f"Out of reach, and so not pursued: {_listed(each.subject for each in self.unreachable)}."
        yield from (f'Nothing leads to the top goal, "{each.subject}": {each}.' for each in self.dead_ends)


def gaps(domain: Domain, model: Model, lattice: Lattice) -> Gaps:
    out = unreachable(domain, model, lattice.told)
    # Where things come about by themselves, as contacts do, an action can serve a goal in ways that no influence shows.
    useless = () if model.exogenous else useless_actions(domain, lattice)
    return Gaps(
        tuple(Gap(str(each.term), each.evidence) for each in model.unexplained),
        tuple(str(action) for action in useless if action not in out),
        tuple(_gap(str(term), why) for term, why in out.items() if term in domain.propositions),
        tuple(
            _gap(lattice.by_term[top].name, why)
            for top in lattice.tops[:1]
            if (why := out.get(top) or _dead_end(top, model, lattice))
        ),
    )


def useless_actions(domain: Domain, lattice: Lattice) -> list[Term]:
    """Return the actions that serve no goal."""
    means = {each.cause for goal in lattice.goals for each in goal.means}
    return [kind.term for kind in domain.actions if kind.term not in means and not kind.is_group]


def _dead_end(top: Term, model: Model, lattice: Lattice) -> Source | None:
    """Return why nothing leads to a goal, with the line nearest to where its subgoals end; None if something does."""
    below, lines = [lattice.by_term[top]], {top: Source("implicit")}
    for goal in below:
        if goal.means or goal.term in model.exogenous:
            return None
        for link in lattice.below[goal.term]:
            if link.child not in lines and lattice.by_term[link.child].kind != "learn":
                lines[link.child] = link.evidence[0].source if link.evidence[0].source.file else lines[goal.term]
                below.append(lattice.by_term[link.child])
    last, line = below[-1], lines[below[-1].term]
    verbs = {"achieve": "brings about", "prevent": "prevents", "maintain": "protects", "minimize": "lowers"}
    return Source(
        line.kind, f'no known rule or action {verbs.get(last.kind, "raises")} "{last.term}"', line.file, line.line
    )


def _gap(subject: str, why: Source) -> Gap:
    return Gap(subject, why.text, why.file, why.line)


def _listed(names: Iterable[str]) -> str:
    every = list(names)
    return ", ".join(every[:MOST_NAMED]) + f" and {len(every) - MOST_NAMED} more" * (len(every) > MOST_NAMED)
