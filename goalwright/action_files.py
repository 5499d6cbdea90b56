"""Files of actions: written from an episode, and replayed.

Where one actor takes one action a turn, a line is that action in words. Otherwise each line is a JSON object.
"""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import msgspec

from goalwright.loader import GameLoader
from goalwright.match_setup import check_start
from goalwright.registry import GameRef
from goalwright.replay import replay_episode
from kb.errors import InputError, did_you_mean
from kb.files import read_text
from reasoner.game import Game, Match
from reasoner.sample import Action, Entity
from reasoner.settings import Settings
from reasoner.storage.archive import Archive
from reasoner.trace import Episode


class ActionLine(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    """An action at a turn or, without one, a turn to play on to."""

    turn: int
    action: str = ""  # its type's term
    actor: int = 0
    target: int = -1
    seat: int = 0  # 0 is the player, and the rivals follow
    words: str = ""  # for the reader
    limit: int | None = None  # on the last line: the episode's limit of turns, if it was given one


def actions_text(loader: GameLoader, episode: Episode) -> str:
    """Return a stored episode's actions as `replay` reads them."""
    matches = replay_episode(loader, episode, Archive(loader.kb).moves(episode.id))
    return "".join(f"{line}\n" for line in action_lines(matches, episode.turns))


def action_lines(matches: Iterator[Match], limit: int | None) -> list[str]:
    """Return the lines for an episode, given its match at the start of each turn and at its end."""
    lines: list[ActionLine] = []
    match = next(matches)
    first = match.turn
    for seat, view in enumerate([match, *match.rivals()]):

        def note(action: Action, seat: int = seat, view: Match = view) -> None:
            term = str(view.domain.actions[action.type].term)
            lines.append(ActionLine(view.turn, term, action.actor.id, action.target, seat, view.written(action)))

        view.forewarn = note
    last = max((each.turn for each in matches), default=first)
    is_each_turn = [line.turn for line in lines] == list(range(first, first + len(lines))) and last <= first + len(
        lines
    ) + 1
    if is_each_turn and len({(line.seat, line.actor, line.action.split()[0]) for line in lines}) <= 1:
        return [line.words for line in lines]
    return [msgspec.json.encode(line).decode() for line in (*lines, ActionLine(last, limit=limit))]


def replay(loader: GameLoader, ref: GameRef, level: int | None, seed: int, file: Path) -> list[dict[str, Any]]:
    """Return the first state, and the state after each turn of a file of actions, until the game ends."""
    game = loader.load(ref).game
    level = min(game.levels, default=0) if level is None else level
    check_start(ref.name, game, level, seed)
    states: list[dict[str, Any]] = []
    with ExitStack() as stack:
        for match in followed(game, ref.settings, level, seed, read_text(file).split("\n"), file):
            if not states:
                stack.callback(match.close)
            states.append(match.state())
    return states


def followed(
    game: Game, settings: Settings, level: int, seed: int, texts: Iterable[str], file: Path
) -> Iterator[Match]:
    """Yield a new match, and yield it again after each turn of some lines of actions. The caller closes it."""
    numbered = enumerate(map(str.strip, texts), start=1)
    lines = [(number, _read(text, file, number)) for number, text in numbered if text and not text.startswith(";")]
    limit = next((line.limit for _, line in lines if isinstance(line, ActionLine) and line.limit), None)
    yield (match := game.start(level, seed, limit, settings))
    for number, line in lines:
        try:
            yield from _follow(match, line) if match.outcome is None else ()
        except InputError as error:
            raise InputError(error.cause, file, number) from error


def _read(text: str, file: Path, number: int) -> ActionLine | str:
    try:
        return msgspec.json.decode(text, type=ActionLine) if text.startswith("{") else text
    except msgspec.DecodeError as error:
        raise InputError(f"this is not an action as play --actions writes it: {error}", file, number) from None


def _follow(match: Match, line: ActionLine | str) -> Iterator[Match]:
    """Do what a line says, and yield the match after each turn that ends meanwhile."""
    if isinstance(line, str):
        match.act(match.parse(line))
        match.advance()
        yield match
        return
    if line.turn < match.turn:
        raise InputError(f"turn {line.turn} is over")
    while match.turn < line.turn and match.outcome is None:
        match.advance()
        yield match
    if line.action and match.outcome is None:
        types = {str(action.term): (number, action) for number, action in enumerate(match.domain.actions)}
        if line.action not in types:
            raise InputError(f'the game has no action "{line.action}"{did_you_mean(line.action, types)}')
        (number, kind), views = types[line.action], [match, *match.rivals()]
        try:
            is_done = views[line.seat].act(Action(number, Entity(kind.term.entity, line.actor), line.target))
        except LookupError:  # no such seat, actor or target
            is_done = False
        if not is_done:
            raise InputError(f'"{line.words or line.action}" is not a legal action at turn {match.turn}')
        if match.outcome is not None:
            match.advance()
            yield match
