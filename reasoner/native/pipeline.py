"""A shorter way through numba and LLVM, for code that counts no references and makes no arrays.

numba runs LLVM's whole simplifier on each function, then a pass over the module that is only for reference counts, and
then the highest level of optimisation. One run at the usual level gives our kernels the same speed.
"""

from functools import partial
from types import CodeType
from typing import Any

from llvmlite import binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import PassManager
from numba.core.typed_passes import IRLegalization, NativeLowering, NopythonRewrites
from numba.core.untyped_passes import InlineClosureLikes

from reasoner.native.arithmetic import Lowering, Typing

_NEEDLESS = {NopythonRewrites, IRLegalization}  # they fuse expressions of arrays, and mark where references end
_SIZES: dict[Any, int] = {}


class Pipeline(Compiler):
    """Compiles a function into the library that it is given, or else into one of its own."""

    def define_pipelines(self) -> Any:
        state = self.state
        if state.library is None:
            state.library = _Library(state.targetctx.codegen(), state.func_id.func_qualname)
            state.library.enable_object_caching()
        has_closures = any(isinstance(one, CodeType) for one in state.func_id.code.co_consts)
        needless = _NEEDLESS if has_closures else {*_NEEDLESS, InlineClosureLikes}
        (usual,), manager = super().define_pipelines(), _Passes("goalwright")
        manager.passes = [
            (Lowering if step is NativeLowering else step, name) for step, name in usual.passes if step not in needless
        ]
        manager.finalize()
        state.typingctx = Typing(state.typingctx)
        state.targetctx.get_abi_sizeof = partial(_size, state.targetctx.target_data)  # the context is this one's copy
        return [manager]


class _Passes(PassManager):
    def _runPass(self, index: int, step: Any, state: Any) -> None:
        """Run a pass, without the timers, events and descriptions that numba makes around each."""
        step.analysis = self._analysis
        step.run_initialization(state)
        step.run_pass(state)
        step.run_finalizer(state)


def _size(layout: Any, kind: Any) -> int:
    """Return the bytes of one of LLVM's types. numba has LLVM parse a module to learn that, for every variable."""
    if (name := str(kind)) not in _SIZES:
        _SIZES[name] = kind.get_abi_size(layout)
    return _SIZES[name]


class _Library(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """Put variables in registers, which makes a function several times smaller to link."""
        module.data_layout = self._codegen._data_layout
        passes, builder = llvm.create_new_function_pass_manager(), self._builder()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        for function in module.functions:
            if not function.is_declaration:
                passes.run(function, builder)

    def _optimize_final_module(self) -> None:
        builder = self._builder()
        builder.getModulePassManager().run(self._final_module, builder)

    def _builder(self) -> Any:
        options = llvm.create_pipeline_tuning_options(speed_level=2)
        options.loop_unrolling = options.loop_interleaving = options.slp_vectorization = False
        return llvm.create_pass_builder(self._codegen._tm, options)
