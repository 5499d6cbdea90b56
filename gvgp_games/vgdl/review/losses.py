"""Why an episode was lost."""

from gvgp_games.vgdl.description import EOS, TIME, Termination
from gvgp_games.vgdl.ontology import MAX_TICKS
from gvgp_games.vgdl.state import GameState

_FATAL = ("kill", "subtractHealth", "transform")


def losing_termination(state: GameState) -> Termination | None:
    """Return the first losing termination that holds."""
    return next(
        (one for one in state.tables.rules.terminations if not one.parameters["win"] and _holds(state, one)), None
    )


def cause_of_loss(state: GameState) -> str:
    """Return the termination that has just ended a game and, if the last tick shows it, the contact behind that."""
    if not (ending := losing_termination(state)):
        return f"it was not won by tick {MAX_TICKS}" if state.tick >= MAX_TICKS else "a losing termination held"
    limit, place = ending.parameters["limit"], f"({state.tables.rules.file.name}:{ending.line})"
    if ending.condition == "Timeout":
        return f"the time limit of {limit} ticks ran out {place}"
    if ending.condition == "ResourceCounter":
        return f"it came to hold {limit} of {ending.counted[0]} {place}"
    names, contact = " and ".join(ending.counted), _contact(state, _kinds(state, ending))
    return f"the count of {names} came to {_count(state, ending)} {place}{contact}"


def _kinds(state: GameState, ending: Termination) -> set[str]:
    return {kind for name in ending.counted for kind in state.tables.rules.family(name)}


def _count(state: GameState, ending: Termination) -> int:
    sprites = state.sprites()
    return sum(len(sprites.get(kind, ())) for kind in _kinds(state, ending))


def _holds(state: GameState, ending: Termination) -> bool:
    limit: int = ending.parameters["limit"]
    if ending.condition == "Timeout":
        return state.tick >= limit
    if ending.condition == "ResourceCounter":
        return state.resources.get(ending.counted[0], 0) >= limit
    count = _count(state, ending)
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
