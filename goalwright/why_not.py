"""Why an action was not taken in a stored episode."""

from functools import partial
from itertools import groupby

from msgspec.structs import replace

from goalwright.loader import GameLoader
from goalwright.replay import game_of, replay_episode
from goalwright.results import Listing
from kb.errors import InputError
from reasoner.capabilities import Plannable, offered
from reasoner.game import Knowledge
from reasoner.model import Model
from reasoner.storage.archive import Archive
from reasoner.trace import Episode
from reasoner.why_not import Refusal, WhyNot
from reasoner.wording import some_of

_ANSWERS_SHOWN = 4


class Answers(Listing[Refusal]):
    """The answers of `why-not`. As text, actors with the same answer share a line, and a long list is cut short."""

    def __str__(self) -> str:
        lines = []
        for verdict, group in groupby(self, lambda answer: answer.verdict):
            alike: dict[Refusal, list[str]] = {}
            for answer in group:
                alike.setdefault(replace(answer, actor=""), []).append(answer.actor)
            shown = list(alike.items())[:_ANSWERS_SHOWN]
            more = sum(map(len, alike.values())) - sum(len(actors) for _, actors in shown)
            lines += [str(replace(answer, actor=some_of(actors))) for answer, actors in shown]
            lines += [f'And {more} more with the verdict "{verdict}": choose with --actor, or use --json.'] * (more > 0)
        return "\n".join(lines)


def why_not(loader: GameLoader, episode: Episode, action: str, turn: int | None, actor: str | None) -> Listing[Refusal]:
    """Answer for the whole game, or for each actor that the action was open to at one turn."""
    archive = Archive(loader.kb)
    moves, decisions = archive.moves(episode.id), archive.decisions(episode.id)
    again, lattice = partial(replay_episode, loader, episode, moves), archive.lattices(episode.id).at(turn or 0)
    domain = game_of(loader, episode).domain
    if turn is not None and not 0 <= turn <= max([episode.steps - 1, *(one.turn for one in decisions[-1:])]):
        raise InputError(f"episode {episode.id} has no turn {turn}: it took {episode.steps} steps")
    if lattice and "plans" in episode.stats and offered(next(again()), Plannable):
        from reasoner.why_not_plan import why_not_step

        knowledge = Knowledge(Model(domain.stated), lattice)
        return Answers([why_not_step(again, knowledge, episode.settings, decisions, action, turn)])
    question = WhyNot(domain, lattice, decisions, moves.passes, action)
    if turn is None:
        return Answers(question.over_the_game(again, actor))
    is_enough = moves.boards and question.is_recorded(turn)  # a real server's game cannot be played again
    return Answers(question.at(turn, None if is_enough else again, actor))
