"""The `worksite` command. Each subcommand imports what it needs when it runs, so that --help is quick."""

import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from worksite.cli import console
from worksite.cli.harvest import harvest
from worksite.cli.stand import stand
from worksite.errors import WorksiteError

_app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_app.command()(harvest)
_app.command()(stand)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        console.output(f"worksite {version('worksite')}\n")
        raise typer.Exit


@_app.callback()
def _worksite(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Simulate machines and the people around them."""


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command and exit."""
    console.tolerate_any_encoding()
    try:
        _app(args=arguments, prog_name="worksite")
    except WorksiteError as error:
        console.say(f"Error: {error}")
        sys.exit(console.EXIT_BAD_INPUT)
    except KeyboardInterrupt:
        sys.exit(console.EXIT_INTERRUPTED)
