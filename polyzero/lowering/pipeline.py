"""How numba is run: on each function as far as LLVM's IR, and then on the whole program to machine code."""

import dis
import operator
from typing import Any

import llvmlite.binding as llvm
from numba import types
from numba.core import (
    codegen,
    compiler,
    compiler_machinery,
    interpreter,
    ir,
    lowering,
    typed_passes,
    typing,
    untyped_passes,
)
from numba.core.ir_utils import build_definitions, get_definition, guard

from polyzero.jit.helpers import HelperCompiler
from polyzero.lowering import arena, objects
from polyzero.lowering.operations import Emitting, Overriding


def flags() -> Any:
    flags = compiler.Flags()
    flags.nrt = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.no_compile = True
    return flags


class _Interpreter(interpreter.Interpreter):
    def _remove_unused_temporaries(self) -> None:
        """numba's own loses the value of a `:=`, for which Python copies the top of its stack."""
        if dis.opmap["COPY"] not in self.func_id.code.co_code[::2]:
            super()._remove_unused_temporaries()


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _SettleNone(compiler_machinery.FunctionPass):
    """numba drops the dead branch of `if key is None` where the argument is None, but not where it cannot be."""

    _name = "settle_none"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        code = state.func_ir
        for step in (step for block in code.blocks.values() for step in block.find_insts(ir.Assign)):
            if getattr(step.value, "op", "") == "binop" and step.value.fn in (operator.is_, operator.is_not):
                left, right = (guard(get_definition, code, side) for side in (step.value.lhs, step.value.rhs))
                if isinstance(left, ir.Arg) and isinstance(right, ir.Const) and right.value is None:
                    if not isinstance(state.args[left.index], types.Optional | types.NoneType):
                        step.value = ir.Const(step.value.fn is operator.is_not, step.loc)
        code._definitions = build_definitions(code.blocks)
        return True


class _Lower(lowering.Lower):
    """Emits the attributes and operators that `inference.lenient` took out of numba's hands."""

    def lower_expr(self, result: Any, node: Any) -> Any:
        if node.op == "getattr" and (call := objects.reader(self.typeof(node.value.name), node.attr)):
            value = self._emit(call.emit, call.parameters, [node.value])
            return self.context.cast(self.builder, value, call.result, result)
        if node.op == "static_getitem" and isinstance(whole := self.typeof(node.value.name), types.Optional):
            if isinstance(whole.type, types.BaseTuple):  # numba infers this, but has no code for it
                signature = typing.signature(result, whole.type, types.literal(node.index))
                item = self.context.get_function("static_getitem", signature)
                return item(self.builder, (self._cast_var(node.value, whole.type), node.index))
        if isinstance(found := self.fndesc.calltypes.get(node), Overriding):
            value = self._emit(found.emit, found.args, node.args if node.op == "call" else node.list_vars())
            return self.context.cast(self.builder, value, found.return_type, result)
        return super().lower_expr(result, node)

    def _lower_call_normal(self, kind: Any, node: Any, signature: Any) -> Any:
        """numba calls nothing that may be None, or one of several functions."""
        if not (isinstance(signature, Emitting) and signature.recvr):
            return super()._lower_call_normal(kind, node, signature)
        values = self.fold_call_args(kind, signature, node.args, node.vararg, node.kws)
        return signature.emit(self.context, self.builder, [self._cast_var(node.func, signature.recvr), *values])

    def lower_inst(self, step: Any) -> Any:
        if isinstance(step, ir.SetAttr) and isinstance(found := self.fndesc.calltypes[step], Overriding):
            return self._emit(found.emit, found.args, [step.target, step.value])
        return super().lower_inst(step)

    def _emit(self, emit: Any, kinds: Any, variables: Any) -> Any:
        return emit(self.context, self.builder, list(map(self._cast_var, variables, kinds)))


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):
    _name, lowering_class = "lowering_with_objects", _Lower


class Pipeline(HelperCompiler):
    """numba's own, less the passes for what lowering has done away with."""

    def define_pipelines(self) -> list[Any]:
        self.state.func_ir = _Interpreter(self.state.func_id).interpret(self.state.bc)
        passes = compiler_machinery.PassManager("nopython")
        for step in (
            untyped_passes.FixupArgs,
            untyped_passes.IRProcessing,
            _SettleNone,
            untyped_passes.RewriteSemanticConstants,
            untyped_passes.DeadBranchPrune,
            untyped_passes.GenericRewrites,
            untyped_passes.RewriteDynamicRaises,
            untyped_passes.ReconstructSSA,
            untyped_passes.DeadBranchPrune,
            untyped_passes.LiteralPropagationSubPipelinePass,
            typed_passes.NopythonTypeInference,
            typed_passes.PreLowerStripPhis,
            typed_passes.InlineOverloads,
            typed_passes.IRLegalization,
            _Lowering,
            typed_passes.NoPythonBackend,
        ):
            passes.add_pass(step)
        passes.finalize()
        return [passes]


class WholeProgram(codegen.JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        """Only the entry is called from outside, so LLVM may inline the rest and need not make code for it."""
        allocator = llvm.parse_assembly(str(arena.array_allocator()))
        allocator.triple, allocator.data_layout = self._final_module.triple, self._final_module.data_layout
        self._final_module.link_in(allocator)
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:
                function.linkage = llvm.Linkage.internal
        passes, builder = self._codegen._module_pass_manager(opt=2)  # numba's two rounds at level 3 gain nothing here
        passes.run(self._final_module, builder)
