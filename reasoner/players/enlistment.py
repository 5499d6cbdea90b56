"""Deciding which actors belong to which campaign."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from reasoner.contests import Contested, Contests
from reasoner.game import Match
from reasoner.goals.network import Array
from reasoner.players.forces import FEEBLE, LOYALTY, RESERVE, Campaign, Member, Staff, Stakes, Tactics
from reasoner.players.teams import form_teams
from reasoner.sample import Entity

SLACK = 1.25  # while other aims wait, a force that is out keeps no more than so many times what it wants
CALL_UP = 0.5  # of `near`: a worker that is called to a defence from further off is shot at all the way there
PUNY = 0.05  # an actor with less than this share of a site's resistance is not called up against it
MOST_ALTERNATIVES = 3


class Front(NamedTuple):
    """How the campaigns stand."""

    contests: Contests
    stakes: Stakes
    running: dict[int, Campaign]  # by site; a call-up changes it
    holders: Collection[Entity]  # the actors that stay in what they have taken


class Enlistment:
    """Fills the running campaigns, and begins more where it has teams for them."""

    def __init__(self, match: Match, field: Contested, staff: Staff, tactics: Tactics) -> None:
        self.match, self.field, self.staff, self.tactics = match, field, staff, tactics
        self.fallen = 0.0  # the strength that the offensives have lost since the last call-up
        self._passed_over: dict[Entity, int] = {}  # when each was last found to be of no use
        self._strengths: dict[Campaign, dict[Entity, float]] = {}  # of the actors that each could use

    def call_up(self, front: Front, waiting: list[Campaign]) -> list[Campaign]:
        """Put each actor where it does most for its time, and return those of the `waiting` aims that get a team."""
        self._contests, self._stakes, self.running, self.holders = front
        self._strengths, self.fallen = {}, 0.0
        for campaign in self.running.values():
            self._count(campaign)
        sent = self._send_teams(waiting) if len(waiting) > 1 else []
        found = (pair for campaign in self.running.values() for pair in self._strengths[campaign].items())
        for actor in dict(sorted(found, key=lambda pair: -pair[1])):
            self._place(actor, len(waiting) - len(sent) > 1)
        return sent

    def _count(self, campaign: Campaign) -> None:
        """Take in a campaign's losses, and the strength against it of each actor that is worth calling up."""
        found, members = self.field.strengths(self._contests.only([campaign.row])), campaign.members
        lost = sum(member.strength for actor, member in members.items() if actor not in found)
        campaign.lost += lost
        self.fallen += lost * (not campaign.defends)
        least = 0 if campaign.defends else max(FEEBLE * max(found.values(), default=0), PUNY * campaign.resistance)
        self._strengths[campaign] = {actor: each for actor, each in found.items() if each > least or actor in members}
        campaign.members = {actor: each for actor, each in members.items() if actor in found}

    def _send_teams(self, aims: list[Campaign]) -> list[Campaign]:
        """Send the nearest spare actors against as many aims as they suffice for, and return those aims.

        Now and then, the forces that are still far from their own aims are shared out again with the rest.
        """
        soon = self.tactics.soon
        is_review = self.match.turn % max(round(soon), 1) == 0
        out = [each for each in self.running.values() if each.is_out]
        loose = [each for each in out if is_review and each.arrival > self.tactics.near + soon]
        firm = [each for each in out if each not in loose]
        for campaign in firm:
            self._trim(campaign)
        if not (free := self._spare(aims, loose)):
            return []
        aims = [*aims, *loose]
        turns = np.array(
            [
                self.field.reach(actor, self._contests.only([each.row for each in (*aims, *firm)])).turns
                for actor in free
            ]
        )
        rows = [
            row
            for row, actor in enumerate(free)
            if not self._reinforce(actor, firm, *np.split(turns[row], [len(aims)]))
        ]
        free, turns = [free[row] for row in rows], turns[rows, : len(aims)]
        for aim in aims:
            if aim not in self._strengths:
                self._count(aim)
        strengths = np.array([[self._strengths[aim].get(actor, 0.0) for aim in aims] for actor in free])
        strengths = strengths.reshape(turns.shape)
        wanted = np.array(
            [np.clip(0.999 * aim.force, aim.resistance, aim.wanted) if aim in loose else aim.wanted for aim in aims]
        )
        worths = np.array([self._stakes.values[aim.row] * (LOYALTY if aim in loose else 1) for aim in aims])
        before = {aim: self.running.pop(aim.site).members for aim in loose}
        sent = []
        for column, team in form_teams(turns, strengths, wanted, worths, soon):
            aim = self.running[aims[column].site] = aims[column]
            aim.members = {}
            for actor in (free[row] for row in team):
                self._transfer(actor, aim, before.get(aim, {}).get(actor))
            sent += [aim] * (aim not in loose)
        return sent

    def _spare(self, aims: list[Campaign], loose: list[Campaign]) -> list[Entity]:
        """Return the actors that teams may be formed of: none, if they are too few for any aim."""
        kept = (each.members for each in self.running.values() if each.step != "gather" and each not in loose)
        busy, marching = set(self.holders).union(*kept), set().union(*(each.members for each in loose))
        known = {actor: strength for found in self._strengths.values() for actor, strength in found.items()}
        free = [actor for actor in known if actor not in busy and not self.staff.is_held(actor)]
        if not loose and sum(map(known.__getitem__, free)) < min(aim.wanted for aim in aims) / 2:
            return []

        def offer(actor: Entity) -> float:
            return max(aim.share(known[actor]) * self._stakes.values.item(aim.row) for aim in aims)

        return [actor for actor in free if actor in marching or self.staff.is_spare(actor, offer(actor))]

    def _trim(self, campaign: Campaign) -> None:
        """Let go the farthest members that a force can do without."""
        force = campaign.force
        for actor, member in sorted(campaign.members.items(), key=lambda pair: -pair[1].turns):
            if member.turns <= self.tactics.near + 1 or force - member.strength < SLACK * campaign.wanted:
                return
            force -= campaign.members.pop(actor).strength

    def _reinforce(self, actor: Entity, forces: list[Campaign], to_aims: Array, to_forces: Array) -> bool:
        """Add an actor to a force that lacks strength, or that it would bring there sooner; tell whether it was."""
        margin = self.tactics.soon / 2
        for campaign, turns in zip(forces, to_forces.tolist(), strict=True):
            is_short = campaign.force < campaign.wanted and turns <= campaign.arrival + margin + 1
            hastens = turns < campaign.arrival - 1 and turns <= to_aims.min() + margin
            if (is_short or hastens) and actor in self._strengths[campaign] and self._transfer(actor, campaign):
                return True
        return False

    def _transfer(self, actor: Entity, campaign: Campaign, old: Member | None = None) -> bool:
        if offer := self._offer(campaign, actor, self._strengths[campaign][actor], old):
            for other in self.running.values():
                other.members.pop(actor, None)
            campaign.members[actor] = offer[1]
        return offer is not None

    def _place(self, actor: Entity, aims_wait: bool) -> None:
        """Put one actor in the best campaign that is open to it. Each is thought over only now and then."""
        turn, campaigns = self.match.turn, list(self.running.values())
        present = next((campaign for campaign in campaigns if actor in campaign.members), None)
        old = present.members[actor] if present else None
        if present and old:
            is_gathering = present.step == "gather"
            is_fresh = turn < old.reviewed + (self.tactics.rest if is_gathering else max(self.tactics.review, 1))
            if is_fresh and (is_gathering or old.target in present.rows):
                return
            del present.members[actor]
        elif turn < self._passed_over.get(actor, -np.inf) + self.tactics.rest or actor in self.holders:
            return
        offers = [
            (*offer, each)
            for each in _open_to(present, [each for each in campaigns if actor in self._strengths[each]], aims_wait)
            if (offer := self._offer(each, actor, self._strengths[each][actor], old if each is present else None))
        ]
        if offers:
            _, member, campaign = max(offers, key=lambda offer: offer[0] * (offer[2].step != "gather"))
            campaign.members[actor] = member
        else:
            self._passed_over[actor] = turn

    def _offer(
        self, campaign: Campaign, actor: Entity, strength: float, old: Member | None
    ) -> tuple[float, Member] | None:
        """Return the worth a turn of an actor's best target in a campaign, if the actor can be had for that.

        One that has a better job is had only by a defence that is outmatched, and only if it is near.
        """
        if self.staff.is_held(actor):
            return None
        share = campaign.share(strength)
        has_set_out = old is not None and campaign.is_out
        is_spare = has_set_out or self.staff.is_spare(actor, share * self._stakes.values[campaign.row])
        is_needed = campaign.defends and campaign.force < campaign.resistance and not self.staff.is_bound(actor)
        if not (is_spare or is_needed):
            return None
        contests = self._contests.only(rows := list(campaign.rows.values()))
        turns, duration = self.field.reach(actor, contests)
        if turns.min() == np.inf or (turns.min() > CALL_UP * self.tactics.near and not is_spare):
            return None
        spans, sent_to = np.maximum(turns + duration, 1), old.sent_to if old else -1
        rates = self._stakes.values[rows] / spans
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


def _open_to(present: Campaign | None, campaigns: list[Campaign], aims_wait: bool) -> list[Campaign]:
    """Return the campaigns that an actor may join. One that has set out changes only for a defence, and a force that
    is large enough takes no more while another has room, or other aims wait.
    """
    if present and present.is_out:
        return [each for each in campaigns if each.defends or each is present]
    if aims_wait:
        return [each for each in campaigns if not each.is_out or each.force < each.wanted]
    with_room = [each for each in campaigns if each.defends or each.force < RESERVE * each.wanted]
    return campaigns if all(each.defends for each in with_room) else with_room
