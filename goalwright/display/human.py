"""The human player: keys on a terminal, or one action a line on any other input."""

import sys
from collections.abc import Iterator

import click
from rich.console import Console

from goalwright.display.terminal import board_text
from kb.errors import did_you_mean
from reasoner.game import Player
from reasoner.lattice.structure import plain
from reasoner.sample import Action
from reasoner.trace import Decision

_KEYS = {
    "up": ("w", "\x1b[A", "\x1bOA", "\xe0H"),
    "down": ("s", "\x1b[B", "\x1bOB", "\xe0P"),
    "left": ("a", "\x1b[D", "\x1bOD", "\xe0K"),
    "right": ("d", "\x1b[C", "\x1bOC", "\xe0M"),
    "use": (" ",),
}
_MOST_LISTED = 30


class Human(Player):
    """Asks for each actor's action. No answer lets it wait; after the input ends, all wait."""

    def play(self) -> Iterator[Decision]:
        console = Console(stderr=True)
        if sys.stdin.isatty():
            console.clear()
            console.print(board_text(self.match.board(), in_colour=console.color_system is not None))
        for actor in self.match.actors():
            actions = [
                Action(int(kind), actor, int(target)) for kind, target in zip(*self.match.options(actor), strict=True)
            ]
            options, name = {self.match.describe(action): action for action in actions}, self.match.name(actor)
            chosen = _ask(name, list(options)) if options else None
            if chosen and self.match.act(options[chosen]):
                yield Decision(self.match.turn, name, chosen, (), notes=("a person chose this",))


def _ask(actor: str, options: list[str]) -> str | None:
    by_word = {plain(option).rpartition(" ")[2]: option for option in options}
    if sys.stdin.isatty() and by_word.keys() & _KEYS.keys() and len(options) <= len(_KEYS) + 1:
        click.echo("arrows or w a s d move, space uses, any other key waits, ctrl-c quits", err=True)
        key = click.getchar()
        return next((by_word.get(word) for word, keys in _KEYS.items() if key in keys), None)
    names = (by_word if len(by_word) == len(options) else {}) | {plain(option): option for option in options}
    while True:
        if sys.stdin.isatty():
            click.echo(f"{actor} ({', '.join(options[:_MOST_LISTED])}; enter waits): ", nl=False, err=True)
        typed = plain(sys.stdin.readline())
        if not typed or typed in names:
            return names.get(typed)
        click.echo(f'{actor} cannot "{typed}" now{did_you_mean(typed, options)}', err=True)
