"""Rules, models, lattices and episodes as facts for SPARQL. docs/knowledge-base.md lists the vocabulary."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from hashlib import sha256

from kb.vocabulary import LABEL, TYPE, Name, Statement, Value, name
from reasoner.domain import Domain, Fact, Influence, Record, Source, Term
from reasoner.lattice.structure import Goal, Lattice, Link
from reasoner.model import Model, Policy
from reasoner.storage.encoding import encode
from reasoner.trace import Episode

Statements = Iterator[Statement]

_COMPILED = Source("implicit", "compiled from the influence model and the edits")
_DECLARED = Source("implicit", "declared by the game")
_PLAYED = Source("experiment", "an episode that was played")


class Describer:
    """Turns what is known of one game into statements. Each comes with the facts about its source and its terms."""

    def __init__(self, game: str) -> None:
        self._id, self.game = game, name("game", game)
        self._sources: dict[Source, Name] = {}
        self._terms: dict[Term, Name] = {}
        self._met: list[Term] = []  # named, and not yet described
        self._describes_terms = True

    def things(self, label: str, facts: Iterable[Fact]) -> Statements:
        """Describe the game, the things that its rules name, and which line is about which."""
        yield from self._about(self.game, "Game", label, _DECLARED)
        things: dict[tuple[str, str], Source] = {}
        lines: dict[tuple[Source, str, str], None] = {}
        named: dict[tuple[str, str], Source] = {}
        for fact in facts:
            things.setdefault((fact.category, fact.subject), fact.source)
            lines[fact.source, fact.category, fact.subject] = None
            if fact.refers_to:
                named.setdefault((fact.refers_to, str(fact.value)), fact.source)
        for (category, subject), source in (named | things).items():
            yield from self._about(self.thing(category, subject), "Thing", subject, source, category=category)
        for source, category, subject in lines:
            line = self.named_source(source)
            yield Statement(line, "about", self.thing(category, subject), line)

    def domain(self, domain: Domain, facts: Iterable[Fact]) -> Statements:
        """Describe the game's actions and terms, each with the things whose names it holds."""
        things: dict[str, list[Name]] = {}
        for category, subject in dict.fromkeys((fact.category, fact.subject) for fact in facts):
            things.setdefault(subject.casefold(), []).append(self.thing(category, subject))
        for action in domain.actions:
            needs, barred_by = (
                [self._term(term) for one in action.preconditions if one.negated == negated for term in one.terms]
                for negated in (False, True)
            )
            about: dict[str, Iterable[Value]] = {"needs": needs, "barredBy": barred_by}
            about["condition"] = [str(one) for one in action.preconditions]
            yield from self._about(self._term(action.term), "Action", str(action.term), _DECLARED, **about)
        for term in (*domain.quantities, *domain.propositions, *(action.term for action in domain.actions)):
            mentions = [thing for words in _names_in(term) for thing in things.get(words.casefold(), ())]
            subject = self._term(term)
            yield from self._new_terms()
            yield from (Statement(subject, "mentions", thing, self._sources[_DECLARED]) for thing in mentions)

    def model(self, model: Model) -> Statements:
        for influence in model.influences:
            yield from self._influence(influence)
        for limit in model.limits:
            about: dict[str, Value] = {
                "quantity": self._term(limit.quantity),
                "event": limit.event,
                "direction": limit.direction,
            }
            yield from self._record(
                limit, "Limit", f"{limit.event} ends a trend in {limit.quantity}", limit.source, **about
            )
        for trigger in model.triggers:
            label = f"{trigger.entity} decides what to {trigger.verb} after {trigger.event}"
            yield from self._record(trigger, "Trigger", label, trigger.source, event=trigger.event, verb=trigger.verb)
        for plan in model.plans:
            steps = [self._term(step.term) for step in plan.steps]
            yield from self._record(
                plan, "Plan", plan.name, plan.source, achieves=self._term(plan.achieves), step=steps
            )

    def goal(self, goal: Goal, links: Sequence[Link]) -> Statements:
        """Describe a goal, its term and its links downward. Other terms are left to the domain and to their goals."""
        subject, own = self._goal(goal.term), self._term(goal.term)
        self._describes_terms = False
        evidence = [*goal.means, *(influence for link in links for influence in link.evidence)]
        yield from self._about(
            subject,
            "Goal",
            goal.name,
            _COMPILED,
            kind=goal.kind,
            term=own,
            expansion=goal.expansion,
            enabled=goal.enabled,
            priority=goal.priority,
            means=[self._term(means.cause) for means in goal.means],
            evidence=[self._named(influence, "Influence") for influence in evidence],
        )
        for influence in evidence:
            if influence.kind == "enables" or influence.source.kind == "instruction":  # the model does not have these
                yield from self._influence(influence)
        for link in links:
            for source in dict.fromkeys(influence.source for influence in link.evidence) or [_COMPILED]:
                yield from self.source(source)
                yield Statement(subject, link.kind, self._goal(link.child), self._sources[source])

    def overall(self, lattice: Lattice) -> Statements:
        """Describe what belongs to a lattice as a whole."""
        yield from self.source(_COMPILED)
        for predicate, value in [
            *(("top", self._goal(top)) for top in lattice.tops),
            *(("forbids", self._term(term)) for term in lattice.forbidden),
        ]:
            yield Statement(self.game, predicate, value, self._sources[_COMPILED])
        yield from self._new_terms()
        for role in lattice.roles:
            actions = [self._term(action) for action in role.actions]
            yield from self._record(role, "Role", role.name, _COMPILED, actor=list(role.actors), action=actions)
        for influence in lattice.told:
            yield from self._influence(influence)
        for policy in lattice.policies:
            yield from self._policy(policy)

    def tradeoffs(self, lattice: Lattice) -> Statements:
        for one in lattice.tradeoffs:
            label, goals = " against ".join(map(str, one.goals)), [self._goal(term) for term in one.goals]
            about = {"pattern": one.pattern, "extent": one.extent, "pace": one.pace}
            yield from self._record(one, "Tradeoff", label, one.source, goal=goals, **about)

    def episode(self, episode: Episode) -> Statements:
        fields = ("id", "player", "level", "seed", "outcome", "score", "steps", "seconds")
        about = {field: getattr(episode, field) for field in fields}
        yield from self._about(name("episode", str(episode.id)), "Episode", episode.game, _PLAYED, **about)

    def _influence(self, one: Influence) -> Statements:
        about: dict[str, Value] = {"kind": one.kind, "cause": self._term(one.cause), "effect": self._term(one.effect)}
        about |= {"sign": one.sign, "magnitude": float(one.magnitude), "delay": float(one.delay)}
        joined: list[Value] = [one.relation] if one.relation else []
        conditions = [str(condition) for condition in one.conditions]
        return self._record(one, "Influence", str(one), one.source, relation=joined, condition=conditions, **about)

    def _policy(self, one: Policy) -> Statements:
        prefer, over = self._goal(one.prefer), self._goal(one.over)
        return self._record(one, "Policy", str(one), one.source, prefer=prefer, over=over, strength=one.strength)

    def _record(
        self, record: Record, cls: str, label: str, origin: Source, **about: Value | Iterable[Value]
    ) -> Statements:
        return self._about(self._named(record, cls), cls, label, origin, **about)

    def _about(
        self, subject: Name, cls: str, label: str, origin: Source, **about: Value | Iterable[Value]
    ) -> Statements:
        yield from self.source(origin)
        source = self._sources[origin]
        for predicate, values in {TYPE: Name(cls), LABEL: label, "game": self.game, "source": source, **about}.items():
            for value in [values] if isinstance(values, str | int | float) else values:
                yield Statement(subject, predicate, value, source)
        yield from self._new_terms()

    def source(self, source: Source) -> Statements:
        """Describe a source, the first time that it is met."""
        if source not in self._sources:
            subject = self._sources[source] = self.named_source(source)
            about: dict[str, Value] = {
                "kind": source.kind,
                "text": source.text,
                "file": source.file,
                "line": source.line,
            }
            yield from (Statement(subject, predicate, value, subject) for predicate, value in about.items() if value)

    def named_source(self, source: Source) -> Name:
        return self._sources.get(source) or self._named(source, "Source")

    def thing(self, category: str, subject: str) -> Name:
        return _thing(self._id, category, subject)

    def _goal(self, term: Term) -> Name:
        return name("goal", self._id, str(term))

    def _term(self, term: Term) -> Name:
        if term not in self._terms:
            self._terms[term] = name("term", self._id, str(term))
            self._met += [term] * self._describes_terms
        return self._terms[term]

    def _new_terms(self) -> Statements:
        met, self._met = self._met, []
        for term in met:
            yield from self._about(self._terms[term], "Term", str(term), _DECLARED)

    def _named(self, record: Record, cls: str) -> Name:
        return Name(f"{cls.lower()}/{self._id}/{sha256(encode(record)).hexdigest()[:16]}")


@lru_cache(maxsize=1024)
def _thing(game: str, category: str, subject: str) -> Name:
    return name("thing", game, category, subject)


def _names_in(term: Term) -> list[str]:
    """Return the parts of a term that could be a thing's name: "ship count of sail" has "ship" and "sail"."""
    words = term.predicate.split()
    return (
        [term.entity, term.argument]
        if term.argument
        else [term.entity, *(" ".join(words[at:]) for at in range(len(words)))]
    )
