"""Delayed effects: what actions do while turns pass and much else happens, by regression on the running actions."""

from collections.abc import Iterator

import numpy as np

from reasoner.domain import Influence, Term
from reasoner.learning.action_effects import ActionGroup
from reasoner.learning.features import flags
from reasoner.learning.findings import Findings, shown, tidy
from reasoner.learning.fitting import forward, least_squares
from reasoner.learning.observations import NO_ROW, Observations, Panel, Rows, Values
from reasoner.learning.processes import Process

LEAST_CASES = 8
SURE, SUSPECT = 6.0, 4.5  # standard errors


def find_delayed_effects(
    data: Observations, groups: list[ActionGroup], processes: list[Process], findings: Findings
) -> None:
    """Add the effects of actions on each term that no law explains, or on what a stock's rate leaves unexplained."""
    expected = {process.stock: process.expected for process in processes}
    # What follows from a purchase is the work of whatever it pays for.
    buying = {
        each.cause
        for kind in data.domain.actions
        for stock, _ in kind.costs
        for each in findings.into(stock, "action")
        if each.sign > 0
    }
    for panel in data.panels.values():
        acting = [
            group
            for group in groups
            if len(group.spans) >= LEAST_CASES and (panel is data.me or _concerns(group, panel))
        ]
        if not acting or len(panel.turn_ends) < 10:
            continue
        doing = np.array([each for group in acting for each in _doing(data, group, panel)])
        for term in (*data.quantities(panel), *flags(data, panel)):
            if not (findings.causes(term) and term not in expected) and not _is_settled(data, term, findings):
                change = panel.change(term, panel.turn_ends) - expected.get(term, 0)
                for index, size, strength in _regress(doing, change):
                    group = acting[index // 2]
                    lasting = bool(index % 2)
                    if _is_needed(doing[index], change, size) and (
                        group.kinds[0].term not in buying or term in expected
                    ):
                        strength = min(strength, _within_games(doing[index], change, panel.game[panel.turn_ends]))
                        _add(group, term, size, strength, lasting, findings)


def _is_settled(data: Observations, term: Term, findings: Findings) -> bool:
    """Tell whether it is already known how a term comes to change."""
    known = findings.into(term, "action", "limit")
    return any(each.kind == "limit" or each.delay for each in known) or bool(known and term in data.propositions)


def _concerns(group: ActionGroup, panel: Panel) -> bool:
    return panel.entity in (group.kinds[0].term.entity, group.kinds[0].target)


def _doing(data: Observations, group: ActionGroup, panel: Panel) -> tuple[Values, Values]:
    """Return for each turn's end how many of a group's actions were given in that turn, and how many stood."""
    fresh, standing = np.zeros(len(panel) + 1), np.zeros(len(panel) + 1)
    actors, acts = data.panels[group.kinds[0].term.entity], panel.entity == group.kinds[0].term.entity
    for taken, last in group.spans:
        game = int(data.game[taken.moment])
        if panel is data.me and not acts:
            rows = panel.starts[actors.moment[actors.track(game, taken.actor.id, taken.moment, last)]]
        else:
            rows = panel.track(game, taken.actor.id if acts else taken.target, taken.moment, last)
        rows = rows[rows < len(panel)]
        if len(rows := rows[(panel.elapsed[rows] > 0) & (panel.before[rows] != NO_ROW)]):
            fresh[rows[0]] += 1
            standing[rows] += 1
    return fresh[panel.turn_ends], standing[panel.turn_ends] * panel.elapsed[panel.turn_ends]


def _regress(doing: Values, change: Values) -> Iterator[tuple[int, float, float]]:
    """Yield the rows of `doing` that explain a change, each with its size and its strength in standard errors."""
    causes = np.vstack([doing, np.ones(len(change))])  # the last is the mere passing of a turn
    support = forward(causes, change, 1 - 0.01 * (np.arange(len(causes)) % 2), 6, least_gain=0.02).support
    if support:
        chosen = causes[support]
        sizes = least_squares(chosen, change)
        errors = change - sizes @ chosen
        spread = np.linalg.pinv(chosen @ chosen.T) @ chosen * errors  # allows for errors that grow with the action
        strengths = np.abs(sizes) / (np.sqrt((spread**2).sum(axis=1)) + 1e-9)
        found = zip(support, sizes.tolist(), strengths.tolist(), strict=True)
        yield from (each for each in found if each[0] < len(doing))


def _within_games(doing: Values, change: Values, games: Rows) -> float:
    """Return a link's strength in standard errors, without what only tells one demonstration from another."""
    doing, change = (each - (np.bincount(games, each) / np.bincount(games).clip(1))[games] for each in (doing, change))
    return (
        abs(doing @ change)
        / (np.linalg.norm(doing * (change - doing * (doing @ change) / (doing @ doing + 1e-9))) + 1e-9)
        if doing.any()
        else np.inf
    )


def _is_needed(doing: Values, change: Values, size: float) -> bool:
    """Tell whether a change goes the action's way while it is being done, and not just less the other way."""
    done = doing > doing.min()
    moves = np.sign(change) == np.sign(size)
    return bool(change[done].mean() * size > 0 and moves[done].sum() >= 3 and moves[done].mean() > moves[~done].mean())


def _add(group: ActionGroup, term: Term, size: float, strength: float, lasting: bool, findings: Findings) -> None:
    when = "each turn that it stood" if lasting else "by the next turn"
    text = f"it changed by {size:.2g} {when}, over {len(group.spans)} cases"
    (kind,) = group.kinds
    influence = Influence("action", kind.term, term, 1 if size > 0 else -1, shown(text), "", tidy(size), 1.0)
    if strength >= SUSPECT and all(term != stock for stock, _ in kind.costs):
        (findings.add if strength >= SURE else findings.ask)(influence)
