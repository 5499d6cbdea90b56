"""The edited lattice as a cache that loads in one read, and as facts. An edit rewrites only what it changes."""

from collections.abc import Iterable

from msgspec.structs import replace

from kb.database import KnowledgeBase
from kb.documents import read_document, write_documents
from kb.errors import damaged_game
from kb.facts import drop_facts, has_facts, replace_facts
from kb.vocabulary import Statement
from reasoner.domain import Record, Term
from reasoner.lattice.structure import Goal, Lattice
from reasoner.model import Policy
from reasoner.storage.encoding import decode, encode
from reasoner.storage.statements import Describer

Facts = dict[str, Iterable[Statement]]  # by owner

NO_LATTICE = Lattice((), (), ())
OWNERS = ("lattice", "tradeoffs", "goal *")  # of a lattice's facts


class Adjustments(Record):
    """What has changed in a lattice since it was stored whole. Most edits move no link, and write only this."""

    goals: dict[int, Goal]  # by position
    policies: tuple[Policy, ...]
    forbidden: tuple[Term, ...]

    def applied(self, lattice: Lattice) -> Lattice:
        goals = tuple(self.goals.get(position, goal) for position, goal in enumerate(lattice.goals))
        return replace(lattice, goals=goals, policies=self.policies, forbidden=self.forbidden)


def read_lattice(kb: KnowledgeBase, game: str, what: str) -> Lattice | None:
    """Return the cached lattice, if there is one."""
    with kb.reading():
        whole, adjustments = (read_document(kb, game, part) for part in ("lattice", "adjustments"))
    if whole is None or adjustments is None:
        return None
    return decode(kb, adjustments, Adjustments, what).applied(decode(kb, whole, Lattice, what))


def write_lattice(kb: KnowledgeBase, game: str, before: Lattice | None, after: Lattice) -> None:
    """Store a lattice in the place of `before`, which is the stored one; None if that is not known."""
    earlier = read_document(kb, game, "adjustments")
    is_cached = earlier is not None and kb.value("select 1 from documents where game = ? and part = 'lattice'", [game])
    if before is None or not (is_cached and has_facts(kb, game, "lattice")):
        before = NO_LATTICE
        for owners in OWNERS:
            drop_facts(kb, game, owners)
    changed = None if before is NO_LATTICE else _adjusted_goals(before, after)
    if changed is None or earlier is None:
        documents = {"lattice": after, "adjustments": Adjustments({}, after.policies, after.forbidden)}
        facts = _changed_facts(game, before, after)
    else:
        goals = decode(kb, earlier, Adjustments, damaged_game("the lattice")).goals | changed
        documents = {"adjustments": Adjustments(goals, after.policies, after.forbidden)}
        facts = _adjusted_facts(game, before, after, {goal.term: goal for goal in changed.values()})
    write_documents(kb, game, {part: encode(document) for part, document in documents.items()})
    replace_facts(kb, game, facts)


def _adjusted_goals(before: Lattice, after: Lattice) -> dict[int, Goal] | None:
    """Return by position the goals that differ, if nothing else does but policies and prohibitions."""
    rest = [replace(one, goals=(), policies=(), forbidden=()) for one in (before, after)]
    if len(before.goals) != len(after.goals) or rest[0] != rest[1]:
        return None
    changed = {at: new for at, (old, new) in enumerate(zip(before.goals, after.goals, strict=True)) if old != new}
    return changed if all(before.goals[at].term == goal.term for at, goal in changed.items()) else None


def _adjusted_facts(game: str, before: Lattice, after: Lattice, goals: dict[Term, Goal]) -> Facts:
    links = after.links_from(goals)
    facts: Facts = {f"goal {term}": Describer(game).goal(goals[term], links[term]) for term in goals}
    if (before.policies, before.forbidden) != (after.policies, after.forbidden):
        facts["lattice"] = Describer(game).overall(after)
    return facts


def _changed_facts(game: str, before: Lattice, after: Lattice) -> Facts:
    """Return the statements of each part of the lattice that differs. Each part describes its own sources."""
    old, new = before.links_from(before.by_term), after.links_from(after.by_term)
    facts: Facts = {"lattice": Describer(game).overall(after)}
    if before.tradeoffs != after.tradeoffs:
        facts["tradeoffs"] = Describer(game).tradeoffs(after)
    facts |= {f"goal {term}": () for term in old if term not in new}
    for goal in after.goals:
        if (goal, new[goal.term]) != (before.by_term.get(goal.term), old.get(goal.term)):
            facts[f"goal {goal.term}"] = Describer(game).goal(goal, new[goal.term])
    return facts
