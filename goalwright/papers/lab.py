"""What a paper's rerun has to work with."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory
from typing import NamedTuple

from goalwright.experiments.tables import Table
from goalwright.papers import PAPERS
from goalwright.registry import GameName
from goalwright.verbs import Verbs
from kb.errors import InputError
from reasoner.settings import Settings
from reasoner.trace import Episode


class Lab(NamedTuple):
    agent: Verbs  # with a knowledge base of its own, so that the user's edits have no say
    quick: bool  # few episodes and small budgets
    workers: int | None = None
    originals: Path | None = None  # a folder to search for the paper's own games, in place of the bundled ones

    def run(
        self,
        game: GameName,
        player: str,
        seeds: Sequence[int],
        levels: Sequence[int] = (0,),
        turns: int | None = None,
        settings: Settings | None = None,
    ) -> list[Episode]:
        """Return one player's episodes. A failure stops the rerun, whose figures it would bias."""
        episodes = self.agent.compare([game], [player], seeds, levels, turns, settings, workers=self.workers)
        for episode in episodes:
            if episode.outcome == "failure":
                raise RuntimeError(f"{player} failed on {game}, seed {episode.seed}: {episode.stats['error']}")
        return episodes


def reproduce(
    paper: str, quick: bool, workers: int | None, originals: str | PathLike[str] | None, progress: bool
) -> list[Table]:
    if paper not in PAPERS:
        raise InputError(f'there is no paper "{paper}"; the papers are {", ".join(PAPERS)}')
    if originals and not Path(originals).is_dir():
        raise InputError("there is no such folder", originals)
    rerun = resolve_name(f"goalwright.papers.{paper.replace('-', '_')}:reproduce")
    with TemporaryDirectory() as folder, Verbs(Path(folder, "rerun.db"), progress) as agent:
        return list(rerun(Lab(agent, quick, workers, Path(originals) if originals else None)))
