"""The Python API. Its verbs are the command line's."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from goalwright.registry import GameName
from goalwright.results import Listing
from goalwright.verbs import File, Verbs
from reasoner.settings import Settings

if TYPE_CHECKING:
    from goalwright.experiments.tables import Table
    from goalwright.review.results import Review


class Agent(Verbs):
    """An agent and its knowledge base. Bad input raises `InputError`. Use an instance from one thread at a time.

    A game is a bundled name or a path, and `settings` are what `--set` gives.
    """

    def serve(self, game: GameName | None = None, port: int = 8000, announce: Callable[[str], None] = print) -> None:
        """Serve the workbench on loopback until interrupted. `announce` is given its address once it listens."""
        from goalwright.web.server import serve

        serve(self.kb.path, None if game is None else self.loader.find(game).name, port, announce)

    def report(self, file: File, episode: int | None = None) -> None:
        """Write an episode, by default the last, as one HTML file that needs nothing else."""
        from goalwright.outputs import write_output
        from goalwright.web.report import report

        write_output(self.loader, Path(file), report(self, self.archive.episode(episode)))

    def review(
        self,
        game: GameName,
        against: GameName | bool = False,
        report: File | None = None,
        games: int = 6,
        levels: Sequence[int] | None = None,
        turns: int | None = None,
        settings: Settings | None = None,
        workers: int | None = None,
        effort: float = 4.0,
        solutions: File | None = None,
    ) -> "Review":
        """Tell a designer what the rules do. `against` is another game, or True for this one's previous edition."""
        from goalwright.outputs import check_outputs, folders_of, write_output
        from goalwright.review.report import page
        from goalwright.review.reviewing import review
        from kb.errors import InputError
        from kb.files import without_folders

        ref = self.loader.find(game)
        ref, file = ref.configured(settings, ref.player(None)), Path(report) if report else None
        check_outputs(self.loader, file, inputs=[ref.path, against, *ref.given.values()])
        if solutions and not Path(solutions).is_dir():
            raise InputError("there is no such folder", solutions)
        result = review(self.loader, ref, against, levels, games, turns, workers, effort)
        if file:
            write_output(self.loader, file, without_folders(page(result), folders_of(self.loader)))
        for level in (one for one in result.levels if one.solution and solutions):
            text = "\n".join([f"; replay with --level {level.level} --seed {level.seed}", *level.solution, ""])
            write_output(self.loader, Path(solutions or "", f"solution{level.level}.txt"), text)
        return result

    def reproduce(
        self, paper: str, quick: bool = False, workers: int | None = None, originals: File | None = None
    ) -> "Listing[Table]":
        """Rerun a paper's tables and figures, in a knowledge base that is then thrown away."""
        from goalwright.papers.lab import reproduce

        return Listing(reproduce(paper, quick, workers, originals, self.loader.shows_progress))

    def demo(self) -> Iterator[str]:
        """Yield the whole story on the bundled ruleset, a part at a time."""
        from goalwright.demo import story

        return story(self)
