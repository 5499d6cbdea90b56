"""Turning the appraisal that chose an action into the goals, numbers and notes of its trace."""

from collections import deque

from reasoner.domain import Term
from reasoner.players.appraisal import Appraisal
from reasoner.players.choice import Reason
from reasoner.players.market import Market
from reasoner.players.network import Network
from reasoner.players.projects import Project
from reasoner.sample import Entity


class Reasons:
    """Names the goal that gains most by an action, and a way down the lattice from it to the action."""

    def __init__(self, network: Network, market: Market) -> None:
        self.network, self.market = network, market
        self.repertoire, self.lattice, self.match = network.repertoire, network.repertoire.lattice, network.scene.match
        self._names = [self.lattice.by_term[term].name for term in network.terms]
        self._chains: dict[tuple[int, Term, bool], tuple[str, ...]] = {}

    def give(self, actor: Entity, appraisal: Appraisal, row: int, project: Project | None) -> Reason:
        """Return the reason for one candidate."""
        action, terms, parts = int(appraisal.outlook.types[row]), appraisal.outlook.terms[row], appraisal.parts[row]
        decisive, notes = self.network.terms[terms[parts.argmax()]], []
        numbers = [
            (self._names[term], part)
            for term, part in zip(terms.tolist(), parts.tolist(), strict=True)
            if abs(part) > 1e-9
        ]
        numbers.sort(key=lambda number: -abs(number[1]))
        if sequel := float(appraisal.sequels[row]):
            numbers.append(("jobs that follow", sequel))
        if forgone := float(appraisal.forgone[row]):
            numbers.append(("what it gives up", -forgone))
        if appraisal.turns[row] != 1:
            numbers.append(("divided by turns", float(appraisal.turns[row])))
        if posting := appraisal.postings.get(row):
            decisive = self._aim_of(posting.action.type)
            notes.append(
                f"plan: what it makes is meant to {self.match.describe(posting.action)}, which no other maker takes"
            )
        if project:
            decisive = self._aim_of(project.aim)
            numbers = [
                ("steps of the chain", project.gain),
                ("what the chain opens", project.opened),
                ("divided by turns", project.turns),
            ]
            notes.append(f"first of {len(project.steps)} steps towards {self.repertoire.phrases[project.aim]}")
        goals = self._chain(action, decisive, bool(posting or project))
        return Reason(goals, tuple(numbers), (*notes, *self._policies(actor, goals)))

    def _aim_of(self, action: int) -> Term:
        return self.lattice.by_name[self.repertoire.purposes[action]].term

    def _policies(self, actor: Entity, goals: tuple[str, ...]) -> list[str]:
        """Name the policies in force that bear on one of the goals."""
        partial, turn = self.market.policies_for(actor), self.match.turn
        return [
            f"policy: {policy}"
            for policy in self.lattice.policies
            if (policy in partial if policy.where else policy.factor(turn) != 1)
            and policy.prefer in self.lattice.chains
            and self.lattice.by_term[policy.prefer].name in goals
        ]

    def _chain(self, action: int, decisive: Term, enabling: bool) -> tuple[str, ...]:
        """Return the names from a goal that the action serves up to the top, through `decisive` if links lead there.

        The way goes through a precondition only if the action was valued for `enabling` another.
        """
        key = action, decisive, enabling
        if key not in self._chains:
            purpose, served = self._aim_of(action), [goal.term for goal, _ in self.repertoire.serves[action]]
            creates = purpose in self.repertoire.counted  # then its other effects are only those of the new entity
            ways = (self._way_up(leaf, decisive, enabling) for leaf in ([purpose] if creates else [purpose, *served]))
            way = next((way for way in ways if way is not None), None)
            self._chains[key] = self._way_to_top(purpose) if way is None else (*way, *self._way_to_top(decisive))
        return self._chains[key]

    def _way_to_top(self, goal: Term) -> tuple[str, ...]:
        """Return the names from a goal to its top goal: by what it does itself, or failing that by the shortest way."""
        shortest = self.lattice.chains[goal]
        way = self._way_up(goal, self.lattice.by_name[shortest[-1]].term, False)
        return shortest if way is None else (*way, shortest[-1])

    def _way_up(self, leaf: Term, upper: Term, enabling: bool) -> tuple[str, ...] | None:
        """Return the names on the shortest way from one goal to just below another, or None if there is none."""
        ways: dict[Term, tuple[str, ...]] = {leaf: ()}
        waiting = deque(ways)
        while waiting and upper not in ways:
            term = waiting.popleft()
            for link in self.lattice.above[term]:
                passable = enabling or any(each.kind != "enables" for each in link.evidence)
                if passable and link.parent in self.lattice.chains and link.parent not in ways:
                    ways[link.parent] = (*ways[term], self.lattice.by_term[term].name)
                    waiting.append(link.parent)
        return ways.get(upper)
