"""Turns numba's compiled functions into one WebAssembly module, for `js/machine.js` to run.

It needs no linker: an object file is itself a valid module, whose constants begin at address 0.
"""

import hashlib
import re
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import llvmlite.binding as llvm
import numpy as np
from numba import types
from numba.core.compiler import CompileResult
from numba.np.numpy_support import as_dtype
from numpy.lib.array_utils import byte_bounds

from polyzero.files import cache_folder, write_atomically
from polyzero.jit.kernels import Bound
from polyzero.jit.portable import addressed, ir_of
from polyzero.standalone.pointers import widened

_TRIPLE = "wasm32-unknown-unknown"
_FEATURES = "+bulk-memory,+simd128,+nontrapping-fptoint,+sign-ext"
_INSTRUCTIONS = ("sqrt", "floor", "ceil", "trunc", "fabs", "rint")  # C's functions that WebAssembly has built in
# What numba calls only to print, or to raise an exception that holds a value. Any error stops the call as well.
_FOR_EXCEPTIONS = re.compile(r"_?Py|NRT_(Allocate|Free)|numba_(unpickle|do_raise|runtime_build_excinfo|gil_)")
_FOLDER = re.compile(rb"(?<=\x8c.)/[^\0\x94]*/(?=[^/\0\x94]*\.py\x94)", re.DOTALL)  # in a pickled exception

#: The symbol of the words that describe `lowering.arena`.
ARENA = 0
_INDEX = """
@nothing = global [16 x i8] c"at address zero."
@polyzero_arena = global [4 x i64] zeroinitializer
@symbols = constant [{count} x ptr] [{symbols}]
{declarations}
define ptr @symbol(i32 %number) "wasm-export-name"="symbol" {{
  %place = getelementptr ptr, ptr @symbols, i32 %number
  %found = load ptr, ptr %place
  ret ptr %found
}}
"""


class Module(NamedTuple):
    code: bytes
    functions: int  # enough places for its table
    imports: list[str]  # what it calls of C's and numba's libraries
    uses_arena: bool


class MachineCode:
    """Gathers compiled functions. Each gets a number, for which the module's `symbol` gives its address."""

    def __init__(self, known: tuple[Any, ...] = ()) -> None:
        """Compiled code may have been given the addresses of the arrays among `known`."""
        self._results: list[CompileResult] = []
        kernels = list(Bound.alive)
        #: The arrays that hold kernels' contexts, and so addresses.
        self.contexts = [kernel.memory for kernel in kernels]
        arrays = _arrays_in((*self.contexts, *(kernel.context for kernel in kernels), known))
        self._spans = [(byte_bounds(array), array) for array in arrays]

    def array_at(self, address: int) -> np.ndarray | None:
        return next((array for (low, high), array in self._spans if low <= address < high), None)

    def function_at(self, address: int) -> int | None:
        """Its number, if a function lies there."""
        return self._number(addressed[address]) if address in addressed else None

    def overloads(self, function: Any) -> list[Any]:
        """For each way that a `@compiled` function was called: its number, its parameters and its results."""
        found = []
        for result in function.overloads.values():
            with suppress(NotImplementedError):
                kinds = _parameter(types.Tuple(result.signature.args)), _results(result.signature.return_type)
                found.append([self._number(result), *kinds])
        return found

    def link(self) -> Module:
        names = [f"entry{number}" for number in range(len(self._results))]
        symbols = ", ".join(f"ptr @{name}" for name in ["polyzero_arena", *names, "nothing"])
        declarations = "\n".join(f"declare i32 @{name}()" for name in names)
        whole = _retargeted(_INDEX.format(count=len(names) + 2, symbols=symbols, declarations=declarations))
        parts = list(map(_module_of, self._results, names))
        uses_arena = any(each.name == "polyzero_arena" for part in parts for each in part.global_variables)
        for part in parts:
            whole.link_in(part)
        declared = [each.name for each in whole.functions if each.is_declaration and not each.name.startswith("llvm.")]
        imports = [name for name in declared if not _FOR_EXCEPTIONS.match(name)]
        code = _FOLDER.sub(lambda folder: b"/" * len(folder[0]), _object_code(whole))  # nobody else's business
        return Module(code, len(list(whole.functions)), imports, uses_arena)

    def _number(self, result: CompileResult) -> int:
        if not any(known is result for known in self._results):
            self._results.append(result)
        return ARENA + 1 + [known is result for known in self._results].index(True)


def _arrays_in(value: Any) -> list[np.ndarray]:
    if isinstance(value, tuple):
        return [array for part in value for array in _arrays_in(part)]
    return [value] if isinstance(value, np.ndarray) else []


def _parameter(kind: Any) -> Any:
    if isinstance(kind, types.BaseTuple):
        return [_parameter(part) for part in kind]
    if isinstance(kind, types.Array):
        return {"code": as_dtype(kind.dtype).str[1:], "axes": kind.ndim, "contiguous": kind.layout == "C"}
    if kind in (types.int64, types.uint64, types.float64, types.float32, types.boolean):
        return as_dtype(kind).kind.replace("u", "i")
    raise NotImplementedError


def _results(kind: Any) -> list[tuple[str, int]]:
    """The dtype and the offset of each."""
    parts = [] if kind == types.none else list(kind) if isinstance(kind, types.BaseTuple) else [kind]
    if not all(isinstance(part, types.Number | types.Boolean) for part in parts):
        raise NotImplementedError
    record = np.dtype([("", as_dtype(part)) for part in parts], align=True)
    return [(field[0].str[1:], field[1]) for field in (record.fields or {}).values()]


def _module_of(result: CompileResult, name: str) -> llvm.ModuleRef:
    """With that function alone, and all that it calls."""
    module = _retargeted(widened(ir_of(result)))
    for each in (*module.functions, *module.global_variables):
        if each.name == result.fndesc.llvm_func_name:
            each.name, each.linkage = name, "external"
        elif not each.is_declaration:
            each.linkage = "internal"
        elif each.name in _INSTRUCTIONS:
            each.name = f"llvm.{each.name}.f64"
        elif each.name.endswith("f") and each.name[:-1] in _INSTRUCTIONS:
            each.name = f"llvm.{each.name[:-1]}.f32"
    passes = llvm.create_new_module_pass_manager()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(module, llvm.create_pass_builder(_target(), llvm.create_pipeline_tuning_options()))
    return module


def _retargeted(text: str) -> llvm.ModuleRef:
    module = llvm.parse_assembly(text)
    module.triple, module.data_layout = _TRIPLE, str(_target().target_data)
    return module


def _object_code(module: llvm.ModuleRef) -> bytes:
    key = hashlib.sha256(repr((llvm.llvm_version_info, _FEATURES)).encode() + module.as_bitcode()).hexdigest()
    path = cache_folder() / "compiled" / f"wasm-{key[:32]}"
    with suppress(OSError):
        if hashlib.sha256((content := path.read_bytes())[32:]).digest() == content[:32]:
            return content[32:]
    code = _target().emit_object(module)
    with suppress(OSError):
        write_atomically(path, hashlib.sha256(code).digest() + code)
    return code


@cache
def _target() -> llvm.TargetMachine:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    return llvm.Target.from_triple(_TRIPLE).create_target_machine(features=_FEATURES, codemodel="default")
