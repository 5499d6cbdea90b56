"""The reflective player's plans for several actors, and what they ask of each other and of the player."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from math import prod

import numpy as np

from reasoner.capabilities import offered
from reasoner.contests import Contested, Contests
from reasoner.crossings import Crossings
from reasoner.game import Player
from reasoner.goals.actions import Candidates
from reasoner.goals.explanation import Reason
from reasoner.goals.prices import Use
from reasoner.goals.values import Demand, settled
from reasoner.players.allocation import Allocator, has_shared_stocks
from reasoner.players.appraisal import Appraisal, PlannedJob
from reasoner.players.campaigns import Campaigns
from reasoner.players.forces import Stakes, Tactics
from reasoner.players.hostilities import Hostilities
from reasoner.players.plan_values import PlanValues, Worths
from reasoner.players.voyages import TRIPS, Passage, Voyages
from reasoner.sample import Action, Entity
from reasoner.trace import Decision

MARGIN = 2.0  # unless the game's family has a setting for it
PATIENCE = 0.16  # of the span, likewise


class Plans:
    """Runs whichever of the budget, the campaigns and the voyages suit a game.

    `best_job` gives what an actor is worth by itself, and `is_held` whether a wish keeps it where it is.
    """

    def __init__(
        self, values: PlanValues, player: Player, best_job: Callable[[Entity], float], is_held: Callable[[Entity], bool]
    ) -> None:
        self._is_held = is_held
        self.values, self.match, self._best_job, settings = values, values.match, best_job, player.settings
        patience = settings.get("patience", values.effects.parameters.turns(PATIENCE))
        self.tactics = Tactics(settings.get("margin", MARGIN), settings.get("near", 0), patience)
        self.allocator = Allocator(values, patience, player.passes) if has_shared_stocks(self.match) else None
        self.campaigns = Campaigns(player, self, self.tactics) if offered(self.match, Contested) else None
        self.voyages = Voyages(self.match, patience, self.permits) if offered(self.match, Crossings) else None
        self.hostilities = Hostilities(values)
        if self.allocator:
            values.valuation.unpriced.update(self.allocator.budget.stocks)
        self._thought = self._staked = -np.inf
        self._stakes: tuple[bytes, Worths, Stakes] | None = None  # with the contests that they are of
        self._jobs: dict[Entity, tuple[int, float]] = {}  # when each was last asked for its best job, and its worth
        self.demands: list[Demand] = []

    def are_due(self) -> bool:
        """Tell whether to think. A game that does not wait has many turns, so then something must have happened."""
        is_calm = self.match.domain.events and not self.match.events()
        return not (self.allocator and is_calm and self.match.turn < self._thought + self.tactics.review)

    def allocate(self) -> Iterator[Decision]:
        """Begin a turn: choose the aims, give the budget's orders, call up spare actors, and strike."""
        self._thought = self.match.turn
        if self.voyages:
            self.voyages.review(lambda actor: self.values.state.row(actor) is not None)
            yield from self.voyages.play()
        if self.campaigns:
            self.campaigns.review()
            self._demand()
            if self.demands:
                self.hostilities.wanted_at = self.match.turn
        if self.allocator:
            enlisted = self.enlisted()
            free = [actor for actor in self.match.actors() if actor not in enlisted]
            yield from self.allocator.play(free, *self._waited_for(self.allocator.budget.purchases))
        if self.campaigns:
            self.campaigns.enlist()
            self._cancel_stale_passages(self.campaigns)
            yield from self.campaigns.play(striking=True)

    def command(self) -> Iterable[Decision]:
        """End a turn with the marches, so that an actor can first strike by itself at what is beside it."""
        return self.campaigns.play(striking=False) if self.campaigns and self.match.outcome is None else ()

    def directs(self, actor: Entity) -> bool:
        """Tell whether an actor takes all its orders from the plans."""
        return (self.allocator is not None and actor.type in self.allocator.entities) or self.is_carried(actor)

    def is_carried(self, actor: Entity) -> bool:
        return self.voyages is not None and self.voyages.engages(actor)

    def ship(self, actor: Entity, row: int, share: float, decision: Callable[[], Decision]) -> bool:
        assert self.campaigns and self._stakes
        target, prize = int(self.campaigns.contests.targets[row]), self._stakes[1].prediction.only([row])
        if not (self.voyages and self.voyages.sea.must_cross(actor, target)):
            return False
        aim = self.match.describe(Action(int(prize.types[0]), actor, target))
        use = Use(prize.times(share))
        self.voyages.book(actor, Passage(target, aim, use, decision()))
        return True

    def _cancel_stale_passages(self, campaigns: Campaigns) -> None:
        """Free the passengers whose campaign has been given up, or has sent them elsewhere."""
        if self.voyages and self.voyages.passages:
            contested, targets = set(campaigns.contests.types.tolist()), campaigns.targets()
            for actor, passage in list(self.voyages.passages.items()):
                if passage.use.prediction.types[0] in contested and targets.get(actor) != passage.target:
                    self.voyages.cancel(actor)

    def idle_yards(self) -> list[Entity]:
        """Return the maker nearest to a passenger that no carrier will come for, if there is one."""
        unserved = self._unserved(None)
        yards = self.voyages.sea.yards(unserved[self.match.turn % len(unserved)]) if self.voyages and unserved else []
        orders = self.values.valuation.orders
        is_idle = (each not in orders or not self._room(orders[each].action) for each in yards)
        return [yard for yard, idle in zip(yards, is_idle, strict=True) if idle][: 2 * (self.match.turn % 3 == 0)]

    def _room(self, action: int) -> int:
        return int(self.voyages.sea.room_made([action])[0]) if self.voyages else 0

    def _unserved(self, deciding: Entity | None) -> list[Entity]:
        if not (self.voyages and self.voyages.passages):
            return []
        return self.voyages.unserved(
            [each.action for by, each in self.values.valuation.orders.items() if by != deciding]
        )

    def add_carriers(self, maker: Entity, appraisal: Appraisal, survival: Callable[[int], float]) -> None:
        """Give a carrier that a candidate would make the job of taking the passengers who wait for one."""
        types = appraisal.prediction.types.tolist()
        if (
            not self.voyages
            or self.values.actions.makes.keys().isdisjoint(types)
            or not (unserved := self._unserved(maker))
        ):
            return
        rooms, values = self.voyages.sea.room_made(types), appraisal.attribution.values
        for actor in unserved[:: 1 + len(unserved) // 3] if rooms.any() else ():
            passage = self.voyages.passages[actor]
            if (turns := self.voyages.sea.passage(actor, maker, passage.target)) == np.inf:
                continue
            for row in np.flatnonzero(rooms).tolist():
                prize, carried = passage.use.prediction, min(TRIPS * rooms[row], len(unserved) + 1)
                prize = prize.times(carried * survival(types[row]))._replace(turns=np.zeros(1))
                words = f"to carry {passage.decision.actor} to {passage.aim}"
                use = Use(prize, float(appraisal.prediction.turns[row]) + turns / 2, False, words)
                worth = use._replace(maker=types[row]).curve(values)[values.rows(self.values.valuation.now)]
                if worth > appraisal.sequels[row]:
                    appraisal.sequels[row] = worth
                    appraisal.jobs[row] = PlannedJob(Action(int(prize.types[0]), maker, passage.target), use)

    def aim_war(self, candidates: Candidates) -> Candidates:
        rows = [each.row for each in self.campaigns.closing_in()] if self.campaigns else []
        return self.hostilities.aim(candidates, self.campaigns.contests.only(rows) if self.campaigns and rows else None)

    def enlisted(self) -> set[Entity]:
        """Return the actors that a campaign has, and that may only strike by themselves at what is beside them."""
        return self.campaigns.enlisted() if self.campaigns else set()

    def add_recruits(self, maker: Entity, appraisal: Appraisal) -> None:
        """Give an actor that a candidate would make the job of joining a campaign, if it has no better one."""
        types, makes = appraisal.prediction.types.tolist(), self.values.actions.makes
        if not (self.campaigns and self._stakes and (aim := self.campaigns.neediest)) or makes.keys().isdisjoint(types):
            return
        turns, contest = appraisal.prediction.turns, self.campaigns.contests.only([aim.row])
        shares, delays = self.campaigns.recruits(maker, types, turns)
        prize = self._stakes[1].prediction.only([aim.row])._replace(turns=np.zeros(1))
        factor, _ = self._stakes[1].urges.get(aim.row, (1.0, ()))
        words = f"to join the campaign against {self.campaigns.field.site_name(aim.site)}"
        values = appraisal.attribution.values
        for row in (row for row in np.flatnonzero(shares).tolist() if types[row] in makes):
            use = Use(prize.times(shares[row] * factor), float(delays[row]), False, words)
            worth = use._replace(maker=types[row]).curve(values)[values.rows(self.values.valuation.now)]
            if worth > appraisal.sequels[row]:
                appraisal.sequels[row] = worth
                appraisal.jobs[row] = PlannedJob(Action(int(contest.types[0]), maker, int(contest.targets[0])), use)

    def note_order(self, maker: Entity, action: int) -> None:
        if self.campaigns:
            self.campaigns.pledge(maker, action)

    def stakes(self, contests: Contests) -> Stakes:
        """Return what the contests are worth. That is worked out again when they change, and now and then."""
        key, turn = contests.targets.tobytes() + contests.sites.tobytes(), self.match.turn
        if not self._stakes or self._stakes[0] != key or turn >= self._staked + self.tactics.rest:
            actor = next((each for each in self.match.actors() if each.type != self.values.me.type), None)
            if not (actor and len(contests.types)):
                self._stakes = None
                return Stakes(np.zeros(len(contests.types)), lambda row: Reason((), ()))
            worths = self.values.at(actor, contests.types, contests.targets, own=False)
            is_open = [action for action in set(contests.types.tolist()) if not self.values.is_barred(action)]
            is_sought = np.isin(contests.types, is_open) & ~self.hostilities.spared(contests, worths)
            stakes = Stakes(worths.totals * is_sought, cache(partial(self._reason, worths)))
            self._stakes, self._staked = (key, worths, stakes._replace(daring=self._daring(is_open))), turn
        return self._stakes[2]

    def _reason(self, worths: Worths, row: int) -> Reason:
        reason = self.values.reason(int(worths.prediction.types[row]), worths.contributions(row))
        wishes = (f"wish: {name}" for name in worths.urges.get(row, (1, ()))[1])
        return reason._replace(notes=tuple(dict.fromkeys((*wishes, *reason.notes))))

    def _daring(self, actions: list[int]) -> float:
        """Return how much wishes shrink the margin. A budget buys no more for a higher stake, so only that is left."""
        wishes = (each.wish for each in self.values.wishes() if each.is_general() and each.types.intersection(actions))
        signs = {"more": 1, "less": -1}
        return prod(wish.strength ** (signs.get(wish.kind, 0) / 4) for wish in wishes) if self.allocator else 1.0

    def averts_harm(self, reason: Reason) -> bool:
        tops = (self.values.objective.goals[top] for top in self.values.objective.tops)
        return any(top.name in reason.goals and top.kind in ("prevent", "maintain") for top in tops)

    def is_spare(self, actor: Entity, offer: float) -> bool:
        if self.allocator and self.directs(actor):
            return not self.allocator.has_use_for(actor)
        if self._jobs.get(actor, (-np.inf, 0))[0] + 2 * self.tactics.rest <= self.match.turn:
            self._jobs[actor] = self.match.turn, self._best_job(actor)
        return offer > self._jobs[actor][1]

    def is_bound(self, actor: Entity) -> bool:
        return self.allocator is not None and self.allocator.is_buying(actor)

    def is_held(self, actor: Entity) -> bool:
        return self._is_held(actor)

    def permits(self, action: Action) -> bool:
        return self.values.permits(action) and not self._is_held(action.actor)

    def _demand(self) -> None:
        """Give the states that the offensives need, such as being at war, the worth of the aim."""
        assert self.campaigns
        if not (self.allocator or len(self.campaigns.contests.sites)):
            return  # with the last known site taken, the war goes on against whatever is left
        demands, aim = [], self.campaigns.neediest
        if aim and self._stakes and (self.allocator or self.campaigns.closing_in()):
            main = max(self._stakes[1].contributions(aim.row), key=lambda part: part.worth)
            words = f"for the campaign against {self.campaigns.field.site_name(aim.site)}"
            for state in self.values.states_needed(int(self.campaigns.contests.types[aim.row])):
                parents, ways_up = self.values.objective.parents[state], self.values.explainer.ways_up
                lengths = {each: len(ways_up(each)[main.goal]) for each in parents if main.goal in ways_up(each)}
                if goal := min(parents, key=lambda each: lengths.get(each, np.inf), default=None):
                    demands.append(Demand(state, main.worth, goal, words))
        self.demands = settled(self.demands, demands)

    def _waited_for(self, purchases: list[int]) -> tuple[set[int], dict[int, float]]:
        """Return the action types that are left to campaigns, and how many of each purchase one of those lacks."""
        if not self.campaigns:
            return set(), {}
        taken, aim = set(self.campaigns.contests.types.tolist()), self.campaigns.neediest
        if not aim or aim.force >= aim.wanted:
            return taken, {}
        made = self.campaigns.field.strengths_made(purchases, self.campaigns.contests.only([aim.row])).tolist()
        return taken, {
            each: (aim.wanted - aim.force) / gain for each, gain in zip(purchases, made, strict=True) if gain
        }
