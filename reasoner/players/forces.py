"""What a campaign consists of, and what it asks of the player."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol, get_args

import numpy as np
from numpy.typing import NDArray

from reasoner.contests import Contests
from reasoner.goals.explanation import Reason
from reasoner.sample import Action, Entity
from reasoner.trace import Decision

Step = Literal["gather", "travel", "besiege", "strike", "hold"]
STEPS: tuple[Step, ...] = get_args(Step)

LOYALTY = 1.25  # how much better another target or aim must be, for a change to it
RESERVE = 2.0  # recruits are wanted up to so many times one aim's force, to hold it and go on
FURTHER_AIMS = 2.0  # that an actor which is sure to survive is expected to serve
FEEBLE = 0.3  # an actor with less than this share of the strongest one's strength is not called up
TINY = 1e-9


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

    @property
    def soon(self) -> float:
        """The turns of travel within which a force is about to arrive."""
        return self.patience / 4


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

    def ship(self, actor: Entity, row: int, share: float, decision: Callable[[], Decision]) -> bool:
        """Book an actor's passage to a contest, for a share of that one's worth. Tell whether it needed one."""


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
    stranded: int = 0  # the latest turn in which a member asked for a carrier
    arrival: float = 0.0  # turns until enough of the force can be there

    @property
    def force(self) -> float:
        return sum(member.strength for member in self.members.values())

    @property
    def is_out(self) -> bool:
        """Whether it is an offensive that has set out."""
        return not self.defends and self.step != "gather"

    def share(self, strength: float) -> float:
        """Return the share of the aim's worth that is due to an actor. One that survives goes on to further aims."""
        survival = strength / max(self.resistance, strength, TINY)
        return strength / max(self.wanted, strength, TINY) * (1 + FURTHER_AIMS * survival)
