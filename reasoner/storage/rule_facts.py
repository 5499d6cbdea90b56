"""A game's `Rules` as triples and back, without loss; and as the snapshot that editions and episodes refer to."""

from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import sha256
from typing import Any

import msgspec

from kb.vocabulary import LABEL, RULE, Name, Statement, Value, name, parts_of
from reasoner.domain import Fact, Rules, Source
from reasoner.storage.encoding import plain_value
from reasoner.storage.statements import Describer

ADDED = Source("instruction", "added in the knowledge base")


def packed(rules: Rules) -> bytes:
    """Return rules as MessagePack, which unlike JSON holds an infinite number."""
    return msgspec.msgpack.encode(rules, enc_hook=plain_value)


def digest_of_rules(rules: Rules) -> str:
    return sha256(packed(rules)).hexdigest()


def triples_of(facts: Iterable[Fact], game: str) -> Iterator[Statement]:
    """Yield a triple for each fact, in order, and what it takes to read them back: sources and spellings."""
    describer, predicates = Describer(game), dict[str, Name]()
    for fact in facts:
        yield from describer.source(fact.source)
        source = describer.named_source(fact.source)
        if fact.predicate not in predicates:
            short = Name(RULE + name(fact.predicate.replace(" ", "_")))
            while short in predicates.values():  # the game has both "hit points" and "hit_points"
                short = Name(short + "_")
            predicates[fact.predicate] = short
            yield Statement(short, LABEL, fact.predicate, source)
        value = describer.thing(fact.refers_to, str(fact.value)) if fact.refers_to else fact.value
        yield Statement(describer.thing(fact.category, fact.subject), predicates[fact.predicate], value, source)


def facts_of(triples: list[Statement]) -> tuple[Fact, ...]:
    """Return the facts that triples state, in their order."""
    spellings = {one.subject: str(one.object) for one in triples if one.subject.startswith(RULE)}
    about: dict[Name, dict[str, Value]] = {}
    for one in triples:
        if one.subject == one.source:
            about.setdefault(one.source, {})[one.predicate] = one.object
    sources = {subject: _source(values) for subject, values in about.items()}
    named = cache(lambda thing: [*parts_of(thing), "", "", ""][2:4])
    facts = []
    for subject, predicate, value, source in triples:
        if predicate.startswith(RULE):
            refers_to, value = named(value) if isinstance(value, Name) else ("", value)
            spelt = spellings.get(Name(predicate)) or "/".join(parts_of(predicate.removeprefix(RULE)))
            category, thing = named(subject)
            facts.append(Fact(category, thing, spelt, value, sources.get(source, ADDED), refers_to))
    return tuple(facts)


def _source(values: dict[str, Any]) -> Source:
    try:
        return msgspec.convert(values, Source)
    except msgspec.ValidationError:
        return ADDED
