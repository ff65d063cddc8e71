"""`worksite stand`: what a tree list is understood to say."""

from pathlib import Path
from typing import Annotated

import typer

from worksite.cli import console
from worksite.cli.options import Columns, DbhUnit, parse_columns


def stand(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A CSV tree list.")],
    columns: Columns = None,
    dbh_unit: DbhUnit = None,
) -> None:
    """Print a tree list as it is understood, as CSV.

    The column mapping, and what was assumed or left out, go to standard error.
    """
    from worksite.forestry.stands.reader import read_stand

    trees = read_stand(file, columns=parse_columns(columns), dbh_unit=dbh_unit)
    for note in trees.notes:
        console.say(note)
    rows = zip(trees.x, trees.y, trees.species, 100 * trees.dbh, trees.height, strict=True)
    lines = (f"{x:.3f},{y:.3f},{species},{dbh:.2f},{height:.2f}\n" for x, y, species, dbh, height in rows)
    console.output("x,y,species,dbh_cm,height_m\n" + "".join(lines))
