"""The demonstrator's habits: which events trigger which decisions, and how it meets preconditions (section 4.2)."""

from collections import Counter
from collections.abc import Iterator

from reasoner.domain import Term
from reasoner.learning.findings import Findings, shown
from reasoner.learning.fitting import surprise
from reasoner.learning.history import Deed, History
from reasoner.learning.laws import SURE_BITS
from reasoner.model import Trigger
from reasoner.plans import Plan, Step

PROMPT = 0.3  # an event is a trigger if a decision follows it this often, or twice this share of decisions follow it


def triggers(history: History) -> Iterator[Trigger]:
    """Yield the events after which an entity made a decision in the same turn far more often than otherwise."""
    decided: dict[tuple[str, str], set[tuple[int, int, int]]] = {}
    for deed in history.deeds:
        if not deed.tried:
            when = (int(history.game[deed.moment]), int(history.turn[deed.moment - 1]), deed.actor.id)
            decided.setdefault(history.domain.actions[deed.type].term[:2], set()).add(when)
    for (event, entity), times in sorted(history.events.items()):
        happened = {(int(history.game[moment]), int(history.turn[moment]), id) for moment, id in times}
        for (actor, verb), made in sorted(decided.items()):
            if actor != entity or not (hits := len(happened & made)):
                continue
            panel = history.panels[entity]
            usual = (len(made) - hits) / max(len(panel.turn_ends) - len(happened), 1)
            prompt = hits >= PROMPT * len(happened) or hits >= 2 * PROMPT * len(made)
            needed = SURE_BITS if len(happened) > history.games else SURE_BITS / 2  # an opening is seen once a game
            if prompt and hits >= 1.5 * usual * len(happened) and surprise(hits, len(happened), usual) >= needed:
                text = f"{verb} followed it {hits} times in {len(happened)}; on other turns, {usual:.0%} of the time"
                yield Trigger(event, entity, verb, shown(text))


def plans(history: History, findings: Findings) -> Iterator[Plan]:
    """Yield a plan for each action with a precondition that the demonstrator was seen to achieve first."""
    kinds = history.domain.actions
    remedies: Counter[tuple[Term, Term]] = Counter()  # by the precondition and the action that achieved it
    latest: dict[tuple, Deed] = {}
    for deed in history.deeds:
        actor = (int(history.game[deed.moment]), deed.actor)
        earlier, latest[actor] = latest.get(actor), deed
        if earlier and not (deed.tried or earlier.tried) and _same_target(history, earlier, deed):
            achieved = {each.effect for each in findings.of_action(kinds[earlier.type].term) if each.sign > 0}
            remedies.update((need, kinds[earlier.type].term) for need in _needs(history, deed.type) if need in achieved)
    best: dict[tuple[str, Term], tuple[Term, int]] = {}
    for (need, remedy), count in remedies.most_common():
        if count >= 2:
            best.setdefault((remedy.entity, need), (remedy, count))
    for index, kind in enumerate(kinds):
        known = {need: best[key] for need in _needs(history, index) if (key := (kind.term.entity, need)) in best}
        if first := list(dict.fromkeys(remedy for remedy, _ in known.values() if remedy != kind.term)):
            steps = (*first, kind.term)
            text = "; ".join(f"{remedy} met the precondition {need} {n} times" for need, (remedy, n) in known.items())
            order = tuple((step, len(first)) for step in range(len(first)))
            name = ", then ".join(step.phrase for step in steps)
            yield Plan(name, kind.term, tuple(Step(step) for step in steps), order, shown(text))


def _same_target(history: History, earlier: Deed, later: Deed) -> bool:
    first, second = (history.domain.actions[deed.type].target for deed in (earlier, later))
    return not first or first != second or earlier.target == later.target


def _needs(history: History, action_type: int) -> list[Term]:
    """Return the preconditions that one step could meet. Those on named things are left to the lattice."""
    needs = history.domain.actions[action_type].preconditions
    return [term for need in needs if not need.negated for term in need.terms if not term.argument]
