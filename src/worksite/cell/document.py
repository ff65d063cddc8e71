"""A cell's file while it is being changed. Its comments and layout are kept."""

import contextlib
import copy
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any

import tomlkit

from worksite.errors import InputError
from worksite.files.atomic import write_files
from worksite.files.text import read_text
from worksite.model.machine_file import is_mjcf
from worksite.scene.scene import Scene
from worksite.scene.scene_file import BUILT_IN, MAX_BYTES
from worksite.scene.scene_schema import VERSION

DIGITS = 6  # decimals of what is saved, in m and rad


class Document:
    def __init__(self, scene: Scene, model: str) -> None:
        """A built-in scene, or a lone `model`, is saved as a new file in the present folder."""
        origin = scene.origin
        self._on_disk = None if origin is None or origin.path.parent == BUILT_IN else read_text(origin.path, MAX_BYTES)
        if origin is None and is_mjcf(Path(model)):
            raise InputError(f"{model} is MJCF, which cannot be edited. Edit a scene file that has it as a model")
        if origin is None:
            self._toml = tomlkit.document().add("version", VERSION)
            self._toml.update(
                {"terrain": {}} if scene.placed_bodies else {}, machines=[{"model": Path(model).as_posix()}]
            )
        else:
            self._toml = tomlkit.parse(read_text(origin.path, MAX_BYTES))
        self._saved = self._drafted = self.text
        self.draft: Path | None = None  # the file that holds the unsaved changes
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

    @property
    def text(self) -> str:
        return tomlkit.dumps(self._toml)

    @text.setter
    def text(self, text: str) -> None:
        self._toml = tomlkit.parse(text)

    @property
    def is_changed(self) -> bool:
        return self.text != self._saved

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
            self.path, self.draft = self.draft or self._spare(), None  # Someone else has changed it, so both are kept.
        write_files({self.path: self.text}, own=True)
        self._on_disk, self._saved = read_text(self.path, MAX_BYTES), self.text
        self.keep_draft()

    def keep_draft(self) -> None:
        """Unsaved changes lie in a file beside it, so that they outlast the editor however that ends."""
        text = self.text
        if text == self._saved and self.draft:
            with contextlib.suppress(OSError):
                self.draft.unlink()
            self.draft = None
        elif text not in (self._saved, self._drafted):
            write_files({(draft := self.draft or self._spare()): text}, own=True)
            self.draft = draft
        self._drafted = text

    def _spare(self) -> Path:
        return next(path for k in count(1) if not (path := self.path.with_stem(f"{self.path.stem}-edit{k}")).exists())


def _item(value: Any) -> Any:
    if isinstance(value, Mapping):
        table = tomlkit.inline_table()
        table.update({key: _item(item) for key, item in value.items()})
        return table
    if isinstance(value, float):
        return round(value, DIGITS) + 0.0
    return value if isinstance(value, str) else [_item(float(item)) for item in value]
