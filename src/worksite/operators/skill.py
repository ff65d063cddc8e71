"""How good the automatic operator is: a person's limits and habits, as a few numbers, and the file that holds them."""

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from numbers import Real
from pathlib import Path
from typing import Any

from worksite.errors import LONGEST_QUOTE, InputError
from worksite.files.atomic import write_files
from worksite.files.text import is_file
from worksite.files.toml import check_version, read_toml
from worksite.model.toml_tables import choices

VERSION, MAX_BYTES = 1, 100_000
HEADING = "#: Skill of the automatic operator\n"  # It tells the file from other TOML, which must not be written over.


def _setting(usual: float, least: float, most: float) -> Any:
    return field(default=usual, metadata={"range": (least, most)})


@dataclass(frozen=True)
class Skill:
    """An experienced operator's, unless others are given. One that is outside its RANGES raises InputError."""

    reaction_time: float = _setting(0.5, 0.05, 1.5)  # s from seeing a thing to acting on it
    functions_at_once: float = _setting(1.55, 1.0, 4.0)  # crane levers. 1.5 is two for half of the time.
    aim_error: float = _setting(0.2, 0.0, 0.4)  # of a movement's length: the deviation of where it ends
    sizing_up: float = _setting(2.5, 0.0, 60.0)  # s spent looking a tree up and down
    crane_pace: float = _setting(0.55, 0.2, 1.0)  # of the tip's top speed: faster sets the head swinging
    driving_pace: float = _setting(0.65, 0.2, 1.0)  # of the top speed
    feed_pace: float = _setting(0.65, 0.2, 1.0)  # of full speed

    def __post_init__(self) -> None:
        for name, (least, most) in RANGES.items():
            value = getattr(self, name)
            if isinstance(value, bool) or not isinstance(value, Real) or not least <= float(value) <= most:
                raise InputError(f"{name} must be a number from {least:g} to {most:g}, not {value!r:.{LONGEST_QUOTE}}")
            object.__setattr__(self, name, float(value))

    def changed(self, settings: Mapping[str, Any]) -> "Skill":
        for name in settings:
            if name not in RANGES:
                raise InputError(f"the automatic operator has no {name!r:.{LONGEST_QUOTE}}. {choices(name, RANGES)}")
        return replace(self, **settings)


RANGES: dict[str, tuple[float, float]] = {each.name: each.metadata["range"] for each in fields(Skill)}
SKILLS = {
    "novice": Skill(0.9, 1.3, 0.3, 5.0, 0.4, 0.5, 0.45),
    "experienced": Skill(),
    "expert": Skill(0.3, 2.6, 0.1, 1.2, 0.7, 0.8, 0.8),
}
SkillSource = Skill | str | os.PathLike[str]


def read_skill(source: SkillSource) -> Skill:
    """One of SKILLS by name, or a file. What the file leaves out is an experienced operator's."""
    if isinstance(source, Skill):
        return source
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"skill must be a name or a path, not {source!r:.{LONGEST_QUOTE}}")
    if isinstance(source, str) and source.lower() in SKILLS:
        return SKILLS[source.lower()]
    if not is_file(path := Path(source)):
        raise InputError(f"{str(path)!r:.{LONGEST_QUOTE}} is neither a skill nor a file. {choices(str(path), SKILLS)}")
    table = read_toml(path, MAX_BYTES, str(path))
    check_version(table, str(path), "skill files", VERSION)
    try:
        return Skill().changed({name: value for name, value in table.items() if name != "version"})
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def write_skill(path: Path, skill: Skill) -> None:
    lines = [f"{name} = {value!r}\n" for name, value in {"version": VERSION, **asdict(skill)}.items()]
    write_files({path: HEADING + "".join(lines)})
