"""How much a request asks for: "at least 3", "a", "more", "no"."""

from math import nextafter
from typing import Literal, NamedTuple

from reasoner.instruction.syntax import Node
from reasoner.instruction.words import Misreading, Phrase

Kind = Literal["", "bounds", "number", "a", "all", "any", "no", "more", "fewer", "so many"]

_KINDS: dict[str, Kind] = {"A": "a", "ALL": "all", "ANY": "any", "NO": "no", "SO_MANY": "so many"}
_KINDS |= {"MORE": "more", "MANY": "more", "HIGH": "more", "FEWER": "fewer", "LOW": "fewer"}
_SIDES = ("LEAST", "OR_MORE", "OVER", "MOST", "OR_LESS", "ONLY", "UNDER", "EXACTLY")
_ROUGHLY, _LEEWAY = ("about", "around", "roughly", "approximately"), 0.1


class Amount(NamedTuple):
    """An amount. A bare "number" stands in `least`: the verb tells whether it is a floor, a ceiling or both."""

    kind: Kind = ""
    least: float | None = None
    most: float | None = None
    preposition: str = ""  # TO, AT or BY
    is_percent: bool = False
    words: Phrase = ()
    unit: Phrase = ()  # the "coins" of "keep the purse over 20 coins"
    is_times: bool = False  # it counts how often something is done
    is_ordinal: bool = False  # "a second ship" counts those that there are already
    side: str = ""  # an "or more" or "at most" that the noun parts from its number

    @property
    def is_level(self) -> bool:
        return self.kind in ("bounds", "number")

    def negated(self) -> "Amount":
        """Return the bound that holds where this one does not: "not under 50" is "at least 50"."""
        if self.least is not None and self.most is not None:
            raise Misreading("say which side of this to keep to", self.words)
        if self.least is None:
            return self._replace(kind="bounds", least=above(self.most or 0.0), most=None)
        return self._replace(kind="bounds", least=None, most=below(self.least))


def above(number: float) -> float:
    """Return the least value that is more than a number. After a whole number comes the next whole one."""
    return number + 1 if number.is_integer() else nextafter(number, float("inf"))


def below(number: float) -> float:
    return -above(-number) + 0.0


def amount_of(node: Node | None) -> Amount:
    """Return what an `amount`, an `extent` or a `measure` says."""
    if node is None:
        return Amount()
    if ordinal := node.one("ORDINAL"):
        return Amount("bounds", ordinal.words[0].number, words=node.words, is_ordinal=True)
    level, unit = node.one("level"), node.one("phrase")
    parts = [*node.parts, *(level.parts if level else ())]
    sides = [part.name for part in parts if part.name in _SIDES]
    if level is None:
        kind: Kind = next((_KINDS[part.name] for part in parts[::-1] if part.name in _KINDS), "")
        return Amount(kind, words=node.words, side="" if kind else "".join(sides))
    preposition = "BY" if level.has("MORE") else next((part.name for part in node.all("TO", "AT", "BY")), "")
    number, *upper = level.numbers
    amount = Amount("number", number, None, preposition, level.has("PERCENT"), node.words, unit.words if unit else ())
    amount = amount._replace(is_times=node.has("TIMES") or level.has("ONCE"))
    if upper and level.has("AND") and not level.has("BETWEEN"):
        raise Misreading('say "between" with two numbers', level.words)
    if upper:
        return amount._replace(kind="bounds", least=min(number, *upper), most=max(number, *upper))
    if len(sides) > 1:
        raise Misreading("there are two comparisons here", node.words)
    is_rough = any(part.words[0].folded in _ROUGHLY for part in parts if part.name == "EXACTLY")
    if is_rough and not amount.is_percent:
        leeway = number * _LEEWAY // 1
        return amount._replace(kind="bounds", least=number - leeway, most=number + leeway)
    return _bounded(amount, sides[0]) if sides else amount


def together(first: Amount, last: Amount) -> Amount:
    """Return what the amounts before and after a noun say together: "3 ships or more", "a crew of 5"."""
    if last.side:
        if first.kind != "number":
            raise Misreading("this needs a number", last.words)
        return _bounded(first, last.side)
    if first.kind and last.kind and (first.is_level or first.kind not in ("all", "any", "a", last.kind)):
        raise Misreading("there are two amounts here", [*first.words, *last.words])
    return last if last.kind else first


def _bounded(amount: Amount, side: str) -> Amount:
    number = amount.least or 0.0
    least = {"LEAST": number, "OR_MORE": number, "EXACTLY": number, "OVER": above(number)}.get(side)
    most = {"MOST": number, "OR_LESS": number, "ONLY": number, "EXACTLY": number, "UNDER": below(number)}.get(side)
    return amount._replace(kind="bounds", least=least, most=most)
