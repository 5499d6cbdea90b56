"""Looking back at play: an episode's boards, why an action was not taken, and a file of actions."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from goalwright.loader import GameLoader
from goalwright.match_setup import check_start, painted
from goalwright.reenacting import game_of, reenact
from goalwright.registry import GameRef
from goalwright.results import Listing
from kb.errors import InputError
from kb.files import read_text
from reasoner.board import Board
from reasoner.storage.archive import Archive
from reasoner.trace import Episode
from reasoner.why_not import Refusal, WhyNot

_ANSWERS_SHOWN = 4


def boards(loader: GameLoader, episode: Episode) -> Iterator[tuple[int, Board]]:
    """Yield each turn of a stored episode with its board."""
    moves = Archive(loader.kb).moves(episode.id)
    for turn, board in moves.boards.items() or ((one.turn, one.board()) for one in reenact(loader, episode, moves)):
        yield turn, painted(board, moves, turn)


class Answers(Listing[Refusal]):
    """The answers of `why-not`. As text, those with one verdict are cut short."""

    def __str__(self) -> str:
        lines = []
        for verdict, group in groupby(self, lambda answer: answer.verdict):
            answers = list(group)
            more = len(answers) - _ANSWERS_SHOWN
            lines += [*map(str, answers[:_ANSWERS_SHOWN])]
            lines += [f'And {more} more with the verdict "{verdict}": choose with --actor, or use --json.'] * (more > 0)
        return "\n".join(lines)


def why_not(loader: GameLoader, episode: Episode, action: str, turn: int | None, actor: str | None) -> Listing[Refusal]:
    """Answer for the whole game, or for each actor that the action was open to at one turn."""
    archive = Archive(loader.kb)
    moves, decisions = archive.moves(episode.id), archive.decisions(episode.id)
    question = WhyNot(game_of(loader, episode).domain, archive.lattice(episode.id), decisions, moves.passes, action)
    again = partial(reenact, loader, episode, moves)
    if turn is None:
        return Answers(question.over_the_game(again, actor))
    if not 0 <= turn <= max([episode.steps - 1, *(one.turn for one in decisions[-1:])]):
        raise InputError(f"episode {episode.id} has no turn {turn}: it took {episode.steps} steps")
    is_enough = moves.boards and question.is_recorded(turn)  # a real server's game cannot be played again
    return Answers(question.at(turn, None if is_enough else again, actor))


def replay(loader: GameLoader, ref: GameRef, level: int | None, seed: int, file: Path) -> list[dict[str, Any]]:
    """Return the first state, and the state after each action of a file, one a turn, until the game ends."""
    game = loader.load(ref).game
    level = min(game.levels, default=0) if level is None else level
    check_start(ref.name, game, level, seed)
    lines = [(number, line.strip()) for number, line in enumerate(read_text(file).split("\n"), start=1) if line.strip()]
    with closing(game.start(level, seed, None, ref.settings)) as match:
        states = [match.state()]
        for number, line in lines:
            if match.outcome is not None:
                break
            try:
                match.act(match.parse(line))
            except InputError as error:
                raise InputError(error.cause, file, number) from error
            match.advance()
            states.append(match.state())
    return states
