"""The legal player, a strawman (Hinrichs & Forbus, section 4.1)."""

from collections.abc import Iterator

from reasoner.game import Action, Player
from reasoner.trace import Decision


class Legal(Player):
    """Gives every actor one of its legal actions, at random."""

    def play(self) -> Iterator[Decision]:
        for actor in self.match.actors():
            options = self.match.options(actor)
            if count := len(options.types):
                choice = self.rng.integers(count)
                action = Action(int(options.types[choice]), actor, int(options.targets[choice]))
                name, text = self.match.name(actor), self.match.describe(action)
                if self.match.act(action):
                    yield Decision(self.match.turn, name, text, (), notes=(f"drawn from {count} legal actions",))
