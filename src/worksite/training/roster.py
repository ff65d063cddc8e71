"""The runs of a class, read back from their reports."""

import json
import unicodedata
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from worksite.errors import LONGEST_LIST, InputError
from worksite.files.text import read_text
from worksite.scoring.catalogue import SCORES
from worksite.site.endings import FAILURES

COLUMNS = ("trainee", "started", "exercise", "attempt", "passed", "failed", "ended", "run", *SCORES, "own_pass")
UNNAMED = "(unnamed)"
MAX_BYTES = 50_000_000
_REPORT = "report.json"
_WORDS = {True: "yes", False: "no", None: ""}

_Whole = Annotated[int, Field(ge=-(2**63), lt=2**63)]
Figure = Annotated[_Whole | float | None, Field(union_mode="left_to_right")]


class _Exercise(BaseModel):
    name: str
    passed: bool
    failed: list[str]


class _Report(BaseModel):
    """What is needed of report.json. One from before there were scores has only the first five."""

    model_config = ConfigDict(allow_inf_nan=False)

    format_version: int
    ended: str
    simulated_s: Figure
    trees_felled: _Whole
    volume_m3: Figure
    trainee: str | None = None
    started: datetime | None = None
    exercise: _Exercise | None = None
    scores: dict[str, Figure] = Field(default_factory=dict)


class Attempt(NamedTuple):
    trainee: str
    started: datetime
    exercise: str
    attempt: int  # this trainee's count at this exercise; 0 for an untouched run
    passed: bool | None
    failed: list[str]
    ended: str
    run: Path
    scores: dict[str, float | None]

    @property
    def aided_s(self) -> float:
        """How long the automatic operator drove."""
        return self.scores.get("automatic_s") or 0.0

    @property
    def is_forwarding(self) -> bool:
        return "loads" in self.scores

    @property
    def is_untouched(self) -> bool:
        """It was finished or restarted before any control was touched."""
        return self.scores.get("time_s") == 0 and self.ended not in FAILURES

    @property
    def own_pass(self) -> bool | None:
        return self.passed and not self.aided_s

    def row(self) -> dict[str, object]:
        verdicts = {"passed": _WORDS[self.passed], "own_pass": _WORDS[self.own_pass], "failed": " ".join(self.failed)}
        plain = {"started": f"{self.started:%Y-%m-%d %H:%M:%S}", "run": str(self.run)}
        return {**self.scores, **self._asdict(), **verdicts, **plain}


def read_class(runs: Sequence[Path]) -> list[Attempt]:
    """By trainee and then by time. Names that differ only in case or spacing are one trainee's."""
    files = {file.resolve(): file for run in runs for file in _reports_in(run)}
    found = sorted(map(_attempt, files.values()), key=lambda each: (each.trainee.casefold(), each.started, each.run))
    names: dict[str, str] = {}
    counts: dict[tuple[str, str, bool], int] = {}
    for index, each in enumerate(found):
        key = names.setdefault(each.trainee.casefold(), each.trainee), each.exercise, each.is_forwarding
        counts[key] = counts.get(key, 0) + (not each.is_untouched)
        found[index] = each._replace(trainee=key[0], attempt=0 if each.is_untouched else counts[key])
    return found


def _reports_in(run: Path) -> list[Path]:
    if not run.is_dir():
        return [run.with_name(_REPORT) if run.name == "report.html" else run]
    if (run / _REPORT).is_file():
        return [run / _REPORT]
    if not (found := sorted([*run.glob(f"*/{_REPORT}"), *run.glob(f"*/*/{_REPORT}")])):
        raise InputError(f"{run} has no {_REPORT}. Give the folders of runs, or a folder that holds them.")
    return found


def _attempt(path: Path) -> Attempt:
    try:
        report = _Report.model_validate(json.loads(read_text(path, MAX_BYTES)))
    except ValidationError as failure:
        error = failure.errors()[0]
        steps = (str(step) for step in error["loc"][:2] if step != "constrained-int")
        place = ".".join(steps)[:LONGEST_LIST] or "the file"
        raise InputError(f"{path} is not a harvest's report: {place}: {error['msg']}.") from None
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a harvest's {_REPORT}: {error}.") from None
    if report.format_version != 1:
        raise InputError(f"{path} is of format version {report.format_version}, and this release reads version 1.")
    try:
        started = (report.started or datetime.fromtimestamp(path.stat().st_mtime, UTC)).astimezone()
    except (ValueError, OverflowError, OSError):
        raise InputError(f"{path} is not a harvest's report: started: this date is out of range.") from None
    scores = {"time_s": report.simulated_s, "trees": report.trees_felled, "volume_m3": report.volume_m3} | report.scores
    name, passed, failed = (e.name, e.passed, e.failed) if (e := report.exercise) else ("", None, [])
    trainee = " ".join(unicodedata.normalize("NFC", report.trainee or "").split()) or UNNAMED
    return Attempt(trainee, started, name, 0, passed, failed, report.ended, path.parent, scores)
