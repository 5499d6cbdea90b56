"""Why an action was not taken, from the rankings that the player recorded and the game's own legality."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple, get_args

import numpy as np
from msgspec.structs import replace

from kb.errors import InputError, did_you_mean
from reasoner.domain import IS, Condition, Domain, Record
from reasoner.explain import lost_by
from reasoner.game import Knowledge, Match
from reasoner.goals.objective import Objective, names_effect
from reasoner.goals.operators import holds
from reasoner.goals.state import StateView
from reasoner.lattice.naming import read_term
from reasoner.lattice.structure import Lattice, plain
from reasoner.lattice.wish import listed
from reasoner.model import Model
from reasoner.sample import Action, Entity
from reasoner.trace import Decision, Pass

Verdict = Literal["chosen", "planned", "outranked", "forbidden", "no goal", "not due", "illegal"]  # most telling first
Replay = Callable[[], Iterator[Match]]  # plays the episode again, yielding it at the start of each turn and at its end


class Refusal(Record, omit_defaults=False):
    """What became of an action for one actor at one turn. Over a whole game, it is the most telling of `times`."""

    turn: int
    actor: str
    action: str
    verdict: Verdict
    reason: str
    margin: float | None = None  # by how much it was outranked
    times: int = 1

    def __str__(self) -> str:
        did = {"chosen": "chose", "planned": "meant to"}.get(self.verdict, "did not choose")
        return f'Turn {self.turn}: {self.actor} {did} "{self.action}": {self.reason}.'


class Standing(NamedTuple):
    """How an action stood for an actor, at the moment when it could have chosen it."""

    is_legal: bool
    needs: str = ""  # if not
    is_able: bool = True  # its kind can take the action at all
    barred: str = ""


class WhyNot:
    """One question about one episode. The action is a type's phrase, or any action as a trace writes it."""

    def __init__(
        self, domain: Domain, lattice: Lattice | None, decisions: Sequence[Decision], passes: Sequence[Pass], asked: str
    ) -> None:
        self._domain, self._lattice, self._decisions, self._passes = domain, lattice, decisions, passes
        self._phrases = sorted((plain(action.term.phrase) for action in domain.actions), key=len, reverse=True)
        self._aimed = {plain(action.term.phrase) for action in domain.actions if action.target}
        self._read = cache(self._phrases_in)
        terms = [action.term for action in domain.actions]
        try:
            self._type, self._exact = terms.index(read_term(asked, terms, domain.me)), ""
        except InputError:
            if not self._read(asked):
                raise
            self._type = [plain(term.phrase) for term in terms].index(self._read(asked)[-1])
            self._exact = plain(asked)
        self._kind = domain.actions[self._type]
        self._phrase = plain(self._kind.term.phrase)
        self._target = self._exact  # the words that name it, if the question has one
        for phrase in self._read(asked) if self._exact else ():
            self._target = self._target.removeprefix(phrase).removesuffix(f" to {phrase}").strip()
        self._text = asked.strip() if self._exact else self._kind.term.phrase
        acts = tuple(act for goal in lattice.goals for act in goal.means + goal.harms) if lattice else ()
        self._objective = lattice and Objective(domain, Knowledge(Model(acts), lattice))

    def over_the_game(self, replay: Replay, actor: str | None = None) -> list[Refusal]:
        """Return one answer for each verdict in the record. If it was never weighed, say what stood in its way."""
        by_verdict: dict[Verdict, list[tuple[float, Refusal]]] = {}
        for shortfall, answer in self._recorded(None):
            if _is_named(answer.actor, actor):
                by_verdict.setdefault(answer.verdict, []).append((shortfall, answer))
        if "chosen" in by_verdict:
            by_verdict.pop("planned", None)
        if by_verdict:
            return _ranked([_summary(answers) for answers in by_verdict.values()])
        turn, was_legal = self._first_chance(replay, actor)
        first, *_ = self.at(turn, replay, actor)
        never = "legal" if not was_legal else "among the best targets" if self._target else "weighed"
        return [replace(first, reason=f"{first.reason}. It was never {never} in this game")]

    def at(self, turn: int, replay: Replay | None, actor: str | None = None) -> list[Refusal]:
        """Answer for each actor that could have taken it at a turn. Without a replay, only the record can."""
        answers: dict[str, Refusal] = {}
        for answer in _ranked([answer for _, answer in self._recorded(turn)]):
            answers.setdefault(answer.actor, answer)
        standings, present = self._standings(turn, replay) if replay else ({}, [])
        answers |= {name: plan for name in present if name not in answers and (plan := self._planned(turn, name))}
        is_able = bool(answers) or any(standing.is_able for standing in standings.values())
        for name in present:
            standing, recorded = standings.get(name), answers.get(name)
            has_lost = recorded is not None and recorded.verdict == "outranked"
            is_asked = actor or (standing and (standing.is_able or not is_able))
            if recorded and has_lost and standing and standing.barred:
                answers[name] = replace(recorded, verdict="forbidden", reason=standing.barred, margin=None)
            elif (has_lost and self._exact and standing and not standing.is_legal) or (not recorded and is_asked):
                answers[name] = self._inferred(turn, name, standing)
        found, entity = [answer for name, answer in answers.items() if _is_named(name, actor)], self._kind.term.entity
        if actor and not found:
            raise InputError(f'no {entity} "{actor}" could act at turn {turn}{did_you_mean(actor, present)}')
        return _ranked(found) or [
            Refusal(turn, "the player", self._text, "illegal", f"it had no {entity} that could act")
        ]

    def is_recorded(self, turn: int) -> bool:
        return any(self._recorded(turn))

    def _recorded(self, turn: int | None) -> Iterator[tuple[float, Refusal]]:
        """Yield what the record says, each with the share of the winner's value by which the action fell short."""
        for made in (made for made in self._decisions if turn in (None, made.turn)):
            answer, read = Refusal(made.turn, made.actor, self._text, "chosen", _purpose(made)), self._read(made.action)
            alike = [one for one in made.alternatives if self._phrase in self._read(one.action)]
            if self._phrase in read and self._has_target(made.action):
                is_plan = read[0] != self._read(self._text)[0] and len(read) > 1
                planned = replace(answer, verdict="planned", reason=f'it is the plan behind "{made.action}"')
                yield 0.0, planned if is_plan else answer
            elif other := next((one for one in alike if self._has_target(one.action)), None):
                margin = made.value - other.value if other.is_valued else None
                shortfall = np.inf if margin is None else margin / (abs(made.value) or 1)
                reason = f'"{made.action}" outranked it; {lost_by(other, made)}'
                yield shortfall, replace(answer, verdict="outranked", reason=reason, margin=margin)
            elif turn is not None and (self._phrase in read or alike):  # the record has only the best few targets
                even = "" if self._phrase in read else f' even to "{alike[0].action}" at its best target'
                yield np.inf, replace(answer, verdict="outranked", reason=f'it preferred "{made.action}"{even}')
        for passed in (passed for passed in self._passes if turn in (None, passed.turn)):
            if self._type in passed.actions and passed.is_barred:
                yield 0.0, Refusal(passed.turn, passed.actor, self._text, "forbidden", passed.refusals[self._type])
            elif self._type in passed.actions and not (self._target and turn is None):
                value, best = passed.values[passed.actions.index(self._type)], max(passed.values[0], 0.0)
                if value < best or value <= 0:
                    reason = f"{passed.refusals.get(self._type, passed.reason)}; its value was {value:.4g}"
                    answer = Refusal(passed.turn, passed.actor, self._text, "outranked", reason, best - value)
                    yield 1 + best - value, answer

    def _has_target(self, text: str) -> bool:
        """Tell whether an action's text has the target that was asked about, or none was."""
        return not self._target or f" {self._target} " in f" {plain(text)} "

    def _planned(self, turn: int, name: str) -> Refusal | None:
        """Answer for an actor that was on its way to take the action, if at another target."""
        last = next((made for made in reversed(self._decisions) if made.actor == name and made.turn <= turn), None)
        if not last or self._phrase not in self._read(last.action)[1:]:
            return None
        order = f'"{last.action}", chosen at turn {last.turn}'
        if self._has_target(last.action):
            return Refusal(turn, name, self._text, "planned", f"it was carrying out {order}")
        return Refusal(turn, name, self._text, "not due", f"it was busy with {order}")

    def _inferred(self, turn: int, name: str, standing: Standing | None) -> Refusal:
        """Answer for an actor whose record of a turn does not mention the action."""
        earlier = [made for made in self._decisions if made.actor == name and made.turn <= turn]
        verb = plain(self._kind.term.predicate)
        alike = [made for made in earlier if any(phrase.startswith(verb) for phrase in self._read(made.action))]
        answer = Refusal(turn, name, self._text, "not due", "")
        if not standing:
            busy = f' with "{earlier[-1].action}", chosen at turn {earlier[-1].turn}' if earlier else ""
            return replace(answer, reason=f"it was busy{busy}")
        if not standing.is_legal:
            reason = f"it was illegal, as it needs {standing.needs}" if standing.needs else "the game did not allow it"
            return replace(answer, verdict="illegal", reason=reason)
        if standing.barred:
            return replace(answer, verdict="forbidden", reason=standing.barred)
        if unlinked := self._unlinked():
            return replace(answer, verdict="no goal", reason=unlinked)
        waits = [each for each in self._passes if each.actor == name and each.turn < turn and not each.is_barred]
        if waits and self._type in waits[-1].actions and not any(made.turn >= waits[-1].turn for made in earlier):
            return replace(answer, reason=f"when it last weighed that, at turn {waits[-1].turn}, {waits[-1].reason}")
        rivals = [made for made in (alike if self._lattice else earlier) if made.turn == turn]
        if rivals:
            return replace(
                answer, verdict="outranked", reason=f'it chose "{rivals[-1].action}", and kept no value for this'
            )
        if alike:
            last = f'it last decided what to {verb} at turn {alike[-1].turn}, and chose "{alike[-1].action}"'
            return replace(answer, reason=f"that was not up for decision; {last}")
        order = f'; its last order was "{earlier[-1].action}", at turn {earlier[-1].turn}' if earlier else ""
        return replace(answer, reason=f"that was not up for decision{order}")

    def _unlinked(self) -> str:
        """Say why the lattice gives no reason for the action, unless it does or links no action at all."""
        if not (self._lattice and self._objective):
            return ""
        goals = [goal for goal in self._lattice.goals if any(means.cause == self._kind.term for means in goal.means)]
        if any(goal.term in self._objective.goals for goal in goals):
            return ""
        if goals:
            return "it serves only goals that are switched off: " + ", ".join(f'"{goal.name}"' for goal in goals)
        return "it is linked to no goal" if any(goal.means for goal in self._lattice.goals) else ""

    def _first_chance(self, replay: Replay, actor: str | None) -> tuple[int, bool]:
        """Return the first turn at whose start the action was legal, or else the last with an actor for it."""
        last, wanted = None, np.arange(len(self._domain.actions)) == self._type
        for match in replay():
            for each in self._actors(match) if match.outcome is None else ():
                if actor is None or _is_named(match.name(each), actor):
                    last = match.turn
                    if self._is_legal(match, each, wanted):
                        return match.turn, True
        return (next(replay()).turn if last is None else last), False

    def _standings(self, turn: int, replay: Replay) -> tuple[dict[str, Standing], list[str]]:
        """Play a turn again, action by action. Return how each actor stood when it decided, and all who were there."""
        matches = replay()
        match = next((each for each in matches if each.turn >= turn and each.outcome is None), None)
        if match is None:
            raise InputError(f"the episode has no turn {turn}")
        standings: dict[str, Standing] = {}
        entity, verb = self._kind.term[:2]
        table, decided = match.sample().tables.get(entity), set()
        present = [match.name(Entity(entity, id)) for id in table.ids.tolist()] if table else []

        def look(_: Action | None = None) -> None:
            state = StateView(match)
            for actor in self._actors(match):
                if (name := match.name(actor)) not in standings:
                    standings[name] = self._standing(state, actor)

        def before(action: Action) -> None:
            if self._domain.actions[action.type].term[:2] == (entity, verb) and action.actor not in decided:
                decided.add(action.actor)
                standings[match.name(action.actor)] = self._standing(StateView(match), action.actor)

        look()
        match.forewarn, match.watcher = before, look
        next(matches, None)
        return standings, list(dict.fromkeys([*standings, *present]))

    def _actors(self, match: Match) -> list[Entity]:
        return [actor for actor in match.actors() if actor.type == self._kind.term.entity]

    def _is_legal(self, match: Match, actor: Entity, wanted: np.ndarray) -> bool:
        targets = match.options_among(actor, wanted).targets.tolist()
        if not (self._exact and self._kind.target) or len(self._read(self._text)) > 1:
            return bool(targets)
        return any(plain(match.describe(Action(self._type, actor, target))) == self._exact for target in targets)

    def _standing(self, state: StateView, actor: Entity) -> Standing:
        match, levels = state.match, state.seen_by(actor)
        barred = self._objective.barred(match.turn, levels).get(self._kind.term, "") if self._objective else ""
        if self._is_legal(match, actor, np.arange(len(self._domain.actions)) == self._type):
            return Standing(True, barred=barred)
        unmet: list[Condition | str] = [each for each in self._kind.preconditions if holds(each, levels) is False]
        is_able = not any(isinstance(each, Condition) and each.terms[0].predicate == IS for each in unmet)
        costs = (Condition((stock,), amount) for stock, amount in self._kind.costs)
        unmet = [*match.unmet(self._type, actor)] or unmet or [each for each in costs if holds(each, levels) is False]
        return Standing(False, " and ".join(map(self._needed, unmet)), is_able, barred)

    def _needed(self, condition: Condition | str) -> str:
        """Return an unmet condition in words, with the action that would meet it if there is just one."""
        if isinstance(condition, str):
            return condition
        is_amount = condition.terms[0] in self._domain.quantities
        amount = f" at least {condition.least:g}" * (is_amount or condition.least != 1)
        text = f'"{listed(condition.terms)}{amount}"' + " to be false" * condition.negated
        goals = (self._lattice.by_term.get(term) for term in condition.terms) if self._lattice else ()
        means = {each.cause.phrase for goal in goals if goal for each in goal.means if names_effect(each)}
        text += f', from "{min(means)}"' if len(means) == 1 and not condition.negated else ""
        return f"{text} [{condition.source}]" if condition.source else text

    def _phrases_in(self, text: str) -> tuple[str, ...]:
        """Return the phrase that an action's text begins with and, if it is a step such as "go to", its purpose."""
        text = plain(text)
        first = next((phrase for phrase in self._phrases if f"{text} ".startswith(f"{phrase} ")), None)
        aims = (phrase for phrase in self._phrases if first in self._aimed and text.endswith(f" to {phrase}"))
        return tuple(filter(None, (first, next(aims, None))))


def _summary(answers: list[tuple[float, Refusal]]) -> Refusal:
    """Return the closest call of some answers with one verdict, saying how many there were."""
    _, closest = min(answers, key=lambda pair: pair[0])
    if len(answers) == 1:
        return closest
    turns = [answer.turn for _, answer in answers]
    when = f"from turn {min(turns)} to turn {max(turns)}" if min(turns) < max(turns) else "in that turn"
    span = f"{len(answers):,} times {when}"
    told = (
        f"It lost {span}, and came nearest here" if closest.verdict == "outranked" else f"That was the first of {span}"
    )
    return replace(closest, reason=f"{closest.reason}. {told}", times=len(answers))


def _ranked(answers: list[Refusal]) -> list[Refusal]:
    return sorted(answers, key=lambda one: (get_args(Verdict).index(one.verdict), one.margin is None, one.margin or 0))


def _is_named(name: str, asked: str | None) -> bool:
    return asked is None or f" {plain(asked)} " in f" {plain(name)} "


def _purpose(decision: Decision) -> str:
    return decision.purpose or (
        f'it served "{decision.goals[0]}"' if decision.goals else f"its value was {decision.value:.4g}"
    )
