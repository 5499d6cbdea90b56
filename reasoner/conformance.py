"""Checking that a game keeps the protocol, by reading its domain and playing it at random."""

import pickle
import re
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from kb.errors import InputError
from reasoner.board import BARE, Board
from reasoner.capabilities import Copyable, offered
from reasoner.domain import Domain, Term
from reasoner.episode import PlayerSpec, retrace, seat, turns
from reasoner.game import Game, Match
from reasoner.lattice.structure import Lattice
from reasoner.players.legal import Legal
from reasoner.sample import Action, Sample
from reasoner.settings import Settings
from reasoner.storage.encoding import encode

TURNS = 30
SEED = 7

_LEGAL = PlayerSpec(Legal, None, {})


def faults(game: Game, settings: Settings) -> list[str]:
    """Return what a game gets wrong, each fault once."""
    found = dict.fromkeys(_domain_faults(game.domain))
    try:
        for fault in () if found else _play_faults(game, settings):
            found[fault] = None
    except InputError:
        raise
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        found[f"{place.filename}:{place.lineno}: {place.name} raised {error!r}"] = None
    return list(found)


def aimlessness(game: Game, lattice: Lattice) -> list[str]:
    """Return the fault that no action serves any goal of a game's learned lattice, if so."""
    if any(goal.means for goal in lattice.goals):
        return []
    return [f'no action serves any goal: none was seen to bear on "{game.domain.tops[0].term}", however indirectly']


def _fork_faults(match: Match) -> Iterator[str]:
    """Play a copy to its end, twice with the same chance."""
    before, ends = _visible(match), []
    for _ in range(2 if (copyable := offered(match, Copyable)) else 0):
        assert copyable
        copy = copyable.fork(np.random.default_rng(SEED))
        if _visible(copy) != before:
            yield "a fork does not show the same state as its match"
        list(islice(turns(seat(copy, SEED, _LEGAL, _LEGAL)), TURNS))
        ends.append(_visible(copy))
        if _visible(match) != before:
            yield "playing a fork changed its match; copy all that changes"
            return
    if ends[:1] != ends[1:]:
        yield "two forks with the same generator went differently; draw a fork's chance from that alone"


def _domain_faults(domain: Domain) -> Iterator[str]:
    sampled = [*domain.quantities, *domain.propositions]
    actions = [action.term for action in domain.actions]
    for text, count in Counter(map(str, sampled + actions)).items():
        if count > 1:
            yield f'the domain declares "{text}" {count} times; goals and actions are named by their terms'
    if not domain.tops:
        yield "the domain has no top goal"
    conditions = [one for action in domain.actions for one in action.preconditions]
    used: dict[str, list[Term]] = {
        "a top goal": [top.term for top in domain.tops],
        "a condition": [term for one in conditions for term in one.terms],
        "a cost": [stock for action in domain.actions for stock, _ in action.costs],
        "a stated influence": [term for one in domain.stated for term in (one.cause, one.effect)],
    }
    declared = {*sampled, *actions}
    for use, terms in used.items():
        yield from (f'{use} uses "{term}", which the domain does not declare' for term in terms if term not in declared)
    relations = {"", *(relation.name for relation in domain.relations)}
    for influence in domain.stated:
        if influence.relation not in relations:
            yield f'"{influence}" is joined by "{influence.relation}", which is not a relation of the domain'
        if influence.sign not in (-1, 1) or influence.magnitude < 0:
            yield f'"{influence}" needs a sign of 1 or -1, and a magnitude that is not negative'


