"""What the words of degree and of worth in a statement add up to: "far less useful than", "do not care much about"."""

from reasoner.instruction.amounts import Amount
from reasoner.instruction.clauses import Clause
from reasoner.instruction.priorities import SLIGHT, STEP, Priorities
from reasoner.instruction.syntax import Node
from reasoner.instruction.words import Misreading, text_of
from reasoner.lattice.edits import Edit
from reasoner.lattice.wish import STRONG, USUAL_STRENGTH


def judgement(clause: Clause, priorities: Priorities) -> list[Edit]:
    """Read "A is useless", "A matters twice as much as B" and "the goal is A"."""
    (grade,), sides, negated = clause.statement.all("grade"), clause.requests, clause.is_negative
    if len(sides) == 2:
        return _comparison(clause, grade, priorities)
    is_graded = grade.has("MORE", "FEWER", "NUMBER")
    if grade.has("MATTERS"):
        if negated and len(grade.parts) == 1 and grade.words[0].folded.startswith(("matter", "count")):
            return priorities.switched(clause, is_on=False)
        return priorities.weighed(clause, _factor(grade, negated))
    if grade.words[-1].folded.endswith(("weak", "slow")) and priorities.is_mine(clause):
        raise Misreading("this complains of too little, and not of too much", clause.statement.words)
    if grade.has("GOOD", "BAD") and not grade.has("NUMBER"):
        return priorities.liked(clause, grade.has("GOOD") != (grade.has("FEWER") != negated))
    if grade.has("ALLOWED", "FORBIDDEN") and not is_graded:
        if grade.has("ALLOWED") != negated:
            return priorities.orders.permission(
                clause._replace(frame=clause.frame._replace(negated=False), negated=False)
            )
        return priorities.orders.request(clause._replace(frame=clause.frame._replace(negated=False), negated=True))
    if negated or is_graded:
        raise Misreading("it is unclear what is wanted instead", clause.statement.words)
    if grade.has("GOAL"):
        return priorities.top(clause)
    return priorities.enough(clause) if grade.has("ENOUGH") else priorities.switched(clause, is_on=False)


def focus(clause: Clause, priorities: Priorities) -> list[Edit]:
    """Read "care less about A", "put more effort into A" and "strongly prefer A to B"."""
    statement, sides = clause.statement, clause.requests
    (attention,), extent = statement.all("attention"), statement.one("extent")
    if extent and extent.has("level"):
        raise Misreading("this takes no number", extent.words)
    grade = attention._replace(
        parts=tuple(part for one in statement.all("attention", "extent", "degree") for part in one.parts)
    )
    verb = attention.one("FOCUS", "PREFER", "REFOCUS", "UNFOCUS", "SPEND") or attention
    said = verb.words[0].folded
    if len(sides) == 2:
        rather = statement.all("RATHER", "AS", "THAN")[0].words[0].folded
        if statement.has("degree") and not grade.has("NUMBER", "MORE", "FEWER"):
            raise Misreading("say which of these is preferred", statement.words)
        if rather == "to" and not said.startswith(("prefer", "favo")):
            raise Misreading('say "over" to compare these', statement.words)
        if rather == "before" and not said.startswith(("put", "rank", "prioriti")):
            raise Misreading("this gives an order, and no preference", statement.words)
        times = [part.numbers[0] / ((*part.numbers, 1)[1] or 1) for part in statement.all("times")]
        ordered = sides[:: -1 if grade.has("FEWER", "UNFOCUS") else 1]
        is_replaced = rather == "instead of" and attention.has("PREFER")
        return priorities.preference(clause, ordered, (*times, _strength(grade))[0], is_replaced)
    needs_more = said.startswith(("spend", "think")) and not attention.has("EFFORT") and not grade.has("MORE", "FEWER")
    if attention.has("PREFER") or needs_more or (said.startswith(("spend", "think")) and not attention.has("ON", "TO")):
        raise Misreading("say what this is preferred to", statement.words)
    is_indifferent = clause.is_negative and len(grade.parts) <= 2 and said.startswith(("car", "worr"))
    if is_indifferent and clause.is_plain and not grade.has("MANY", "SO_MANY", "AS", "HIGH"):
        return priorities.switched(clause, is_on=False)
    return priorities.weighed(clause, _factor(grade, clause.is_negative))


def preference(clause: Clause, priorities: Priorities) -> list[Edit]:
    """Read "A over B", "A instead of B", "instead of B, A" and "more A than B"."""
    statement = clause.statement
    sides = clause.requests[:: -1 if statement.parts[0].name == "IN_PLACE_OF" else 1]
    if word := statement.one("IN_PLACE_OF"):
        return priorities.preference(clause, sides, STRONG, word.words[0].folded in ("instead of", "in place of"))
    if statement.has("THAN"):
        first = sides[0]
        amounts = [amount for amount in (first.extent, *(noun.amount for noun in first.objects)) if amount.kind]
        if len(amounts) != 1 or text_of(amounts[0].words[-1:]).casefold() not in (
            "more",
            "more often",
            "less",
            "less often",
            "fewer",
        ):
            raise Misreading('say "more" or "less" before "than"', statement.words)
        objects = tuple(noun._replace(amount=Amount()) for noun in first.objects)
        second = sides[1] if sides[1].verb.kind else sides[1]._replace(verb=first.verb)
        sides = [first._replace(extent=Amount(), objects=objects), second][:: 1 if amounts[0].kind == "more" else -1]
    return priorities.preference(clause, sides, USUAL_STRENGTH)


def _comparison(clause: Clause, grade: Node, priorities: Priorities) -> list[Edit]:
    """Read "A is more useful than B". To be "not as" useful is to be less so."""
    is_comparative = grade.has("MORE", "FEWER") or grade.words[-1].folded in ("better", "worse")
    is_equal = not is_comparative and not grade.has("NUMBER")
    if not grade.has("MATTERS", "GOOD", "BAD") or is_equal != clause.is_negative:
        raise Misreading("say which of these is preferred", clause.statement.words)
    is_reversed = (grade.has("FEWER") != grade.has("BAD")) != is_equal
    affirmed = clause._replace(frame=clause.frame._replace(negated=False))
    return priorities.preference(affirmed, clause.requests[:: -1 if is_reversed else 1], _strength(grade))


def _strength(grade: Node) -> float:
    numbers = [part.numbers[0] for part in grade.all("NUMBER")]
    return (*numbers, STRONG if grade.has("STRONGLY") else SLIGHT if grade.has("SLIGHTLY") else USUAL_STRENGTH)[0]


def _factor(grade: Node, negated: bool) -> float | None:
    """Return by how much a thing is to count more or less; None if it is simply to count much."""
    is_less = grade.has("FEWER", "UNFOCUS", "LOW")
    if negated and (is_less or grade.has("NUMBER")):
        raise Misreading("it is unclear what is wanted instead", grade.words)
    if grade.has("NUMBER"):
        return 1 / (_strength(grade) or 1) if is_less else _strength(grade)
    if is_less or negated or any(word.folded.startswith("too") for word in grade.words):
        return 1 / STEP
    return STEP if grade.has("REFOCUS", "SLIGHTLY") or (grade.has("MORE") and grade.has("MATTERS")) else None
