"""A player that takes the legal action of the active goal that weighs most."""

from collections.abc import Iterator

from reasoner.game import Player
from reasoner.sample import Action
from reasoner.trace import Alternative, Decision


class Greedy(Player):
    def play(self) -> Iterator[Decision]:
        assert self.knowledge
        match, lattice = self.match, self.knowledge.lattice
        weights = lattice.weights(match.turn)
        for actor in match.actors():
            legal = {match.domain.actions[kind].term: Action(int(kind), actor) for kind in match.options(actor).types}
            ranked = [
                (
                    weights.get(term, 1) * sum(link.evidence[0].magnitude for link in lattice.above[term]),
                    chain,
                    means.cause,
                )
                for term, chain in lattice.chains.items()
                for means in lattice.by_term[term].means
                if means.cause in legal and means.cause not in lattice.forbidden
            ]
            if ranked:
                (value, chain, best), *rest = sorted(ranked, reverse=True)
                match.act(legal[best])
                others = tuple(Alternative(term.phrase, goals[0], worth) for worth, goals, term in rest)
                yield Decision(match.turn, match.name(actor), best.phrase, chain, others, value)
