"""Why an episode was lost."""

from gvgp_games.vgdl.description import EOS, TIME, Termination
from gvgp_games.vgdl.ontology import MAX_TICKS
from gvgp_games.vgdl.state import GameState

_FATAL = ("kill", "subtractHealth", "transform")


def cause_of_loss(state: GameState) -> str:
    """Return the termination that has just ended a game and, if the last tick shows it, the contact behind that."""
    rules, sprites = state.tables.rules, state.sprites()
    for ending in (one for one in rules.terminations if not one.parameters["win"]):
        limit, place = ending.parameters["limit"], f"({rules.file.name}:{ending.line})"
        if ending.condition == "Timeout" and state.tick >= limit:
            return f"the time limit of {limit} ticks ran out {place}"
        if ending.condition == "ResourceCounter" and state.resources.get(ending.counted[0], 0) >= limit:
            return f"it came to hold {limit} of {ending.counted[0]} {place}"
        if ending.condition not in ("Timeout", "ResourceCounter"):
            kinds = {kind for name in ending.counted for kind in rules.family(name)}
            count = sum(len(sprites.get(kind, ())) for kind in kinds)
            if _is_met(ending, count):
                return f"the count of {' and '.join(ending.counted)} came to {count} {place}{_contact(state, kinds)}"
    return f"it was not won by tick {MAX_TICKS}" if state.tick >= MAX_TICKS else "a losing termination held"


def _is_met(ending: Termination, count: int) -> bool:
    limit: int = ending.parameters["limit"]
    if ending.condition == "SpriteCounterMore" or ending.parameters.get("min"):
        return count >= limit
    return count <= limit if ending.condition == "SpriteCounter" else count == limit


def _contact(state: GameState, kinds: set[str]) -> str:
    rules = state.tables.rules
    for first, second, column, row in state.events():
        for rule in (one for one in rules.interactions if one.second not in (EOS, TIME)):
            victims = {first, second} if rule.effect == "killBoth" else {first}
            applies = first in rules.family(rule.first) and second in rules.family(rule.second)
            if applies and rule.effect.startswith(_FATAL) and victims & kinds:
                return f", as {first} touched {second} at column {column}, row {row} (line {rule.line})"
    return ""
