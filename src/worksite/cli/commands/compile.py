"""`worksite compile`: build every kernel now, so that no later command waits for one."""

from time import perf_counter
from typing import Annotated

import typer

from worksite.cli import console

_MOST_BY_DEFAULT = 4  # processes, of about 0.5 GB each
_MOST_WORKERS = 32


def compile(
    workers: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            max=_MOST_WORKERS,
            help="Processes.",
            show_default=f"one a core, up to {_MOST_BY_DEFAULT}",
        ),
    ] = None,
) -> None:
    """Compile every kernel now, so that no later command waits.

    They are kept in WORKSITE_CACHE, or else in your cache folder.
    """
    from worksite.app.compile import all_kernels, compile_kernels
    from worksite.cli.progress import showing_kernels
    from worksite.kernel.ahead import usable_cores
    from worksite.kernel.cache import cache_folder

    began, kernels = perf_counter(), all_kernels()
    new = sum(kernel.needs_compiling for kernel in kernels)
    with showing_kernels(len(kernels)) as progress:
        compile_kernels(kernels, workers or min(usable_cores(), _MOST_BY_DEFAULT), progress)
    spent = perf_counter() - began
    console.output(f"{len(kernels)} kernels are ready in {cache_folder()}. {new} were compiled, in {spent:.0f} s.\n")
