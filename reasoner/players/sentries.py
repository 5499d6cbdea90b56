"""Keeping a wished number of actors at each place, as in "two defenders in each city"."""

from math import ceil

import numpy as np

from reasoner.goals.actions import ActionIndex
from reasoner.goals.progress import Progress
from reasoner.goals.wishes import Wishes
from reasoner.sample import Entity


class Sentries:
    """Names the actors that stay: the first to be at a place, until it has enough. Any others are free to go."""

    def __init__(self, wishes: Wishes, actions: ActionIndex) -> None:
        self.wishes, self.state = wishes, wishes.state
        self.stays = actions.ends_actor & ~actions.uses_up
        """The actions that keep an actor where it is."""
        served = {goal for action in np.flatnonzero(self.stays).tolist() for goal in actions.served[action]}
        floors = (one for one in wishes.all if one.wish.each and one.least > 0)
        self._served = {one: one.counted for one in floors if one.counted and one.counted.count in served}
        self._posts: dict[Entity, tuple[Progress, Entity]] = {}  # by sentry: the wish, and the place

    def holds(self, actor: Entity) -> str:
        """Return the wish that needs an actor to stay where it is, in words; or nothing."""
        if actor not in self._posts:
            return ""
        progress, place = self._posts[actor]
        return f'the wish "{progress.goal.name}" needs it at {self.wishes.match.name(place)}'

    def call_up(self) -> dict[Entity, Progress]:
        """Look at who is where now, and return the new sentries. Each has to stop what it is doing."""
        if not self._served:
            return {}
        self.state.forget()
        before, self._posts = self._posts, {}
        for progress in (one for one in self.wishes.current() if one in self._served):
            for place, present in self.state.by_subject(self._served[progress]).items():
                if progress.applies(self.state.seen_by(place)):
                    present.sort(key=lambda actor: actor not in before)
                    self._posts |= dict.fromkeys(present[: ceil(progress.least)], (progress, place))
        return {actor: post[0] for actor, post in self._posts.items() if post != before.get(actor)}
