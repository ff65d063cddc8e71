"""Finds a machine by its path or name, and chooses its reader."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from worksite.errors import InputError
from worksite.files.text import is_file
from worksite.files.toml import read_toml
from worksite.files.xml import root_tag, starts_as_xml
from worksite.model.machine import Machine
from worksite.model.machine_toml import read_machine
from worksite.model.packages import Finder, PackagePath, checked_folders
from worksite.model.toml_tables import choices

if TYPE_CHECKING:
    from worksite.model.mjcf.reader import Model

MAX_BYTES = 2_000_000
BUILT_IN = Path(__file__).parent / "machines"


def load_machine(
    source: str | os.PathLike[str], package_path: PackagePath = (), xacro_args: Mapping[str, object] | None = None
) -> Machine:
    """Read a URDF, xacro, MJCF or machine file, or the built-in machine of that name (`"harvester"`, `"puma"`).

    `package_path` lists folders in which to look for `package://` first.
    """
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"load_machine takes a path or a name, not {source!r}")
    if not isinstance(xacro_args, Mapping | None):
        raise InputError(f"xacro_args must be a dictionary, not {xacro_args!r}")
    path = machine_path(source)
    if is_mjcf(path):
        return load_mjcf(path, package_path, xacro_args).machine
    if is_xml(path):
        from worksite.model.urdf.reader import read_urdf

        arguments = {str(name): str(value) for name, value in (xacro_args or {}).items()}
        return read_urdf(path, Finder(path, package_path), arguments)
    if xacro_args:
        raise InputError(f"{source}: only xacro files take arguments")
    return read_machine(read_toml(path, MAX_BYTES, str(source)), str(source), Finder(path, package_path))


def load_mjcf(path: Path, package_path: PackagePath = (), xacro_args: Mapping[str, object] | None = None) -> "Model":
    if xacro_args:
        raise InputError(f"{path}: only xacro files take arguments")
    if checked_folders(package_path):
        raise InputError(f"{path}: MJCF names its own folders, so it takes no package path")
    try:
        from worksite.model.mjcf.reader import read_mjcf
    except ImportError as error:
        raise InputError(f'{path} is MJCF, which needs MuJoCo: pip install "worksite[mjcf]" ({error})') from None
    return read_mjcf(path)


def machine_path(source: str | os.PathLike[str]) -> Path:
    path, built_in = Path(source), sorted(file.stem for file in BUILT_IN.glob("*.toml"))
    if str(source).lower() in built_in and not is_file(path):
        path = BUILT_IN / f"{str(source).lower()}.toml"
    elif not path.suffix and not is_file(path):
        raise InputError(f"{source} is neither a file nor a built-in machine. {choices(str(source), built_in)}")
    return path


def is_mjcf(path: Path) -> bool:
    return is_file(path) and starts_as_xml(path) and (root_tag(path) or "").lower() == "mujoco"


def is_xml(path: Path) -> bool:
    return starts_as_xml(path) or path.suffix.lower() in (".urdf", ".xacro", ".mjcf", ".xml")
