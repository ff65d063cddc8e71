"""`worksite exercises`: the course."""

import textwrap
from typing import Annotated

import typer

from worksite.cli import console

_WIDTH = 96  # characters


def exercises(
    name: Annotated[
        str | None, typer.Argument(metavar="NAME", help="Print this exercise's file, to start your own from.")
    ] = None,
) -> None:
    """List the exercises, with their goals and pass marks. --exercise NAME runs one."""
    from worksite.files.text import read_text
    from worksite.scene.scene_file import MAX_BYTES
    from worksite.scoring.catalogue import SCORES
    from worksite.training.exercise_file import course, load_exercise, path_of

    if name is not None:
        load_exercise(name)
        console.output(read_text(path_of(name), MAX_BYTES))
        return
    for exercise in course():
        marks = "; ".join(f"{SCORES[mark.score].label.lower()}: {mark.describe()}" for mark in exercise.marks)
        lines = (textwrap.indent(textwrap.fill(text, _WIDTH), "    ") for text in (exercise.goal, f"To pass: {marks}."))
        console.output(
            "\n".join([f"{exercise.name}: {exercise.title}{' (forwarder)' * exercise.is_forwarding}", *lines]) + "\n\n"
        )
