"""How much a request asks for: "at least 3", "a", "more", "no"."""

from collections.abc import Sequence
from math import nextafter
from typing import Literal, NamedTuple

from reasoner.instruction.syntax import Node
from reasoner.instruction.words import Misreading, Word

Kind = Literal["", "bounds", "number", "a", "all", "any", "no", "more", "fewer", "so many"]

_KINDS: dict[str, Kind] = {"A": "a", "ALL": "all", "ANY": "any", "NO": "no", "SO_MANY": "so many"}
_KINDS |= {"MORE": "more", "MANY": "more", "HIGH": "more", "FEWER": "fewer", "LOW": "fewer"}


class Amount(NamedTuple):
    """An amount. A bare "number" stands in `least`: the verb tells whether it is a floor, a ceiling or both."""

    kind: Kind = ""
    least: float | None = None
    most: float | None = None
    preposition: str = ""  # TO, AT or BY
    is_percent: bool = False
    words: Sequence[Word] = ()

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


def amount_of(*nodes: Node | None) -> Amount:
    """Return what the `amount` before a noun and the `extent` after it say together."""
    first, last = (*nodes, None, None)[:2]
    if last := next((node for node in (first, last) if node and node.has("OR_MORE", "OR_LESS")), None):
        number = _amount(first) if first else Amount()  # the noun stands between them: "3 ships or more"
        if number.kind != "number":
            raise Misreading("this needs a number", last.words)
        bounds = {"least": None, "most": number.least} if last.has("OR_LESS") else {}
        return number._replace(kind="bounds", **bounds)  # type: ignore[arg-type]
    amounts = [amount for node in nodes if node and (amount := _amount(node)).kind]
    if len(amounts) > 1 and amounts[0].kind in ("all", "any", "a", amounts[1].kind) and not amounts[0].is_level:
        return amounts[1]
    if len(amounts) > 1:
        raise Misreading("there are two amounts here", [*amounts[0].words, *amounts[1].words])
    return amounts[0] if amounts else Amount()


def _amount(node: Node) -> Amount:
    level = node.one("level")
    if level is None:
        return Amount(
            next((_KINDS[part.name] for part in node.parts[::-1] if part.name in _KINDS), ""), words=node.words
        )
    preposition = next((part.name for part in node.all("TO", "AT", "BY")), "")
    number, *upper = level.numbers
    amount = Amount("bounds", number, None, preposition, level.has("PERCENT"), node.words)
    if upper:
        return amount._replace(least=min(number, *upper), most=max(number, *upper))
    sides = [part.name for part in level.parts if part.name not in ("NUMBER", "PERCENT", "MORE")]
    if len(sides) > 1:
        raise Misreading("there are two comparisons here", level.words)
    if level.has("MORE"):
        amount = amount._replace(preposition="BY")
    if node.name == "extent" and level.words[0].text.casefold() == "up to":  # "get the crew up to 5"
        sides = []
    match sides:
        case ["LEAST" | "OR_MORE"]:
            return amount
        case ["OVER"]:
            return amount._replace(least=above(number))
        case ["MOST" | "OR_LESS" | "ONLY"]:
            return amount._replace(least=None, most=number)
        case ["UNDER"]:
            return amount._replace(least=None, most=below(number))
        case ["EXACTLY"]:
            return amount._replace(most=number)
    return amount._replace(kind="number")
