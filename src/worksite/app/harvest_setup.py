"""All that a harvest starts from. A recording keeps it, so that the run can be simulated again anywhere."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from worksite.dynamics.engine import compile_engine
from worksite.files.text import read_text
from worksite.forestry.harvest import Harvest
from worksite.forestry.harvester.drives import work_drives
from worksite.forestry.harvester.spec import HarvesterSpec
from worksite.forestry.layout import Layout
from worksite.forestry.scoring.meters import read_meters
from worksite.forestry.site import Site
from worksite.forestry.stands.stand import Measured, Stand
from worksite.ground.terrain import Terrain
from worksite.model.machine_file import BUILT_IN, MAX_BYTES, load_machine
from worksite.recording.frames import Json, from_base64, to_base64
from worksite.recording.poses import follow_bodies
from worksite.timber.bucking import KERNELS
from worksite.timber.prices import PriceList
from worksite.timber.species import Species

_STAND_COLUMNS = {"x": "<f8", "y": "<f8", "dbh": "<f8", "height": "<f8", "row": "<i8"}


@dataclass(frozen=True)
class HarvestSetup:
    site: Site
    seed: int
    spec: HarvesterSpec
    machine_path: Path
    machine_text: str
    prices: PriceList | None = None  # They guide the driver and not the physics, so a recording does without them.

    @classmethod
    def load(cls, site: Site, machine: Path | None, seed: int, prices: PriceList | None = None) -> "HarvestSetup":
        spec = HarvesterSpec(load_machine(machine or BUILT_IN / "harvester.toml"))
        path = machine if machine and machine.is_file() else BUILT_IN / f"{machine or 'harvester'}.toml"
        return cls(site, seed, spec, path.resolve(), read_text(path, MAX_BYTES), prices)

    def build(self, announce: Callable[[str], None]) -> Harvest:
        compile_engine(announce, work_drives, follow_bodies, read_meters, *KERNELS)
        return Harvest(self.site, self.spec, self.seed, self.prices)

    def to_json(self) -> Json:
        stand, terrain = self.site.stand, self.site.terrain
        columns = {name: to_base64(getattr(stand, name), dtype) for name, dtype in _STAND_COLUMNS.items()}
        grid = {"origin": terrain.origin, "cell": terrain.cell, "columns": terrain.heights.shape[1]}
        cut = None if stand.cut is None else to_base64(stand.cut, "|b1")
        measured = [
            stem and [to_base64(stem.heights, "<f8"), to_base64(stem.diameters, "<f8")] for stem in stand.measured
        ]
        is_built_in = self.machine_path.parent == BUILT_IN.resolve()
        return {
            "kind": "harvest",
            "seed": self.seed,
            "stand": {**columns, "species": stand.species, "cut": cut, "measured": measured},
            "layout": self.site.layout.to_json(),
            "terrain": {**grid, "heights": to_base64(terrain.heights, "<f8")},
            "offset": self.site.offset,
            "crs": self.site.crs,
            "machine": {"path": None if is_built_in else str(self.machine_path), "text": self.machine_text},
        }

    @classmethod
    def from_json(cls, setup: Json) -> "HarvestSetup":
        trees, grid, machine = setup["stand"], setup["terrain"], setup["machine"]
        x, y, dbh, height, row = (from_base64(trees[name], dtype) for name, dtype in _STAND_COLUMNS.items())
        cut = from_base64(trees["cut"], "|b1") if trees.get("cut") else None
        measured = tuple(
            Measured(from_base64(stem[0], "<f8"), from_base64(stem[1], "<f8")) if stem else None
            for stem in trees.get("measured", ())
        )
        stand = Stand(x, y, dbh, height, row, tuple(map(Species, trees["species"])), (), cut, measured)
        layout = Layout.from_json(setup["layout"]) if "layout" in setup else Layout()
        heights = from_base64(grid["heights"], "<f8").reshape(-1, grid["columns"])
        terrain = Terrain(heights, tuple(grid["origin"]), grid["cell"])
        site = Site(stand, terrain, tuple(setup["offset"]), (), layout, setup.get("crs"))
        original = Path(machine["path"] or "")
        if original.is_file() and read_text(original, MAX_BYTES) == machine["text"]:  # Its meshes lie beside it.
            return cls.load(site, original, setup["seed"])
        with tempfile.TemporaryDirectory() as folder:
            (copy := Path(folder, "machine.toml")).write_text(machine["text"], encoding="utf-8")
            return cls.load(site, copy, setup["seed"])
