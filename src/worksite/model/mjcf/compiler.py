"""Has MuJoCo compile a file, without a word on the terminal or a log file."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from worksite.errors import InputError
from worksite.files.protection import note_read
from worksite.files.text import is_file
from worksite.geometry import checks, mesh_file
from worksite.model.mjcf.files import MOST, check_sizes
from worksite.units import MB

_LONGEST_CAUSE = 400  # characters
_NUMBERS = ("body_pos", "body_mass", "body_inertia", "body_ipos", "jnt_pos", "qpos0", "geom_pos", "geom_size")
_lock = threading.Lock()  # MuJoCo has one handler of warnings for the whole process.


def files_of(path: Path) -> list[Path]:
    """The model's own, those that it includes, and its assets."""
    check_sizes(path)
    with _quietly(path):
        found = [Path(name) for name in sorted(mujoco.mju_getXMLDependencies(str(path)))]
    return [path, *(file for file in found if is_file(file) and not file.samefile(path))]


def compiled(path: Path) -> Any:
    """Its MjModel."""
    for file in files_of(path):
        note_read(file)
        if file.stat().st_size > mesh_file.MAX_BYTES:
            raise InputError(f"{file} is larger than the limit of {mesh_file.MAX_BYTES // MB} MB")
    with _quietly(path):
        model = mujoco.MjModel.from_xml_path(str(path))
    for what, count in (("bodies", model.nbody - 1), ("geoms", model.ngeom), ("heights", model.nhfielddata)):
        if count > MOST[what]:
            raise InputError(f"{path}: the limit is {MOST[what]:,} {what}")
    for name in _NUMBERS:
        if not (np.abs(getattr(model, name)) <= checks.FURTHEST).all():
            raise InputError(f"{path}: every {name.replace('_', ' ')} must be within ±{checks.FURTHEST:g}")
    return model


@contextmanager
def _quietly(path: Path) -> Iterator[None]:
    """Its warnings are about its own simulation and its next release, except for the one about NaN."""
    said: list[str] = []
    with _lock, warnings.catch_warnings(action="ignore"):
        before = mujoco.get_mju_user_warning()
        mujoco.set_mju_user_warning(said.append)
        try:
            yield
        except (ValueError, TypeError, MemoryError, mujoco.FatalError, mujoco.UnexpectedError) as error:
            lines = (line.strip().rstrip(".") for line in str(error).removeprefix("Error: ").splitlines())
            cause = ". ".join(filter(None, lines))
            raise InputError(f"{path}: MuJoCo cannot compile it: {cause:.{_LONGEST_CAUSE}}") from None
        finally:
            mujoco.set_mju_user_warning(before)
    if any("NaN" in each for each in said):
        raise InputError(f"{path}: one of its numbers is NaN")
