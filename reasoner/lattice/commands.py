"""Edits as people give them: a verb and words, with goals by name. Every interface edits through `read_command`."""

import shlex
from collections.abc import Sequence

from kb.errors import InputError, did_you_mean
from reasoner.lattice.edits import Basis, Edit
from reasoner.lattice.naming import read_aim, read_term
from reasoner.lattice.structure import Lattice

USAGE = {
    "top": "GOAL",
    "add": "GOAL [PARENT]",
    "remove": "GOAL...",
    "enable": "GOAL...",
    "disable": "GOAL...",
    "link": "PARENT CHILD",
    "unlink": "PARENT CHILD",
    "priority": "GOAL FACTOR",
    "rename": "GOAL NAME",
    "balance": "GOAL OTHER SHARE",
    "forbid": "ACTION...",
    "allow": "ACTION...",
}

_PLAIN_QUOTES = str.maketrans("“”", '""')


def read_command(words: Sequence[str], basis: Basis, lattice: Lattice) -> list[Edit]:
    """Return the edits that a command such as `["priority", "maximize ship speed", "2"]` means."""
    verb, *rest = words or [""]
    match verb.casefold(), rest:
        case "top", [goal]:
            aim = read_aim(goal, basis.domain)
            return [Edit("top", (aim.term,), aim.kind)]
        case "add", [goal, *parent] if len(parent) <= 1:
            aim = read_aim(goal, basis.domain)
            return [Edit("add", (aim.term, *(lattice.named(name).term for name in parent)), aim.kind)]
        case ("remove" | "enable" | "disable") as verb, [_, *_]:
            return [Edit(verb, (term,)) for term in dict.fromkeys(lattice.named(name).term for name in rest)]
        case ("link" | "unlink") as verb, [parent_name, child]:
            return [Edit(verb, (lattice.named(parent_name).term, lattice.named(child).term))]
        case "priority", [goal, factor]:
            return [Edit("priority", (lattice.named(goal).term,), number=_number(factor))]
        case "rename", [goal, name]:
            return [Edit("rename", (lattice.named(goal).term,), name=name)]
        case "balance", [goal, other, share]:
            return [Edit("balance", (lattice.named(goal).term, lattice.named(other).term), number=_number(share))]
        case ("forbid" | "allow") as verb, [_, *_]:
            domain = basis.domain
            terms = [*(action.term for action in domain.actions), *domain.propositions]
            return [Edit(verb, (read_term(text, terms, domain.me),)) for text in rest]
    if verb.casefold() in USAGE:
        raise InputError(f"write {verb} {USAGE[verb.casefold()]}, with quotes around a name that has spaces")
    raise InputError(f'"{verb}" is not an edit{did_you_mean(verb, USAGE) or "; use " + ", ".join(USAGE)}')


def split_words(command: str) -> list[str]:
    """Return the words of a command as a shell would split them, up to any comment."""
    try:
        return shlex.split(command.translate(_PLAIN_QUOTES) if '"' not in command else command, comments=True)
    except ValueError as error:
        raise InputError(f"cannot read the edit: {str(error).lower()}") from error


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f'"{text}" is not a number') from None
