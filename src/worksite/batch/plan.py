"""A sweep's plan, version 1, and the runs that it stands for. docs/sweeps.md describes it."""

import hashlib
import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, StrictBool, StrictInt, field_validator

from worksite.batch.outcome import COLUMNS, FORWARDING
from worksite.batch.parcels import Parcel, machine_parcel, operator_parcel, parcel_of
from worksite.errors import InputError, within
from worksite.files.toml import check_version, read_toml
from worksite.forest.stands.filling import read_figures
from worksite.forest.stands.generator import USUAL_TREES
from worksite.ground.soil_map import even_soil
from worksite.model.toml_tables import FileName, Name, Number, Positive, Section, choices, read_section
from worksite.operators.skill import SKILLS, Skill, read_skill
from worksite.site.costs import read_rates, usual_rates
from worksite.site.planning.job import SPACINGS
from worksite.site.planning.thinning import read_share
from worksite.units import SECONDS_PER_HOUR

VERSION = 1
MAX_RUNS = 200_000
GENERATED, BUILT_IN_MACHINE, DEFAULT_PRICES, AUTOMATIC = "generated", "harvester", "default", "automatic"
BUILT_IN_FORWARDER, NONE = "forwarder", "none"

MAX_BYTES = 2_000_000
_LONGEST_RUN = 10.0 * SECONDS_PER_HOUR  # unless the plan gives its own
_KEY_DIGITS = 16
_Count = Annotated[StrictInt, Field(ge=1, le=1_000_000)]
_Spacing = Annotated[float, Field(strict=True, ge=SPACINGS[0], le=SPACINGS[1])]
_OF_THE_JOB = {"soils": "soil", "road_spacings": "road_spacing", "thinnings": "thinning", "forwarders": "forwarder"}
_LATER_KEYS = ("layer", "crs", "species", "boundary", "avoid", "generate", "landing")  # of a stand
_PACKERS = {"machine": machine_parcel, "forwarder": machine_parcel, "operator": operator_parcel}
Setting = StrictBool | StrictInt | Number | str


class StandTable(Section):
    file: FileName = GENERATED
    name: Name | None = None
    terrain: FileName | None = None
    roads: FileName | None = None
    plot: Name | None = None
    columns: dict[Name, Name | Literal[""]] | None = None
    dbh_unit: Name | None = None
    generated_trees: _Count = USUAL_TREES
    layer: Name | None = None
    crs: FileName | None = None
    species: dict[Name, Name] | None = None
    boundary: FileName | None = None
    avoid: FileName | None = None
    generate: Name | None = None
    landing: Annotated[tuple[Number, ...], Field(min_length=2, max_length=2)] | None = None


class PlanFile(Section):
    version: int
    stands: Annotated[tuple[StandTable, ...], Field(min_length=1)] = (StandTable(),)
    seeds: Annotated[tuple[Annotated[StrictInt, Field(ge=0)], ...], Field(min_length=1)] = (0,)
    machines: Annotated[tuple[FileName, ...], Field(min_length=1)] = (BUILT_IN_MACHINE,)
    prices: Annotated[tuple[FileName, ...], Field(min_length=1)] = (DEFAULT_PRICES,)
    operators: Annotated[tuple[FileName, ...], Field(min_length=1)] = (AUTOMATIC,)
    settings: dict[Name, Annotated[tuple[Setting, ...], Field(min_length=1)]] = Field(default_factory=dict)
    soils: tuple[FileName | Number, ...] = ()
    road_spacings: tuple[_Spacing, ...] = ()
    thinnings: tuple[Name | Number, ...] = ()
    forwarders: tuple[FileName, ...] = ()
    costs: FileName | None = None
    loads: _Count | None = None
    trees: _Count | None = None
    seconds: Positive = _LONGEST_RUN
    compare: Name = "m3_per_hour"
    against: Name | None = None

    @field_validator("stands", mode="before")
    @classmethod
    def _by_file_alone(cls, stands: Any) -> Any:
        return (
            [{"file": each} if isinstance(each, str) else each for each in stands]
            if isinstance(stands, list)
            else stands
        )


@dataclass(frozen=True)
class Order:
    """One run, with nothing in it that ties it to a computer."""

    labels: dict[str, Any]  # its first columns
    stand: StandTable
    seed: int
    operator: str
    settings: dict[str, Any]
    trees: int | None
    seconds: float
    digests: dict[str, str]  # of its parcels, by their role
    job: dict[str, Any] = field(default_factory=dict)  # its soil, road_spacing, thinning and forwarder, if it has them
    loads: int | None = None

    @property
    def key(self) -> str:
        """It changes if anything does that the result depends on."""
        unset = {name for name in _LATER_KEYS if getattr(self.stand, name) is None}  # Stored keys hold.
        content = [self.labels, self.stand.model_dump(exclude=unset), self.trees, self.seconds, self.digests]
        content += [self.loads] if self.loads else []
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:_KEY_DIGITS]


