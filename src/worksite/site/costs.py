"""What work costs: hourly rates, the fuel's price and utilisation, from a small file."""

from functools import cache, reduce
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from worksite.files.toml import check_version, read_toml
from worksite.model.toml_tables import NotNegative, Section, read_section
from worksite.units import SECONDS_PER_HOUR

VERSION = 1
MAX_BYTES = 100_000
_LEAST_UTILISATION, _LONGEST_CURRENCY = 0.05, 12

Kind = Literal["harvester", "forwarder"]
KINDS: tuple[Kind, ...] = ("harvester", "forwarder")


class MachineRates(Section):
    hourly_rate: NotNegative  # for a scheduled hour, without fuel
    utilisation: Annotated[float, Field(strict=True, ge=_LEAST_UTILISATION, le=1)]


class Rates(Section):
    """Every key is needed, so that no figure in one currency is added to a default in another."""

    version: Literal[1]
    currency: Annotated[str, Field(min_length=1, max_length=_LONGEST_CURRENCY)]
    fuel_price: NotNegative  # for a litre
    harvester: MachineRates
    forwarder: MachineRates


class Effort(NamedTuple):
    """Of all machines of one kind."""

    seconds: float = 0.0
    fuel: float | None = 0.0  # l, or None if a machine has no engine
    volume: float = 0.0  # m³

    def plus(self, other: "Effort") -> "Effort":
        fuel = None if self.fuel is None or other.fuel is None else self.fuel + other.fuel
        return Effort(self.seconds + other.seconds, fuel, self.volume + other.volume)


class Cost(NamedTuple):
    kind: Kind
    effort: Effort
    rates: Rates
    is_earlier: bool = False  # It is of the runs before this one.

    @property
    def own_rates(self) -> MachineRates:
        return self.rates.forwarder if self.kind == "forwarder" else self.rates.harvester

    @property
    def scheduled_hours(self) -> float:
        return self.effort.seconds / SECONDS_PER_HOUR / self.own_rates.utilisation

    @property
    def of_time(self) -> float:
        return self.scheduled_hours * self.own_rates.hourly_rate

    @property
    def of_fuel(self) -> float | None:
        return None if self.effort.fuel is None else self.effort.fuel * self.rates.fuel_price

    @property
    def total(self) -> float | None:
        return None if self.of_fuel is None else self.of_time + self.of_fuel

    @property
    def per_m3(self) -> float | None:
        return self.total / self.effort.volume if self.total is not None and self.effort.volume > 0 else None


def by_kind(costs: tuple[Cost, ...]) -> list[Cost]:
    """Each kind's runs together."""
    kinds = ([cost for cost in costs if cost.kind == kind] for kind in KINDS)
    return [own[0]._replace(effort=reduce(Effort.plus, (cost.effort for cost in own))) for own in kinds if own]


def cost_per_m3(costs: tuple[Cost, ...]) -> float | None:
    """Each kind's is over its own volume, so it holds for a job that is only partly forwarded."""
    parts = [cost.per_m3 for cost in by_kind(costs)]
    return None if None in parts else sum(filter(None, parts))


def read_rates(path: Path) -> Rates:
    table = read_toml(path, MAX_BYTES, str(path))
    check_version(table, str(path), "cost files", VERSION)
    return read_section(Rates, table, str(path))


@cache
def usual_rates() -> Rates:
    return read_rates(Path(__file__).with_suffix(".toml"))
