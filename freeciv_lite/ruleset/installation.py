"""Which Freeciv server is meant, and what it says of itself: its version, and where its rulesets are."""

import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from kb.errors import InputError

LOOPBACK = "127.0.0.1"
PRIVATE = ("--bind", LOOPBACK, "--Announce", "none")  # or it would listen on every interface, and answer the LAN
NOBODY = 65534
ANSWER_SECONDS = 30


class Installation(NamedTuple):
    """A server program."""

    program: str
    version: str  # such as "3.1"
    data: tuple[Path, ...]  # its own data folders


def server_program() -> str | None:
    """Return the program that FREECIV_SERVER names, or else the installed one."""
    path = os.pathsep.join([os.environ.get("PATH", ""), "/usr/games"])
    found = shutil.which(os.path.expanduser(os.environ.get("FREECIV_SERVER") or "freeciv-server"), path=path)  # noqa: PTH111
    return found and str(Path(found).absolute())


def unprivileged() -> dict[str, Any]:
    """Return the arguments of `Popen` that run the server as nobody if we are root, which it refuses to be."""
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    return {"user": NOBODY, "group": NOBODY, "extra_groups": []} if is_root else {}


@cache
def installation(program: str) -> Installation:
    """Ask a server for a ruleset that does not exist. It says where it has looked, and stops."""
    try:
        said = subprocess.run(
            [program, *PRIVATE, "--port", "0", "--debug", "v", "--ruleset", "no-such-ruleset"],
            cwd="/",
            env={"HOME": os.devnull, "LANG": "C.UTF-8", "PATH": os.defpath},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=ANSWER_SECONDS,
            **unprivileged(),
        ).stdout
    except (OSError, subprocess.TimeoutExpired) as error:
        who = " as the user nobody" if unprivileged() else ""
        raise InputError(f"{program} cannot be run{who}: {error}") from error
    if not (version := re.search(r"server for Freeciv version (\d+\.\d+)", said)):
        raise InputError(f"{program} is not a Freeciv server: {said.strip()[-200:] or 'it says nothing'}")
    folders = map(Path, re.findall(r"Data path component: (/.*)", said))
    return Installation(program, version[1], tuple(folder for folder in folders if os.path.isdir(folder)))  # noqa: PTH112
