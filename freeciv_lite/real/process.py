"""A Freeciv server of our own: on loopback, unannounced, unprivileged, and in a scratch folder."""

import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from freeciv_lite.real.connection import ServerError
from freeciv_lite.ruleset.paths import data_folders
from kb.errors import InputError
from kb.files import read_text

LOOPBACK = "127.0.0.1"
NOBODY = 65534
IDLE_SECONDS = 5  # after which a server whose client was killed stops by itself
SAVE_SECONDS = 10
MAX_SCRIPT_BYTES = 2**20

# A script sets a game up. The ruleset, the start and the end are ours to give, and nothing is announced.
OURS = ("rulesetdir", "start", "quit", "metaconnection", "metaserver", "metamessage", "metapatches")


class Command(NamedTuple):
    """A line for the server's console, with its place if a user wrote it."""

    text: str
    file: Path | None = None
    line: int | None = None


def find_server() -> str:
    """Return the server program, or say how to install it."""
    path = os.pathsep.join([os.environ.get("PATH", ""), "/usr/games"])
    program = shutil.which(os.environ.get("FREECIV_SERVER", "freeciv-server"), path=path)
    if program is None:
        raise ServerError("freeciv-server is not installed; on Debian or Ubuntu: sudo apt-get install freeciv-server")
    return program


def read_script(path: Path) -> list[Command]:
    """Return the commands of a server script, without those that are ours to give, however they are abbreviated."""
    commands = []
    for number, line in enumerate(read_text(path, MAX_SCRIPT_BYTES).split("\n"), 1):
        text = line.strip().removeprefix("/")
        verb = re.match(r"\w*", text.lower())[0]  # type: ignore[index]
        if verb and "read".startswith(verb) and len(verb) > 2:
            raise InputError("a script cannot read another; paste its lines in", path, number)
        if text and text[0] != "#" and not (verb and any(command.startswith(verb) for command in OURS)):
            commands.append(Command(text, path, number))
    return commands


