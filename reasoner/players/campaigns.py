"""Campaigns: the general plan for an aim that a rival resists (Hinrichs & Forbus, sections 4.3 and 6).

The lattice says what each contested action is worth, and the game measures strengths and distances. The plan adds the
coordination: gather a force, travel so as to arrive together, besiege, strike, and hold what is taken.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from reasoner.capabilities import LastingActions, offered, required
from reasoner.contests import Contested, Contests, Paced
from reasoner.game import Player
from reasoner.goals.explanation import NEGLIGIBLE
from reasoner.goals.network import Array
from reasoner.plans import marking
from reasoner.players.enlistment import Enlistment, Front
from reasoner.players.forces import FEEBLE, LOYALTY, RESERVE, STEPS, TINY, Campaign, Staff, Tactics
from reasoner.sample import Action, Entity
from reasoner.trace import Alternative, Decision, Pass

CAUTION, MOST_CAUTION = 1.25, 1.6  # each defeat multiplies the force wanted by the first, up to the second
OUTLASTED = 0.6  # a site that withstood a strike counts as this share of it, since the strike has thinned its defenders
FADING = 0.97  # what is remembered after a turn: of such a strike, and of what the offensives have won and cost
SERVICE = 2.0  # of the patience: a force that is out for so long has cost as much as if it had fallen
IMPATIENCE, LEAST_ODDS = 0.85, 0.4  # the odds that a strike waits for fall with each turn of exposure, to the second
MUSTER = 0.5  # of the patience: how long a whole force is expected to take to gather
STRAGGLERS = 0.1  # the share of a force that is not waited for
ORIGINS = 3  # actors from which the distances to possible aims are measured
MOST_BLOWS = 4  # by one actor in one turn


class Campaigns:
    """Runs a defence wherever a harm is under way, and offensives. Actors too few for any gather for the best one."""

    def __init__(self, player: Player, staff: Staff, tactics: Tactics) -> None:
        self.match, self.passes, self.staff, self.tactics = player.match, player.passes, staff, tactics
        self.field = required(self.match, Contested, "a campaign")
        self.running: dict[int, Campaign] = {}  # by site
        self.counts = {"campaigns launched": 0, "campaigns given up": 0}
        self._lasting, self._paced = offered(self.match, LastingActions), offered(self.match, Paced)
        self._odds = 1.0 if self._lasting else tactics.margin**0.5  # in turns, a strike that fails lets them recover
        self._caution = 1.0
        self._withstood: dict[int, float] = {}  # by site: the strength of the greatest strike that it has outlasted
        self._spent: dict[int, float] = {}  # by site: the strength of this turn's blows
        self._sites: dict[int, dict[int, int]] = {}  # those worth taking: by target, its place among the contests
        self._needed = 0.0  # the resistance of all the sites that are worth taking
        self._is_harm: dict[int, bool] = {}  # by site
        self._shelved: dict[int, float] = {}  # by site: the turn until which any other aim is preferred
        self._enlistment = Enlistment(self.match, self.field, staff, tactics)
        self._holders: dict[Entity, float] = {}  # until which turn each stays in what it has taken
        self._won = self._cost = 0.0  # of late, as strength: what the sites taken called for, and what it has all cost
        self._pledged: dict[Entity, tuple[float, float]] = {}  # by maker: the strength that it makes, and by when
        self._makers: list[Entity] = []  # the latest to have asked what a recruit is worth
        self._aimed_at = -np.inf
        self._news = ""

    def enlisted(self) -> set[Entity]:
        """Return the actors that belong to a campaign, and so must not be given another job."""
        return set(self._holders).union(*(campaign.members for campaign in self.running.values()))

    def targets(self) -> dict[Entity, int]:
        """Return the target of each actor that has set out."""
        out = (campaign for campaign in self.running.values() if campaign.step != "gather")
        return {actor: member.target for campaign in out for actor, member in campaign.members.items()}

    def review(self) -> None:
        """Take in the known contests and their worth, and decide which campaigns run."""
        turn, self.contests = self.match.turn, self._as_found(self.field.contests())
        self.stakes = self.staff.stakes(self.contests)
        sites: dict[int, dict[int, int]] = {}
        for row in np.flatnonzero(self.stakes.values > 100 * NEGLIGIBLE).tolist():
            sites.setdefault(int(self.contests.sites[row]), {})[int(self.contests.targets[row])] = row
        self.running = {site: campaign for site, campaign in self.running.items() if site in sites}
        self._holders = {actor: until for actor, until in self._holders.items() if until >= turn}
        self._pledged = {maker: made for maker, made in self._pledged.items() if made[1] > turn}
        for site, rows in sites.items():
            if site not in self._is_harm:
                self._is_harm[site] = self.staff.averts_harm(self.stakes.reason(self._best_row(rows)))
            if self._is_harm[site]:
                self.running.setdefault(site, Campaign(site, True, turn, step="strike"))
        self._needed = sum(self.contests.resistance.item(self._best_row(rows)) for rows in sites.values())
        self._sites = sites
        self._choose_aim(sites)
        for campaign in self.running.values():
            self._size_up(campaign)

    def _size_up(self, campaign: Campaign) -> Campaign:
        """Bring a campaign's targets, and the force that they call for, up to date."""
        rows = self._sites[campaign.site]
        campaign.lost *= campaign.rows.keys() <= rows.keys()  # losses that bought a target are no defeat
        campaign.rows, campaign.row = rows, self._best_row(rows)
        campaign.resistance = self.contests.resistance.item(campaign.row)
        campaign.wanted = campaign.resistance * (
            1 if campaign.defends else self.tactics.margin * self._caution / self.stakes.daring
        )
        return campaign

    def play(self, striking: bool) -> Iterator[Decision]:
        """Give the orders of the campaigns that are striking, or else of the others."""
        for campaign in [each for each in self.running.values() if (each.step == "strike") == striking]:
            if campaign.step == "gather":
                self._note_waiting(campaign)
                yield from self._gather(campaign)
            else:
                for actor in sorted(campaign.members, key=lambda actor: -campaign.members[actor].strength):
                    yield from self._command(campaign, actor)

    def closing_in(self) -> list[Campaign]:
        """Return the forces that are about to arrive, or are stopped near their aim but not for lack of carriers."""
        turn, out = self.match.turn, (each for each in self.running.values() if each.members and each.step != "gather")
        soon, patience = self.tactics.soon, self.tactics.patience
        return [
            each for each in out if each.arrival <= (patience if turn > max(each.since, each.stranded) + 1 else soon)
        ]

    @property
    def neediest(self) -> Campaign | None:
        """The offensive that has least of the force that it wants."""
        offensives = (campaign for campaign in self.running.values() if not campaign.defends)
        return min(offensives, key=lambda campaign: campaign.force / (campaign.wanted or 1), default=None)

    def recruits(self, maker: Entity, types: Sequence[int], turns: Array) -> tuple[Array, Array]:
        """Return the share of the neediest offensive's worth that is due to what each of a maker's actions would make,
        and the turns until that could strike.

        A recruit counts for less the later it would get there, and the more the offensives have lately cost for what
        they won; and not at all once the forces are large enough.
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
        delays = turns + self.field.reach(maker, contest).turns[0] / (
            self._paced.speeds_made(types) if self._paced else 1
        )
        shares = np.array([campaign.share(strength) for strength in strengths.tolist()])
        credit = RESERVE * campaign.wanted + TINY  # on which a war is begun
        shares *= min((self._won + credit) / (self._cost + credit), 1) ** 2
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
            self._withstood[site] = max(self._withstood.get(site, 0.0), OUTLASTED * strength)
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
        """Share out the actors. Then each offensive moves on to the step that its force allows."""
        turn, out = self.match.turn, {site for site, each in self.running.items() if each.step != "gather"}
        sites = (site for site in self._sites if site not in out and self._shelved.get(site, -1) < turn)
        waiting = [self.running.get(site) or self._size_up(Campaign(site, False, turn)) for site in sites]
        for campaign in self._enlistment.call_up(
            Front(self.contests, self.stakes, self.running, self._holders), waiting
        ):
            self._set_out(campaign)
        if not self._lasting:
            marching = sum(each.force for each in self.running.values() if each.is_out)
            self._cost = FADING * self._cost + self._enlistment.fallen + marching / (SERVICE * self.tactics.patience)
            self._won *= FADING
        for campaign in [each for each in self.running.values() if not each.defends]:
            self._advance(campaign)

    def _set_out(self, campaign: Campaign) -> None:
        campaign.step, campaign.since, campaign.lost = "travel", self.match.turn, 0
        campaign.best = campaign.force
        self.counts["campaigns launched"] += 1

    def _advance(self, campaign: Campaign) -> None:
        """Move an offensive on to the step that its force and distance allow, or give it up."""
        turn, force, patience = self.match.turn, campaign.force, self.tactics.patience
        if campaign.step == "gather":
            if force > campaign.best:
                campaign.best, campaign.since = force, turn
            is_stalled = turn > campaign.since + patience  # then more waiting will not better the odds
            if not force or force < campaign.wanted / (self.tactics.margin / self._odds if is_stalled else 1):
                return
            self._set_out(campaign)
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
        waits = not is_committed and (self._lasting or full <= least + patience / 8)
        campaign.arrival = full if waits else least  # in turns, nobody stands about for long for the sake of the margin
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
        is_early &= bool(self._lasting) or member.sent_to >= 0 or member.turns <= near + 1  # this ends its old errand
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
                if self.staff.ship(actor, campaign.rows[member.target], campaign.share(member.strength), traced):
                    campaign.stranded = self.match.turn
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
                self._won += max(campaign.wanted, min(campaign.force, campaign.best))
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
