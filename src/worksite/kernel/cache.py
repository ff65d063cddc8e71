"""Where compiled kernels are kept, and the key that tells when one is stale.

Numba's own cache looks only at the file that holds a function, so it would run old code after a
change to a callee or a constant elsewhere. Ours is keyed on that file and on everything that it
imports, at any depth, from its own top-level package and from this one.
"""

import contextlib
import hashlib
import os
import pickle
import re
import sys
import time
from collections import Counter
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import compiler, config, serialize
from numba.core.registry import cpu_target
from platformdirs import user_cache_path

from worksite.errors import InputError
from worksite.files.atomic import write_files

_IMPORT = re.compile(rb"^(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE)
_KEY_DIGITS = 24
_KEPT_BUILDS = 4  # of one kernel, the last used: for other installations, and for bounds checking
_KEPT_UNUSED, _KEPT_DRAFT = 90 * 86400.0, 3600.0  # s
_FILE_NAME = re.compile(rf"([\w.]+)-[0-9a-f]{{{_KEY_DIGITS}}}\.kernel(?:\.[0-9a-f]+\.tmp)?")
_DIGEST_BYTES = hashlib.sha256().digest_size


def cache_folder() -> Path:
    return Path(os.environ.get("WORKSITE_CACHE") or user_cache_path("worksite", appauthor=False, opinion=False))


@cache
def _source_and_imports(module: str) -> tuple[bytes, frozenset[str]]:
    source = Path(str(sys.modules[module].__file__)).read_bytes()
    named = set()
    for origin, names, plain in _IMPORT.findall(source):
        named.add((origin or plain).decode())
        named.update(f"{origin.decode()}.{name.decode()}" for name in re.findall(rb"\w+", names))
    ours = {module.partition(".")[0], __name__.partition(".")[0]}
    return source, frozenset(name for name in named if name.partition(".")[0] in ours and name in sys.modules)


@cache
def source_digest(module: str) -> bytes:
    """Call this as the module is imported, so that it describes the code that is running."""
    reached, waiting = set(), [module]
    while waiting:
        if (name := waiting.pop()) not in reached:
            reached.add(name)
            waiting.extend(_source_and_imports(name)[1])
    return hashlib.sha256(b"".join(_source_and_imports(name)[0] for name in sorted(reached))).digest()


@cache
def _key(module: str) -> str:
    machine = cpu_target.target_context.codegen().magic_tuple()
    settings = repr((sys.version, numba.__version__, machine, config.BOUNDSCHECK, config.OPT))
    return hashlib.sha256(settings.encode() + source_digest(module)).hexdigest()[:_KEY_DIGITS]


def path_of(function: Callable[..., Any]) -> Path:
    return cache_folder() / f"{function.__module__}.{function.__name__}-{_key(function.__module__)}.kernel"


def load(function: Callable[..., Any]) -> Any:
    """The stored compile result, or None if there is none or it is damaged."""
    try:
        stored = path_of(function).read_bytes()
    except OSError:
        return None
    checksum, payload = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
    if hashlib.sha256(payload).digest() != checksum:
        return None
    with contextlib.suppress(OSError):
        os.utime(path_of(function))  # `prune` goes by this.
    return compiler.CompileResult._rebuild(cpu_target.target_context, *pickle.loads(payload))


def is_writable() -> bool:
    with contextlib.suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True)
    return cache_folder().is_dir() and os.access(cache_folder(), os.W_OK)


def save(function: Callable[..., Any], compiled: Any) -> None:
    """Store a compile result in one rename, so that processes compiling at once cannot mix their files."""
    payload = serialize.dumps(compiled._reduce())
    path = path_of(function)
    with contextlib.suppress(OSError, InputError):  # Without a cache the next run compiles again, and loses no more.
        path.parent.mkdir(parents=True, exist_ok=True)
        write_files({path: hashlib.sha256(payload).digest() + payload}, own=True)
    prune()


def prune() -> None:
    """Delete all but the last builds of each kernel, those long unused, and the drafts of killed processes."""
    found: list[tuple[float, str, Path]] = []
    for path in cache_folder().glob("*-*.*"):
        if name := _FILE_NAME.fullmatch(path.name):  # The folder may be one of the user's, with other files in it.
            with contextlib.suppress(OSError):
                found.append((time.time() - path.stat().st_mtime, name[1], path))
    builds = Counter[str]()
    for age, kernel, path in sorted(found):
        builds[kernel] += path.suffix == ".kernel"
        if age > _KEPT_DRAFT if path.suffix == ".tmp" else age > _KEPT_UNUSED or builds[kernel] > _KEPT_BUILDS:
            with contextlib.suppress(OSError):
                path.unlink()
