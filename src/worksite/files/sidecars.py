"""Files that describe another one, and lie beside it under its name."""

from collections.abc import Sequence
from pathlib import Path

from worksite.files.text import is_file

SHAPEFILE = (".shx", ".dbf", ".prj", ".cpg")
_OF_ANY = (".prj", ".tfw", ".mtl", ".bin", ".tifw", ".tiffw", ".wld", ".csvt", "*.aux.xml", "*.msk", "*-wal")


def sidecars(path: Path, endings: Sequence[str]) -> dict[str, Path]:
    """Those that exist, in any letter case, beside the file or else beside the one that it links to.

    An ending replaces the file's suffix, or after "*" follows it.
    """
    is_link = is_file(path) and path.is_symlink()
    return (_beside(path.resolve(), endings) if is_link else {}) | _beside(path, endings)


def every_sidecar(path: Path) -> dict[Path, Path]:
    """All that a reader may look for, each by the place that it has beside a copy of the file."""
    found = sidecars(path, _OF_ANY + SHAPEFILE * (path.suffix.lower() == ".shp"))
    return {path.with_name(_name(path, ending)) if path.is_symlink() else file: file for ending, file in found.items()}


def _beside(path: Path, endings: Sequence[str]) -> dict[str, Path]:
    try:
        names = sorted(entry.name for entry in path.absolute().parent.iterdir())
    except OSError:
        return {}
    by_small_letters = {name.lower(): name for name in names}
    found = {}
    for ending in endings:
        wanted = _name(path, ending)
        name = wanted if wanted in names else by_small_letters.get(wanted.lower())
        if name and name != path.name and is_file(beside := path.with_name(name)):
            found[ending] = beside
    return found


def _name(path: Path, ending: str) -> str:
    return path.name + ending[1:] if ending.startswith("*") else path.stem + ending
