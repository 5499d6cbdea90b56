"""How the simulator's kernels are compiled: each once, whatever kinds of whole number it is called with.

This is also the one place that adjusts numba, so that it handles large nested records and compiles them in time.
"""

import gc
from functools import cache
from typing import Any

import numba
from numba.core import boxing, cgutils, pythonapi, types  # noqa: F401  # boxing must register its unboxers first
from numba.core.compiler import Compiler
from numba.extending import NativeValue, intrinsic
from numba.np import numpy_support

from reasoner import jit
from reasoner.jit import Function

# numba lays out an array inside a record by its elements' bit width, which its booleans (a byte each) fail to state.
types.Boolean.bitwidth = 8

# numba would work out the type of every record anew for each kernel that it loads. NumPy's equality ignores alignment.
_record_type = cache(lambda dtype, is_aligned, of_dtype=numpy_support.from_struct_dtype: of_dtype(dtype))
numpy_support.from_struct_dtype = lambda dtype: _record_type(dtype, dtype.isalignedstruct)

_RECORD_DATA = object.__basicsize__ + tuple.__itemsize__  # NumPy's PyVoidScalarObject.obval, after the header and size


def _unbox_record(kind: Any, record: Any, unboxer: Any) -> Any:
    """Read a record's address. numba would ask for its buffer, for which NumPy describes every field: 40 µs a call."""
    field = cgutils.pointer_add(
        unboxer.builder, record, _RECORD_DATA, unboxer.context.get_value_type(kind).as_pointer()
    )
    return NativeValue(unboxer.builder.load(field))


pythonapi._unboxers.functions[types.Record] = _unbox_record


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. Arrays of numbers must be of int64."""
    return _once(jit.kernel(function))


def inner(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return _once(_for_linking(function))


def inlined(function: Function) -> Function:
    """Compile an `inner` function into its callers, which spares copying the `World` at every call."""
    return _once(_for_linking(function, forceinline=True))


class _WithoutMachineCode(Compiler):
    def define_pipelines(self) -> Any:
        self.state.flags.no_compile = True
        return super().define_pipelines()


def _for_linking(function: Function, **options: Any) -> Any:
    """Return a dispatcher that stops at LLVM's code: only the kernels that call it optimise and assemble that."""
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


def address_of(function: Any, *arguments: Any) -> int:
    """Return where a kernel's machine code lies in this process, compiling it for these arguments if need be."""
    if not function.overloads:
        function.compile(tuple(map(numba.typeof, arguments)))
    (compiled,) = function.overloads.values()
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


def _call_at(_: Any, address: Any, arguments: Any) -> Any:
    """Call the kernel at an address with a tuple of exactly its arguments, for a whole number.

    numba copies a callee into each caller and optimises it again there. A large one that all call is better shared.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convention, kinds = context.call_conv, tuple(arguments)
        callee = builder.inttoptr(values[0], convention.get_function_type(types.int64, kinds).as_pointer())
        unpacked = [builder.extract_value(values[1], i) for i in range(len(kinds))]
        return convention.call_function(builder, callee, types.int64, kinds, unpacked)[1]

    return types.int64(types.int64, arguments), emit


call_at: Any = intrinsic(_call_at)


def _once(dispatcher: Any) -> Any:
    compile_for = dispatcher.compile

    def compile_widened(signature: tuple[Any, ...]) -> Any:
        collecting = gc.isenabled()
        gc.disable()  # the compiler makes many objects and little garbage
        try:
            entry = compile_for(tuple(map(_widened, signature)))
        finally:
            if collecting:
                gc.enable()
        dispatcher.disable_compile()
        return entry

    dispatcher.compile = compile_widened
    return dispatcher


def _widened(kind: Any) -> Any:
    if isinstance(kind, types.Array) and kind.dtype == types.int64:
        return types.Array(types.int64, kind.ndim, "A")
    return types.int64 if isinstance(kind, types.Integer | types.IntEnumMember) else types.unliteral(kind)
