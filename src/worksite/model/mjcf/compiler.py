"""Has MuJoCo compile a file, without a word on the terminal or a log file."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import mujoco

from worksite.errors import InputError
from worksite.files.protection import note_read
from worksite.files.text import read_text
from worksite.geometry import mesh_file
from worksite.model.mjcf.files import MAX_BYTES, MOST, documents_of, files_of
from worksite.model.toml_tables import LARGEST
from worksite.units import MB

_LONGEST_CAUSE = 400  # characters
_AMOUNTS = "dof_armature dof_damping dof_frictionloss tendon_damping tendon_frictionloss geom_friction pair_friction"
_NUMBERS = """body_pos body_ipos body_mass body_inertia jnt_pos jnt_stiffness qpos0 qpos_spring geom_pos geom_size
    site_pos hfield_size eq_data wrap_prm tendon_stiffness tendon_lengthspring actuator_gear actuator_gainprm
    actuator_biasprm actuator_dynprm actuator_armature actuator_damping key_qpos key_qvel key_ctrl key_act"""
_lock = threading.Lock()  # MuJoCo has one handler of warnings for the whole process.


def compiled(path: Path) -> Any:
    """Its MjModel."""
    documents = documents_of(path)
    for file in files_of(documents):
        note_read(file)
        if file.stat().st_size > mesh_file.MAX_BYTES:
            raise InputError(f"{file} is larger than the limit of {mesh_file.MAX_BYTES // MB} MB")
    texts = {file: read_text(file, MAX_BYTES).encode() for file in documents}  # It reads only UTF-8.
    with _quietly(path), mujoco.MjVfs() as decoded:
        for file, text in texts.items():
            decoded[str(file)] = text
        model = mujoco.MjModel.from_xml_path(str(path), vfs=decoded)
    for what, count in (("bodies", model.nbody - 1), ("geoms", model.ngeom), ("heights", model.nhfielddata)):
        if count > MOST[what]:
            raise InputError(f"{path}: the limit is {MOST[what]:,} {what}")
    for names, least in ((_AMOUNTS, 0.0), (_NUMBERS, -LARGEST)):
        for name in names.split():
            if not ((getattr(model, name) >= least) & (getattr(model, name) <= LARGEST)).all():
                raise InputError(f"{path}: what MuJoCo calls {name} must be from {least:g} to {LARGEST:g}")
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
