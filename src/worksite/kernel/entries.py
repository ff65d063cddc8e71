"""Entry points: the kernels that Python calls. They are compiled on first use, cached, and release the GIL."""

import functools
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Generic, ParamSpec, TypeVar, get_type_hints

from numba.core import compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from worksite.kernel import cache
from worksite.kernel.functions import signature_of
from worksite.kernel.linking import Link, NotCompiled
from worksite.kernel.tables import Row, TableFull, is_reference

P = ParamSpec("P")
R = TypeVar("R")

_HELPER = """
import importlib, sys
for name in sys.argv[1:]:
    module, _, function = name.rpartition(".")
    getattr(importlib.import_module(module), function).prepare()
"""


class Entry(Generic[P, R]):
    """A compiled function. When a table proves too short, it is grown and the function starts again.

    So a kernel that lengthens tables must first reset whatever it builds, and change nothing else
    that a second run would change again. The same holds up to where a kernel calls another entry
    point, which is compiled when it is first reached.
    """

    _by_name: ClassVar[dict[str, "Entry[Any, Any]"]] = {}

    def __init__(self, function: Callable[P, R]) -> None:
        functools.update_wrapper(self, function)
        self.function = function
        hints = [hint for name, hint in get_type_hints(function).items() if name != "return"]
        self._references = [place for place, hint in enumerate(hints) if is_reference(hint)]
        self._compiled: Any = None
        self._link = Link(self, function)
        self._by_name[self._link.name] = self
        cache.source_digest(function.__module__)

    def __call__(self, *args: P.args, **keywords: P.kwargs) -> R:
        if self._compiled is None:
            self.prepare()
        values: list[Any] = list(args)
        for place in self._references:
            values[place] = values[place].address
        while True:
            try:
                return self._compiled.entry_point(*values, **keywords)  # type: ignore[no-any-return]
            except TableFull:
                for place in self._references:
                    args[place].grow()  # type: ignore[attr-defined]
            except NotCompiled as reached:
                self._by_name[reached.args[0]].prepare()

    def bound_to(self, row: Row) -> Callable[..., Any]:
        """A quicker way to call it on one row, with only numbers after that. It cannot start again."""
        self.prepare()
        return functools.partial(self._compiled.entry_point, row.address)

    @property
    def needs_compiling(self) -> bool:
        return self._compiled is None and not cache.path_of(self.function).exists()

    def prepare(self) -> None:
        with global_compiler_lock:
            if self._compiled is None:
                self._compiled = cache.load(self.function) or self._compile()
                self._link.connect(self._compiled)

    def _compile(self) -> Any:
        flags = compiler.Flags()
        flags.release_gil = flags.no_cfunc_wrapper = flags.no_rewrites = True
        flags.nrt = False
        flags.error_model = "numpy"
        typed = signature_of(self.function)
        compiled = compiler.compile_extra(
            cpu_target.typing_context,
            cpu_target.target_context,
            self.function,
            typed.args,
            typed.return_type,
            flags,
            {},
        )
        cache.save(self.function, compiled)
        return compiled


def entry(function: Callable[P, R]) -> Entry[P, R]:
    return Entry(function)


Kernels = Sequence[Entry[Any, Any]]


@functools.cache
def announce(message: str) -> None:
    """Say something on standard error, once."""
    print(message, file=sys.stderr)


def compile_ahead(here: Kernels, beside: Kernels, announce: Callable[[str], None]) -> None:
    """Make kernels ready. Of those not cached, `beside` are compiled by another process if there is a core for it."""
    missing, helper = [kernel for kernel in (*here, *beside) if kernel.needs_compiling], None
    if missing:
        kept = cache.is_writable()
        later = "Later runs start at once." if kept else f"{cache.cache_folder()} cannot keep them: set WORKSITE_CACHE."
        announce(f"Compiling the physics kernels, which takes up to a minute. {later}")
        if kept and (os.cpu_count() or 1) > 1 and missing[0] in here:
            helper = _start_helper([kernel for kernel in beside if kernel in missing])
    try:
        for kernel in here:
            kernel.prepare()
        if helper:
            helper.wait()
    finally:
        if helper:
            helper.kill()
            helper.wait()
    for kernel in beside:  # loads the helper's work, or does it if the helper failed
        kernel.prepare()


def _start_helper(kernels: Kernels) -> "subprocess.Popen[bytes] | None":
    if not kernels or not sys.executable:
        return None
    names = [f"{kernel.function.__module__}.{kernel.function.__name__}" for kernel in kernels]
    quiet = subprocess.DEVNULL
    try:
        return subprocess.Popen([sys.executable, "-P", "-c", _HELPER, *names], stdin=quiet, stdout=quiet, stderr=quiet)
    except OSError:
        return None
