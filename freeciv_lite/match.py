"""One player's seat at a simulated game."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from freeciv_lite.domain.actions import Order, Verb
from freeciv_lite.domain.terms import CITY, PLAYER, TILE, UNIT
from freeciv_lite.foresight.crossings import Ferries
from freeciv_lite.foresight.lookouts import Lookouts
from freeciv_lite.foresight.previews import PREVIEWED, Previewer
from freeciv_lite.foresight.prospects import Prospector
from freeciv_lite.foresight.sieges import Sieges
from freeciv_lite.foresight.what_if import WhatIf
from freeciv_lite.picture import picture
from freeciv_lite.seafaring import Seafaring
from freeciv_lite.sim import government, orders, turn
from freeciv_lite.sim.fog import Fog
from freeciv_lite.sim.sampling import Sampler
from freeciv_lite.sim.simulation import Simulation
from freeciv_lite.sim.state import NOBODY, WORKING
from reasoner.board import Board
from reasoner.contests import Contests, Peace, Reach
from reasoner.domain import Domain
from reasoner.game import Match, Options, Preview, Prospects
from reasoner.sample import Action, Entity, Event, Sample
from reasoner.trace import Outcome


class FreecivMatch(Seafaring, Match):
    """The game as player `me` sees it. Entities go by their rows in the simulation, tiles by their numbers."""

    previewed = PREVIEWED
    is_plain_data = True

    def __init__(self, domain: Domain, known_orders: Sequence[Order], sim: Simulation, me: int, turns: int) -> None:
        super().__init__(domain)
        self.sim, self.me, self.orders = sim, me, known_orders
        self.type_of = {order: index for index, order in enumerate(known_orders)}
        self._verbs = np.array([order.verb for order in known_orders])
        self.last_turn: int = turns
        self._rules = {
            kind: [(verb, rule) for verb, rule in orders.RULES.items() if rule.actor == kind]
            for kind in (PLAYER, CITY, UNIT)
        }

    @property
    def turn(self) -> int:
        """The turns that have been played."""
        return self.sim.turn - 1

    @property
    def score(self) -> float:
        return self.sim.score(self.me)

    @property
    def outcome(self) -> Outcome | None:
        """A win by conquest or by spaceship, a loss by destruction, or at the turn limit whatever the scores say."""
        victory = self._victory()
        if not self.sim.players["alive"][self.me]:
            return "loss"
        if victory == "space":
            return "win" if self.sim.game["first_in_space"] == self.me else "loss"
        if victory != "score":
            return "win" if victory else None
        lead = self.score - self._best_rival_score()
        return "win" if lead > 0 else "loss" if lead < 0 else "tie"

    def _victory(self) -> str | None:
        """Return how the game has been decided, if it has."""
        sim = self.sim
        if sim.game["first_in_space"] != NOBODY:
            return "space"
        if sim.setup.players > 1 and sim.players["alive"].sum() == 1:
            return "conquest"
        return "score" if self.turn >= self.last_turn else None

    def _leading_score(self) -> int:
        """Return the highest score among the rivals that I have met."""
        met = (each for each in government.rivals(self.sim, self.me) if self.sim.players["met"][self.me] >> each & 1)
        return max(map(self._score_of, met), default=0)

    def _score_of(self, rival: int) -> int:
        return self.sim.score(rival)

    def _best_rival_score(self) -> int:
        return max((self.sim.score(each) for each in range(self.sim.setup.players) if each != self.me), default=0)

    def actors(self) -> list[Entity]:
        """Return me, my cities, and those of my units that have moves left and no running order."""
        mine, field = self.sim.units_of(self.me), self.sim.units
        busy = (field["activity"][mine] == WORKING) | (field["goal"][mine] != NOBODY) | field["exploring"][mine]
        return [
            Entity(PLAYER, self.me),
            *(Entity(CITY, city) for city in self.sim.cities_of(self.me).tolist()),
            *(Entity(UNIT, unit) for unit in mine[~busy & (field["moves"][mine] > 0)].tolist()),
        ]

    def can_act(self, actor: Entity) -> bool:
        """Tell whether an actor is mine and alive and, if a unit, has moves left."""
        if actor.type == PLAYER:
            return actor.id == self.me
        records = self.sim.cities if actor.type == CITY else self.sim.units
        if not 0 <= actor.id < len(records):
            return False
        record = records[actor.id]
        return bool(record["alive"] and record["owner"] == self.me and (actor.type == CITY or record["moves"] > 0))

    def options(self, actor: Entity) -> Options:
        return self.options_among(actor, np.ones(len(self.orders), bool))

    def options_among(self, actor: Entity, wanted: NDArray[np.bool_]) -> Options:
        rules, verbs = self._rules.get(actor.type, ()) if self.can_act(actor) else (), set(self._verbs[wanted].tolist())
        pairs = [
            (kind, target)
            for verb, rule in rules
            if verb in verbs
            for id, target in rule.choices(self.sim, actor.id)
            if (kind := self.type_of.get((verb, id))) is not None and wanted[kind]  # type: ignore[call-overload]
        ]
        return Options(*np.array(pairs, np.int64).reshape(-1, 2).T)

    def allows(self, action: Action) -> bool:
        """Tell whether an action is legal."""
        (verb, id), actor = self.orders[action.type], action.actor
        fitting = orders.RULES[verb].actor == actor.type and self.can_act(actor)
        return fitting and orders.allows(self.sim, verb, actor.id, (id, action.target))

    def perform(self, action: Action) -> bool:
        if legal := self.allows(action):
            verb, id = self.orders[action.type]
            orders.RULES[verb].carry_out(self.sim, action.actor.id, id, action.target)
        return legal

    def order(self, verb: Verb, row: int, id: int = NOBODY, target: int = NOBODY) -> bool:
        """Act by verb and row, as scripted players do, and return whether the order was accepted."""
        kind = self.type_of.get(Order(verb, id))
        return kind is not None and self.act(Action(kind, Entity(orders.RULES[verb].actor, int(row)), int(target)))

    def advance(self) -> None:
        turn.advance(self.sim)

    def reseed(self, seed: int) -> None:
        self.sim.rng = np.random.default_rng([seed, self.sim.turn, len("freeciv")])

    def events(self) -> Sequence[Event]:
        return self.sim.events[self.me]

    def rivals(self) -> Sequence[Match]:
        return self._rivals

    @cached_property
    def _rivals(self) -> list["FreecivMatch"]:
        others = (each for each in range(self.sim.setup.players) if each != self.me)
        return [FreecivMatch(self.domain, self.orders, self.sim, each, self.last_turn) for each in others]

    def prospects(self, actor: Entity, types: NDArray[np.integer], taken: Sequence[Action]) -> Prospects | None:
        with self.fog.drawn():
            return self._prospector.prospects(actor, types, taken)

    def prospects_across(self, actor: Entity, types: NDArray[np.integer], taken: Sequence[Action]) -> Prospects:
        with self.fog.drawn():
            return self._prospector.overseas(actor, types, taken)

    def suits(self, types: NDArray[np.integer], targets: NDArray[np.integer]) -> NDArray[np.bool_]:
        return self._prospector.suits(types, targets)

    def preview(self, actor: Entity, options: Options) -> Preview:
        if (options.targets == NOBODY).all():  # a player's and a city's own doings lie in sight
            return self._previewer.preview(actor, options, self.last_turn - self.turn)
        with self.fog.drawn():
            return self._previewer.preview(actor, options, self.last_turn - self.turn)

    @cached_property
    def fog(self) -> Fog:
        return Fog(self.sim, self.me)

    @cached_property
    def _what_if(self) -> WhatIf:
        return WhatIf(self.sim, self.me)

    @cached_property
    def _previewer(self) -> Previewer:
        return Previewer(self._what_if, self._lookouts, self.orders)

    @cached_property
    def _prospector(self) -> Prospector:
        return Prospector(self._what_if, self._lookouts, self.ferries, self.orders)

    @cached_property
    def ferries(self) -> Ferries:  # type: ignore[override]
        return Ferries(self.sim, self.me)

    @cached_property
    def _lookouts(self) -> Lookouts:
        return Lookouts(self.sim, self.me)

    def contests(self) -> Contests:
        return self._sieges.contests()

    def strengths(self, contest: Contests) -> dict[Entity, float]:
        return self._sieges.strengths(int(contest.targets[0]))

    def strengths_made(self, types: Sequence[int], contest: Contests) -> NDArray[np.floating]:
        return self._sieges.strengths_made(types, int(contest.targets[0]))

    def speeds_made(self, types: Sequence[int]) -> NDArray[np.floating]:
        return self._sieges.speeds[types]

    def reach(self, actor: Entity, contests: Contests) -> Reach:
        return self._sieges.reach(actor, np.asarray(contests.targets, np.int64))

    def next_step(self, actor: Entity, contest: Contests) -> Action | None:
        return self._sieges.next_step(actor.id, int(contest.targets[0])) if self.can_act(actor) else None

    def rally(self, actor: Entity, contest: Contests) -> Action | None:
        return self._sieges.rally(actor.id, int(contest.targets[0])) if self.can_act(actor) else None

    def peace(self, contests: Contests) -> Peace:
        return self._sieges.peace(contests.targets.tolist())

    def share_known(self) -> float:
        return self._sieges.share_known()

    def site_name(self, site: int) -> str:
        holder = "unit" if site in self._sieges.stragglers else "city"
        return f"the {holder} at {self.name(Entity(TILE, site))}"

    @cached_property
    def _sieges(self) -> Sieges:
        return Sieges(self.ferries, self.fog, self.orders)

    def sample(self) -> Sample:
        victory, rival_score = self._victory() if self.outcome == "win" else None, self._leading_score()
        with self.fog.drawn():
            return self._sampler(victory, rival_score)

    @cached_property
    def _sampler(self) -> Sampler:
        return Sampler(self.sim, self.domain, self.me)

    def board(self) -> Board:
        return picture(self.sim, self.me, self.name)

    def name(self, entity: Entity) -> str:
        if entity.type == UNIT:
            return f"{self.sim.ruleset.units[self.sim.units[entity.id]['type']].name} {entity.id}"
        if entity.type == TILE:
            return "({1}, {0})".format(*divmod(entity.id, self.sim.setup.xsize))
        return super().name(entity)

    def describe(self, action: Action) -> str:
        text = super().describe(action)
        if self.orders[action.type].verb is Verb.BUY:
            item, rules = self.sim.cities["item"][action.actor.id], self.sim.ruleset
            return f"{text} {(*rules.units, *rules.buildings)[item].name}" if item != NOBODY else text
        if self.orders[action.type].verb is Verb.DECLARE_WAR and action.target != NOBODY:
            return f"{text} for {self.site_name(action.target)}"
        return text

    def stats(self) -> dict[str, Any]:
        sim, record = self.sim, self.sim.players[self.me]
        cities = sim.cities_of(self.me)
        return {
            "opponent_score": self._best_rival_score(),
            "cities": len(cities),
            "citizens": int(sim.cities["size"][cities].sum()),
            "techs": int(record["n_techs"]),
            "wonders": int((sim.rules["buildings"]["great_wonder"] & (record["wonders"] != NOBODY)).sum()),
            "government": sim.ruleset.governments[record["government"]].name,
            **{field: int(record[field]) for field in ("gold", "units_built", "units_killed", "units_lost")},
            **({"victory": victory} if self.outcome in ("win", "loss") and (victory := self._victory()) else {}),
            **({"cause": self._cause_of_loss()} if self.outcome == "loss" else {}),
        }

    def _cause_of_loss(self) -> str:
        if not self.sim.players["alive"][self.me]:
            return f"its nation was destroyed by turn {self.turn}"
        if self._victory() == "space":
            return "a rival's spaceship arrived first"
        return f"a rival led by {self._best_rival_score()} points to {self.score:g} at the end, turn {self.turn}"
