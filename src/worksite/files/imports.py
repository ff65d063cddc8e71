"""A user's own class, by module:Class."""

import sys
from importlib import import_module
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from worksite.errors import InputError


def user_class(flag: str, words: str) -> type:
    """The module may be a file's path, or lie in the present folder."""
    module, _, name = words.rpartition(":")
    if not module or not name.isidentifier():
        raise InputError(f"{flag} takes module:Class, not {words!r}")
    folder = Path(module).parent if module.endswith(".py") else Path()
    if (place := str(folder.resolve())) not in sys.path:
        sys.path.append(place)
    try:
        found = getattr(_import_file(Path(module)) if module.endswith(".py") else import_module(module), name, None)
    except Exception as error:  # It is the user's code.
        raise InputError(f"{flag}: {module} cannot be imported: {type(error).__name__}: {error}") from None
    if not isinstance(found, type):
        raise InputError(f"{flag}: {module} has no class {name}")
    return found


def _import_file(path: Path) -> ModuleType:
    """Under its own name, unless that leads to another module, as operator.py's does."""
    named = find_spec(path.stem) if "." not in path.stem else None
    if named and named.origin and Path(named.origin).resolve() == path.resolve():
        return import_module(path.stem)
    spec = spec_from_file_location(f"own_{path.stem.replace('.', '_')}_file", path)
    assert spec and spec.loader
    sys.modules[spec.name] = module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
