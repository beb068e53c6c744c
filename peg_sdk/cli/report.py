"""`peg-skill report`."""

from pathlib import Path
from typing import Annotated

import typer

from peg_sdk.cli.output import say
from peg_sdk.records import write_report


def report(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="DIR_OR_FILE",
            help="A run log, a benchmark's JSON file, or a folder of logs.",
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Where to write the page; by default beside the source."),
    ] = None,
) -> None:
    """Write one self-contained HTML page about a recorded run, a shift or a benchmark."""
    say(write_report(source, out))
