"""Why something cannot happen in a level's relaxation, in words and with the line at fault."""

import numpy as np

from gvgp_games.vgdl.analysis import makes
from gvgp_games.vgdl.description import EOS, TIME, Description, Interaction, Termination
from gvgp_games.vgdl.ontology import MAX_TICKS
from gvgp_games.vgdl.review.relaxation import Relaxation, creates, needed, removes
from reasoner.domain import Source


def words(*pairs: Interaction) -> str:
    """Return a line of the InteractionSet, given some of its pairs."""
    return f"{pairs[0].first} {' '.join(one.second for one in pairs)} > {pairs[0].effect}"


def at(rules: Description, line: int | None, text: str) -> Source:
    return Source("rule", text, rules.file.name, line or 1)


def _after(text: str, cause: Source) -> Source:
    return Source(cause.kind, f"{text}: {cause.text}", cause.file, cause.line)


def why_endless(relaxed: Relaxation, ending: Termination) -> Source:
    """Say why a termination can never hold."""
    rules, limit = relaxed.rules, ending.parameters["limit"]
    if ending.condition == "Timeout":
        if sooner := relaxed.sooner_timeout(ending):
            return at(rules, ending.line, f"the Timeout of line {sooner.line} ends every game before it")
        return at(rules, ending.line, f"every game ends by tick {MAX_TICKS}, before {limit}")
    (fewest, most), names = relaxed.bounds(ending), " and ".join(ending.counted)
    if most < limit and ending.condition != "SpriteCounter":
        return at(rules, ending.line, f"the count of {names} must reach {limit}, but is never over {most}")
    kind = next((kind for kind in relaxed.counted(ending) if relaxed.lasting(kind).any()), None)
    if kind is None:
        return at(rules, ending.line, f"no count can be {limit}")
    start = f"the count of {names} must fall to {limit}, but is never under {fewest}"
    removers = [
        rule
        for rule in rules.interactions
        if any(kind in rules.family(name) for some in removes(rule) for name in some)
    ]
    if not removers:
        return at(rules, ending.line, f"{start}: no rule removes {kind}")
    rule = next((one for one in removers if rules.interactions.index(one) in relaxed.fired), removers[0])
    start += f": removing {kind} takes {_cited(rule)}"
    if rules.interactions.index(rule) not in relaxed.fired:
        return _after(f"{start}, which never fires", why_idle(relaxed, rule))
    row, column = np.argwhere(relaxed.lasting(kind))[0] - 1
    return relaxed.row(row, f"{start}, which cannot happen to the {kind} at column {column}, row {row}")


def why_idle(relaxed: Relaxation, rule: Interaction, passed: tuple[str, ...] = ()) -> Source:
    """Say why a rule never fires."""
    rules, names = relaxed.rules, [name for name in (rule.first, rule.second) if name not in (EOS, TIME)]
    for name in names:
        if not relaxed.present(name):
            return why_absent(relaxed, name, passed)
    if relaxed.contact(rule).any() and (need := needed(rule)):
        (resource, amount), cap = need, rules.resource_limits[need[0]]
        if cap < amount:
            line = rules.sprites[resource].line if resource in rules.sprites else rule.line
            return at(rules, line, f"it needs {amount} of {resource}, whose limit is {cap}")
        return at(rules, rule.line, f"it needs {amount} of {resource}, and only {relaxed.most(resource):g} can be had")
    if rule.second == EOS:
        return at(rules, rule.line, f"{rule.first} cannot get to the edge")
    if stop := relaxed.stopped_by(rule):
        return at(rules, stop.line, f"{_cited(stop)} runs first, and keeps them apart")
    text = f"{rule.first} and {rule.second} can never meet"
    for kind in sorted(
        (kind for name in names for kind in relaxed.present(name)), key=lambda k: k not in relaxed.still
    ):
        for row, column in np.argwhere(relaxed.placed[kind])[:1] - 1:
            return relaxed.row(row, f"{text} (there is {kind} at column {column}, row {row})")
    return at(rules, rule.line, text)


def why_absent(relaxed: Relaxation, name: str, passed: tuple[str, ...] = ()) -> Source:
    """Say why there is never a sprite of a type."""
    rules = relaxed.rules
    kinds, line, never = set(rules.family(name)), rules.sprites[name].line, f"there is never any {name}"
    if name in passed:
        return at(rules, line, never)
    for rule in rules.interactions:
        if kinds.intersection(creates(rules, rule)) and rules.interactions.index(rule) not in relaxed.fired:
            return _after(f"{never}, as {_cited(rule)} never fires", why_idle(relaxed, rule, (*passed, name)))
    for sprite in rules.sprites.values():
        if sprite.is_leaf and kinds.intersection(makes(sprite)):
            return _after(f"{never}, which {sprite.name} makes", why_absent(relaxed, sprite.name, (*passed, name)))
    return at(rules, line, f"no {name} is placed, and nothing makes one")


def _cited(rule: Interaction) -> str:
    return f'"{words(rule)}" (line {rule.line})'
