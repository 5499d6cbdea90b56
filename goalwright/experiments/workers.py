"""Where a sweep's episodes are played: in processes on this machine, or on a Dask cluster."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

import joblib

from kb.errors import InputError

CONNECT_SECONDS = 10

_SUBMITTED_AT_ONCE = 10_000  # calls, to a cluster
_LOOK_SECONDS = 0.2  # between a worker's looks at whether its parent lives

Call = tuple[Any, ...]  # the arguments of one call. The first is bytes, and the same for many calls


class Pool(NamedTuple):
    map: Callable[[Callable[..., Any], Sequence[Call]], Iterator[Any]]  # yields the results as they come
    workers: int
    deaths: tuple[type[Exception], ...]  # what a dead worker raises


@contextmanager
def cores(workers: int | None, jobs: int) -> Iterator[Pool]:
    """Yield a pool of processes that end when this one does, however it ends."""
    count = max(min(workers or joblib.cpu_count(), jobs), 1)

    def map_on_cores(function: Callable[..., Any], calls: Sequence[Call]) -> Iterator[Any]:
        with joblib.parallel_config(backend="loky", initializer=_follow, initargs=(os.getpid(),)):
            parallel = joblib.Parallel(count, return_as="generator_unordered")
        with _children_ignoring_interrupts(count > 1):
            results = parallel(joblib.delayed(function)(*call) for call in calls)
        with warnings.catch_warnings(), closing(results):
            warnings.filterwarnings("ignore", module="joblib.parallel")  # of the calls that an interruption cancels
            yield from results

    yield Pool(map_on_cores, count, (BrokenProcessPool,))


@contextmanager
def cluster(scheduler: str) -> Iterator[Pool]:
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise InputError('a scheduler needs the "cluster" extra: pip install ".[cluster]"') from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from error

    def map_on_cluster(function: Callable[..., Any], calls: Sequence[Call]) -> Iterator[Any]:
        shared = {body: client.submit(bytes, body) for body in {call[0] for call in calls}}  # each is sent once
        for start in range(0, len(calls), _SUBMITTED_AT_ONCE):
            batch = [(shared[call[0]], *call[1:]) for call in calls[start : start + _SUBMITTED_AT_ONCE]]
            futures = client.map(function, *zip(*batch, strict=True), pure=False)
            yield from (result for _, result in as_completed(futures, with_results=True))

    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(f"the Dask scheduler at {scheduler} has had no worker for {CONNECT_SECONDS} s") from None
        yield Pool(map_on_cluster, sum(client.nthreads().values()), (KilledWorker,))


@contextmanager
def _children_ignoring_interrupts(applies: bool) -> Iterator[None]:
    """Ctrl-C reaches every process of a terminal. Those started in here inherit that they leave it to this one."""
    if not applies or threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _follow(parent: int) -> None:
    """Make this worker end when its parent has, even if that was killed outright."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_LOOK_SECONDS)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # elsewhere an orphan keeps its parent's id
        threading.Thread(target=watch, daemon=True).start()
