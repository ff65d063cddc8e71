"""Compiling kernels before they are needed, in several processes that share the work through the cache.

Each process goes down a list of its own, and claims a kernel by making a file of its name. Kernels that call the same
inner functions should be neighbours in a list, since a process compiles each of those only once.
"""

import contextlib
import functools
import gc
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from pathlib import Path
from threading import Thread
from typing import Any

from worksite.kernel import cache
from worksite.kernel.entries import Entry, Kernels

_KEPT = "They are kept, and `worksite compile` makes all the others too."
_HELPER = "import sys; from worksite.kernel.ahead import assist; assist(sys.argv[1], sys.argv[2:])"
_in_hand: list[Entry[Any, Any]] = []  # what `compile_ahead` is at work on
_postponed: list[Entry[Any, Any]] = []  # and what it passes over


@functools.cache
def announce(message: str) -> None:
    """Say something on standard error, once."""
    print(message, file=sys.stderr)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def compile_ahead(here: Kernels, beside: Kernels, announce: Callable[[str], None]) -> None:
    """Make kernels ready. If there is a core for it, another process starts on `beside`, and the two meet."""
    here, beside = ([kernel for kernel in kernels if kernel not in _postponed] for kernels in (here, beside))
    first, second = ([kernel for kernel in kernels if kernel.needs_compiling] for kernels in (here, beside))
    if first or second:
        later = _KEPT if cache.is_writable() else f"{cache.cache_folder()} cannot keep them: set WORKSITE_CACHE."
        announce(f"Compiling kernels, which takes up to a minute. {later}")
    _in_hand[:] = *first, *second
    try:
        if len(_in_hand) > 1 and usable_cores() > 1 and cache.is_writable():
            share_out([[*first, *reversed(second)], [*second, *reversed(first)] if second else first[::-1]])
        for kernel in (*here, *beside):  # loads the helper's work, or does it if the helper failed
            kernel.prepare()
    finally:
        _in_hand.clear()


@contextlib.contextmanager
def postponing(kernels: Kernels) -> Iterator[Callable[[], None]]:
    """For those that a run needs only after a while. It gives a function that has a helper start on them.

    One that is needed sooner is compiled then. Without a core for the helper, nothing is put off.
    """
    missing = [kernel for kernel in kernels if kernel.needs_compiling and usable_cores() > 1 and cache.is_writable()]
    with contextlib.ExitStack() as stack:

        def load_after(helper: "subprocess.Popen[bytes]") -> None:
            for kernel in missing if helper.wait() == 0 else ():
                kernel.prepare()

        def begin() -> None:
            _postponed.clear()
            with contextlib.suppress(OSError):
                if missing:
                    claims = stack.enter_context(_folder_for_claims())
                    (loading := Thread(target=load_after, args=(helper := _start_helper(claims, missing),))).start()
                    stack.callback(loading.join)
                    stack.callback(helper.kill)

        _postponed[:] = missing
        stack.callback(_postponed.clear)
        yield begin


def compiled_share() -> float | None:
    """For another thread: how much of `compile_ahead`'s work is done, if it has any."""
    kernels = tuple(_in_hand)
    return sum(not kernel.needs_compiling for kernel in kernels) / len(kernels) if kernels else None


def share_out(lists: Sequence[Kernels], progress: Callable[[], None] = lambda: None) -> None:
    """This process takes the first list, and a helper each of the others. It calls `progress` after each kernel."""
    with _folder_for_claims() as claims:
        helpers = []
        try:
            for kernels in lists[1:]:
                with contextlib.suppress(OSError):  # Then the others do its share.
                    helpers.append(_start_helper(claims, kernels))
            for kernel in lists[0]:
                if _claim(claims, kernel.name):
                    kernel.prepare()
                    progress()
            for helper in helpers:
                helper.wait()
        finally:
            for helper in helpers:
                helper.kill()
                helper.wait()


def assist(claims: str, names: Sequence[str]) -> None:
    """A helper's work. It is soon over, and is waited for, so its garbage is not collected even as it exits."""
    gc.disable()
    for name in names:
        if _claim(claims, name):
            module, _, function = name.rpartition(".")
            getattr(import_module(module), function).prepare()
    gc.freeze()


def _folder_for_claims() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="worksite-", ignore_cleanup_errors=True)


def _claim(claims: str, name: str) -> bool:
    try:
        Path(claims, name).touch(exist_ok=False)
    except OSError:
        return False
    return True


def _start_helper(claims: str, kernels: Kernels) -> "subprocess.Popen[bytes]":
    command, quiet = [sys.executable, "-P", "-c", _HELPER, claims], subprocess.DEVNULL
    return subprocess.Popen([*command, *(kernel.name for kernel in kernels)], stdin=quiet, stdout=quiet, stderr=quiet)
