"""Finding the files that a description names: by a relative path, `file://` or `package://`."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from worksite.errors import InputError

PackagePath = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

HINT = "Give the folder that holds the package with --package-path or ROS_PACKAGE_PATH"
_MOST_FOLDERS = 20_000  # searched for packages below those that were given
_LONGEST_TAIL = 8  # steps of a path that are compared
_NEAR_FOLDERS = 3  # above the file, which may be its package under another name
_MANIFEST_BYTES = 20_000


def checked_folders(package_path: PackagePath) -> list[Path]:
    try:
        folders = [Path(package_path)] if isinstance(package_path, str | os.PathLike) else [*map(Path, package_path)]
    except TypeError:
        raise InputError(f"package_path must be a folder or a list of folders, not {package_path!r}") from None
    for folder in folders:
        if not os.path.isdir(folder):  # noqa: PTH112 (`Path.is_dir` raises on some names.)
            raise InputError(f"the package path {folder} is not a folder")
    return folders


class Finder:
    """Looks in the given folders, then upwards from the file, then in ROS_PACKAGE_PATH and AMENT_PREFIX_PATH."""

    def __init__(self, file: Path, package_path: PackagePath = ()) -> None:
        self.given = [folder.absolute() for folder in checked_folders(package_path)]
        self._above = list(dict.fromkeys([*Path(os.path.normpath(file.absolute())).parents, *file.resolve().parents]))
        self._ros = _listed("ROS_PACKAGE_PATH") + [prefix / "share" for prefix in _listed("AMENT_PREFIX_PATH")]

    def package(self, name: str) -> Path | None:
        return next(self._packages(name), None)

    def file(self, reference: str) -> Path | None:
        scheme, _, rest = reference.strip().replace("\\", "/").rpartition("://")
        return self._file(scheme.lower(), rest) or (self._file(scheme.lower(), unquote(rest)) if "%" in rest else None)

    def moved_file(self, reference: str) -> Path | None:
        """The file whose path ends most like this one's, in at least a folder and a name."""
        steps = [step for step in re.split(r"[/\\]", reference.strip().rpartition("://")[2]) if step][-_LONGEST_TAIL:]
        tails = ("/".join(steps[first:]) for first in range(len(steps) - 1))
        return next(filter(None, (_existing(root, tail) for tail in tails for root in self.given + self._above)), None)

    def _file(self, scheme: str, rest: str) -> Path | None:
        if scheme in ("", "file"):
            return _existing(self._above[0], re.sub(r"^/+(?=/|[A-Za-z]:)", "", rest))
        if scheme not in ("package", "model"):
            return None
        name, _, within = rest.lstrip("/").partition("/")
        found = next(filter(None, (_existing(folder, within) for folder in self._packages(name))), None)
        # A downloaded package's folder is often named after its repository or its branch.
        return found or next(
            filter(None, (_existing(root, within) for root in self.given + self._above[:_NEAR_FOLDERS])), None
        )

    def _packages(self, name: str) -> Iterator[Path]:
        for roots in (self.given, self._above, self._ros):
            for root in roots:
                if name in (root.name, _declared_name(root)):
                    yield root
                if os.path.isdir(root / name):  # noqa: PTH112
                    yield root / name
        if name in self._nested:
            yield self._nested[name]

    @cached_property
    def _nested(self) -> dict[str, Path]:
        """As in ROS, a package may lie at any depth below a folder of the path."""
        found: dict[str, Path] = {}
        folders = self.given + self._ros
        for folder in folders:
            if name := _declared_name(folder):
                found.setdefault(name, folder)
            elif len(folders) < _MOST_FOLDERS:
                with suppress(OSError):
                    folders += sorted(each for each in folder.iterdir() if each.name[0] != "." and each.is_dir())
        return found


def _listed(variable: str) -> list[Path]:
    return [Path(folder) for folder in os.environ.get(variable, "").split(os.pathsep) if folder]


def _declared_name(folder: Path) -> str | None:
    with suppress(OSError), (folder / "package.xml").open(encoding="utf-8", errors="replace") as manifest:
        if found := re.search(r"<name>\s*([^<\s]+)", manifest.read(_MANIFEST_BYTES)):
            return found[1]
    return None


def _existing(folder: Path, relative: str) -> Path | None:
    """Letter case may differ, as it does unnoticed on Windows."""
    with suppress(OSError, ValueError):
        if (folder / relative).is_file():
            return folder / relative
        for step in Path(relative).parts:
            if not (folder / step).exists():
                (step,) = (each.name for each in folder.iterdir() if each.name.casefold() == step.casefold())
            folder /= step
        return folder if folder.is_file() else None
    return None
