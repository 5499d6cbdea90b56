"""The page's queries. Each runs in a process of its own, since nothing can stop a thread that takes too long."""

import faulthandler
import os
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from pathlib import Path
from typing import Any

from kb.database import KnowledgeBase
from kb.errors import InputError
from reasoner.storage.migration import migrate

SECONDS = 30

Answer = tuple[list[dict[str, Any]], int]


def ask_briefly(kb: Path, sparql: str, most: int) -> Answer:
    """Return the first rows of a query and how many there are in all, or refuse it if it takes too long."""
    from joblib.externals.loky import ProcessPoolExecutor

    with ProcessPoolExecutor(1) as worker:
        try:
            return worker.submit(_ask_or_exit, kb.absolute(), sparql, most, SECONDS).result()
        except BrokenProcessPool:
            cause = f"the query was stopped: it needs more than {SECONDS} s, or more memory than there is"
            raise InputError(f'{cause}. "goalwright query" has no time limit') from None


def _ask_or_exit(path: Path, sparql: str, most: int, seconds: float) -> Answer:
    """The process ends itself, so it does not outlive a server that is killed."""
    from kb.sparql import ask

    faulthandler.dump_traceback_later(seconds, exit=True, file=os.open(os.devnull, os.O_WRONLY))
    with closing(KnowledgeBase(path)) as kb:
        migrate(kb)
        rows = ask(kb, sparql)
    return rows[:most], len(rows)
