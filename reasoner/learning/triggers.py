"""Decision triggers and precondition plans, read from the demonstrator's own choices (section 4.2)."""

from collections import Counter
from collections.abc import Iterator

from reasoner.domain import Term
from reasoner.learning.findings import Findings, shown
from reasoner.learning.fitting import surprise
from reasoner.learning.observations import Observations, TakenAction
from reasoner.learning.responses import SURE_BITS
from reasoner.model import Trigger
from reasoner.plans import Plan, Step

PROMPT = 0.3  # an event is a trigger if a decision follows it this often, or twice this share of decisions follow it


def triggers(data: Observations) -> Iterator[Trigger]:
    """Yield the events after which an entity made a decision in the same turn far more often than otherwise."""
    decided: dict[tuple[str, str], set[tuple[int, int, int]]] = {}
    for taken in data.actions:
        if not taken.tried:
            when = (int(data.game[taken.moment]), int(data.turn[taken.moment - 1]), taken.actor.id)
            decided.setdefault(data.domain.actions[taken.type].term[:2], set()).add(when)
    for (event, entity), times in sorted(data.events.items()):
        happened = {(int(data.game[moment]), int(data.turn[moment]), id) for moment, id in times}
        for (actor, verb), made in sorted(decided.items()):
            if actor != entity or not (hits := len(happened & made)):
                continue
            panel = data.panels[entity]
            usual = (len(made) - hits) / max(len(panel.turn_ends) - len(happened), 1)
            prompt = hits >= PROMPT * len(happened) or hits >= 2 * PROMPT * len(made)
            needed = SURE_BITS if len(happened) > data.games else SURE_BITS / 2  # an opening is seen once a game
            if prompt and hits >= 1.5 * usual * len(happened) and surprise(hits, len(happened), usual) >= needed:
                text = f"{verb} followed it {hits} times in {len(happened)}; on other turns, {usual:.0%} of the time"
                yield Trigger(event, entity, verb, shown(text))


def plans(data: Observations, findings: Findings) -> Iterator[Plan]:
    """Yield a plan for each action with a precondition that the demonstrator was seen to achieve first."""
    kinds = data.domain.actions
    remedies: Counter[tuple[Term, Term]] = Counter()  # by the precondition and the action that achieved it
    latest: dict[tuple, TakenAction] = {}
    for taken in data.actions:
        actor = (int(data.game[taken.moment]), taken.actor)
        earlier, latest[actor] = latest.get(actor), taken
        if earlier and not (taken.tried or earlier.tried) and _same_target(data, earlier, taken):
            achieved = {each.effect for each in findings.of_action(kinds[earlier.type].term) if each.sign > 0}
            remedies.update((need, kinds[earlier.type].term) for need in _needs(data, taken.type) if need in achieved)
    best: dict[tuple[str, Term], tuple[Term, int]] = {}
    for (need, remedy), count in remedies.most_common():
        if count >= 2:
            best.setdefault((remedy.entity, need), (remedy, count))
    for index, kind in enumerate(kinds):
        known = {need: best[key] for need in _needs(data, index) if (key := (kind.term.entity, need)) in best}
        if first := list(dict.fromkeys(remedy for remedy, _ in known.values() if remedy != kind.term)):
            steps = (*first, kind.term)
            text = "; ".join(f"{remedy} met the precondition {need} {n} times" for need, (remedy, n) in known.items())
            order = tuple((step, len(first)) for step in range(len(first)))
            name = ", then ".join(step.phrase for step in steps)
            yield Plan(name, kind.term, tuple(Step(step) for step in steps), order, shown(text))


def _same_target(data: Observations, earlier: TakenAction, later: TakenAction) -> bool:
    first, second = (data.domain.actions[taken.type].target for taken in (earlier, later))
    return not first or first != second or earlier.target == later.target


def _needs(data: Observations, action_type: int) -> list[Term]:
    """Return the preconditions that one step could meet. Those on named things are left to the lattice."""
    needs = data.domain.actions[action_type].preconditions
    return [term for need in needs if not need.negated for term in need.terms if not term.argument]
