"""How one state of a game's facts or influences differs from another, and carrying such changes over."""

from collections.abc import Iterable, Sequence
from typing import Any

from msgspec.structs import replace

from reasoner.domain import Fact, Influence, Record

Key = tuple[str, str, str]  # a fact's category, subject and predicate

_LONGEST_VALUE, _MOST_LINES = 60, 3
_NOTABLE = 0.05  # the share by which an influence's magnitude must move to count as changed


class Revision(Record):
    """One difference, in words."""

    subject: str
    text: str

    def __str__(self) -> str:
        return f"{self.subject}: {self.text}"


def say_the_same(old: Sequence[Fact], new: Sequence[Fact]) -> bool:
    """Tell whether two lists of facts differ at most in the files and lines that they cite."""
    return len(old) == len(new) and all(
        (_key(one), _values([one])) == (_key(other), _values([other])) for one, other in zip(old, new, strict=True)
    )


def rule_revisions(old: Sequence[Fact], new: Sequence[Fact]) -> list[Revision]:
    """Return each thing that is new or gone, and each value of another thing that has changed."""
    before, after = _by_key(old), _by_key(new)
    had, has = (dict.fromkeys(key[:2] for key in keys) for keys in (before, after))
    found = [Revision(subject, f"a new {category}") for category, subject in has if (category, subject) not in had]
    found += [
        Revision(subject, f"the {category} is gone") for category, subject in had if (category, subject) not in has
    ]
    for key in after | before:
        was, now = before.get(key, []), after.get(key, [])
        if key[:2] in had and key[:2] in has and _values(was) != _values(now):
            found.append(Revision(key[1], f"{key[2]} {_in_words(was, now)}"))
    if not found and not say_the_same(old, new):
        moved = next(fact for fact, other in zip(new, old, strict=True) if _key(fact) != _key(other))
        found.append(Revision(moved.subject, "stands in another order"))
    return found


def _in_words(was: list[Fact], now: list[Fact]) -> str:
    old, new = (", ".join(str(fact.value) for fact in facts) or "none" for facts in (was, now))
    if max(len(old), len(new)) <= _LONGEST_VALUE:
        return f"{old} to {new}"
    if len(was) == len(now) > 1:  # such as the rows of a level
        changed = [(a, b) for a, b in zip(was, now, strict=True) if a.value != b.value]
        if len(changed) <= _MOST_LINES and all(len(str(b.value)) <= _LONGEST_VALUE for _, b in changed):
            return "; ".join(f'"{a.value}" to "{b.value}" (line {b.source.line})' for a, b in changed) or "has changed"
    old, new = differing_words(old, new)
    return f"{old} to {new}" if max(len(old), len(new)) <= _LONGEST_VALUE else "has changed"


def differing_words(old: str, new: str) -> tuple[str, str]:
    """Return the part in which two texts differ, with two words on either side, in quotes."""
    before, after = old.split(), new.split()
    start = _shared(before, after)
    end = _shared(before[start:][::-1], after[start:][::-1])
    old, new = (
        f'"{"… " * (start > 2)}{" ".join(words[max(start - 2, 0) : len(words) - end + 2])}{" …" * (end > 2)}"'
        for words in (before, after)
    )
    return old, new


def _shared(one: list[str], other: list[str]) -> int:
    """Return how many words two texts begin with alike."""
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def influence_revisions(old: Iterable[Influence], new: Iterable[Influence]) -> list[Revision]:
    """Return the influences that are new, gone, or of a notably different size."""
    before, after = _sizes(old), _sizes(new)
    found = [Revision(words, "new") for words in after if words not in before]
    found += [Revision(words, "gone") for words in before if words not in after]
    for words, sizes in after.items():
        was = before.get(words, sizes)
        gone, come = _unmatched(was, sizes), _unmatched(sizes, was)
        if gone or come:
            old_size, new_size = (", ".join(f"{size:.3g}" for size in some) for some in (gone or was, come or sizes))
            found.append(Revision(words, f"size {old_size} to {new_size}"))
    return found


def _sizes(influences: Iterable[Influence]) -> dict[str, set[float]]:
    """Return the sizes of the influences that read alike. They hold under other conditions, so they do not add up."""
    sizes: dict[str, set[float]] = {}
    for influence in influences:
        sizes.setdefault(str(influence), set()).add(influence.magnitude)
    return sizes


def _unmatched(sizes: set[float], others: set[float]) -> list[float]:
    return sorted(size for size in sizes if all(abs(size - other) > _NOTABLE * max(size, other) for other in others))


def merge(base: Sequence[Fact], changed: Sequence[Fact], new: Sequence[Fact]) -> tuple[tuple[Fact, ...], list[Key]]:
    """Return `new` with the changes that made `changed` of `base`, and the changes that `new` overrules.

    `base` and `new` are two readings of the files. Where the files have changed the same value, they win.
    """
    was, mine, now = _by_key(base), _by_key(changed), _by_key(new)
    gone = {key[:2] for key in was} - {key[:2] for key in now}
    wanted, overruled = {}, []
    for key in mine | was:
        old, own, read = (_values(facts.get(key, [])) for facts in (was, mine, now))
        if own not in (old, read):
            if old == read and key[:2] not in gone:
                wanted[key] = list(mine.get(key, []))
            else:
                overruled.append(key)
    added: dict[tuple[str, str], list[Fact]] = {}
    for key in wanted.keys() - now.keys():
        added[key[:2]] = []
    for fact in changed:
        if _key(fact) in wanted and _key(fact) not in now:
            added[_key(fact)[:2]].append(fact)
    last = {part: at for at, fact in enumerate(new) for part in (_key(fact), _key(fact)[:2])}
    merged: list[Fact] = []
    for at, fact in enumerate(new):
        values = wanted.get(key := _key(fact), [fact])
        taken = values[:] if at == last[key] else values[:1]  # value for value, so that the order stays
        del values[: len(taken)]
        taken += added.pop(key[:2], []) if at == last[key[:2]] else []
        merged += (replace(one, source=fact.source) for one in taken)
    new_things = (fact for fact in changed if _key(fact)[:2] in added and _key(fact) in wanted)
    return (*merged, *new_things), overruled


def _key(fact: Fact) -> Key:
    return fact.category, fact.subject, fact.predicate


def _by_key(facts: Iterable[Fact]) -> dict[Key, list[Fact]]:
    index: dict[Key, list[Fact]] = {}
    for fact in facts:
        index.setdefault(_key(fact), []).append(fact)
    return index


def _values(facts: Iterable[Fact]) -> list[tuple[Any, str]]:
    return [(fact.value, fact.refers_to) for fact in facts]
