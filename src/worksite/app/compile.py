"""Every kernel of the program, compiled in one go."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

import worksite
from worksite.errors import InputError
from worksite.kernel import Entry, cache
from worksite.kernel.ahead import share_out
from worksite.kernel.entries import Kernels


def all_kernels() -> Kernels:
    """In the order of their modules. Only modules that hold one are imported, so no extra is needed."""
    package = Path(worksite.__file__).parent
    for path in sorted(package.rglob("*.py")):
        if b"\n@entry" in path.read_bytes():
            import_module(".".join(path.relative_to(package.parent).with_suffix("").parts))
    return [kernel for name, kernel in sorted(Entry.by_name.items()) if name.startswith(f"{worksite.__name__}.")]


def compile_kernels(kernels: Kernels, processes: int, progress: Callable[[int], None]) -> None:
    """`progress` gets how many are ready. Each is loaded at the end, so one whose file is damaged is made again."""
    if not cache.is_writable():
        raise InputError(f"{cache.cache_folder()}: kernels cannot be kept there. Set WORKSITE_CACHE to another folder.")
    missing = [kernel for kernel in kernels if kernel.needs_compiling]
    if processes := min(processes, len(missing)):
        starts = [len(missing) * turn // processes for turn in range(processes)]
        lists = [[*missing[start:], *reversed(missing[:start])] for start in starts]
        share_out(lists, lambda: progress(sum(not kernel.needs_compiling for kernel in kernels)))
    for kernel in kernels:
        kernel.prepare()
