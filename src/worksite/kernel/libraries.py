"""How LLVM optimises kernels: each entry point as one whole, and nothing twice."""

from llvmlite import binding
from numba.core import codegen


class InnerLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Holds a function for linking into entry points.

    Numba would optimise every inner function and make machine code for it, and do both again for
    each caller up the chain. That is most of a deep kernel's compile time, and none of it is used.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class EntryLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Holds an entry point with a private copy of all that it calls, which LLVM is then free to inline and reshape."""

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == binding.Linkage.linkonce_odr:
                function.linkage = binding.Linkage.internal
        # Numba's first pass is left out: it is for reference counts, which kernels lack.
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)
