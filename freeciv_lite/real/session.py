"""One seat at a real game, from joining to the final scores, on a server of ours or of the user's."""

import re
from pathlib import Path

from freeciv_lite.family import INSTRUCTOR
from freeciv_lite.real.connection import Connection, ServerError, dial
from freeciv_lite.real.mirror import Mirror
from freeciv_lite.real.packets import Packet
from freeciv_lite.real.position import Nation, Position
from freeciv_lite.real.process import Command, ServerProcess, read_script
from freeciv_lite.real.rules_check import check_rules
from freeciv_lite.real.wire import Values
from freeciv_lite.ruleset.model import NOTHING, Ruleset
from kb.errors import InputError
from reasoner.settings import Settings

PLAYER_LOGIN, WATCHER_LOGIN = "goalwright", "goalwright-watches"
LEVELS = ("easy", "normal", "hard")
CONCURRENT, BY_PLAYER, BY_TEAM = range(3)  # who moves in a phase
MOST_SEED = 2**31 - 2


def set_up(settings: Settings, seed: int, turns: int | None) -> list[Command]:
    """Return a game's console commands: the simulator's kind of map, the user's script, then what must hold."""
    first = [
        f"set aifill {settings['players']}",
        f'set topology "{settings["topology"].removesuffix("flat")}"',
        "set mapsize XYSIZE",
        f"set xsize {settings['xsize']}",
        f"set ysize {settings['ysize']}",
        "set generator RANDOM",
        f"set landmass {settings['landmass']}",
        f"set startpos {settings['startpos']}",
        "set tinyisles disabled",
        *(f"set {nuisance} 0" for nuisance in ("animals", "disasters")),
        *(f"set {name} {settings[name]}" for name in ("huts", "barbarians")),
        *(f"set {nuisance} disabled" for nuisance in ("globalwarming", "nuclearwinter")),
        *(f"set {name} {settings[name]}" for name in ("gold", "techlevel", "citymindist") if settings[name] >= 0),
        "set endturn 100",
    ]
    last = [
        f"set mapseed {seed % MOST_SEED or MOST_SEED}",  # 0 would take a seed from the clock
        f"set gameseed {seed % MOST_SEED or MOST_SEED}",
        *([f"set endturn {turns}"] if turns else []),
        "set timeout 0",
        "set minplayers 1",
        "set autosaves TURN|GAMEOVER",
        "set saveturns 10",
        "set savename game",
        "set compresstype LIBZ",
        _level(settings["opponent"].casefold()),
    ]
    script = read_script(Path(settings["script"])) if settings["script"] else []
    return [*map(Command, first), *script, *map(Command, last)]


def _level(opponent: str) -> str:
    """Return the built-in AI's level. In place of the simulator's default opponent it is hard."""
    if opponent not in (*LEVELS, INSTRUCTOR.name):
        raise InputError(f'on the server the opponent is easy, normal or hard, not "{opponent}"')
    return opponent if opponent in LEVELS else "hard"


