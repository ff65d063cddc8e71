"""The automatic operator's run of an exercise. It is made once, kept, and set beside each trainee's."""

import hashlib
from pathlib import Path

from pydantic import BaseModel

from worksite.release import RELEASE

SCORES_FILE = "scores.json"  # It is written last.
_DIGITS = 12


class Demonstration(BaseModel):
    passed: bool
    reasons: list[str]
    scores: dict[str, int | float | None]


def demonstration_folder(home: Path, exercise: Path) -> Path:
    """Another for each release, and for each change of the file."""
    return home / "automatic" / hashlib.sha256(RELEASE.encode() + exercise.read_bytes()).hexdigest()[:_DIGITS]


def read_demonstration(folder: Path) -> Demonstration | None:
    try:
        return Demonstration.model_validate_json((folder / SCORES_FILE).read_bytes())
    except (OSError, ValueError):
        return None
