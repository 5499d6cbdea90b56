"""The layer over numba. Each test compiles a few lines in a process of its own."""

import os
import subprocess
import sys

import pytest

CALLER = """
from reasoner.jit import kernel
from sums.callee import step
from . import near
import far

@kernel
def twice(x):
    return step(step(x)) + near.A + far.B
"""
CALLEE = "from reasoner.jit import inner\nfrom .base import C\n\n@inner\ndef step(x):\n    return x + C\n"

STRUCTS = """
from __future__ import annotations
import numpy as np
from reasoner.jit import kernel
from reasoner.native.linking import address_of, run_at
from reasoner.native.structs import Int32, Link, Struct, routine, viewer

class Node(Struct):
    value: Int32
    next: Link[Node]

node_at = viewer(Node)

@routine
def poke(node: Node, how: int) -> None:
    if how == 9:
        raise ValueError("nine")
    (node.next if how == 8 else node[how]).value = 1

@kernel
def callee(memory, how):
    poke(node_at(memory, 0), how)

@kernel
def caller(address, memory, how):
    run_at(address, (memory, how))

memory = np.zeros(16, np.uint8)
for how in HOWS:
    try:
        print(caller(address_of(callee, memory, 0), memory, how))
    except Exception as error:
        print(type(error).__name__)
"""

UNTOUCHED = """
import gc, numba, numba.core.boxing
from numba.core import pythonapi, types
from numba.np import numpy_support

def seen():
    hooks = numpy_support.from_struct_dtype, pythonapi._unboxers.lookup(types.Record), vars(numba.config).copy()
    library = numba.njit("int64(int64)")(lambda x: x).overloads.popitem()[1].library
    return hasattr(types.boolean, "bitwidth"), hooks, type(library), numba.typeof((1, 2.0)), gc.isenabled()

before = seen()
import freeciv_lite.sim.simulation, gvgp_games.vgdl.state, reasoner.players.search
print(seen() == before)
"""


@pytest.fixture
def run(tmp_path):
    def run(script, **variables):
        (tmp_path / "script.py").write_text(script)
        environment = os.environ | {"NUMBA_BOUNDSCHECK": "0"} | variables
        return (
            subprocess.check_output([sys.executable, "-B", "script.py"], cwd=tmp_path, env=environment).decode().split()
        )

    return run


def test_the_cache_is_used_until_any_import_changes(run, tmp_path):
    script = "from sums.caller import twice; print(twice(0), len(twice.stats.cache_hits))"
    (tmp_path / "sums").mkdir()
    files = {"sums/caller": CALLER, "sums/callee": CALLEE, "sums/base": "C = 1", "sums/near": "A = 0", "far": "B = 0"}
    for name, text in files.items():
        (tmp_path / f"{name}.py").write_text(text)
    assert [run(script), run(script)] == [["2", "0"], ["2", "1"]]
    for name, text, result in [("sums/base", "C = 5", "10"), ("sums/near", "A = 1", "11"), ("far", "B = 1", "12")]:
        (tmp_path / f"{name}.py").write_text(text)
        assert run(script) == [result, "0"]


def test_with_nowhere_to_keep_a_cache_a_kernel_still_runs(run, tmp_path):
    (tmp_path / "__pycache__").touch()  # no folder can be made in place of a file
    script = "from reasoner.jit import kernel\n@kernel\ndef one():\n    return 1\nprint(one())"
    assert run(script, HOME=str(tmp_path / "__pycache__"), XDG_CACHE_HOME=str(tmp_path / "__pycache__")) == ["1"]


def test_an_exception_passes_through_routines_and_calls_by_address(run):
    assert run(STRUCTS.replace("HOWS", "1, 9")) == ["None", "ValueError"]


def test_the_checked_mode_stops_a_bad_index_and_a_link_to_nowhere(run):
    assert run(STRUCTS.replace("HOWS", "1, 2, -1, 8"), NUMBA_BOUNDSCHECK="1") == ["None", *["IndexError"] * 3]


def test_importing_the_engines_leaves_numba_as_it_was(run):
    assert run(UNTOUCHED) == ["True"]


def test_threads_that_make_a_kernels_first_call_together_all_get_its_answer(run):
    script = """
from concurrent.futures import ThreadPoolExecutor
import numba
from reasoner.native.linking import once

print(*ThreadPoolExecutor(3).map(once(numba.njit(lambda x: 2 * x)), [1, 2, 3]))
"""
    assert run(script) == ["2", "4", "6"]


def test_a_tuple_passed_by_reference_is_read_and_its_arrays_are_written(run):
    script = """
from typing import NamedTuple
import numpy as np
from reasoner.jit import by_reference, inner, kernel

@by_reference
class Pair(NamedTuple):
    left: np.ndarray
    right: np.ndarray

@by_reference
class Whole(NamedTuple):
    pair: Pair
    factor: float
    adds: bool

@inner
def mix(pair, factor):
    pair.left[0] += factor * pair.right[0]

@kernel
def step(whole):
    for _ in range(2 * whole.adds):
        mix(whole.pair, whole.factor)
    return whole.pair.left[0]

left = np.zeros(1)
print(step(Whole(Pair(left, np.ones(1)), 3.0, True)), step(Whole(Pair(left, left), 2.0, True)), *left)
print(type(step.signatures[0][0]).__name__, len(step.stats.cache_hits))
"""
    assert [run(script), run(script)] == [["6.0", "54.0", "54.0", "Reference", hits] for hits in "01"]


def test_a_kernels_arithmetic_is_that_of_plain_numba(run):
    script = """
import math
import numba
import numpy as np
from reasoner.jit import kernel

def mixed(whole, small, real, flag):
    whole += flag
    picked = min(whole, small), max(small, real, 0), min(real, 1.5), max(1.5, real), max(flag, False), min((whole, 4))
    cut = int(small), int(flag), int(whole / 2), int(np.float32(2.5))
    return picked, cut, (whole // 2, whole % 3, whole**2, small << 2, real * small, real < whole, whole in (-7, 3))

ours, plain = kernel(mixed), numba.njit(mixed)
for arguments in [(-7, np.int16(3), 2.5, False), (2**31, np.int16(-3), math.nan, True)]:
    print(repr(ours(*arguments)) == repr(plain(*arguments)))
print(ours.nopython_signatures == plain.nopython_signatures)
"""
    assert run(script) == ["True"] * 3


def test_a_kernel_finds_the_elements_that_numpy_does(run):
    script = """
import numpy as np
from reasoner.jit import kernel

def moved(grid, row, column):
    grid[row, column] = grid[-1, np.uint8(1)] + grid[row][0] + 0.5
    return grid[row, column]

whole = np.arange(24, dtype=np.int16).reshape(4, 6)
for view in (lambda one: one, lambda one: one.T, lambda one: one[::2, 1::2]):
    ours, plain = whole.copy(), whole.copy()
    print(kernel(moved)(view(ours), np.int8(-2), 2) == moved(view(plain), -2, 2) and (ours == plain).all())
"""
    assert run(script) == ["True"] * 3