def _play_faults(game: Game, settings: Settings) -> Iterator[str]:
    for file in game.rules.files:
        if not (Path(file).is_absolute() and Path(file).is_file()):
            yield f'Rules.files has "{file}", which is not the absolute path of a file'
    level = game.levels[0]
    with closing(game.start(level, SEED, TURNS, settings)) as match:
        players, seen = seat(match, SEED, _LEGAL, _LEGAL), [_visible(match)]
        held = match.sample()
        before = encode(held)
        for step, _ in enumerate(turns(players)):
            if step > TURNS:
                yield f"the game goes on past its limit of {TURNS} turns"
                return
            yield from _match_faults(match)
        seen.append(_visible(match))
        if encode(held) != before:
            yield "playing on changed an earlier sample; return copies of the arrays"
        if match.outcome not in ("win", "loss", "tie"):
            yield f'the outcome is "win", "loss" or "tie", not {match.outcome!r}'
        encode([match.stats(), match.state()])
    if match.replayable:
        with closing(pickle.loads(pickle.dumps(game)).start(level, SEED, TURNS, settings)) as again:
            visible = [_visible(one) for one in retrace(again, [player.match.history for player in players])]
        if [visible[0], visible[-1]] != seen:
            yield "the same seed and actions gave another episode; draw all chance from the seed, and share no state"
    with closing(game.start(level, SEED, TURNS, settings)) as match:
        yield from _fork_faults(match)
    with closing(game.start(level, SEED, TURNS, settings)) as match:
        yield from _option_faults(match)


def _visible(match: Match) -> Any:
    return match.turn, match.score, match.outcome, encode(match.sample()), encode(match.board())


def _match_faults(match: Match) -> Iterator[str]:
    yield from _sample_faults(match.sample(), match.domain)
    yield from _board_faults(match.board())
    for event in match.events():
        if event.name not in match.domain.events:
            yield f'the event "{event.name}" is not declared'


def _option_faults(match: Match) -> Iterator[str]:
    """Try a random option of every actor at every turn."""
    rng = np.random.default_rng(SEED)
    while match.outcome is None:
        for actor in match.actors():
            types, targets = match.options(actor)
            for choice in rng.permutation(len(types))[:1]:
                action = Action(int(types[choice]), actor, int(targets[choice]))
                term = match.domain.actions[action.type].term
                if term.entity != actor.type:
                    yield f'"{term}" is offered to a {actor.type}'
                if not match.describe(action).startswith(term.phrase):
                    yield f'the description of "{term}" does not start with "{term.phrase}"'
                if not match.act(action):
                    yield f'"{term}" is among the options, but `perform` refuses it'
        match.advance()


def _sample_faults(sample: Sample, domain: Domain) -> Iterator[str]:
    for entity in dict.fromkeys(term.entity for term in domain.quantities + domain.propositions):
        if entity not in sample.tables:
            yield f'a sample has no table for "{entity}"'
            continue
        ids, values = sample.tables[entity]
        if values.shape != (shape := (len(ids), len(domain.terms_of(entity)))):
            yield f'the sample of "{entity}" has the shape {values.shape}, not {shape}: a row an id, a column a term'
        if not np.isfinite(values).all():
            yield f'the sample of "{entity}" has a value that is not finite'
        if (np.diff(ids) <= 0).any():
            yield f'the ids of "{entity}" are not ascending'
    for relation in domain.relations:
        sizes = [
            len(sample.tables[end].ids) if end in sample.tables else 0 for end in (relation.subject, relation.object)
        ]
        pairs = sample.relations.get(relation.name)
        if pairs is None or (len(pairs) and ((pairs < 0) | (pairs >= sizes)).any()):
            yield f'a sample needs the relation "{relation.name}", as pairs of rows of its tables'


def _board_faults(board: Board) -> Iterator[str]:
    if {len(board.ground), len(board.heat)} - {0, board.width * board.height}:
        yield "a board's ground and heat have one entry a cell, or none"
    looks = {*board.ground} - {BARE} | {mark.look for mark in board.marks}
    if not looks <= set(range(len(board.looks))):
        yield "a board uses a look that it does not list"
    for look in board.looks:
        if not re.fullmatch("#[0-9a-fA-F]{6}", look.colour):
            yield f'the colour of "{look.name}" is not of the form #rrggbb'