class Plan:
    def __init__(self, path: Path) -> None:
        table = read_toml(path, MAX_BYTES, str(path))
        check_version(table, str(path), "plans", VERSION)
        self.file, self._folder = read_section(PlanFile, table, str(path)), path.parent
        self.parcels: dict[str, Parcel] = {}  # by digest
        self._digests: dict[tuple[str, str], str] = {}
        with within(str(path)):
            self._check()
            self.currency = (read_rates(self._folder / self.file.costs) if self.file.costs else usual_rates()).currency
            self.orders = list(self._orders())

    def _check(self) -> None:
        file = self.file
        lists = {name: getattr(file, name) for name in ("seeds", "machines", "prices", "operators")}
        lists |= {"stands": [_label(stand) for stand in file.stands]} | {
            f"settings.{k}": v for k, v in file.settings.items()
        }
        lists |= {name: values for name in _OF_THE_JOB if (values := getattr(file, name))}
        for name, values in lists.items():
            if len(set(values)) < len(values):
                raise InputError(f"{name}: two are the same. {'Give them names' * (name == 'stands')}".rstrip())
        if (count := math.prod(map(len, lists.values()))) > MAX_RUNS:
            raise InputError(f"it has {count:,} combinations, and the limit is {MAX_RUNS:,}")
        self._check_job()
        for key, score in (("compare", file.compare), ("against", file.against)):
            if score and score not in COLUMNS:
                raise InputError(f"{key}: there is no score {score!r}. {choices(score, COLUMNS)}")
            if score and score.startswith(FORWARDING) and not file.forwarders:
                raise InputError(f"{key}: {score} needs forwarders")
        for name, values in file.settings.items() if AUTOMATIC in map(str.lower, file.operators) else ():
            for value in values:
                with within("settings"):
                    file_name = _skill_file({name: value})
                    skill_from({name: value}, self._folder / file_name if file_name else None)

    def _check_job(self) -> None:
        """What would fail in every run is refused before any."""
        file = self.file
        if file.loads and not file.forwarders:
            raise InputError("loads needs forwarders")
        with within("soils"):
            for soil in file.soils:
                even_soil(soil)
        with within("thinnings"):
            for share in filter(_is_wanted, file.thinnings):
                read_share(share)
        for stand in (stand for stand in file.stands if stand.generate):
            with within("stands"):
                read_figures(stand.generate or "")
                if stand.file.lower() != GENERATED:
                    raise InputError("generate does not go with a file")
                if not stand.boundary and (stand.terrain or stand.roads or stand.avoid):
                    raise InputError("generate needs a boundary where there is a terrain, roads or avoid")

    def _orders(self) -> Iterator[Order]:
        file = self.file
        variants = [dict(zip(file.settings, values, strict=True)) for values in product(*file.settings.values())]
        factors = {label: values for name, label in _OF_THE_JOB.items() if (values := getattr(file, name))}
        jobs = [dict(zip(factors, values, strict=True)) for values in product(*factors.values())]
        for stand, machine, prices, operator, chosen, settings, seed in product(
            file.stands, file.machines, file.prices, file.operators, jobs, variants, file.seeds
        ):
            labels = {"stand": _label(stand), "seed": seed, "machine": machine, "prices": prices, "operator": operator}
            files = {"stand": stand.file, "terrain": stand.terrain, "roads": stand.roads, "machine": machine}
            skill = _skill_file(settings) if operator.lower() == AUTOMATIC else None
            job = {name: value for name, value in chosen.items() if _is_wanted(value)}
            files |= {"boundary": stand.boundary, "avoid": stand.avoid, "costs": file.costs}
            files |= {"soil": _soil_file(job.get("soil")), "forwarder": job.get("forwarder")}
            digests = self._sent(files | {"prices": prices, "operator": operator, "skill": skill})
            labels |= chosen | {f"settings.{name}": value for name, value in settings.items()}
            yield Order(labels, stand, seed, operator, settings, file.trees, file.seconds, digests, job, file.loads)

    def _sent(self, files: Mapping[str, str | None]) -> dict[str, str]:
        own = {"stand": GENERATED, "machine": BUILT_IN_MACHINE, "prices": DEFAULT_PRICES, "operator": AUTOMATIC}
        own["forwarder"] = BUILT_IN_FORWARDER
        wanted = [(role, name) for role, name in files.items() if name and name.lower() != own.get(role)]
        for role, name in wanted:
            if (role, name) not in self._digests:
                pack = _PACKERS.get(role, parcel_of)
                parcel = pack(self._folder, name)
                self.parcels[parcel.digest], self._digests[role, name] = parcel, parcel.digest
        return {role: self._digests[role, name] for role, name in wanted}


def _is_wanted(value: object) -> bool:
    return str(value).lower() != NONE


def _soil_file(soil: str | float | None) -> str | None:
    return None if soil is None or even_soil(soil) else str(soil)


def _skill_file(settings: Mapping[str, Any]) -> str | None:
    return None if "skill" not in settings or str(settings["skill"]).lower() in SKILLS else str(settings["skill"])


def skill_from(settings: Mapping[str, Any], file: Path | None) -> Skill:
    """The automatic operator's. `file` is where the one that the settings name is to be found."""
    named = read_skill(file or settings.get("skill", Skill()))
    return named.changed({name: value for name, value in settings.items() if name != "skill"})


def _label(stand: StandTable) -> str:
    return stand.name or stand.generate or " ".join(filter(None, (stand.file, stand.layer, stand.plot, stand.boundary)))
