"""Typing and lowering arithmetic on plain numbers, without asking numba the same question twice.

For each `a + b` numba tries every template of `+`, NumPy's among them, in each round of inference and again when it
lowers. For each `min`, `max` and `int` it compiles a function.
"""

import operator
from functools import cache
from typing import Any

from numba.core import types, typing, utils
from numba.core.compiler_machinery import register_pass
from numba.core.typed_passes import BaseNativeLowering

from reasoner.native.indexing import IndexingLower

_OPERATORS = set(utils.OPERATORS_TO_BUILTINS) - {operator.pow, operator.ipow}  # a constant power has code of its own
_REPLACES = {min: operator.lt, max: operator.gt}  # when a later argument takes the place of the best so far
_SIGNATURES: dict[tuple[Any, ...], Any] = {}


class Typing:
    """Stands in for numba's typing context while one of our functions is compiled."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        if not keywords and (result := _builtin_result(self._context, function, arguments)):
            return typing.signature(result, *arguments)
        if isinstance(function, types.Dispatcher):  # or it would be compiled once more for each constant
            arguments = tuple(map(types.unliteral, arguments))
        if keywords:
            return self._context.resolve_function_type(function, arguments, keywords)
        if not _SIGNATURES.get(question := (function, *arguments)):
            _SIGNATURES[question] = self._context.resolve_function_type(function, arguments, keywords)
        return _SIGNATURES[question]


class _Lower(IndexingLower):
    def lower_binop(self, result: Any, expression: Any, function: Any) -> Any:
        signature = self.fndesc.calltypes[expression]
        if function not in _OPERATORS or not _are_numbers(signature.args):
            return super().lower_binop(result, expression, function)
        operands = map(self._read_as, (expression.lhs, expression.rhs), signature.args)
        return self.context.cast(
            self.builder, self._apply(function, signature, *operands), signature.return_type, result
        )

    def lower_call(self, result: Any, expression: Any) -> Any:
        function, arguments = self.typeof(expression.func.name), [self.typeof(one.name) for one in expression.args]
        is_plain = not expression.kws and not expression.vararg
        if not is_plain or not (kind := _builtin_result(self.context.typing_context, function, arguments)):
            return super().lower_call(result, expression)
        best, *others = (self._read_as(one, kind) for one in expression.args)
        for other in others:
            replaces = self._apply(_REPLACES[function.typing_key], types.boolean(kind, kind), other, best)
            best = self.builder.select(replaces, other, best)
        return self.context.cast(self.builder, best, kind, result)

    def _read_as(self, variable: Any, kind: Any) -> Any:
        return self.context.cast(self.builder, self.loadvar(variable.name), self.typeof(variable.name), kind)

    def _apply(self, function: Any, signature: Any, *operands: Any) -> Any:
        typed = _typed(self.context.typing_context, function, signature.args)
        return self.context.get_function(*typed)(self.builder, operands)


@register_pass(mutates_CFG=True, analysis_only=False)
class Lowering(BaseNativeLowering):
    _name = "goalwright_lowering"
    lowering_class = _Lower


@cache
def _typed(context: Any, function: Any, arguments: tuple[Any, ...]) -> tuple[Any, Any]:
    kind = context.resolve_value_type(function)
    return kind, kind.get_call_type(context, arguments, {})


def _are_numbers(kinds: Any) -> bool:
    return all(isinstance(kind, types.Integer | types.Float | types.Boolean) for kind in kinds)


def _builtin_result(context: Any, function: Any, arguments: Any) -> Any:
    """Return the type of `min`, `max` or `int` of plain numbers, or None for any other call."""
    builtin = getattr(function, "typing_key", None)
    if builtin is int and len(arguments) == 1 and _are_numbers(arguments):
        return types.unliteral(arguments[0]) if isinstance(arguments[0], types.Integer) else types.intp
    if builtin in _REPLACES and len(arguments) > 1 and _are_numbers(arguments):
        return context.unify_types(*map(types.unliteral, arguments))
    return None
