"""Force laws in a copy of their world: none may go on acting on the original.

Python copies and pickles what an object holds, but not the variables of a function. So a law that is a plain function
is made anew, and one that would still lead to the original is refused.
"""

import copy
import dis
import gc
import sys
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from worksite.dynamics.engine import Engine
from worksite.errors import InputError
from worksite.kernel import Immutable, Row, Table

Law = Callable[..., object]

_ADVICE = "Have it find them in its argument, as world.body(name), or hold them as a method or a functools.partial does"


class ObserverLaw(partial[object]):
    """A law that is no part of the physics, such as a viewer's. Copies leave it behind."""


class _Scope(dict[str, Any]):
    """Global variables for a law's copy: its own handles, and behind them all the others of its module."""

    def __init__(self, scope: dict[str, Any]) -> None:
        super().__init__(scope if isinstance(scope, _Scope) else {"__name__": scope.get("__name__")})
        self.shared: dict[str, Any] = scope.shared if isinstance(scope, _Scope) else scope

    def __missing__(self, name: str) -> Any:
        return self.shared[name]


class LawCopier:
    def __init__(self, world: object, engine: Engine, laws: Sequence[Law]) -> None:
        self._world, self._engine, self._laws = world, engine, laws

    def require_picklable(self) -> None:
        for law in self._laws:
            if self._leads_here(law, is_shared=False, remade=()):
                raise self._refusal(law, "pickled")

    def remake(self, memo: dict[int, Any]) -> None:
        """Put a new function in `copy.deepcopy`'s memo for each law that is one, and for those that it calls."""
        functions = [law for law in self._laws if isinstance(law, FunctionType)]
        taken: dict[int, dict[str, Any]] = {}  # by function: the global variables that lead here
        for function in functions:  # It grows.
            used = _globals_of(function)
            taken[id(function)] = {name: each for name, each in used.items() if self._leads_here(each, True, ())}
            for each in (*_captured_by(function), *taken[id(function)].values()):
                if isinstance(each, FunctionType) and each not in functions and _is_users(each.__module__):
                    functions.append(each)
        held = [each for f in functions for each in (*_captured_by(f), *taken[id(f)].values())]
        for each in (*self._laws, *held):
            if self._leads_here(each, is_shared=False, remade=functions):
                raise self._refusal(each, "copied")
        for function in functions:
            if self._leads_here(_in_modules(function), is_shared=True, remade=()):
                raise self._refusal(function, "copied")
        changed = [f for f in functions if id(f) not in memo and (_captured_by(f) or taken[id(f)])]
        for function in changed:
            cells = tuple(memo.setdefault(id(cell), CellType()) for cell in function.__closure__ or ())
            scope = function.__globals__
            if taken[id(function)]:
                scope = memo.setdefault(-id(scope), _Scope(scope))
            memo[id(function)] = FunctionType(function.__code__, scope, closure=cells)
        for function in changed:
            _fill(memo[id(function)], function, taken[id(function)], memo)

    def _leads_here(self, start: object, is_shared: bool, remade: Sequence[object]) -> bool:
        """Whether it leads to this world by way of something that a copy would share: a function, class or module."""
        waiting, seen = [(start, is_shared)], dict[tuple[int, bool], object]()
        while waiting:
            thing, is_shared = waiting.pop()
            if (id(thing), is_shared) in seen or (not is_shared and any(thing is each for each in remade)):
                continue
            seen[id(thing), is_shared] = thing
            if thing is self._world or thing is self._engine:
                if is_shared:
                    return True
            elif isinstance(thing, weakref.ref):
                waiting.append((thing(), True))
            elif isinstance(thing, FunctionType):
                waiting += [(each, True) for each in (*_captured_by(thing), *_globals_of(thing).values())]
                waiting += [(each, True) for each in _in_modules(thing)]
            elif isinstance(thing, type):
                if _is_users(thing.__module__):
                    waiting += [(each, True) for each in (*vars(thing).values(), *thing.__bases__)]
            elif not isinstance(thing, ModuleType | Engine | Row | Table | Immutable | type(self._world)):
                waiting += [(each, is_shared) for each in (*gc.get_referents(thing), type(thing))]
        return False

    def _refusal(self, law: object, action: str) -> InputError:
        name = getattr(law, "__qualname__", None) or repr(law)
        return InputError(
            f"This world cannot be {action}: a force law, by way of {name}, has bodies or machines in a function's "
            f"variables, and would go on using the originals. {_ADVICE}"
        )


def _fill(new: FunctionType, old: FunctionType, taken: dict[str, Any], memo: dict[int, Any]) -> None:
    def copied(thing: Any) -> Any:
        return thing if isinstance(thing, ModuleType) else copy.deepcopy(thing, memo)

    for cell, own in zip(old.__closure__ or (), new.__closure__ or (), strict=True):
        for contents in _contents_of(cell):
            own.cell_contents = copied(contents)
    new.__globals__.update(copied(taken))
    new.__defaults__, new.__kwdefaults__ = copied(old.__defaults__), copied(old.__kwdefaults__)
    vars(new).update(copied(vars(old)))


def _contents_of(cell: CellType) -> list[object]:
    with suppress(ValueError):  # The variable has no value yet.
        return [cell.cell_contents]
    return []


def _captured_by(function: FunctionType) -> list[object]:
    cells = [contents for cell in function.__closure__ or () for contents in _contents_of(cell)]
    return [*cells, *(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values(), *vars(function).values()]


def _globals_of(function: FunctionType) -> dict[str, object]:
    names = _names_in(function.__code__, "LOAD_GLOBAL") if _is_users(function.__module__) else ()
    return {name: function.__globals__[name] for name in names if name in function.__globals__}


def _in_modules(function: FunctionType) -> list[object]:
    """What it may read as `module.name`."""
    held = (*_captured_by(function), *_globals_of(function).values())
    modules = [vars(each) for each in held if isinstance(each, ModuleType) and _is_users(each.__name__)]
    return [module[name] for module in modules for name in _names_in(function.__code__, "LOAD_") if name in module]


def _names_in(code: CodeType, operation: str) -> Iterator[str]:
    for each in dis.get_instructions(code):
        if isinstance(each.argval, CodeType):
            yield from _names_in(each.argval, operation)
        elif each.opname.startswith(operation) and each.opcode in dis.hasname:
            yield each.argval


def _is_users(module: str | None) -> bool:
    """A library's global variables hold no bodies, and are too many to search."""
    package = (module or "").partition(".")[0]
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    is_installed = package != "__main__" and ("site-packages" in file or "dist-packages" in file)
    return not (is_installed or package in sys.stdlib_module_names - {"__main__"} or package == "worksite")
