"""Arguments that several subcommands take, as annotations for Typer."""

from typing import Annotated

import typer

CellArgument = Annotated[
    str,
    typer.Argument(
        metavar="CELL", help="A cell file, or a shipped cell: demo, shop, paper or blind."
    ),
]
CellFileArgument = Annotated[str, typer.Argument(metavar="CELL", help="The cell file to change.")]
SetOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help="Replace what is at a dotted key with a YAML value. Repeatable; the last wins.",
    ),
]
JsonOption = Annotated[
    bool, typer.Option("--json", help="Print one JSON object, and nothing else, on stdout.")
]
SeedOption = Annotated[
    int, typer.Option("--seed", min=0, metavar="N", help="Where all that is random starts.")
]
