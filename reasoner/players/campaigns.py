"""Campaigns: the general plan for an aim that a rival resists (Hinrichs & Forbus, sections 4.3 and 6).

The lattice says what each contested action is worth, and the game measures strengths and distances. The plan adds the
coordination: gather a force, travel so as to arrive together, besiege, strike, and hold what is taken.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, NamedTuple, Protocol, get_args

import numpy as np
from numpy.typing import NDArray

from reasoner.capabilities import LastingActions, offered, required
from reasoner.contests import Contested, Contests
from reasoner.game import Player
from reasoner.goals.explanation import NEGLIGIBLE, Reason
from reasoner.goals.network import Array
from reasoner.plans import marking
from reasoner.sample import Action, Entity
from reasoner.trace import Alternative, Decision, Pass

Step = Literal["gather", "travel", "besiege", "strike", "hold"]
STEPS: tuple[Step, ...] = get_args(Step)

LOYALTY = 1.25  # how much better another target or aim must be, for a change to it
CAUTION, MOST_CAUTION = 1.25, 2.5  # each defeat multiplies the force wanted by the first, up to the second
FADING = 0.97  # what is remembered, after a turn, of a strike that a site withstood
RESERVE = 2.0  # recruits are wanted up to so many times one aim's force, to hold it and go on
FURTHER_AIMS = 2.0  # that an actor which is sure to survive is expected to serve
IMPATIENCE, LEAST_ODDS = 0.85, 0.4  # the odds that a strike waits for fall with each turn of exposure, to the second
MUSTER = 0.5  # of the patience: how long a whole force is expected to take to gather
STRAGGLERS = 0.1  # the share of a force that is not waited for
CALL_UP = 0.5  # of `near`: a worker that is called to a defence from further off is shot at all the way there
FEEBLE = 0.3  # an actor with less than this share of the strongest one's strength is not called up
TINY = 1e-9
ORIGINS = 3  # actors from which the distances to possible aims are measured
MOST_BLOWS = 4  # by one actor in one turn
MOST_ALTERNATIVES = 3


class Tactics(NamedTuple):
    margin: float  # how many times the resistance a force must be, to set out
    near: float  # turns of travel within which an actor counts as there
    patience: float  # turns without progress after which a step has failed

    @property
    def review(self) -> float:
        """The turns after which a member's target is thought over."""
        return self.near / 2.5

    @property
    def rest(self) -> float:
        """The turns after which an actor that was of no use is asked again."""
        return self.review or self.patience / 8


class Stakes(NamedTuple):
    """What the lattice makes of some contests."""

    values: NDArray[np.floating]  # by contest; 0 if it is barred
    reason: Callable[[int], Reason]
    daring: float = 1.0  # divides the margin


class Staff(Protocol):
    """What campaigns ask of the player."""

    def stakes(self, contests: Contests) -> Stakes: ...

    def averts_harm(self, reason: Reason) -> bool:
        """Tell whether a chain of goals ends in something to prevent or maintain."""

    def is_spare(self, actor: Entity, offer: float) -> bool:
        """Tell whether an offer is worth more than an actor's other jobs."""

    def is_bound(self, actor: Entity) -> bool:
        """Tell whether an actor's job must not be interrupted, even for a defence."""

    def is_held(self, actor: Entity) -> bool:
        """Tell whether a wish keeps an actor where it is."""

    def permits(self, action: Action) -> bool: ...

    def is_carried(self, actor: Entity) -> bool:
        """Tell whether a voyage has an actor for the time being."""

    def ship(self, actor: Entity, row: int, share: float, decision: Callable[[], Decision]) -> None:
        """Book an actor's passage to a contest, if it needs one. It is due that share of the contest's worth."""


@dataclass
class Member:
    strength: float
    turns: float  # from the nearest of its campaign's targets
    reviewed: int
    target: int  # the one that is worth most for its time
    span: float  # the turns until that would be done
    rivals: tuple[tuple[int, float], ...]  # the next best targets, with their spans
    nearest: float  # the least of its earlier `turns`
    sent_to: int = -1  # the target of its running order


