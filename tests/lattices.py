"""Lattices for tests that play or edit without a knowledge base."""

from functools import cache
from types import SimpleNamespace

from freeciv_lite.game import Freeciv
from reasoner.game import Study
from reasoner.lattice.commands import read_command
from reasoner.lattice.compile import compile_lattice
from reasoner.lattice.edits import apply


@cache
def learned(folder):
    """Return a Freeciv ruleset's game, domain, model and lattice."""
    game = Freeciv(folder, {})
    model = game.learn(Study({"experiments": 0}, lambda *_: None))
    return SimpleNamespace(game=game, domain=game.domain, model=model, lattice=compile_lattice(game.domain, model))


def edited(basis, *commands):
    """Return a lattice after some commands of `goals`, each a list of words."""
    lattice = basis.lattice
    for words in commands:
        for edit in read_command(words, basis, lattice):
            lattice = apply(basis, lattice, edit)
    return lattice