class Session:
    """Joins on creation. Whoever creates one closes it; that stops a server of ours."""

    def __init__(
        self, ruleset: Ruleset, settings: Settings, seed: int, turns: int | None, login: str = PLAYER_LOGIN
    ) -> None:
        self.mirror, self.settings = Mirror(ruleset), settings
        self.name = f"{ruleset.name}-seed{seed}"
        self.server = None if settings["connect"] else ServerProcess()
        self.is_observer = self.phase_began = self.turn_began = False
        self.meetings: dict[int, set[int]] = {}  # by rival: the clauses on the table
        self.accepted: set[int] = set()  # the rivals whose meetings wait for them
        try:
            if self.server:
                commands = set_up(settings, seed, turns)
                link = self.server.start(ruleset, commands, settings["patience"])
            else:
                link = dial(settings["connect"], settings["patience"])
            self.connection = Connection(link, self._take, settings["patience"], others_play=not self.server)
            self.connection.join(login)
            if self.server:
                self._settle_in(self.server, login, commands)
            else:
                check_rules(ruleset, self.connection.version, self.mirror.latest, self.mirror.rules)
        except BaseException:
            self.close()
            raise

    @property
    def position(self) -> Position:
        return self.mirror.position

    @property
    def over(self) -> bool:
        """Whether the server has sent all the final scores."""
        report = self.mirror.latest.get(Packet.ENDGAME_REPORT)
        return report is not None and len(self.mirror.ending.scores) >= report["players"]

    def play(self) -> None:
        """Take a seat, declare it ready, and wait for its first turn."""
        if self.settings["seat"] and not self.server:
            self._attach("take", self.settings["seat"])
        if self.position.me == NOTHING:
            raise ServerError(f"the game has no free player; choose one with --set seat=NAME: {self._names()}")
        me = self.position.nations[self.position.me]
        if me.is_ai:
            self.connection.request(Packet.CHAT, text=f'/aitoggle "{me.name}"')
        if me.is_ai:
            raise ServerError(f'the AI still plays {me.name}; at the server, type: aitoggle "{me.name}"')
        if not self.phase_began:
            self.connection.request(Packet.READY, player=self.position.me, ready=True)
        self._await_my_phase()

    def observe(self) -> None:
        """Look over a player's shoulder. On a server of ours that is the built-in AI, and the game starts."""
        if not self.server:
            if not self.settings["seat"]:
                raise InputError(f"say whom to watch with --set seat=NAME: {self._names()}")
            self._attach("observe", self.settings["seat"])
            self.turn_began = self.phase_began
            return
        me = self.position.nations[self.position.me].name
        self.connection.request(Packet.CHAT, text="/detach")
        watched = next((n.name for n in self.position.nations.values() if n.name != me), me)
        for line in (f'observe {WATCHER_LOGIN} "{watched}"', "set minplayers 0", "set timeout -1", "start"):
            self.server.command(line)

    def await_turn(self, ends_quietly: bool) -> bool:
        """As an observer, wait for a turn to begin; return False if the game ends, as a user may end it by quitting."""
        try:
            self.connection.wait(lambda: self.turn_began or self.over)
        except ServerError:
            if self.server or not ends_quietly:
                raise
        began, self.turn_began = self.turn_began, False
        return began and not self.over

    def end_turn(self) -> None:
        """End the turn, and wait for the next or for the end of the game."""
        self.phase_began = False
        self.connection.send(Packet.PHASE_DONE, turn=self.position.turn)
        self._await_my_phase()
        nations, me = self.position.nations.values(), self.position.nations[self.position.me]
        if not me.alive and any(each.alive and each.team == me.team for each in nations):
            self._await_end()

    def keep_savegame(self) -> Path | None:
        """Return a copy of the last savegame of a server of ours."""
        if not self.server:
            return None
        folder = Path(self.settings["saves"]).expanduser()
        try:
            return self.server.keep_last_save(folder, self.name, final=self.over)
        except OSError as error:
            raise InputError(f"cannot keep the savegame here: {error.strerror}", folder) from error

    def close(self) -> None:
        if hasattr(self, "connection"):
            self.connection.close()
        if self.server:
            self.server.stop()

    def _settle_in(self, server: ServerProcess, login: str, commands: list[Command]) -> None:
        """Take the rank at which no silence drops a client, and the script's teams again, which joining has undone."""
        teams = (re.sub(r"(?i)AI\*1\b", login, each.text) for each in commands if each.text.lower().startswith("team "))
        server.run("\n".join((f"cmdlevel hack {login}", *teams)), self.settings["patience"])

    def _await_my_phase(self) -> None:
        """The server answers requests only once it has finished beginning the phase, so ask for a sign of life."""
        self.connection.wait(lambda: self.phase_began or self.over or not self.position.nations[self.position.me].alive)
        if not self.over:
            self.connection.request(Packet.HEARTBEAT)

    def _await_end(self) -> None:
        """Let my team play on without me, since its victory is mine too. A server stalls when no person is left."""
        nations = self.position.nations.values()
        if self.server:
            self.server.command("set timeout -1")
        self.connection.wait(lambda: self.over or not (self.server or any(n.alive and not n.is_ai for n in nations)))

    def _attach(self, verb: str, name: str) -> None:
        names = {n.name.casefold(): n.name for n in self.position.nations.values()}
        names |= {str(number): nation.name for number, nation in self.position.nations.items()}
        if name.casefold() not in names:
            raise InputError(f'no player is named "{name}"; the players are {self._names()}')
        wanted = names[name.casefold()]
        self.connection.request(Packet.CHAT, text=f'/{verb} "{wanted}"')
        me = self.position.nations.get(self.position.me)
        if me is None or me.name != wanted or self.is_observer != (verb == "observe"):
            raise ServerError(
                f"the Freeciv server refused to let us {verb} {wanted}: {self.mirror.latest[Packet.MESSAGE]['text']}"
            )

    def _names(self) -> str:
        return ", ".join(nation.name for nation in self.position.nations.values())

    def _take(self, kind: Packet, packet: Values) -> None:
        self.mirror.version = self.connection.version
        self.mirror.take(kind, packet)
        if kind == Packet.CONNECTION and packet["id"] == self.connection.id:
            is_seated = packet["player"] != self.connection.version.no_player
            self._change_seat(packet["player"] if is_seated else NOTHING, packet["observer"])
        elif kind == Packet.START_PHASE:
            mode, me = self.mirror.latest[Packet.GAME]["phase_mode"], self.position.me
            team = self.position.nations.get(me, Nation()).team
            self.phase_began = mode == CONCURRENT or packet["phase"] == (me if mode == BY_PLAYER else team)
        elif kind == Packet.BEGIN_TURN:
            self.turn_began = True
        elif kind == Packet.MEETING_BEGAN:
            self.meetings[packet["other"]] = set()
        elif kind == Packet.TREATY_ACCEPTED:
            (self.accepted.add if packet["by_me"] else self.accepted.discard)(packet["other"])
        elif kind == Packet.CLAUSE:
            self.accepted.discard(packet["other"])
            self.meetings.setdefault(packet["other"], set()).add(packet["kind"])
        elif kind == Packet.MEETING_ENDED:
            self.meetings.pop(packet["other"], None)
            self.accepted.discard(packet["other"])

    def _change_seat(self, player: int, is_observer: bool) -> None:
        if (player, is_observer) != (self.position.me, self.is_observer):
            self.position.me, self.is_observer = player, is_observer
            self.connection.codec.forget_view()
            self.position.cities.clear()
            self.position.units.clear()
