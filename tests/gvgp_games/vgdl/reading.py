"""A VGDL game's rules without its levels, by the two steps that `VgdlGame` takes."""

from dataclasses import replace

from gvgp_games.vgdl.facts import game_facts
from gvgp_games.vgdl.reader import describe


def parse_game(text, file, dialect=None, tolerate=False):
    facts, notes = game_facts(text, file, dialect, tolerate)
    rules = describe(facts, tolerate)
    return replace(rules, notes=(*notes, *rules.notes))


def read_game(file):
    return parse_game(file.read_text(encoding="utf-8-sig"), file)
