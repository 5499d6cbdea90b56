"""PDDL's settings and players, and which paths are its games."""

import re
from contextlib import suppress
from pathlib import Path

from reasoner.family import Family
from reasoner.players.kinds import EFFORT, POLISH, REFLECTIVE
from reasoner.settings import Setting

_BUNDLED = Path(__file__).with_name("domains")


def defines(file: Path) -> str:
    """Return "domain" or "problem" by how a file begins, or nothing."""
    with suppress(OSError), file.open(encoding="utf-8-sig", errors="replace") as stream:
        found = re.search(r"\(\s*define\s*\(\s*(domain|problem)\b", re.sub(";.*", "", stream.read(50_000)).lower())
        return found[1] if found else ""
    return ""


def locate(path: Path) -> Path | None:
    if path.is_dir():
        domains = [file for file in path.glob("*.pddl") if file.is_file() and defines(file) == "domain"]
        return domains[0] if len(domains) == 1 else None
    return path if path.suffix.lower() == ".pddl" and path.is_file() else None


FAMILY = Family(
    name="pddl",
    summary="a PDDL domain, whose problems are its levels",
    game="gvgp_games.pddl.game:PddlGame",
    bundled={name: _BUNDLED / name / "domain.pddl" for name in ("couriers", "bakery")},
    players=(REFLECTIVE._replace(summary="plans within what the lattice allows", settings=(EFFORT, POLISH)),),
    settings=(Setting("problem", "", "a problem file, in place of the level", is_list=True, is_file=True),),
    locate=locate,
    critic="gvgp_games.pddl.critic:PddlCritic",
    objection="reasoner.goals.plannable:objection",
)
