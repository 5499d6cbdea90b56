"""The command line. Each command calls the verb of its name, and imports nothing heavy until it runs."""

import atexit
import gc
import os

import click

from goalwright.cli import editing, experimenting, explaining, playing, reviewing, storing
from goalwright.cli.process import orderly_process
from reasoner.native.frames import with_room_for_frames


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="goalwright")
def main() -> None:
    """Learn a game's goals from its rules, play by them, and say why.

    GAME is a bundled name (see "goalwright games") or a path: a Freeciv ruleset folder, a VGDL game, a PDDL domain, an
    RTS map or rule file, or a Python file. Start with "goalwright demo".
    """


@with_room_for_frames
def run() -> None:
    """Start the program. A command is short and makes few cycles, so the collector is kept from slowing it."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are small: more threads only spin
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    with orderly_process():
        main(prog_name="goalwright")


for module in (playing, explaining, editing, storing, experimenting, reviewing):
    for command in module.commands.commands.values():
        main.add_command(command)
