"""Entry points: the kernels that Python calls. They are compiled on first use, cached, and release the GIL."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Generic, ParamSpec, TypeVar, get_type_hints

from numba.core.compiler_lock import global_compiler_lock

from worksite.kernel import cache
from worksite.kernel.borrows import lengthened_by
from worksite.kernel.functions import signature_of
from worksite.kernel.libraries import EntryLibrary
from worksite.kernel.linking import Hook, Symbol
from worksite.kernel.pipeline import compiled
from worksite.kernel.tables import Row, is_reference

P = ParamSpec("P")
R = TypeVar("R")


class Entry(Generic[P, R]):
    """A compiled function. Each call runs it once, however its tables must grow."""

    by_name: ClassVar[dict[str, "Entry[Any, Any]"]] = {}

    def __init__(self, function: Callable[P, R]) -> None:
        functools.update_wrapper(self, function)
        self.function = function
        hints = [hint for name, hint in get_type_hints(function).items() if name != "return"]
        self._references = [place for place, hint in enumerate(hints) if is_reference(hint)]
        self._compiled: Any = None
        self._symbol = Symbol(self, function)
        self.by_name[self.name] = self
        cache.source_digest(function.__module__)

    def __call__(self, *args: P.args, **keywords: P.kwargs) -> R:
        if self._compiled is None:
            self.prepare()
        values: list[Any] = list(args)
        for place in self._references:
            values[place] = values[place].address
        return self._compiled.entry_point(*values, **keywords)  # type: ignore[no-any-return]

    def hook(self, row: Row) -> Hook:
        """By which another kernel can call it on this row, for as long as the row lives."""
        hook = Hook()
        hook.set_address("kernel", self)
        hook.set_address("row", row)
        return hook

    def bound_to(self, row: Row) -> Callable[..., Any]:
        """A quicker way to call it on one row, with only numbers after that."""
        self.prepare()
        bound = _Bound(self._compiled.entry_point, row.address)
        bound.kernel, bound.row = self, row
        return bound

    def __reduce__(self) -> str:
        return self.function.__name__

    @property
    def address(self) -> int:
        """Of its machine code."""
        if self._compiled is None:
            self.prepare()
        return self._symbol.address

    @property
    def name(self) -> str:
        return self._symbol.name

    @property
    def needs_compiling(self) -> bool:
        return self._compiled is None and not cache.path_of(self.function).exists()

    def prepare(self) -> None:
        with global_compiler_lock:
            if self._compiled is None:
                self._compiled = cache.load(self.function) or self._compile()
                self._symbol.connect(self._compiled)

    def _compile(self) -> Any:
        lengthened_by(self.function)
        result = compiled(self.function, signature_of(self.function), EntryLibrary(self.name), is_entry=True)
        cache.save(self.function, result)
        return result


class _Bound(functools.partial[Any]):
    """A copy is bound to the copy of its row."""

    kernel: Entry[Any, Any]
    row: Row

    def __reduce__(self) -> tuple[Any, ...]:
        return Entry.bound_to, (self.kernel, self.row)


def entry(function: Callable[P, R]) -> Entry[P, R]:
    return Entry(function)


Kernels = Sequence[Entry[Any, Any]]
