"""Advice on a saved game: one turn of a player, on a position that is then thrown away."""

from contextlib import closing
from pathlib import Path
from pkgutil import resolve_name

from goalwright.loader import GameLoader
from goalwright.match_setup import prepare
from goalwright.registry import GameName, families
from goalwright.results import Listing
from kb.errors import InputError
from reasoner.episode import seat
from reasoner.explain import Explanation, explain
from reasoner.settings import Settings
from reasoner.trace import Decision
from reasoner.wording import some_of

_SHOWN = 10


class Advice(Listing[Explanation]):
    """What each actor should do, the greatest value first. As text, the first few, with like orders on one line."""

    def __str__(self) -> str:
        alike: dict[tuple[str, tuple[str, ...]], list[Explanation]] = {}
        for each in (each for each in self if each.value > 0 or each.goals):
            alike.setdefault((each.action.partition(" (")[0], each.goals[:1]), []).append(each)
        lines = []
        for rank, (first, *others) in enumerate(list(alike.values())[:_SHOWN], start=1):
            likewise = f" Likewise {some_of([other.actor for other in others])}." if others else ""
            lines.append(f"{rank:2}. {first.actor}: {first.action}, {first.purpose or '; '.join(first.notes)}.")
            lines.append(f"    Its value is {first.value:.3g}.{likewise}")
        return "\n".join(
            [*(lines or ["Carry on."]), f"--json has all {len(self)} orders, with their goals and evidence."]
        )


def advise(
    loader: GameLoader, savegame: Path, game: GameName | None, player: str | None, settings: Settings | None
) -> Advice:
    ref = loader.find(game or _rules_of(savegame))
    kind = ref.player(player)
    ref = ref.configured(settings, kind)
    with closing(loader.load(ref).game.resume(savegame, ref.settings)) as match:
        me = prepare(loader, ref, kind, None).me
        (adviser,) = seat(match, 0, me)
        actors = [match.name(actor) for actor in match.actors()]
        decisions = list(adviser.play())
        advised, note = {decision.actor for decision in decisions}, ("it had no decision due, or nothing to gain",)
        decisions += [Decision(match.turn, name, "carry on", (), notes=note) for name in actors if name not in advised]
        decisions.sort(key=lambda decision: -decision.value)
        return Advice(explain(decisions, me.knowledge.lattice if me.knowledge else None))


def _rules_of(savegame: Path) -> Path:
    for family in families():
        if family.rules_of_save and (rules := resolve_name(family.rules_of_save)(savegame)):
            return Path(rules)
    raise InputError("cannot tell which game this was saved from; name it with --game", savegame)