class ServerProcess:
    """Runs from `start` until `stop`, which is safe to call at any time and more than once."""

    def __init__(self) -> None:
        self.program = find_server()
        self.scratch = tempfile.TemporaryDirectory(prefix="goalwright-freeciv-")
        self.folder = Path(self.scratch.name)
        self.process: subprocess.Popen[str] | None = None

    def start(self, ruleset: Path, commands: Sequence[Command], patience: float) -> socket.socket:
        """Start the server with a ruleset and the commands, and return a socket that is connected to it."""
        name = ruleset.resolve().name
        self._lay_out(ruleset.resolve(), commands)
        with socket.create_server((LOOPBACK, 0)) as probe:
            port = probe.getsockname()[1]
        options = ["--bind", LOOPBACK, "--port", str(port), "--Announce", "none", "--ruleset", name]
        options += ["--read", "setup.serv", "--saves", "saves", "--exit-on-end", "--quitidle", str(IDLE_SECONDS)]
        data = os.pathsep.join(str(folder.resolve()) for folder in (self.folder / "data", *data_folders()))
        with (self.folder / "console.log").open("w") as log:
            self.process = subprocess.Popen(
                [self.program, *options],
                cwd=self.folder,
                env={"HOME": str(self.folder), "LANG": "C.UTF-8", "FREECIV_DATA_PATH": data, "PATH": os.defpath},
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                encoding="utf-8",
                **self._drop_privileges(),
            )
        self._await_set_up(len(commands), patience)
        self._check_set_up(ruleset, commands)
        return self._connect(port, patience)

    def command(self, text: str) -> None:
        """Type a line at the console. If the server has died, the connection will say so."""
        if self.process and self.process.stdin:
            with suppress(OSError):
                print(text, file=self.process.stdin, flush=True)

    def keep_last_save(self, folder: Path, stem: str, final: bool) -> Path | None:
        """Copy the newest savegame into a folder, under a name that no other has. The final one is waited for."""
        deadline = time.monotonic() + SAVE_SECONDS
        while final and "-final.sav" not in self._console() and time.monotonic() < deadline:
            time.sleep(0.02)
        saves = re.findall(r"Game saved as saves/([\w.-]+\.sav\.gz)", self._console())
        if not saves:
            return None
        folder.mkdir(parents=True, exist_ok=True)
        handle, name = tempfile.mkstemp(".sav.gz", f"{stem}-", folder)
        with os.fdopen(handle, "wb") as file:
            file.write((self.folder / "saves" / saves[-1]).read_bytes())
        return Path(name)

    def stop(self) -> None:
        """End the server and remove its folder."""
        if self.process:
            self.process.kill()
            self.process.wait()
            with suppress(OSError):
                self.process.stdin.close()  # type: ignore[union-attr]
        self.scratch.cleanup()

    def _lay_out(self, ruleset: Path, commands: Sequence[Command]) -> None:
        """Copy the ruleset to where an unprivileged user can read it, and write the script.

        The console does not say which line it is answering, so each is followed by an unknown word that it echoes.
        """
        (self.folder / "saves").mkdir()
        for file in ruleset.rglob("*"):
            if file.is_file() and (file.suffix in (".ruleset", ".lua", ".txt", "") or "README" in file.name):
                copy = self.folder / "data" / ruleset.name / file.relative_to(ruleset)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
        lines = "".join(f"{command.text}\nmark{number}x\n" for number, command in enumerate(commands))
        (self.folder / "setup.serv").write_text(f"rfcstyle\nmarkx\n{lines}", encoding="utf-8")

    def _drop_privileges(self) -> dict[str, Any]:
        """Return the arguments that run the server as nobody, if we are root, and give it the folder."""
        if not hasattr(os, "geteuid") or os.geteuid() != 0:
            return {}
        for path in (self.folder, *self.folder.rglob("*")):
            os.chown(path, NOBODY, NOBODY)
        return {"user": NOBODY, "group": NOBODY, "extra_groups": []}

    def _console(self) -> str:
        return (self.folder / "console.log").read_text(encoding="utf-8", errors="replace")

    def _await_set_up(self, count: int, patience: float) -> None:
        deadline = time.monotonic() + patience
        while f"mark{count - 1}x" not in self._console():
            if self.process and self.process.poll() is not None:
                raise ServerError(f"freeciv-server stopped as it started: {self._console().strip()[-300:]}")
            if time.monotonic() > deadline:
                raise ServerError(f"freeciv-server has not started within {patience:g} s (the setting patience)")
            time.sleep(0.02)

    def _check_set_up(self, ruleset: Path, commands: Sequence[Command]) -> None:
        """Raise the first complaint. The server itself would go on, with another ruleset if need be."""
        loading, *answers = re.split(r".*mark\d*x.*\n", self._console())
        if (version := re.search(r"Freeciv version (\d+\.\d+)", loading)) and version[1] != "3.0":
            raise ServerError(f"{self.program} is of version {version[1]}, with another protocol; 3.0 is needed")
        if loading.count("Loading rulesets") > 1:
            cause = re.search(r"^[01]: (.*)", loading, re.M)
            said = cause[1].replace(f"{self.folder}/data/", "") if cause else ""
            raise InputError(f"freeciv-server cannot load this ruleset: {said}", ruleset)
        for command, answer in zip(commands, answers, strict=False):
            complaint = re.search(r"^(?:> )?[234]\d\d (.*)", answer, re.M)
            if complaint and "locked by the ruleset" not in complaint[1]:
                raise InputError(f'freeciv-server refuses "{command.text}": {complaint[1]}', command.file, command.line)

    def _connect(self, port: int, patience: float) -> socket.socket:
        deadline = time.monotonic() + patience
        while True:
            try:
                return socket.create_connection((LOOPBACK, port), patience)
            except OSError as error:
                if time.monotonic() > deadline:
                    raise ServerError(f"freeciv-server does not accept connections: {error}") from error
                time.sleep(0.02)
