"""Who belongs to a class, and by which key each is known. It is kept in the class's folder, without the keys."""

import hashlib
import secrets
import unicodedata
from collections.abc import Collection
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from worksite.classroom.limits import MAX_NAME, MAX_TRAINEES
from worksite.errors import InputError
from worksite.files.atomic import write_files
from worksite.files.table import quote
from worksite.files.text import read_text
from worksite.training.roster import tidy_name

FILE_NAME = "class.json"
MAX_BYTES = 1_000_000
_KEY_BYTES, _CODE_LETTERS = 16, 8
_UNMISTAKABLE = "abcdefghjkmnpqrstuvwxyz23456789"
_CLAIM_NUMBERS = range(1000, 10_000)
_JOINERS = "\u200c\u200d"  # Persian and Indic names need them.


def _new_code() -> str:
    return "".join(secrets.choice(_UNMISTAKABLE) for _ in range(_CODE_LETTERS))


class _Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)  # What was passed over would be lost at the next save.


class Trainee(_Stored):
    name: str
    key_hash: str
    assigned: str | None = None  # an exercise's name


class _File(_Stored):
    version: Literal[1] = 1
    code: str = Field(default_factory=_new_code, pattern=f"^[a-z0-9]{{{_CODE_LETTERS}}}$")  # in the address for joining
    port: int = Field(default=0, ge=0, lt=1 << 16)  # the last that was used
    assigned: str | None = None  # to all, and so to those who join later
    trainees: list[Trainee] = Field(default=[], max_length=MAX_TRAINEES)

    @field_validator("trainees")
    @classmethod
    def _distinct(cls, trainees: list[Trainee]) -> list[Trainee]:
        seen: dict[str, Trainee] = {}
        for each in trainees:
            if seen.setdefault(_likeness(each.name), each) is not each:
                raise ValueError(f"{quote(each.name)} is listed twice")
        return trainees


class Claim(NamedTuple):
    """A browser asks for a name that is in use. Its page and the instructor's show the same number."""

    name: str
    number: int


def _hash(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


def _likeness(name: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFKC", name).casefold() if letter not in _JOINERS)


class Register:
    def __init__(self, folder: Path) -> None:
        self._path = path = folder / FILE_NAME
        try:
            self.file = _File.model_validate_json(read_text(path, MAX_BYTES)) if path.exists() else _File()
        except ValidationError as error:
            first = min(error.errors(), key=lambda each: each["loc"] != ("version",))
            place = f", at {quote('.'.join(map(str, first['loc'])))}" if first["loc"] else ""
            raise InputError(
                f"{path} is damaged, or of a later release{place}: {first['msg'].removeprefix('Value error, ')}. "
                "Mend it, or move it away. Moving it loses no result, but you must let each trainee in again."
            ) from None
        self.claims: dict[str, Claim] = {}  # by their keys' hashes

    @property
    def trainees(self) -> list[Trainee]:
        return self.file.trainees

    def save(self) -> None:
        write_files({self._path: self.file.model_dump_json(indent=2) + "\n"}, own=True)

    def with_key(self, key: str) -> Trainee | None:
        wanted = _hash(key)
        return next((each for each in self.trainees if each.key_hash == wanted), None)

    def claim_with(self, key: str) -> Claim | None:
        return self.claims.get(_hash(key))

    def named(self, name: str) -> Trainee:
        if not (trainee := self._alike(name)):
            raise InputError(f"{name} is not in the class.")
        return trainee

    def join(self, name: str, with_results: Collection[str]) -> str:
        """Returns a new key. For a name that is taken, or that has results, it is only a claim's."""
        name, key = tidy_name(name), secrets.token_urlsafe(_KEY_BYTES)
        is_plain = all(letter.isprintable() or letter in _JOINERS for letter in name)
        if not (len(name) <= MAX_NAME and is_plain and any(map(str.isalnum, name))):
            raise InputError(f"A name needs a letter or a digit, and has up to {MAX_NAME} visible characters.")
        known = [*(each.name for each in self.trainees), *with_results]
        if taken := next((each for each in known if _likeness(each) == _likeness(name)), None):
            number = secrets.choice(list(set(_CLAIM_NUMBERS) - {claim.number for claim in self.claims.values()}))
            self.claims = dict([*self.claims.items(), (_hash(key), Claim(taken, number))][-MAX_TRAINEES:])
        else:
            self._enrol(name, _hash(key))
        return key

    def settle(self, number: int, is_allowed: bool) -> None:
        """A claim that is allowed takes the name from the browser that had it."""
        for key_hash, claim in [item for item in self.claims.items() if item[1].number == number]:
            del self.claims[key_hash]
            if is_allowed and (trainee := self._alike(claim.name)):
                trainee.key_hash = key_hash
                self.save()
            elif is_allowed:
                self._enrol(claim.name, key_hash)

    def remove(self, trainee: Trainee) -> None:
        self.trainees.remove(trainee)
        self.save()

    def _alike(self, name: str) -> Trainee | None:
        return next((each for each in self.trainees if _likeness(each.name) == _likeness(name)), None)

    def _enrol(self, name: str, key_hash: str) -> None:
        if len(self.trainees) >= MAX_TRAINEES:
            raise InputError(f"The class is full: it has {MAX_TRAINEES} names. The instructor can remove some.")
        self.trainees.append(Trainee(name=name, key_hash=key_hash, assigned=self.file.assigned))
        try:
            self.save()
        except InputError:
            self.trainees.pop()
            raise InputError("The class's folder cannot be written to. Tell the instructor.") from None
