"""Looking back at play: an episode's boards, why an action was not taken, and a file of actions."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, get_args

from goalwright.loader import GameLoader
from goalwright.match_setup import check_start, painted
from goalwright.reenacting import game_of, reenact
from goalwright.registry import GameRef
from goalwright.results import Listing
from kb.errors import InputError, did_you_mean
from kb.files import read_text
from reasoner.board import Board
from reasoner.lattice.naming import read_term
from reasoner.lattice.structure import plain
from reasoner.storage.archive import Archive
from reasoner.trace import Episode
from reasoner.why_not import Inquiry, Refusal, Verdict


def boards(loader: GameLoader, episode: Episode) -> Iterator[tuple[int, Board]]:
    """Yield each turn of a stored episode with its board."""
    moves = Archive(loader.kb).moves(episode.id)
    for turn, board in moves.boards.items() or ((one.turn, one.board()) for one in reenact(loader, episode, moves)):
        yield turn, painted(board, moves, turn)


def why_not(loader: GameLoader, episode: Episode, action: str, turn: int | None, actor: str | None) -> Listing[Refusal]:
    """Answer for each actor that the action is open to; by default at the last turn when its verb was decided."""
    archive, domain = Archive(loader.kb), game_of(loader, episode).domain
    terms = [one.term for one in domain.actions]
    term, decisions = read_term(action, terms, domain.me), archive.decisions(episode.id)
    decisions = [one for one in decisions if actor is None or plain(one.actor) == plain(actor)]
    if turn is None:
        turns = [one.turn for one in decisions if one.action.startswith(term.predicate)]
        turn = max(turns or [one.turn for one in decisions], default=None)
    for match in reenact(loader, episode, archive.moves(episode.id)):
        if match.turn >= (turn or 0) and match.outcome is None:
            inquiry = Inquiry(match, terms.index(term), archive.lattice(episode.id))
            made = [one for one in decisions if one.turn == match.turn]
            able = {match.name(entity): entity for entity in match.actors() if entity.type == term.entity}
            late = [one.actor for one in made if one.action.startswith(term.predicate)]
            names = [name for name in dict.fromkeys([*able, *late]) if actor is None or plain(name) == plain(actor)]
            if not names and actor:
                raise InputError(
                    f'no {term.entity} "{actor}" could act at turn {match.turn}{did_you_mean(actor, able)}'
                )
            nobody = Refusal(match.turn, "the player", term.phrase, "illegal", f"it had no {term.entity} free to act")
            asked = [inquiry.about(able.get(name), name, [one for one in made if one.actor == name]) for name in names]
            return Listing(sorted(asked, key=lambda one: get_args(Verdict).index(one.verdict)) or [nobody])
    raise InputError(f"episode {episode.id} has no turn {turn}: it took {episode.steps} steps")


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
