"""Where a run's files go. No two runs share a folder, and an earlier run stays whole until its replacement is."""

import contextlib
import itertools
import shutil
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

from worksite.errors import InputError
from worksite.files.atomic import check_replaceable, move_file
from worksite.files.lock import holding
from worksite.outputs.run_files import COMMON_FILES, FURTHER_FILES, HARVEST_FILES, HAUL_FILES, REPORT, RUN_FILES
from worksite.recording.blocks import FILE_NAME as RECORDING
from worksite.recording.blocks import SIGNATURE
from worksite.site.stored.name import SITE_FILE, SITE_SIGNATURE

UNFINISHED = "unfinished"  # within a folder: the run that is to replace the one there
_REPLACED = "replaced"  # and that one, for the moment in which they change places
_DEFAULT = Path("run")
_LIVE_FILES: dict[str, str | bytes] = {RECORDING: SIGNATURE, SITE_FILE: SITE_SIGNATURE}  # written while the run goes
_ALL_FILES = _LIVE_FILES | FURTHER_FILES | RUN_FILES
_ADVICE = "Give another folder with --out, or add --overwrite to replace those files."


class RunFolder(contextlib.ExitStack):
    """Make it once the inputs have been read, and before any long work. Nothing is created until `open`."""

    def __init__(self, out: Path | None, overwrite: bool, say: Callable[[str], None], advice: str = _ADVICE) -> None:
        super().__init__()
        self._say, self._advice = say, advice
        self._named = _DEFAULT if out is None and overwrite else out
        self._overwrite = overwrite
        self._home: Path | None = None  # where the run is to end up
        self._working = Path()  # where it is written
        self.is_whole = True  # No file of any run has failed to be written.
        if self._named is None:
            _check_writable(Path())
        else:
            self._check(self._named)

    def open(self) -> Path:
        """Take the folder for a run that starts now, and return its recording's path. A later run gets a new one."""
        self.close()
        if self._named is None or self._home is not None:
            self._home = self._working = self._claim(self._named or _DEFAULT)
        else:
            self.enter_context(holding(self._named))
            self._home = self._named
            self._working = self._claim(self._named / UNFINISHED) if self._check(self._named) else self._named
        return self._working / RECORDING

    def write(self, write_run: Callable[[Path], None]) -> Path:
        """Returns the folder used: a new one, if that which was opened has become unusable during the run."""
        assert self._home is not None
        working, is_replacing = self._working, self._working != self._home
        try:
            _check_writable(working)
            if found := _files_in(working, RUN_FILES):
                raise InputError(f"{next(iter(found))} has appeared during the run.")
        except InputError as error:
            working, is_replacing = self._move_out(error, _LIVE_FILES), False
        try:
            write_run(working)
        except InputError as error:
            self.is_whole = False
            self._say(f"{error} `worksite replay {working} --recover` writes what is missing.")
            return working
        if not is_replacing:
            return working
        try:
            _swap(list(self._check(self._home)), list(_files_in(working, _ALL_FILES)), self._home)
            folder = self._home
        except InputError as error:
            folder = self._move_out(error, _ALL_FILES)
        self.close()
        with contextlib.suppress(OSError):
            working.rmdir()
        return folder

    def _move_out(self, cause: InputError, names: Mapping[str, str | bytes]) -> Path:
        self._say(f"{cause} Writing to another folder instead.")
        folder = self._claim(self._named or _DEFAULT)
        for path in _files_in(self._working, names):
            with contextlib.suppress(OSError):  # It is copied, or else stays where it is.
                shutil.move(path, folder / path.name)
        return folder

    def _claim(self, base: Path) -> Path:
        self.enter_context(holding(folder := _new_folder(base)))
        return folder

    def _check(self, folder: Path) -> dict[Path, str | bytes]:
        """Returns the files of the run that it holds, which may be replaced."""
        _check_writable(folder)
        earlier = _files_in(folder, _ALL_FILES)
        for path, like in earlier.items():
            check_replaceable(path, like)
        names = [path.name for path in earlier]
        if earlier and RECORDING not in names and REPORT not in names:
            raise InputError(f"{next(iter(earlier))} is not a run's, and would be lost. Give another --out.")
        if earlier and not self._overwrite:
            raise InputError(f"{folder} holds an earlier run ({', '.join(names)}). {self._advice}")
        return earlier


def lacks_results(folder: Path) -> bool:
    """Raises if a file of another kind has the name of one."""
    for path, like in _files_in(folder, RUN_FILES).items():
        check_replaceable(path, like)
    kinds = [files for files in (HARVEST_FILES, HAUL_FILES) if _files_in(folder, files)]
    counts = {len(list(folder.glob(name))) for name in ("trace*.csv", "monitoring*.mom", "*.[hf]pr")}  # one a machine
    return len(counts) > 1 or not all((folder / name).exists() for files in (COMMON_FILES, *kinds) for name in files)


def _files_in(folder: Path, names: Mapping[str, str | bytes]) -> dict[Path, str | bytes]:
    """Those that are there, each with the beginning that it should have. The report comes last."""
    found = {path: like for name, like in names.items() for path in sorted(folder.glob(name))}
    return dict(sorted(found.items(), key=lambda item: item[0].name == REPORT))


def _swap(old: list[Path], new: list[Path], home: Path) -> None:
    """Nothing is deleted until all is in place, and the folder never holds files of both runs."""
    aside, done = _new_folder(home / _REPLACED), list[tuple[Path, Path]]()
    moves = [(path, aside / path.name) for path in reversed(old)] + [(path, home / path.name) for path in new]
    try:
        for source, target in moves:
            move_file(source, target)
            done.append((source, target))
    except InputError:
        for source, target in reversed(done):
            move_file(target, source)
        aside.rmdir()
        raise InputError(f"The run in {home} cannot be replaced: another program holds one of its files.") from None
    shutil.rmtree(aside, ignore_errors=True)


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


def _new_folder(base: Path) -> Path:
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
