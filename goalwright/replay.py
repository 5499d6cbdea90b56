"""Playing a stored episode again from its seed and actions, under the rules that it was played under."""

from collections import deque
from collections.abc import Iterator
from contextlib import closing

from goalwright.loader import GameLoader
from goalwright.reader import reader_of
from goalwright.registry import GameRef
from kb.episodes import snapshots_of
from kb.errors import InputError
from reasoner.board import Board
from reasoner.episode import History, retrace
from reasoner.game import Game, Match
from reasoner.sample import Action, Entity
from reasoner.storage.archive import Archive, Moves
from reasoner.trace import Episode


def ref_of(loader: GameLoader, episode: Episode) -> GameRef:
    return loader.find(episode.game)._replace(given=episode.settings)


def game_of(loader: GameLoader, episode: Episode) -> Game:
    """Return the game as it was when an episode was played, from its facts if they were kept."""
    ref, archive = ref_of(loader, episode), Archive(loader.kb)
    if not snapshots_of(loader.kb, episode.id).rules:
        game, version = loader.load(ref)  # the first reading after a migration gives old episodes their rules
    if digest := snapshots_of(loader.kb, episode.id).rules:
        return loader.reader.game_at(ref, digest, episode.id)
    if version.fingerprint != archive.moves(episode.id).rules:
        cause = "the rules have changed since, or are now read otherwise, and its own were not kept whole"
        raise InputError(f"episode {episode.id} cannot be played again: {cause}", ref.path.name)
    return game


def replay_episode(loader: GameLoader, episode: Episode, moves: Moves) -> Iterator[Match]:
    """Yield a stored episode's match at the start of each turn, and at its end."""
    check_replayable(episode, moves)
    game, ref = game_of(loader, episode), ref_of(loader, episode)
    unkept = [one.name for one in ref.family.settings if one.is_file and not one.shapes_model]
    if moves.reader != reader_of(ref) or any(map(episode.settings.get, unkept)):
        check_repeats(game, ref, episode, moves)
    return retraced(game, ref, episode, moves)


def boards(loader: GameLoader, episode: Episode) -> Iterator[tuple[int, Board]]:
    """Yield each turn of a stored episode with its board."""
    moves = Archive(loader.kb).moves(episode.id)
    for turn, board in moves.boards.items() or (
        (one.turn, one.board()) for one in replay_episode(loader, episode, moves)
    ):
        yield turn, board.painted(moves.heat.get(turn, ()))


def retraced(game: Game, ref: GameRef, episode: Episode, moves: Moves) -> Iterator[Match]:
    """Do as `replay_episode` does, for an episode that is known to repeat."""
    with closing(game.start(episode.level, episode.seed, episode.turns, ref.settings)) as match:
        yield from retrace(match, histories_of(moves))


def histories_of(moves: Moves) -> list[History]:
    return [
        [(turn, Action(kind, Entity(*actor), target)) for turn, (kind, actor, target) in history]
        for history in moves.histories
    ]


def check_replayable(episode: Episode, moves: Moves) -> None:
    if moves.boards or episode.outcome == "failure":
        cause = "it was played outside the simulator, as on a real server" if moves.boards else "it ended in a fault"
        raise InputError(f"episode {episode.id} cannot be played again from its seed and actions: {cause}")


def check_repeats(game: Game, ref: GameRef, episode: Episode, moves: Moves) -> None:
    """Refuse an episode that other code played, unless this code takes the same actions to the same end."""
    ends = ((match.outcome, match.score, len(match.history)) for match in retraced(game, ref, episode, moves))
    try:
        repeats = deque(ends, maxlen=1)[0] == (episode.outcome, episode.score, len(moves.histories[0]))
    except (LookupError, ValueError):  # an action that the game no longer has
        repeats = False
    if not repeats:
        cause = "the game's code has changed since, or a file that it was given, and its actions now lead elsewhere"
        raise InputError(f'episode {episode.id} cannot be played again: {cause}. "why" still explains it')
