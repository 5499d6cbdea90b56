"""Landmarks: the obstacles of this level that must be opened, in order, before a needed contact can be made.

The rules say that a key opens a lock, but only the level says that a lock stands between the avatar and the exit.
As in a relaxed planning graph, the level is opened in layers. At first every obstacle is shut. Each layer opens the
kinds whose needs can be met from the area reached so far, so a key is never sought behind its own lock.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.arcade.cost_to_go import APPROACH, PUSH_ONE
from reasoner.arcade.operators import WINNING, Operators, is_contact
from reasoner.arcade.vocabulary import ALIVE, ROOM
from reasoner.domain import Term
from reasoner.goals.objective import Objective
from reasoner.goals.operators import Need, Operator
from reasoner.goals.regression import Regression
from reasoner.search.category import Category
from reasoner.search.novelty.terrain import REMOVABLE, SOLID, Terrain, route_finder

MOST_GATES = 6  # on one route; those beyond come into the plan as these are passed

Things = NDArray[np.bool_]  # by kind and cell


class Obstacle(NamedTuple):
    """A kind that stops or kills the avatar, and that takes more than a touch or a shot to get by."""

    openers: tuple[Operator, ...]  # each removes one
    protection: Need | None  # with this it does no harm
    goals: tuple[Term, ...]  # those that it stands in the way of


class Gate(NamedTuple):
    """One obstacle on a route, with the means to get by it that the plan can have."""

    kind: int
    cell: int
    obstacle: Obstacle


class Landmarks(NamedTuple):
    routes: dict[Operator, tuple[Gate, ...]]  # the gates before each contact that has any, first to last
    closed: tuple[int, ...]  # the cells of the other obstacles that cannot be passed now


NO_LANDMARKS = Landmarks({}, ())


def obstacles_of(objective: Objective, operators: Operators) -> dict[int, Obstacle]:
    """Return the obstacles by kind."""
    amounts, found = operators.amounts, {}
    barriers: dict[int, tuple[Need | None, tuple[Term, ...]]] = {}
    for way in objective.influences:
        if way.effect == ROOM and way.sign < 0:
            barriers |= dict.fromkeys(amounts.of(way.cause), (None, (ROOM,)))
    for deadly in filter(is_contact, filter(operators.kills, operators.all)):
        guards = operators.safeguards(Operator(deadly.cause, operators.participants(deadly.cause)))
        for kind in amounts.named(deadly.cause.argument):
            if amounts.categories[kind] == Category.STATIC:
                barriers[kind] = (guards[0] if guards else None, (deadly.cause, ALIVE))
    portals = {kind for kind, category in enumerate(amounts.categories) if category == Category.PORTAL}
    shut = portals | barriers.keys()  # turning an obstacle into one of these opens no way through its cell
    for kind, (protection, goals) in barriers.items():
        roles = {one: operators.roles(one) for one in operators.all if one.effects.get(kind, 0) < 0}
        openers = [one for one, role in roles.items() if role[0] in (APPROACH, PUSH_ONE) and kind in role[2].variables]
        openers = [one for one in openers if not any(one.effects.get(at, 0) > 0 for at in shut)]
        openers = [opener for opener in openers if not operators.kills(opener)]
        if (openers or protection) and not any(_is_easy(opener, operators) for opener in openers):
            found[kind] = Obstacle(tuple(openers), protection, goals)
    return found


def _is_easy(opener: Operator, operators: Operators) -> bool:
    """Tell whether any avatar can make a contact with no preparation, as when it digs."""
    amounts, (mode, movers, _) = operators.amounts, operators.roles(opener)
    makers = operators.regression.servers(movers)
    at_hand = amounts.avatars <= {*movers.variables} or any(not maker.needs for maker in makers)
    return mode == APPROACH and at_hand and opener.needs == operators.participants(opener.cause)


def find_landmarks(
    operators: Operators,
    obstacles: dict[int, Obstacle],
    things: Things,
    level: Callable[[int], float],
    terrain: Terrain,
    avatar: int,
) -> Landmarks:
    """Return the landmarks of the state that has these things and amounts, with the avatar in a cell."""
    shut = {kind: obstacle for kind, obstacle in obstacles.items() if things[kind].any()}
    if not shut:
        return NO_LANDMARKS
    closed = things[[kind for kind, one in shut.items() if not _is_passable(one, lambda need: not need.gap(level))]]
    opened: dict[int, Obstacle] = {}
    routes: dict[Operator, tuple[Gate, ...]] = {}
    targets = {one: role[2].variables for one in operators.all if (role := operators.roles(one))[0] == APPROACH}
    targets = {operator: kinds for operator, kinds in targets.items() if things[kinds].any()}
    while True:
        grounds = terrain.cells["ground"].copy()
        grounds[things[list(opened)].any(axis=0)] = REMOVABLE
        grounds[things[list(shut)].any(axis=0)] = SOLID
        route_to = route_finder(terrain, grounds, avatar)
        for operator in targets.keys() - routes.keys():
            if (route := route_to(np.asarray(things[targets[operator]].any(axis=0)))) is not None:
                gates = (Gate(kind, cell, one) for cell in route for kind, one in opened.items() if things[kind, cell])
                routes[operator] = tuple(gates)[:MOST_GATES]
        within_reach = [operator for operator in operators.all if operator in routes or operator not in targets]
        attainable = _attainable(within_reach, level)
        fresh = {kind: means for kind, one in shut.items() if (means := _is_passable(one, attainable))}
        if not fresh:
            break
        opened |= fresh
        shut = {kind: obstacle for kind, obstacle in shut.items() if kind not in fresh}
    planned = _needed_routes(operators, routes, level)
    on_the_way = {gate.cell for gates in planned.values() for gate in gates}
    others = (cell for cell in np.flatnonzero(closed.any(axis=0)).tolist() if cell not in on_the_way)
    return Landmarks(planned, tuple(others) if planned else ())


def _attainable(operators: list[Operator], level: Callable[[int], float]) -> Callable[[Need], bool]:
    """Return the test of whether these operators can meet a need."""
    regression = Regression(operators)
    plans = regression.plans(level)
    return lambda need: not need.gap(level) or any(server in plans for server in regression.servers(need))


def _is_passable(obstacle: Obstacle, can_meet: Callable[[Need], bool]) -> Obstacle | None:
    """Return an obstacle with only the means of passing it whose needs can be met, if it has any."""
    if obstacle.protection and can_meet(obstacle.protection):
        return obstacle._replace(openers=())
    openers = tuple(opener for opener in obstacle.openers if all(map(can_meet, opener.needs)))
    return obstacle._replace(openers=openers, protection=None) if openers else None


def _needed_routes(
    operators: Operators, routes: dict[Operator, tuple[Gate, ...]], level: Callable[[int], float]
) -> dict[Operator, tuple[Gate, ...]]:
    """Keep the routes with gates that lie on a way to win, or on the way to the means for another's gate."""

    def servers(needs: Iterable[Need]) -> list[Operator]:
        return [server for need in needs if need.gap(level) for server in operators.regression.servers(need)]

    for operator in (needed := list(operators.servers[WINNING])):
        means = [gate.obstacle for gate in routes.get(operator, ())]
        needs = [need for one in means for opener in one.openers for need in opener.needs]
        needs += [one.protection for one in means if one.protection]
        needed += [server for server in dict.fromkeys(servers(operator.needs + needs)) if server not in needed]
    return {operator: routes[operator] for operator in needed if routes.get(operator)}
