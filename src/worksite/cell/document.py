"""A cell's file while it is being changed. Its comments and layout are kept."""

import copy
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any

import tomlkit

from worksite.errors import InputError
from worksite.files.atomic import write_files
from worksite.files.text import read_text
from worksite.scene.scene import Scene
from worksite.scene.scene_file import BUILT_IN, MAX_BYTES
from worksite.scene.scene_schema import VERSION

DIGITS = 6  # decimals of what is saved, in m and rad


class Document:
    def __init__(self, scene: Scene, model: str) -> None:
        """A built-in scene, or a lone `model`, is saved as a new file in the present folder."""
        origin = scene._origin
        self._on_disk = None if origin is None or origin.path.parent == BUILT_IN else read_text(origin.path, MAX_BYTES)
        if origin is None:
            self._toml = tomlkit.document().add("version", VERSION)
            self._toml.update({"terrain": {}} if scene._bodies else {}, machines=[{"model": Path(model).as_posix()}])
        else:
            self._toml = tomlkit.parse(read_text(origin.path, MAX_BYTES))
        if origin and self._on_disk is not None:
            self.path = origin.path
            return
        for machine in self.table.get("machines", ()) if origin else ():
            if (BUILT_IN / machine["model"]).is_file():
                raise InputError(f"{scene.name} is built from files of its own, and cannot be edited")
        names = (f"{origin.path.stem if origin else 'cell'}{f'-{k}' * (k > 1)}.toml" for k in count(1))
        self.path = next(path for path in map(Path, names) if not path.exists())

    @property
    def table(self) -> dict[str, Any]:
        return copy.deepcopy(self._toml.unwrap())

    def set_in(self, section: str, index: int, **values: Any) -> None:
        """Keys of one of the bodies or machines."""
        entry: Any = self._toml[section][index]
        for key, value in values.items():
            entry[key] = _item(value)

    def set_named(self, section: str, name: str, values: Mapping[str, Any] | None) -> None:
        """A frame or a pose. None takes it away."""
        listed: Any = self._toml.setdefault(section, tomlkit.table())
        if values is None:
            del listed[name]
        else:
            listed[name] = _item(values)

    def save(self) -> None:
        if (read_text(self.path, MAX_BYTES) if self.path.exists() else self._on_disk) != self._on_disk:
            self.path = self.save_aside()  # Someone else has changed it, so both versions are kept.
        else:
            write_files({self.path: tomlkit.dumps(self._toml)}, own=True)
        self._on_disk = read_text(self.path, MAX_BYTES)

    def save_aside(self) -> Path:
        spare = next(p for k in count(1) if not (p := self.path.with_stem(f"{self.path.stem}-edit{k}")).exists())
        write_files({spare: tomlkit.dumps(self._toml)})
        return spare


def _item(value: Any) -> Any:
    if isinstance(value, Mapping):
        table = tomlkit.inline_table()
        table.update({key: _item(item) for key, item in value.items()})
        return table
    if isinstance(value, float):
        return round(value, DIGITS) + 0.0
    return value if isinstance(value, str) else [_item(float(item)) for item in value]
