"""Rules, models, lattices and episodes as facts for SPARQL. docs/knowledge-base.md lists the vocabulary."""

from collections.abc import Iterable, Iterator
from hashlib import sha256

from kb.vocabulary import LABEL, TYPE, Name, Statement, Value, name
from reasoner.domain import Domain, Influence, Record, Rules, Source, Term
from reasoner.lattice.structure import Goal, Lattice, Link
from reasoner.model import Model, Policy
from reasoner.storage.encoding import encode
from reasoner.trace import Episode

Statements = Iterator[Statement]

_COMPILED = Source("implicit", "compiled from the influence model and the edits")
_DECLARED = Source("implicit", "declared by the game")
_PLAYED = Source("experiment", "an episode that was played")


class Describer:
    """Turns what is known of one game into statements. Each comes with the facts about its source."""

    def __init__(self, game: str) -> None:
        self._label = game
        self._id = sha256(game.encode()).hexdigest()[:8]  # a path would make every name long
        self._game = name("game", self._id)
        self._sources: dict[Source, Name] = {}

    def rules(self, rules: Rules, domain: Domain) -> Statements:
        yield from self._about(self._game, "Game", self._label, _DECLARED)
        things: dict[tuple[str, str], Name] = {}
        for fact in rules.facts:
            if (key := (fact.category, fact.subject)) not in things:
                things[key] = name("thing", self._id, *key)
                yield from self._about(things[key], "Thing", fact.subject, fact.source, category=fact.category)
            yield from self._source(fact.source)
            predicate = "rule:" + name(fact.predicate.replace(" ", "_"))
            yield Statement(things[key], predicate, fact.value, self._sources[fact.source])
        for action in domain.actions:
            needs = [str(condition) for condition in action.preconditions]
            term = action.term
            yield from self._about(self._named("action", term), "Action", str(term), _DECLARED, needs=needs)

    def model(self, model: Model) -> Statements:
        for influence in model.influences:
            yield from self._influence(influence)
        for limit in model.limits:
            about: dict[str, Value] = {
                "quantity": str(limit.quantity),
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
            steps = [str(step.term) for step in plan.steps]
            yield from self._record(plan, "Plan", plan.name, plan.source, achieves=str(plan.achieves), step=steps)

    def goal(self, goal: Goal, links: Iterable[Link]) -> Statements:
        """Describe a goal and its links downward."""
        subject = self._named("goal", goal.term)
        yield from self._about(
            subject,
            "Goal",
            goal.name,
            _COMPILED,
            kind=goal.kind,
            term=str(goal.term),
            expansion=goal.expansion,
            enabled=goal.enabled,
            priority=goal.priority,
            means=[self._named("action", means.cause) for means in goal.means],
        )
        for link in links:
            for source in dict.fromkeys(influence.source for influence in link.evidence):
                yield from self._source(source)
                yield Statement(subject, link.kind, self._named("goal", link.child), self._sources[source])

    def overall(self, lattice: Lattice) -> Statements:
        """Describe what belongs to a lattice as a whole."""
        yield from self._source(_COMPILED)
        for predicate, value in [
            *(("top", self._named("goal", top)) for top in lattice.tops),
            *(("forbids", str(term)) for term in lattice.forbidden),
        ]:
            yield Statement(self._game, predicate, value, self._sources[_COMPILED])
        for role in lattice.roles:
            actions = [self._named("action", action) for action in role.actions]
            yield from self._record(role, "Role", role.name, _COMPILED, actor=list(role.actors), action=actions)
        for influence in lattice.told:
            yield from self._influence(influence)
        for policy in lattice.policies:
            yield from self._policy(policy)

    def tradeoffs(self, lattice: Lattice) -> Statements:
        for one in lattice.tradeoffs:
            label, goals = " against ".join(map(str, one.goals)), [self._named("goal", term) for term in one.goals]
            about = {"pattern": one.pattern, "extent": one.extent, "pace": one.pace}
            yield from self._record(one, "Tradeoff", label, one.source, goal=goals, **about)

    def episode(self, episode: Episode) -> Statements:
        fields = ("id", "player", "level", "seed", "outcome", "score", "steps", "seconds")
        about = {field: getattr(episode, field) for field in fields}
        yield from self._about(name("episode", str(episode.id)), "Episode", episode.game, _PLAYED, **about)

    def _influence(self, one: Influence) -> Statements:
        about: dict[str, Value] = {"kind": one.kind, "cause": str(one.cause), "effect": str(one.effect)}
        about |= {"sign": one.sign, "magnitude": float(one.magnitude), "delay": float(one.delay)}
        joined: list[Value] = [one.relation] if one.relation else []
        conditions = [str(condition) for condition in one.conditions]
        return self._record(one, "Influence", str(one), one.source, relation=joined, condition=conditions, **about)

    def _policy(self, one: Policy) -> Statements:
        prefer, over = self._named("goal", one.prefer), self._named("goal", one.over)
        return self._record(one, "Policy", str(one), one.source, prefer=prefer, over=over, strength=one.strength)

    def _record(
        self, record: Record, cls: str, label: str, origin: Source, **about: Value | Iterable[Value]
    ) -> Statements:
        return self._about(name(cls.lower(), self._id, _digest(record)), cls, label, origin, **about)

    def _about(
        self, subject: Name, cls: str, label: str, origin: Source, **about: Value | Iterable[Value]
    ) -> Statements:
        yield from self._source(origin)
        source = self._sources[origin]
        for predicate, values in {TYPE: Name(cls), LABEL: label, "game": self._game, "source": source, **about}.items():
            for value in [values] if isinstance(values, str | int | float) else values:
                yield Statement(subject, predicate, value, source)

    def _source(self, source: Source) -> Statements:
        """Describe a source, the first time that it is met."""
        if source not in self._sources:
            subject = self._sources[source] = name("source", _digest(source))
            about: dict[str, Value] = {
                "kind": source.kind,
                "text": source.text,
                "file": source.file,
                "line": source.line,
            }
            yield from (Statement(subject, predicate, value, subject) for predicate, value in about.items() if value)

    def _named(self, category: str, term: Term) -> Name:
        return name(category, self._id, str(term))


def _digest(record: Record) -> str:
    return sha256(encode(record)).hexdigest()[:16]