@dataclass(eq=False)
class Campaign:
    """The plan against one site, as it stands."""

    site: int
    defends: bool  # it averts a harm that is under way, so waiting for better odds would save nothing
    since: int  # the turn of its latest progress
    rows: dict[int, int] = field(default_factory=dict)  # by target: its place among the known contests
    row: int = 0  # of the target that is worth most
    members: dict[Entity, Member] = field(default_factory=dict)
    noted: set[Entity] = field(default_factory=set)  # the members whose waiting is on record
    step: Step = "gather"
    resistance: float = 0.0
    wanted: float = 0.0
    lost: float = 0.0  # the strength that has fallen since it last destroyed a target
    best: float = 0.0  # the greatest force that it has gathered
    exposed: int = 0  # the turns for which its first members have stood within a move of the site
    arrival: float = 0.0  # turns until enough of the force can be there

    @property
    def force(self) -> float:
        return sum(member.strength for member in self.members.values())


class Campaigns:
    """Runs a defence wherever a harm is under way, and offensives. One of those at a time gathers its force."""

    def __init__(self, player: Player, staff: Staff, tactics: Tactics) -> None:
        self.match, self.passes, self.staff, self.tactics = player.match, player.passes, staff, tactics
        self.field = required(self.match, Contested, "a campaign")
        self.running: dict[int, Campaign] = {}  # by site
        self.counts = {"campaigns launched": 0, "campaigns given up": 0}
        self._lasting = offered(self.match, LastingActions)
        self._odds = 1.0 if self._lasting else tactics.margin**0.5  # in turns, a strike that fails lets them recover
        self._caution = 1.0
        self._withstood: dict[int, float] = {}  # by site: the strength of the greatest strike that it has outlasted
        self._spent: dict[int, float] = {}  # by site: the strength of this turn's blows
        self._needed = 0.0  # the resistance of all the sites that are worth taking
        self._is_harm: dict[int, bool] = {}  # by site
        self._shelved: dict[int, float] = {}  # by site: the turn until which any other aim is preferred
        self._holders: dict[Entity, float] = {}  # until which turn each stays in what it has taken
        self._pledged: dict[Entity, tuple[float, float]] = {}  # by maker: the strength that it makes, and by when
        self._makers: list[Entity] = []  # the latest to have asked what a recruit is worth
        self._passed_over: dict[Entity, int] = {}  # when each was last found to be of no use
        self._aimed_at = -np.inf
        self._news = ""

    def enlisted(self) -> set[Entity]:
        """Return the actors that belong to a campaign, and so must not be given another job."""
        return set(self._holders).union(*(campaign.members for campaign in self.running.values()))

    def review(self) -> None:
        """Take in the known contests and their worth, and decide which campaigns run."""
        turn, self.contests = self.match.turn, self._as_found(self.field.contests())
        self.stakes = self.staff.stakes(self.contests)
        sites: dict[int, dict[int, int]] = {}
        for row in np.flatnonzero(self.stakes.values > 100 * NEGLIGIBLE).tolist():
            sites.setdefault(int(self.contests.sites[row]), {})[int(self.contests.targets[row])] = row
        self.running = {site: campaign for site, campaign in self.running.items() if site in sites}
        self._pledged = {maker: made for maker, made in self._pledged.items() if made[1] > turn}
        self._holders = {actor: until for actor, until in self._holders.items() if until >= turn}
        for site, rows in sites.items():
            if site not in self._is_harm:
                self._is_harm[site] = self.staff.averts_harm(self.stakes.reason(self._best_row(rows)))
            if self._is_harm[site]:
                self.running.setdefault(site, Campaign(site, True, turn, step="strike"))
        self._needed = sum(self.contests.resistance.item(self._best_row(rows)) for rows in sites.values())
        self._choose_aim(sites)
        for site, campaign in self.running.items():
            campaign.lost *= campaign.rows.keys() <= sites[site].keys()  # losses that bought a target are no defeat
            campaign.rows, campaign.row = sites[site], self._best_row(sites[site])
            campaign.resistance = self.contests.resistance.item(campaign.row)
            campaign.wanted = campaign.resistance * (
                1 if campaign.defends else self.tactics.margin * self._caution / self.stakes.daring
            )

    def play(self, striking: bool) -> Iterator[Decision]:
        """Give the orders of the campaigns that are striking, or else of the others."""
        for campaign in [each for each in self.running.values() if (each.step == "strike") == striking]:
            if campaign.step == "gather":
                self._note_waiting(campaign)
                yield from self._gather(campaign)
            else:
                for actor in sorted(campaign.members, key=lambda actor: -campaign.members[actor].strength):
                    yield from self._command(campaign, actor)

    @property
    def neediest(self) -> Campaign | None:
        """The offensive that has least of the force that it wants."""
        offensives = (campaign for campaign in self.running.values() if not campaign.defends)
        return min(offensives, key=lambda campaign: campaign.force / (campaign.wanted or 1), default=None)

    def recruits(self, maker: Entity, types: Sequence[int], turns: Array) -> tuple[Array, Array]:
        """Return the share of the neediest offensive's worth that is due to what each of a maker's actions would make,
        and the turns until that could strike.

        A recruit counts for less the later it would get there, and not at all once the forces are large enough.
        """
        self._makers = [*(each for each in self._makers if each != maker), maker][-ORIGINS:]
        coming = sum(strength for other, (strength, _) in self._pledged.items() if other != maker)
        forces = coming + sum(each.force for each in self.running.values())
        campaign = self.neediest
        if not campaign or forces >= max(RESERVE * campaign.wanted, self.tactics.margin * self._needed):
            return np.zeros(len(types)), turns
        contest = self.contests.only([campaign.row])
        if not (strengths := self.field.strengths_made(types, contest)).any():
            return np.zeros(len(types)), turns
        delays = turns + self.field.reach(maker, contest).turns[0]
        shares = np.array([_share(campaign, strength) for strength in strengths.tolist()])
        counts = (strengths >= FEEBLE * strengths.max()) & (delays < np.inf)
        mustering = MUSTER * self.tactics.patience * max(0.0, 1 - forces / (campaign.wanted or 1))
        return np.asarray(shares * counts * 0.5 ** (delays / self.tactics.patience)), delays + mustering

    def pledge(self, maker: Entity, action: int) -> None:
        """Count on what a maker has begun."""
        if campaign := self.neediest:
            (strength,) = self.field.strengths_made([action], self.contests.only([campaign.row])).tolist()
            self._pledged[maker] = strength, self.match.turn + self.tactics.patience

    def _as_found(self, contests: Contests) -> Contests:
        """Return contests in which no site's resistance is less than a strike that it has lately withstood."""
        self._withstood = {site: strength * FADING for site, strength in self._withstood.items()}
        for site, strength in self._spent.items():
            self._withstood[site] = max(self._withstood.get(site, 0.0), strength)
        self._spent = {}
        if not self._withstood:
            return contests
        found = [self._withstood.get(site, 0.0) for site in contests.sites.tolist()]
        return contests._replace(resistance=np.maximum(contests.resistance, found))

    def _best_row(self, rows: dict[int, int]) -> int:
        return max(rows.values(), key=lambda row: self.stakes.values[row])

    def _choose_aim(self, sites: dict[int, dict[int, int]]) -> None:
        """Aim the force that gathers at the site with most worth for its resistance and distance."""
        turn, patience = self.match.turn, self.tactics.patience
        gathering = next((campaign for campaign in self.running.values() if campaign.step == "gather"), None)
        rows = [self._best_row(sites[site]) for site in sites if self.running.get(site, gathering) is gathering]
        if not rows or (gathering and (len(rows) == 1 or turn < self._aimed_at + patience / 4)):
            return
        self._aimed_at, contests = turn, self.contests.only(rows)
        turns = self._distances(contests) if len(rows) > 1 else 0
        merits = (
            self.stakes.values[rows]
            / (turns + patience / 4)
            / (contests.resistance + contests.resistance.mean() + TINY)
        )
        merits *= [TINY if self._shelved.get(site, -1) >= turn else 1 for site in contests.sites.tolist()]
        merits[contests.sites == (gathering.site if gathering else -1)] *= LOYALTY
        if merits.max() > 0 and (site := int(contests.sites[merits.argmax()])) not in self.running:
            if gathering:
                del self.running[gathering.site]
            self.running[site] = Campaign(site, False, turn)

    def _distances(self, contests: Contests) -> NDArray[np.floating]:
        """Return the turns to each contest from the nearest of my strongest actors, or of the latest makers."""
        strengths = self.field.strengths(contests.only([0]))
        origins = [*sorted(strengths, key=lambda actor: -strengths[actor])[:ORIGINS], *self._makers]
        reaches = [self.field.reach(actor, contests).turns for actor in origins]
        return np.asarray(np.min([np.full(len(contests.sites), np.inf), *reaches], axis=0))

    def enlist(self) -> None:
        """Put each actor in the campaign where it does most for its time. Each is thought over only now and then.

        Then each offensive moves on to the step that its force allows.
        """
        turn, strengths = self.match.turn, {}
        for campaign in self.running.values():
            found = self.field.strengths(self.contests.only([campaign.row]))
            campaign.lost += sum(member.strength for actor, member in campaign.members.items() if actor not in found)
            least = FEEBLE * max(found.values(), default=0) * (not campaign.defends)
            strengths[campaign] = {
                actor: strength for actor, strength in found.items() if strength > least or actor in campaign.members
            }
            campaign.members = {actor: each for actor, each in campaign.members.items() if actor in strengths[campaign]}
        ranked = sorted((pair for found in strengths.values() for pair in found.items()), key=lambda pair: -pair[1])
        for actor in dict(ranked):
            present = next((campaign for campaign in strengths if actor in campaign.members), None)
            old = present.members[actor] if present else None
            if present and old:
                is_gathering = present.step == "gather"
                is_fresh = turn < old.reviewed + (self.tactics.rest if is_gathering else self.tactics.review)
                if is_fresh and (is_gathering or old.target in present.rows):
                    continue
                del present.members[actor]
            elif turn < self._passed_over.get(actor, -np.inf) + self.tactics.rest or actor in self._holders:
                continue
            options = self._open_to(present, [campaign for campaign in strengths if actor in strengths[campaign]])
            offers = [
                (*offer, campaign)
                for campaign in options
                if (
                    offer := self._offer(
                        campaign, actor, strengths[campaign][actor], old if campaign is present else None
                    )
                )
            ]
            if offers:
                _, member, campaign = max(offers, key=lambda offer: offer[0] * (offer[2].step != "gather"))
                campaign.members[actor] = member
            else:
                self._passed_over[actor] = turn
        for campaign in [each for each in self.running.values() if not each.defends]:
            self._advance(campaign)

    def _open_to(self, present: Campaign | None, campaigns: list[Campaign]) -> list[Campaign]:
        """Return the campaigns that an actor may join. One that has set out changes only for a defence, and a force
        that is large enough takes no more while another has room.
        """
        if present and not present.defends and present.step != "gather":
            return [each for each in campaigns if each.defends or each is present]
        with_room = [each for each in campaigns if each.defends or each.force < RESERVE * each.wanted]
        return campaigns if all(each.defends for each in with_room) else with_room

    def _offer(
        self, campaign: Campaign, actor: Entity, strength: float, old: Member | None
    ) -> tuple[float, Member] | None:
        """Return the worth a turn of an actor's best target in a campaign, if the actor can be had for that.

        One that has a better job is had only by a defence that is outmatched, and only if it is near.
        """
        if self.staff.is_held(actor):
            return None
        share = _share(campaign, strength)
        has_set_out = old is not None and campaign.step != "gather" and not campaign.defends
        is_spare = has_set_out or self.staff.is_spare(actor, share * self.stakes.values[campaign.row])
        is_needed = campaign.defends and campaign.force < campaign.resistance and not self.staff.is_bound(actor)
        if not (is_spare or is_needed):
            return None
        contests = self.contests.only(rows := list(campaign.rows.values()))
        turns, duration = self.field.reach(actor, contests)
        if turns.min() == np.inf or (turns.min() > CALL_UP * self.tactics.near and not is_spare):
            return None
        spans, sent_to = np.maximum(turns + duration, 1), old.sent_to if old else -1
        rates = self.stakes.values[rows] / spans
        order = np.argsort(-rates * np.where(contests.targets == sent_to, LOYALTY, 1))[: 1 + MOST_ALTERNATIVES]
        best, *rivals = ((int(contests.targets[row]), float(spans[row])) for row in order if rates[row] > 0)
        return rates[order[0]], Member(
            strength,
            float(turns.min()),
            self.match.turn,
            *best,
            tuple(rivals),
            min(old.nearest, old.turns) if old else np.inf,
            sent_to,
        )

    def _advance(self, campaign: Campaign) -> None:
        """Move an offensive on to the step that its force and distance allow, or give it up."""
        turn, force, patience = self.match.turn, campaign.force, self.tactics.patience
        if campaign.step == "gather":
            if force > campaign.best:
                campaign.best, campaign.since = force, turn
            is_stalled = turn > campaign.since + patience  # then more waiting will not better the odds
            if not force or force < campaign.wanted / (self.tactics.margin / self._odds if is_stalled else 1):
                return
            campaign.step, campaign.since, campaign.lost = "travel", turn, 0
            self.counts["campaigns launched"] += 1
        elif (
            force < campaign.resistance / self.stakes.daring or not force or campaign.lost > max(campaign.wanted, force)
        ):
            is_a_surprise = campaign.lost and campaign.site not in self._withstood  # else its resistance says it all
            self._caution = min(self._caution * (CAUTION if is_a_surprise else 1), MOST_CAUTION)
            losses = f"it had lost a strength of {campaign.lost:.3g}, and " * bool(campaign.lost)
            self._give_up(campaign, f"{losses}it had only {force:.3g} left against {campaign.resistance:.3g}")
            return
        members = sorted(campaign.members.values(), key=lambda member: member.turns)
        turns, sums = [member.turns for member in members], np.cumsum([member.strength for member in members])
        campaign.exposed = (campaign.exposed + 1) * (not self._lasting and turns[0] <= self.tactics.near + 1)
        odds = max(self._odds * IMPATIENCE ** max(campaign.exposed - 2, 0), LEAST_ODDS)
        full, least = (
            turns[min(int(sums.searchsorted(need)), len(turns) - 1)]
            for need in (min(campaign.wanted, force * (1 - STRAGGLERS)), campaign.resistance * odds)
        )
        has_waited = campaign.step != "travel" or odds < self._odds
        is_committed = least <= self.tactics.near + 1 and (has_waited or full <= least + 1)
        campaign.arrival = least if is_committed else full  # those that are exposed do not wait for the margin
        is_there = members[0].turns <= self.tactics.near
        campaign.step = "strike" if campaign.arrival <= self.tactics.near else "besiege" if is_there else "travel"
        if any(member.turns < member.nearest for member in members):
            campaign.since = turn
        elif turn > campaign.since + patience / 2:
            self._shelved[campaign.site] = turn + 2 * patience
            self._give_up(campaign, f"it made no progress in {patience / 2:g} turns")

    def _give_up(self, campaign: Campaign, cause: str) -> None:
        self._news = f"a campaign against {self.field.site_name(campaign.site)} was given up, as {cause}"
        self.counts["campaigns given up"] += 1
        campaign.step = "gather"
        del self.running[campaign.site]

    def _gather(self, campaign: Campaign) -> Iterator[Decision]:
        """Bring the members together at the player's own place that is nearest to the aim."""
        contest = self.contests.only([campaign.row])
        for actor, member in campaign.members.items():
            is_due = (
                member.reviewed == self.match.turn
                and member.target in campaign.rows
                and not self.staff.is_carried(actor)
            )
            if is_due and (step := self.field.rally(actor, contest)) and self.staff.permits(step):
                words = self.match.name(actor), self.match.describe(step)
                if self.match.act(step):
                    yield self._trace(campaign, actor, words)

    def _command(self, campaign: Campaign, actor: Entity) -> Iterator[Decision]:
        """Send a member on, unless it is ahead of the force. One that is there strikes only with the rest."""
        member, near = campaign.members[actor], self.tactics.near
        if self.staff.is_carried(actor):
            campaign.since = self.match.turn
            return
        is_early = member.turns <= near or member.turns < campaign.arrival - max(near, member.turns // 2)
        if (campaign.step != "strike" and is_early) or member.target not in campaign.rows:
            return
        contest = self.contests.only([campaign.rows[member.target]])
        for _ in range(MOST_BLOWS if campaign.step == "strike" and member.turns <= near else 1):
            if member.sent_to == member.target and self._lasting and self._lasting.busy(actor):
                campaign.since = self.match.turn if campaign.step == "strike" else campaign.since
                return
            step = self.field.next_step(actor, contest)
            if not step and member.turns > near:
                traced = partial(self._trace, campaign, actor, (self.match.name(actor), ""))
                self.staff.ship(actor, campaign.rows[member.target], _share(campaign, member.strength), traced)
            if not (step and self.staff.permits(step)):
                return
            words = self.match.name(actor), self.match.describe(step)
            if not self.match.act(step):
                return
            member.sent_to = member.target
            if step.target == member.target and not self._lasting:
                self._spent[campaign.site] = self._spent.get(campaign.site, 0.0) + member.strength
            campaign.since = self.match.turn if campaign.step == "strike" else campaign.since
            yield self._trace(campaign, actor, words)
            if step.type == contest.types[0] and not self._lasting:  # it has taken its target
                self._spent.pop(campaign.site)
                self._holders[actor] = self.match.turn + self.tactics.patience / 2
                self._caution = max(self._caution / CAUTION**0.5, 1.0)
                return

    def _note_waiting(self, campaign: Campaign) -> None:
        """Record, for `why-not`, that the members pass up an action which would be legal at any distance."""
        if self._lasting and campaign.members.keys() != campaign.noted:
            campaign.noted, kind = set(campaign.members), int(self.contests.types[campaign.row])
            aim, odds = self.field.site_name(campaign.site), f"{campaign.force:.3g} of {campaign.wanted:.3g}"
            why = f"the campaign against {aim} was still gathering, with a strength of {odds}"
            self.passes += (
                Pass(self.match.turn, self.match.name(each), [kind], [0.0], why) for each in campaign.members
            )

    def _trace(self, campaign: Campaign, actor: Entity, words: tuple[str, str]) -> Decision:
        member, name = campaign.members[actor], self.field.site_name(campaign.site)
        row = campaign.rows[member.target]
        is_on_its_way = member.turns > self.tactics.near and campaign.step != "gather"
        reason, step = self.stakes.reason(row), "travel" if is_on_its_way else campaign.step
        title = f"{'defence' if campaign.defends else 'campaign'} against {name}"
        why = "a defence waits for no better odds" if campaign.defends else f"to set out it needs {campaign.wanted:.3g}"
        against = f"against {campaign.resistance:.3g}; {why}" if campaign.resistance else "and nothing resists it"
        notes: tuple[str, ...] = (
            f"plan: {title}, step {step}",
            f"the force has a strength of {campaign.force:.3g} {against}",
        )
        notes += (*reason.notes, self._news * (not campaign.defends))
        self._news *= campaign.defends
        value = self.stakes.values.item(row) / member.span
        alternatives = tuple(
            Alternative(
                self.match.describe(Action(int(self.contests.types[other]), actor, target)),
                self.stakes.reason(other).goals[0],
                float(self.stakes.values[other] / span),
                "it keeps to its target unless another is much better" * bool(self.stakes.values[other] / span > value),
            )
            for target, span in member.rivals
            if step != "gather" and (other := campaign.rows.get(target)) is not None
        )
        numbers = (*reason.numbers, ("divided by turns", member.span))
        purpose = f"{'to gather for' if step == 'gather' else 'in'} the {title}, which is {reason.purpose}"
        plan, notes = marking(title, STEPS, step), tuple(filter(None, notes))
        return Decision(self.match.turn, *words, reason.goals, alternatives, value, numbers, notes, plan, purpose)


def _share(campaign: Campaign, strength: float) -> float:
    """Return the share of an aim's worth that is due to an actor. One that survives goes on to further aims."""
    survival = strength / max(campaign.resistance, strength, TINY)
    return strength / max(campaign.wanted, strength, TINY) * (1 + FURTHER_AIMS * survival)
