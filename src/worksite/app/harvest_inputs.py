"""From the files and choices that a user names to what a harvest starts from."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from worksite.errors import InputError
from worksite.forestry.layout import walk_across
from worksite.forestry.pricing import check_prices
from worksite.forestry.site import Site, load_site
from worksite.forestry.training.exercise import Exercise
from worksite.timber.price_files import load_prices
from worksite.timber.prices import PriceList

_SET_BY_EXERCISE = ("stand", "terrain", "roads", "plot", "columns", "dbh_unit", "layer", "crs", "trees", "worker")


class Work(NamedTuple):
    site: Site
    machine: Path | None
    prices: PriceList | None
    seed: int
    exercise: Exercise | None
    title: str
    named: dict[str, str | int | None]  # the inputs, for the report


class HarvestInputs(NamedTuple):
    stand: Path | None = None
    terrain: Path | None = None
    machine: Path | None = None
    prices: Path | None = None
    roads: Path | None = None
    exercise: str | None = None
    plot: str | None = None
    columns: Mapping[str, str] | None = None
    dbh_unit: str | None = None
    seed: int | None = None
    trees: int | None = None
    worker: bool = False
    layer: str | None = None
    crs: str | None = None
    species: Mapping[str, str] | None = None  # what the codes of the stand and of the price list mean

    def load(self) -> Work:
        """The machine, prices and seed replace an exercise's own."""
        prices = load_prices(self.prices, self.species) if self.prices else None
        if self.exercise is None:
            seed = self.seed or 0
            site = load_site(
                self.stand,
                self.terrain,
                seed=seed,
                columns=self.columns,
                dbh_unit=self.dbh_unit,
                plot=self.plot,
                roads=self.roads,
                layer=self.layer,
                crs=self.crs,
                species=self.species,
            )
            if prices:
                check_prices(prices, site.stand)
            if self.worker:
                site = replace(site, layout=replace(site.layout, walks=(walk_across(site.stand.bounds),)))
            title = self.stand.name if self.stand else f"Generated stand, seed {seed}"
            return Work(site, self.machine, prices, seed, None, title, self._named(seed))
        from worksite.forestry.training.exercise_file import load_exercise

        if given := [name for name in _SET_BY_EXERCISE if getattr(self, name)]:
            raise InputError(
                f"--{given[0].replace('_', '-')} does not go with --exercise, which sets out its own work."
            )
        found = load_exercise(self.exercise, self.seed)
        machine, named = self.machine or found.machine, self._named(found.seed)
        return Work(found.site, machine, prices or found.prices, found.seed, found, found.title, named)

    def _named(self, seed: int) -> dict[str, str | int | None]:
        """`prices`, `roads` and `plot` are there only if they were given."""
        files = {name: path and path.name for name in ("stand", "terrain", "machine") for path in [getattr(self, name)]}
        others = {
            "prices": self.prices and self.prices.name,
            "roads": self.roads and self.roads.name,
            "plot": self.plot,
        }
        return {**files, "seed": seed, "trees": self.trees, **{name: text for name, text in others.items() if text}}
