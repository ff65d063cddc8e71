"""A user's own class, by module:Class."""

import sys
from importlib import import_module
from pathlib import Path

from worksite.errors import InputError


def user_class(flag: str, words: str) -> type:
    """The module may be a file's path, or lie in the present folder."""
    module, _, name = words.rpartition(":")
    if not module or not name.isidentifier():
        raise InputError(f"{flag} takes module:Class, not {words!r}")
    folder = Path(module).parent if module.endswith(".py") else Path()
    if (place := str(folder.resolve())) not in sys.path:
        sys.path.append(place)
    module = Path(module).stem if module.endswith(".py") else module
    try:
        found = getattr(import_module(module), name, None)
    except Exception as error:  # It is the user's code.
        raise InputError(f"{flag}: {module} cannot be imported: {type(error).__name__}: {error}") from None
    if not isinstance(found, type):
        raise InputError(f"{flag}: {module} has no class {name}")
    return found
