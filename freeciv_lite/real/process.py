"""A Freeciv server of our own: on loopback, unannounced, unprivileged, and in a scratch folder."""

import os
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from freeciv_lite.real.connection import ServerError
from freeciv_lite.real.versions import SUPPORTED, VERSIONS
from freeciv_lite.ruleset.installation import (
    LOOPBACK,
    NOBODY,
    PRIVATE,
    Installation,
    installation,
    server_program,
    unprivileged,
)
from freeciv_lite.ruleset.model import Ruleset
from freeciv_lite.ruleset.paths import data_folders
from freeciv_lite.ruleset.writing import write_ruleset
from kb.errors import InputError
from kb.files import read_text

SAVE_SECONDS = 10
MAX_SCRIPT_BYTES = 2**20
MAX_LINE_BYTES = 1000  # the server would take the rest of a line for another command
MARK = r".*mark\d+x.*\n"  # the console's answer to the unknown word that follows each command

# A script sets a game up. The ruleset, the start and the end are ours to give, and nothing is announced.
OURS = ("rulesetdir", "start", "quit", "metaconnection", "metaserver", "metamessage", "metapatches")

# Waits until its input ends, as it does however our process dies. Then it removes the server's folder, twice in case
# the server was writing there, and kills its own process group, which the server has joined.
JANITOR = 'trap "" HUP INT TERM; read _; rm -rf "$1" || rm -rf "$1"; kill -KILL 0'


class Command(NamedTuple):
    """A line for the server's console, with its place if a user wrote it."""

    text: str
    file: Path | None = None
    line: int | None = None


def find_server() -> Installation:
    """Return the server, or say how to install one."""
    if not (program := server_program()):
        named = os.environ.get("FREECIV_SERVER")
        cause = f'FREECIV_SERVER names "{named}", which is no program' if named else "freeciv-server is not installed"
        raise ServerError(f"{cause}; on Debian or Ubuntu: sudo apt-get install freeciv-server")
    if (server := installation(program)).version not in VERSIONS:
        raise ServerError(f"{program} is of version {server.version}; this client speaks {SUPPORTED}")
    return server


def read_script(path: Path) -> list[Command]:
    """Return the commands of a server script, without those that are ours to give, however they are abbreviated."""
    commands = []
    for number, line in enumerate(read_text(path, MAX_SCRIPT_BYTES).split("\n"), 1):
        text = re.sub(r"^[\s/]+", "", line).rstrip()
        if not text or text[0] == "#":
            continue
        if len(text.encode()) > MAX_LINE_BYTES:
            raise InputError(f"this line is longer than the server's limit of {MAX_LINE_BYTES:,} bytes", path, number)
        verb = re.match(r"[a-z]*", text.lower())[0]  # type: ignore[index]
        if not verb:
            raise InputError("a line of a server script is a command, such as set, or a comment after #", path, number)
        if "read".startswith(verb) and len(verb) > 2:
            raise InputError("a script cannot read another; paste its lines in", path, number)
        if not any(command.startswith(verb) for command in OURS):
            commands.append(Command(text, path, number))
    return commands


def with_wrap_apart(commands: Iterable[Command]) -> Iterator[Command]:
    """Restate the older way to give a topology for Freeciv 3.2, where wrapping is a setting of its own.

    >>> [command.text for command in with_wrap_apart([Command("set topology WRAPX|iso")])]
    ['set topology "ISO"', 'set wrap "WRAPX"']
    """
    for command in commands:
        given = re.fullmatch(r"SET\s+TOPO\w*[\s=]+(.*(?:WRAP.*)|\"\")", command.text.upper())
        if given:
            words = re.findall(r"\w+", given[1].partition("#")[0])
            for setting, wraps in (("topology", False), ("wrap", True)):
                value = "|".join(word for word in words if word.startswith("WRAP") == wraps)
                yield command._replace(text=f'set {setting} "{value}"')
        else:
            yield command
            if re.fullmatch(r"default\s+topo\w*", command.text.lower()):
                yield command._replace(text="default wrap")


