"""`worksite stand`: what a tree list is understood to say."""

from pathlib import Path
from typing import Annotated

import typer

from worksite.cli import console
from worksite.cli.options import Columns, Crs, DbhUnit, Layer, Plot, SpeciesCodes, parse_columns, parse_species
from worksite.units import CM_PER_M


def stand(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A table, workbook, map layer or .hpr.")],
    columns: Columns = None,
    dbh_unit: DbhUnit = None,
    plot: Plot = None,
    layer: Layer = None,
    crs: Crs = None,
    species: SpeciesCodes = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Places the trees that have no position.")] = 0,
) -> None:
    """Print a tree list as it is understood, as CSV.

    The column mapping, and what was assumed or left out, go to standard error.
    """
    from worksite.forest.stands.reader import read_stand

    trees = read_stand(
        file,
        columns=parse_columns(columns),
        dbh_unit=dbh_unit,
        plot=plot,
        seed=seed,
        layer=layer,
        crs=crs,
        species=parse_species(species),
    )
    for note in trees.notes:
        console.say(note)
    cuts = [""] * len(trees) if trees.cut is None else [f",{int(cut)}" for cut in trees.cut]
    rows = zip(trees.x, trees.y, trees.species, CM_PER_M * trees.dbh, trees.height, cuts, strict=True)
    lines = (f"{x:.3f},{y:.3f},{species},{dbh:.2f},{height:.2f}{cut}\n" for x, y, species, dbh, height, cut in rows)
    console.output(f"x,y,species,dbh_cm,height_m{',cut' * (trees.cut is not None)}\n" + "".join(lines))
