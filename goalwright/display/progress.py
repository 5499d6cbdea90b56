"""A progress bar on stderr."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Yield a function of the stage, the steps done and the steps in all. Without a terminal, a stage is one line."""
    if not sys.stderr.isatty():
        stages: set[str] = set()

        def announce(stage: str, done: int, steps: int) -> None:
            if stage not in stages:
                stages.add(stage)
                print(f"{stage}...", file=sys.stderr, flush=True)

        yield announce
        return

    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("")
        yield lambda stage, done, steps: bar.update(task, description=stage, completed=done, total=steps)
