"""The options that `harvest` and `forward` share."""

import math
from pathlib import Path
from typing import Annotated

import typer

from worksite.cli.options import option
from worksite.errors import LONGEST_QUOTE, InputError

Auto = Annotated[bool, typer.Option("--auto", help="Let the automatic operator drive, with no browser.")]
View = Annotated[bool, typer.Option("--view", help="With --auto, watch it in the browser in real time.")]
Operator = Annotated[str | None, option("MODULE:CLASS", "Let your own controller drive. It implies --auto.")]
SkillName = Annotated[
    str | None, option("NAME", "The automatic operator's: novice, experienced, expert or a file.", "experienced")
]
TerrainFile = Annotated[Path | None, option("FILE", "An ESRI ASCII grid or a GeoTIFF.", "generated ground")]
SoilName = Annotated[
    str | None, option("SOIL", "firm, normal, soft, peat, a cone index in kPa, or a raster of them.", "normal")
]
Costs = Annotated[Path | None, option("FILE", "Hourly rates, utilisation and the fuel's price, in TOML.", "built in")]
Prices = Annotated[Path | None, option("FILE", "A .pin, an .hpr or a price table.", "built in")]
ExerciseName = Annotated[str | None, option("NAME", "One of `worksite exercises`, or an exercise's file.")]
Trainee = Annotated[str | None, option("NAME", "Who drives, for the reports.")]
StandFile = Annotated[Path | None, option("FILE", "A table, workbook, map layer or .hpr.", "200 generated trees")]
Roads = Annotated[Path | None, option("FILE", "Roads, as a map layer of lines or a table.", "planned")]
Boundary = Annotated[Path | None, option("FILE", "A map layer of the area to be cut.")]
Avoid = Annotated[
    list[Path] | None, option("FILE", "Areas where nothing is cut and no wheel goes. It can be repeated.")
]
Generate = Annotated[
    str | None, option("FIGURES", "Fill a boundary that has no --stand, as in stems=900,dbh=18,spruce=70,pine=30.")
]
RoadSpacing = Annotated[float | None, option("M", "Metres between strip roads.", "20 in a thinning, and else 12")]
Thin = Annotated[str | None, option("SHARE", "Thin from below by this share of the basal area, as in 30%.")]
Worker = Annotated[bool, typer.Option("--worker", help="Let someone walk across the stand meanwhile.")]
LandingPlace = Annotated[
    str | None, option("X,Y", "The roadside, in the stand's coordinates.", "easy ground beside the stand")
]
Loads = Annotated[
    int | None, typer.Option(metavar="N", min=1, help="An automatic forwarder stops after N loads.", show_default="all")
]
Seed = Annotated[
    int | None, typer.Option(metavar="N", min=0, help="The same seed gives the same run.", show_default="0")
]
Seconds = Annotated[
    float | None, option("S", "With --auto, stop after S simulated seconds. An --operator gets an hour.")
]
Out = Annotated[Path | None, option("DIR", "Folder for the results.", "run, or run-2 if that is taken")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an earlier run's files.")]
Device = Annotated[str | None, option("D", "A force-feedback device or gamepad that steers the boom tip.")]


def parse_landing(words: str | None) -> tuple[float, float] | None:
    if words is None:
        return None
    try:
        x, y = map(float, words.replace("−", "-").strip("() ").split(","))
    except ValueError:
        x = y = math.nan
    if not math.isfinite(x + y):
        raise InputError(
            f"--landing takes two numbers with any decimal points, as in 120,-35.5, not {words[:LONGEST_QUOTE]!r}."
        )
    return x, y
