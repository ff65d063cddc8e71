"""From the files and choices that a user names to what a site is made from."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from worksite.app.planning import Prescription, needs_network, options_of_plan, planned
from worksite.errors import InputError
from worksite.forest.layout import walk_across
from worksite.forest.pricing import check_prices, price_notes
from worksite.forest.soil_input import with_soil
from worksite.forest.stands.filling import FiguresSource
from worksite.forest.stands.generator import USUAL_TREES
from worksite.forest.surroundings import with_ground_source, with_landing
from worksite.forest.tract import Tract, load_tract
from worksite.ground.soil_map import USUAL_SOIL, SoilSource
from worksite.machines.source import VehicleSource
from worksite.operators.skill import Skill, SkillSource, read_skill
from worksite.site.costs import read_rates
from worksite.site.stored.document import Origin, read_site, reading, site_path
from worksite.site.stored.machines import without_wrecks
from worksite.timber.price_files import load_prices
from worksite.timber.prices import PriceList

if TYPE_CHECKING:
    from worksite.training.exercise import Exercise

HARVESTER, FORWARDER, BOTH = "harvester", "forwarder", "both"  # whose work a run is; also the built-in machines' names

_HAULED_TREES = 40  # of a stand that is generated for a forwarder: a load or two
_RESCUES = {"tipped": "had tipped over was righted", "bogged": "had bogged down was towed out"}
_OF_THE_STAND = (
    "stand",
    "terrain",
    "roads",
    "plot",
    "columns",
    "dbh_unit",
    "layer",
    "crs",
    "boundary",
    "avoid",
    "generate",
)
_OF_THE_JOB = (*_OF_THE_STAND, *Prescription._fields)
_SET_BY_EXERCISE = (*_OF_THE_JOB, "trees", "worker", "landing", "resume", "soil")
_SET_BY_RESUMING = (*_OF_THE_JOB, "seed")
_SET_BY_HARVESTING = (*_OF_THE_JOB, "trees")


class Work(NamedTuple):
    origin: Origin
    machine: Path | None = None  # a file, in place of the built-in machine of its kind
    trees: int | None = None  # after which automatic operators stop
    exercise: "Exercise | None" = None
    title: str = "Harvest"
    named: Mapping[str, str | int | None] = {}  # the inputs, for the report
    notes: tuple[str, ...] = ()  # on the prices and the machines
    stored_in: Path | None = None  # the file of a site that is resumed
    task: str = HARVESTER
    loads: int | None = None  # after which each forwarder's automatic operator stops
    seed: int | None = None  # of its operators, in place of the site's, which has shaped its trees

    @classmethod
    def on(
        cls,
        tract: Tract,
        seed: int = 0,
        machine: Path | None = None,
        prices: PriceList | None = None,
        trees: int | None = None,
        asked: Prescription | None = None,
    ) -> "Work":
        """Its roads are planned, if it needs that."""
        if needs_network(tract, asked := asked or Prescription()):
            tract = planned(tract, seed, machine, asked, may_stand_idle=True)
        return cls.as_laid_out(tract, seed, machine, prices, trees)

    @classmethod
    def as_laid_out(
        cls, tract: Tract, seed: int, machine: Path | None, prices: PriceList | None, trees: int | None = None
    ) -> "Work":
        if prices:
            check_prices(prices, tract.stand)
        notes = tuple(price_notes(prices, tract.stand)) if prices else ()
        tract = replace(tract, ground_source=None, soil_source=None)
        return cls(Origin(tract, seed, prices or load_prices()), machine, trees, notes=notes)

    @classmethod
    def of(cls, exercise: "Exercise", machine: Path | None = None, prices: PriceList | None = None) -> "Work":
        work = cls.as_laid_out(exercise.site, exercise.seed, machine or exercise.machine, prices or exercise.prices)
        return work._replace(
            exercise=exercise, title=exercise.title, task=FORWARDER if exercise.is_forwarding else HARVESTER
        )

    @property
    def is_forwarding(self) -> bool:
        """Whether a forwarder has the first seat."""
        return self.task == FORWARDER

    @property
    def awaits_harvest(self) -> bool:
        return self.is_forwarding and self.origin.work is None and self.exercise is None

    @property
    def stored_name(self) -> Path:
        return self.stored_in or Path("The recorded site")

    def check_machine(self) -> None:
        if self.machine and VehicleSource.load(self.machine).spec.is_forwarder != self.is_forwarding:
            raise InputError(
                f"{self.machine} is no forwarder: this work needs a machine with [vehicle.grapple] and [vehicle.bunk]."
                if self.is_forwarding
                else f"{self.machine} is a forwarder, and this work needs a harvester. Give it to `worksite forward`."
            )

    def with_skill(self, skill: SkillSource | None) -> "Work":
        """For its automatic operators. None leaves them as they are."""
        return self if skill is None else self._replace(origin=self.origin._replace(skill=asdict(read_skill(skill))))

    def with_wrecks_taken_off(self) -> tuple["Work", list[VehicleSource]]:
        """And those machines, to be set down anew. Else a run that ended with one could never be resumed."""
        if self.stored_in is None or self.origin.work is None:
            return self, []
        with reading(self.stored_in):
            done, wrecks = without_wrecks(self.origin.work)
            notes = [f"A {source.spec.machine.name} that {_RESCUES[how]}, and starts again." for source, how in wrecks]
        work = self._replace(origin=self.origin._replace(work=done), notes=(*self.notes, *notes))
        return work, [source for source, _ in wrecks]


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
    resume: Path | None = None
    generated_trees: int = USUAL_TREES
    skill: SkillSource | None = None
    task: str = HARVESTER
    landing: tuple[float, float] | None = None
    loads: int | None = None
    boundary: Path | None = None
    avoid: Path | Sequence[Path] | None = None
    generate: FiguresSource | None = None
    road_spacing: float | None = None
    thin: str | float | None = None
    soil: SoilSource | None = None
    costs: Path | None = None

    @property
    def prescription(self) -> Prescription:
        return Prescription(self.road_spacing, self.thin)

    def tract(self) -> Tract:
        """As its files give it, before any roads are planned."""
        seed, options = self.seed or 0, {name: getattr(self, name) for name in (*_OF_THE_STAND, "species")}
        count = (self.trees or _HAULED_TREES) if self.task == FORWARDER else self.generated_trees
        return self._marked_out(load_tract(seed=seed, generated_trees=count, **options), seed)

    def following_plan(self) -> tuple["HarvestInputs", Tract]:
        """And its tract. A plan of roads brings its thinning and its stand's figures, unless others are given."""
        given = {"thin": self.thin, "generate": self.generate or self.stand}
        wanted = [name for name, value in given.items() if value is None]
        kept: dict[str, Any] = options_of_plan(self.roads, wanted) if self.roads else {}
        tract = self._replace(**kept).tract()
        if tract.stand.cut is not None:
            kept.pop("thin", None)
        notes = (f"Took --{name} {given} from the plan." for name, given in kept.items())
        return self._replace(**kept), replace(tract, notes=(*tract.notes, *notes))

    def load(self) -> Work:
        """The machine, prices and seed replace an exercise's own, and prices, skill and soil a resumed site's."""
        prices = load_prices(self.prices, self.species) if self.prices else None
        given, is_forwarding = self, self.task == FORWARDER
        if self.exercise is not None:
            from worksite.training.exercise_file import load_exercise

            self._refuse(_SET_BY_EXERCISE, "--exercise, which sets out its own work")
            work = Work.of(load_exercise(self.exercise, self.seed), self.machine, prices)
            if self.task == BOTH:
                raise InputError("--forward does not go with --exercise, which sets out its own work.")
        elif self.resume is not None:
            fixed, name = (_SET_BY_HARVESTING, "RUN") if is_forwarding else (_SET_BY_RESUMING, "--resume")
            refused = tuple(each for each in fixed if not (each == "terrain" and self.landing))
            self._refuse(refused, f"{name}, which takes the site as it was left")
            work = self._resumed(self.resume, prices)._replace(task=self.task, seed=self.seed)
        else:
            seed, named_file = self.seed or 0, self.stand or self.boundary
            title = named_file.name if named_file else f"Generated stand, seed {seed}"
            given, tract = self.following_plan()
            work = Work.on(tract, seed, self.machine, prices, self.trees, given.prescription)
            work = work._replace(title=title, task=self.task)
        if self.loads and work.task == HARVESTER:
            raise InputError("--loads is for a forwarder. Add --forward, or leave it out.")
        if self.costs:
            work = work._replace(origin=work.origin._replace(rates=read_rates(self.costs)))
        named = given._named(work.origin.seed if work.seed is None else work.seed)
        named |= {"soil": soil} if (soil := work.origin.tract.soil.name) != USUAL_SOIL else {}
        return work.with_skill(self.skill)._replace(named=named, loads=self.loads)

    def _resumed(self, run: Path, prices: PriceList | None) -> Work:
        """Its roads and landing stay. An exercise's gates and targets, and the people who walked there, are gone."""
        origin = read_site(run)
        layout = origin.tract.layout.lasting()
        tract = replace(origin.tract, layout=layout, notes=())
        tract = self._marked_out(with_ground_source(tract, self.terrain) if self.terrain else tract, origin.seed)
        work = Work.as_laid_out(tract, origin.seed, self.machine, prices, self.trees)
        origin = origin._replace(tract=work.origin.tract, prices=prices or origin.prices)
        return work._replace(origin=origin, title=origin.title, stored_in=site_path(run))

    def _marked_out(self, tract: Tract, seed: int) -> Tract:
        tract = with_soil(tract, self.soil)
        tract = with_landing(tract, *self.landing, seed) if self.landing else tract
        walks = (walk_across(tract.stand.bounds),)
        return replace(tract, layout=replace(tract.layout, walks=walks)) if self.worker else tract

    def _refuse(self, names: tuple[str, ...], other: str) -> None:
        if given := [
            name for name in names if getattr(self, name) not in (None, {}) and getattr(self, name) is not False
        ]:
            flag = "RUN" if (given[0], self.task) == ("resume", FORWARDER) else f"--{given[0].replace('_', '-')}"
            raise InputError(f"{flag} does not go with {other}.")

    def _named(self, seed: int) -> dict[str, str | int | None]:
        """Those after `trees` are there only if they were given."""
        files = {name: path and path.name for name in ("stand", "terrain", "machine") for path in [getattr(self, name)]}
        others: dict[str, Any] = {
            "prices": self.prices and self.prices.name,
            "costs": self.costs and self.costs.name,
            "roads": self.roads and self.roads.name,
            "boundary": self.boundary and self.boundary.name,
            "avoid": ", ".join(
                path.name for path in ([self.avoid] if isinstance(self.avoid, Path) else self.avoid or ())
            ),
            "generate": self.generate and str(self.generate),
            "road_spacing": self.road_spacing and f"{self.road_spacing:g}",
            "thin": self.thin and str(self.thin),
            "plot": self.plot,
            "resume": self.resume and self.resume.resolve().name,
            "skill": self.skill and ("own" if isinstance(self.skill, Skill) else Path(self.skill).name),
            "landing": self.landing and ",".join(f"{number:.10g}" for number in self.landing),
            "loads": self.loads,
        }
        return {**files, "seed": seed, "trees": self.trees, **{name: text for name, text in others.items() if text}}
