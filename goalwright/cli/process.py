"""How the program meets the world outside a command: signals, and outputs that are closed, full or not Unicode."""

import _thread
import codecs
import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any

_IN_ASCII = dict(
    zip("─│├└⇄←→●■×–…·", ["-", "|", "|", "`", "<>", "<-", "->", "o", "#", "x", "-", "...", "."], strict=True)
)
_STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_RETRY_SECONDS = 0.05


@contextmanager
def orderly_process() -> Iterator[None]:
    """Make a stop or a failed output unwind the command, so that it cleans up, and end with at most one message."""
    _prepare_streams()
    stops = _Stops()
    try:
        yield
    except SystemExit:
        raise
    except BaseException as error:
        if stops.received:  # compiled code and imports turn the exception of a signal into others
            raise SystemExit(128 + stops.received) from None
        if not isinstance(error, OSError | MemoryError):
            raise
        place = f"{error.filename}: " if isinstance(error, OSError) and error.filename else ""
        cause = error.strerror or error if isinstance(error, OSError) else "there is not enough memory"
        with suppress(OSError):
            print(f"Error: {place}{cause}", file=sys.stderr, flush=True)
        raise SystemExit(2) from None
    finally:
        stops.end()
        _drop_unwritable_output()


class _Stops:
    """Raises an exception for each signal that asks the program to stop."""

    def __init__(self) -> None:
        self.received = 0
        self._handled = [number for number in _STOPS if signal.getsignal(number) != signal.SIG_IGN]  # as by nohup
        for number in self._handled:
            signal.signal(number, self._stop)
        sys.unraisablehook = self._stop_again

    def end(self) -> None:
        for number in self._handled:
            signal.signal(number, signal.SIG_DFL)

    def _stop(self, number: int, frame: FrameType | None) -> None:
        self.received = number
        raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)

    def _stop_again(self, lost: Any) -> None:
        """An exception is dropped if it is raised in a destructor or a callback from C, as often while compiling."""
        if not self.received:
            sys.__unraisablehook__(lost)
        elif isinstance(lost.exc_value, KeyboardInterrupt | SystemExit):
            from threading import Timer

            timer = Timer(_RETRY_SECONDS, _thread.interrupt_main, [self.received])
            timer.daemon = True
            timer.start()


def _prepare_streams() -> None:
    codecs.register_error("goalwright", _spelt_in_ascii)
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # it was closed
            setattr(sys, name, open(os.devnull, "r" if name == "stdin" else "w"))  # noqa: PTH123, SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="goalwright")


def _spelt_in_ascii(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    letters = error.object[error.start : error.end]
    return "".join(_IN_ASCII.get(letter) or ascii(letter)[1:-1] for letter in letters), error.end


def _drop_unwritable_output() -> None:
    """Keep Python from complaining at exit of what it still cannot write."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
