"""Compiling each function once. numba would compile a callee for each width of integer, and again in each caller."""

from collections.abc import Callable
from typing import Any

import numba
from numba.core import cgutils, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin

from reasoner.native.pipeline import Pipeline


def address_of(function: Any, *arguments: Any) -> int:
    """Return where a kernel's machine code lies in this process, compiling it for these arguments if need be."""
    if not function.overloads:
        function.compile(tuple(map(function.typeof_pyval, arguments)))
    (compiled,) = function.overloads.values()
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


def _caller(result: Any) -> Any:
    def call(_: Any, address: Any, arguments: Any) -> Any:
        def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            convention, kinds = context.call_conv, tuple(arguments)
            callee = builder.inttoptr(values[0], convention.get_function_type(result, kinds).as_pointer())
            unpacked = [builder.extract_value(values[1], place) for place in range(len(kinds))]
            status, value = convention.call_function(builder, callee, result, kinds, unpacked)
            with cgutils.if_unlikely(builder, status.is_error):
                convention.return_status_propagate(builder, status)
            return context.get_dummy_value() if result is types.none else value

        return result(types.int64, arguments), emit

    return intrinsic(call)


# In compiled code, `call_at(address, (a, b))` calls the kernel at an address with exactly the types that it takes.
call_at: Any = _caller(types.int64)  # one that returns a whole number
run_at: Any = _caller(types.none)  # one that returns nothing


class _WithoutMachineCode(Pipeline):
    def define_pipelines(self) -> Any:
        self.state.flags.no_compile = True
        return super().define_pipelines()


def for_linking(function: Any, **options: Any) -> Any:
    """Return a dispatcher that stops at LLVM's code: only the kernels that call it optimise and assemble that."""
    if numba.config.DISABLE_JIT:
        return function
    options |= {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    dispatcher: Any = numba.njit(function, pipeline_class=_WithoutMachineCode, error_model="numpy", **options)
    lower = dispatcher._compiler.compile

    def compile_for_linking(arguments: Any, result: Any) -> Any:
        compiled = lower(arguments, result)
        library = compiled.library
        library._optimize_final_module = lambda: None
        library._finalize_final_module = lambda: setattr(library, "_finalized", True)
        entry = object().__sizeof__  # never called: numba wants some built-in method to file the function under
        compiled.target_context.insert_user_function(entry, compiled.fndesc, [library])
        return compiled._replace(entry_point=entry)

    dispatcher._compiler.compile = compile_for_linking
    return dispatcher


def forward(declared: Any, choose: Callable[[Any], Any]) -> None:
    """Compile a call of `declared` as one of the function that `choose` gives for the type of the first argument.

    numba's `overload` would put a function in between, and optimise and assemble all that it calls once more.
    """

    class Forwarding(AbstractTemplate):
        key = staticmethod(declared)

        def generic(self, arguments: Any, keywords: Any) -> Any:
            return self.context.resolve_value_type(choose(arguments[0])).get_call_type(self.context, arguments, {})

    infer_global(declared, types.Function(Forwarding))

    @lower_builtin(declared, types.VarArg(types.Any))
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        callee = context.typing_context.resolve_value_type(choose(signature.args[0]))
        return context.get_function(callee, signature)(builder, values)


def once(dispatcher: Any) -> Any:
    """Make a dispatcher compile for its first call alone, with every whole number taken as an int64."""
    compile_for = dispatcher.compile

    @global_compiler_lock
    def compile_widened(signature: tuple[Any, ...]) -> Any:
        widened = tuple(map(_widened, signature))
        if widened in dispatcher.overloads:  # another thread compiled it while this one waited for the lock
            return dispatcher.overloads[widened].entry_point
        entry = compile_for(widened)
        dispatcher.disable_compile()
        return entry

    dispatcher.compile = compile_widened
    return dispatcher


def _widened(kind: Any) -> Any:
    if isinstance(kind, types.Array) and kind.dtype == types.int64:
        return types.Array(types.int64, kind.ndim, "A")
    return types.int64 if isinstance(kind, types.Integer | types.IntEnumMember) else types.unliteral(kind)
