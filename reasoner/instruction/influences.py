"""The influence that a sentence such as "sails increase speed" states."""

from itertools import product

from msgspec.structs import replace

from reasoner.domain import Influence, InfluenceKind, Source, Term
from reasoner.instruction.clauses import Clause
from reasoner.instruction.lexicon import Fit, Lexicon, best_pair
from reasoner.instruction.occasions import Adjuncts
from reasoner.instruction.words import Misreading, Phrase
from reasoner.lattice.edits import Edit
from reasoner.lattice.wish import Occasion


def influence(clause: Clause, lexicon: Lexicon, source: Source) -> list[Edit]:
    statement, where = clause.statement, clause.adjuncts.occasion.where
    if clause.adjuncts != Adjuncts(Occasion(where)) or any(test.total for test in where):
        raise Misreading("an influence can have a condition, but no time", statement.words)
    cause, effect = (part.words for part in statement.all("phrase")[:: -1 if statement.has("NEEDS") else 1])
    if statement.has("NEEDS") and (
        lexicon.entity(effect) or lexicon.find(effect, lexicon.quantities).fit != Fit.PHRASE
    ):
        raise Misreading("this names an actor, and not a quantity", effect)
    if not clause.frame.classes <= {"YOU", "THINK", "THAT"}:
        raise Misreading("an influence tells what is so, and asks for nothing", clause.frame.words)
    causes, effects = (
        _senses(lexicon, cause, lexicon.states | {*lexicon.actions}),
        _senses(lexicon, effect, lexicon.states),
    )
    known = {(one.cause, one.effect): one for one in lexicon.influences}
    one, other = next((pair for pair in product(causes, effects) if pair in known), best_pair(causes, effects))
    kind: InfluenceKind = "indirect" if other in lexicon.quantities else "likelihood"
    kind = "action" if one in lexicon.actions else "depends" if one in lexicon.propositions else kind
    joining = (link.name for link in lexicon.domain.relations if {link.subject, link.object} == {one[0], other[0]})
    sign = -1 if statement.has("LOWERS") else 1
    told = Influence(kind, one, other, sign, source, next(joining, ""), conditions=where)
    if statement.numbers:
        is_share = statement.has("PERCENT")
        told = replace(told, magnitude=statement.numbers[0] / (100 if is_share else 1), proportional=is_share)
    elif (old := known.get((one, other))) and old.sign == sign:  # further evidence, which must not count twice
        told = replace(told, kind=old.kind, relation=old.relation, magnitude=0.0)
    return [Edit("influence", influence=told)]


def _senses(lexicon: Lexicon, phrase: Phrase, among: set[Term]) -> list[Term]:
    if not (found := lexicon.find(phrase, among)):
        raise lexicon.unknown(phrase, "quantity, state or action")
    lexicon.only(found, phrase)
    terms = [one.terms[0] for one in found.senses if len(one.terms) == 1]
    if not terms:
        raise Misreading("an influence joins two single things", phrase)
    return sorted(terms, key=lambda term: (term in lexicon.actions, not lexicon.makers([term])))
