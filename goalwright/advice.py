"""Advice on a saved game: one turn of a player, on a position that is then thrown away."""

from contextlib import closing
from pathlib import Path
from pkgutil import resolve_name

from goalwright.fixture import prepare
from goalwright.library import Library
from goalwright.registry import GameName, families, find
from goalwright.results import Listing
from kb.errors import InputError
from reasoner.episode import seat
from reasoner.explain import Explanation, explain
from reasoner.settings import Settings
from reasoner.trace import Decision


def advise(
    library: Library, savegame: Path, game: GameName | None, player: str | None, settings: Settings | None
) -> Listing[Explanation]:
    address = find(game or _rules_of(savegame))
    kind = address.player(player)
    address = address.configured(settings, kind)
    with closing(library.load(address).game.resume(savegame, address.settings)) as match:
        me = prepare(library, address, kind, None).me
        (adviser,) = seat(match, 0, me)
        actors = [match.name(actor) for actor in match.actors()]
        decisions = list(adviser.play())
        advised, note = {decision.actor for decision in decisions}, ("it had no decision due, or nothing to gain",)
        decisions += [Decision(match.turn, name, "carry on", (), notes=note) for name in actors if name not in advised]
        return Listing(explain(decisions, me.knowledge.lattice if me.knowledge else None))


def _rules_of(savegame: Path) -> Path:
    for family in families():
        if family.rules_of_save and (rules := resolve_name(family.rules_of_save)(savegame)):
            return Path(rules)
    raise InputError("cannot tell which game this was saved from; name it with --game", savegame)
