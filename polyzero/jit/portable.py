"""Keeps what an export to WebAssembly needs of compiled code: its IR, and which function lies at which address."""

from typing import Any

from numba.core import codegen

#: numba's compile result for each function that is called by address. Machine code is freed with what holds it.
addressed: dict[int, Any] = {}


def address_of(result: Any) -> int:
    """Where the machine code of one of numba's compile results lies."""
    address = int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))
    addressed[address] = result
    return address


def ir_of(result: Any) -> str:
    """The optimized IR of a compile result, with all that it calls."""
    return str(result.library._get_module_for_linking())


def _copy_first(library: Any) -> None:
    """numba copies the IR only after making machine code, when LLVM has put this processor's instructions into it."""
    if library._shared_module is None:  # code from the cache brings its copy
        library._shared_module = library._final_module.clone()
        for function in library._shared_module.functions:
            if not function.is_declaration and function.linkage.name == "external":
                function.linkage = "linkonce_odr"
    _make_machine_code(library)


_make_machine_code = codegen.JITCodeLibrary._finalize_specific
codegen.JITCodeLibrary._finalize_specific = _copy_first
