"""Checking TOML's tables, with errors that name the key."""

import difflib
import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from worksite.errors import LONGEST_QUOTE, InputError

MAX_NAME, MAX_FILE_NAME = 200, 1000  # characters
_MOST_ERRORS = 100_000  # that are looked through for the most telling
_MOST_CHOICES = 60  # in one message
LARGEST = 1e12  # for any number, in SI units

Number = Annotated[float, Field(strict=True, ge=-LARGEST, le=LARGEST)]
Positive = Annotated[float, Field(strict=True, gt=0, le=LARGEST)]
NotNegative = Annotated[float, Field(strict=True, ge=0, le=LARGEST)]
Triple = Annotated[tuple[Number, ...], Field(min_length=3, max_length=3)]
Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME)]
FileName = Annotated[str, Field(min_length=1, max_length=MAX_FILE_NAME)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _in_any_case(cls, value: Any, info: ValidationInfo) -> Any:
        """A choice among fixed words may be written in capitals."""
        if not isinstance(value, str):
            return value
        kind = cls.model_fields[str(info.field_name)].annotation
        words = (word for each in (kind, *get_args(kind)) if get_origin(each) is Literal for word in get_args(each))
        return next((word for word in words if word == value.lower()), value)


S = TypeVar("S", bound=Section)


def choices(wrong: str, valid: Iterable[str]) -> str:
    """The end of a message about a name that is not one of `valid`."""
    names = list(valid)
    close = difflib.get_close_matches(wrong[:MAX_NAME].lower(), names, 1)
    listing = ", ".join(names[:_MOST_CHOICES]) + ", …" * (len(names) > _MOST_CHOICES)
    return (f"Did you mean {close[0]!r}? " if close else "") + f"The choices are: {listing or 'none'}"


def read_section(kind: type[S], table: Any, source: str, within: str = "") -> S:
    try:
        return kind.model_validate(table)
    except ValidationError as failure:
        if failure.error_count() > _MOST_ERRORS:
            raise InputError(
                f"{source}: {failure.error_count():,} of its values are wrong. Numbers need no quotes"
            ) from None
        errors = failure.errors(include_url=False)
        error = next((each for each in errors if each["type"] == "extra_forbidden"), errors[0])
        raise InputError(f"{source}: {_place(table, error['loc'], within)}: {_cause(kind, error)}") from None


def _place(table: Any, steps: Iterable[str | int], within: str) -> str:
    """Such as links['boom'].parts[2].radius, counting from 1."""
    text = within
    for step in steps:
        if isinstance(step, int):
            table = table[step] if isinstance(table, list) and step < len(table) else None
            name = table.get("name") if isinstance(table, dict) else None
            text += f"[{name!r:.{LONGEST_QUOTE}}]" if isinstance(name, str) else f"[{step + 1}]"
        elif not step.startswith("*") or (isinstance(table, dict) and step in table):  # else the tag of a union
            table = table.get(step) if isinstance(table, dict) else None
            text += f"{'.' * bool(text)}{step:.{LONGEST_QUOTE}}"
    return text or "the file"


def _cause(kind: type[Section], error: Mapping[str, Any]) -> str:
    if error["type"] == "missing":
        return "this key is required"
    if error["type"] == "value_error":
        return str(error["ctx"]["error"])
    if error["type"] != "extra_forbidden":
        rule = error["msg"].replace("Tuple", "The list").replace("tuple", "list").replace(" after validation", "")
        rule = re.sub(r"valid dictionary( or instance of \w+)?", "table", rule)
        return f"{rule}; found {error['input']!r:.{LONGEST_QUOTE}}"
    for step in error["loc"][:-1]:
        if step in kind.model_fields:
            kind = _section_in(kind.model_fields[step].annotation) or kind
    return f"unknown key. {choices(str(error['loc'][-1]), kind.model_fields)}"


def _section_in(annotation: Any) -> type[Section] | None:
    if isinstance(annotation, type) and issubclass(annotation, Section):
        return annotation
    return next(filter(None, map(_section_in, get_args(annotation))), None)