class ServerProcess:
    """Runs from `start` until `stop`, which is safe to call at any time and more than once."""

    def __init__(self) -> None:
        self.installation = find_server()
        self.folder = Path(tempfile.mkdtemp(prefix="goalwright-freeciv-"))
        self.janitor = subprocess.Popen(
            ["/bin/sh", "-c", JANITOR, "janitor", self.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        self.process: subprocess.Popen[str] | None = None

    def start(self, ruleset: Ruleset, commands: Sequence[Command], patience: float) -> socket.socket:
        """Start the server with a ruleset and the commands, and return a socket that is connected to it."""
        if "WRAPX" not in VERSIONS[self.installation.version].topology:
            commands = list(with_wrap_apart(commands))
        self._lay_out(ruleset, commands)
        with socket.create_server((LOOPBACK, 0)) as probe:
            port = probe.getsockname()[1]
        options = [*PRIVATE, "--port", str(port), "--ruleset", ruleset.name]
        options += ["--read", "setup.serv", "--saves", "saves", "--exit-on-end"]
        folders = data_folders()
        data = os.pathsep.join(["data", *(str(folder.resolve()) for folder in folders)])
        with (self.folder / "console.log").open("w") as log:
            self.process = subprocess.Popen(
                [self.installation.program, *options],
                cwd=self.folder,
                env={"HOME": ".", "LANG": "C.UTF-8", "FREECIV_DATA_PATH": data, "PATH": os.defpath},
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                encoding="utf-8",
                process_group=self.janitor.pid,
                **unprivileged(),
            )
        self._await(f"mark{len(commands)}x", patience)
        self._check_set_up(ruleset, commands)
        return self._connect(port, patience)

    def command(self, text: str) -> None:
        """Type a line at the console. If the server has died, the connection will say so."""
        if self.process and self.process.stdin:
            with suppress(OSError):
                print(text, file=self.process.stdin, flush=True)

    def run(self, text: str, patience: float) -> None:
        """Type a line at the console, and wait until the server has carried it out."""
        mark = f"mark{time.monotonic_ns()}x"
        self.command(f"{text}\n{mark}")
        self._await(mark, patience)

    def keep_last_save(self, folder: Path, stem: str, final: bool) -> Path | None:
        """Copy the newest savegame into a folder, under a name that no other has. The final one is waited for.

        The path is given from the working folder, if it can be, so that an episode names none of the user's.
        """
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
        kept = Path(name)
        return kept.relative_to(Path.cwd()) if kept.is_relative_to(Path.cwd()) else kept

    def stop(self) -> None:
        """End the server and remove its folder."""
        if self.process:
            self.process.kill()
            self.process.wait()
            with suppress(OSError):
                self.process.stdin.close()  # type: ignore[union-attr]
        if self.janitor.returncode is None:
            self.janitor.communicate()

    def _lay_out(self, ruleset: Ruleset, commands: Sequence[Command]) -> None:
        """Write the ruleset where an unprivileged user can read it, and the script.

        The console does not say which line it is answering, so each is followed by an unknown word that it echoes.
        """
        (self.folder / "saves").mkdir()
        write_ruleset(ruleset, self.folder / "data" / ruleset.name, self.installation.version)
        lines = "".join(f"{command.text}\nmark{number}x\n" for number, command in enumerate(commands, 1))
        (self.folder / "setup.serv").write_text(f"rfcstyle\nmark0x\n{lines}", encoding="utf-8")
        if unprivileged():
            for path in (self.folder, *self.folder.rglob("*")):
                os.chown(path, NOBODY, NOBODY)

    def _console(self) -> str:
        return (self.folder / "console.log").read_text(encoding="utf-8", errors="replace")

    def _await(self, mark: str, patience: float) -> None:
        deadline = time.monotonic() + patience
        while f"'{mark}'" not in self._console():
            if self.process and self.process.poll() is not None:
                raise ServerError(f"freeciv-server has stopped: {self._console().strip()[-300:]}")
            if time.monotonic() > deadline:
                raise ServerError(f"freeciv-server has not answered for {patience:g} s (the setting patience)")
            time.sleep(0.02)

    def _check_set_up(self, ruleset: Ruleset, commands: Sequence[Command]) -> None:
        """Raise the first complaint. The server itself would go on, with another ruleset if need be."""
        loading, *answers = re.split(MARK, self._console())
        if loading.count("Loading rulesets") > 1:
            cause = re.search(r"^[01]: (.*)", loading, re.M)
            said = cause[1].replace("data/", "") if cause else ""
            raise InputError(f"freeciv-server cannot load this ruleset: {said}", ruleset.folder)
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
