"""Where a run's files go. An earlier run is never overwritten unasked, and a finished one is never thrown away."""

import contextlib
import itertools
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from worksite.cli import console
from worksite.errors import InputError
from worksite.files.atomic import check_replaceable
from worksite.forestry.outputs import RUN_FILES
from worksite.recording.blocks import FILE_NAME as RECORDING

_DEFAULT = Path("run")
_ALL_FILES = (*RUN_FILES, RECORDING)


class RunFolder:
    """Checked when made, so before any long work. Nothing is created until `open`."""

    def __init__(self, out: Path | None, overwrite: bool) -> None:
        self._named = _DEFAULT if out is None and overwrite else out
        self._overwrite = overwrite
        self._folder: Path | None = None
        if self._named is None:
            _check_writable(Path())
        else:
            self._check(self._named, _ALL_FILES)

    def open(self) -> Path:
        """Make the folder for a run that starts now, and return its recording's path. A later run gets a new one."""
        if self._named is None or self._folder is not None:
            self._folder = _claim(self._named or _DEFAULT)
        else:
            self._check(self._named, _ALL_FILES)
            try:
                self._named.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise InputError(f"The folder {self._named} cannot be made: {error.strerror}.") from None
            self._folder = self._named
        return self._folder / RECORDING

    def write(self, write_run: Callable[[Path], None]) -> Path:
        """Returns the folder used: a new one beside the opened one, if that has become unusable during the run."""
        assert self._folder is not None
        try:
            self._check(self._folder, RUN_FILES)
            write_run(self._folder)
            return self._folder
        except InputError as error:
            console.say(f"{error} Writing to another folder instead.")
        folder = _claim(self._named or _DEFAULT)
        write_run(folder)
        with contextlib.suppress(OSError):
            (self._folder / RECORDING).rename(folder / RECORDING)
        return folder

    def _check(self, folder: Path, names: tuple[str, ...]) -> None:
        _check_writable(folder)
        earlier = [name for name in names if os.path.lexists(folder / name)]
        if earlier and not self._overwrite:
            raise InputError(
                f"{folder} holds an earlier run ({', '.join(earlier)}). "
                "Give another folder with --out, or add --overwrite to replace those files."
            )
        for name in earlier:
            check_replaceable(folder / name)


def _check_writable(folder: Path) -> None:
    try:
        existing = next(path for path in (folder, *folder.absolute().parents) if path.is_symlink() or path.exists())
        if not existing.is_dir():
            raise InputError(f"--out: {existing} is a file, not a folder.")
        with tempfile.TemporaryDirectory(dir=existing, prefix=".worksite-") as trial:
            if existing != folder and folder.name not in ("", ".."):
                Path(trial, folder.name).mkdir()  # The file system may refuse the name itself.
    except StopIteration:
        raise InputError(f"--out: the drive of {folder} does not exist.") from None
    except OSError as error:
        raise InputError(
            f"Nothing can be written to {folder.absolute()}: {error.strerror}. Give another folder with --out."
        ) from None


def _claim(base: Path) -> Path:
    """The first of run, run-2, … that is free. Making it is the test, so two runs at once never share one."""
    base = base if base.name not in ("", "..") else base / _DEFAULT
    for number in itertools.count(1):
        folder = base.with_name(f"{base.name}-{number}") if number > 1 else base
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            continue
        except OSError as error:
            raise InputError(f"The folder {folder} cannot be made: {error.strerror}.") from None
        break
    return folder
