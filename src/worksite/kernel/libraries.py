"""How LLVM optimises kernels: each entry point as one whole, and nothing twice."""

from typing import Any

from llvmlite import binding, ir
from numba.core import callconv, codegen
from numba.core.registry import cpu_target

_NO_ERROR = (callconv.RETCODE_OK, callconv.RETCODE_NONE)


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    def __init__(self, name: str) -> None:
        super().__init__(cpu_target.target_context.codegen(), name)

    def _optimize_functions(self, module: Any) -> None:
        """Only enough to make it small, since it is copied into every entry point that needs it."""
        module.data_layout = self._codegen._data_layout
        passes = binding.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._codegen._pass_builder())


class InnerLibrary(_Library):
    """Holds a function for linking into entry points.

    Numba would optimise every inner function and make machine code for it, and do both again for
    each caller up the chain. That is most of a deep kernel's compile time, and none of it is used.
    """

    def __init__(self, name: str, typed: Any) -> None:
        super().__init__(name)
        self._typed = typed
        self.plain: tuple[ir.FunctionType, str] | None = None  # by which it is called, if it never raises

    def add_ir_module(self, module: ir.Module) -> None:
        """A call by Numba's convention takes some thirty instructions, to pass on any error. A plain one takes one."""
        function = module.functions[0]
        exits = [block.terminator for block in function.blocks if isinstance(block.terminator, ir.Ret)]
        if all(isinstance(each.return_value, ir.Constant) and each.return_value in _NO_ERROR for each in exits):
            self._wrap(function)
        super().add_ir_module(module)

    def _wrap(self, function: ir.Function) -> None:
        context, result, arguments = cpu_target.target_context, self._typed.return_type, self._typed.args
        kind = ir.FunctionType(context.get_value_type(result), map(context.get_value_type, arguments))
        self.plain = kind, f"{function.name}.plain"
        wrapper = ir.Function(function.module, *self.plain)
        builder = ir.IRBuilder(wrapper.append_basic_block())
        builder.ret(context.call_conv.call_function(builder, function, result, arguments, wrapper.args)[1])
        function.attributes.add("alwaysinline")

    def finalize(self) -> None:
        """What it calls is not linked into it. An entry point takes each function once."""
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        return self._final_module


class EntryLibrary(_Library):
    """Holds an entry point with a private copy of all that it calls, which LLVM is then free to inline and reshape."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.enable_object_caching()

    def finalize(self) -> None:
        reached: list[Any] = list(dict.fromkeys(self._linking_libraries))
        for library in reached:  # It grows.
            if isinstance(library, InnerLibrary):
                reached += [each for each in dict.fromkeys(library._linking_libraries) if each not in reached]
        self._linking_libraries[:] = reached
        defined = (function for function in self._final_module.functions if not function.is_declaration)
        self._own = {function.name for function in defined if function.linkage == binding.Linkage.external}
        super().finalize()

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.name not in self._own and not function.is_declaration:
                function.linkage = binding.Linkage.internal
        builder = self._codegen._pass_builder()  # Numba would add passes for reference counts, which kernels lack.
        builder.getModulePassManager().run(self._final_module, builder)
