"""`peg-skill validate`."""

from pathlib import Path
from typing import Annotated

import typer

from peg_sdk import dump_cell, file_form, installed_plugins, load_cell
from peg_sdk.cell.checks import choices_of, reasons_not_to_move, unused_settings
from peg_sdk.cell.registry import missing_needs
from peg_sdk.cli.options import CellArgument, JsonOption, SetOption
from peg_sdk.cli.output import print_json, say, warn
from peg_sdk.settings.summary import summary


def validate(
    cell: CellArgument,
    overrides: SetOption = None,
    resolved: Annotated[
        bool, typer.Option("--resolved", help="Print the cell with every default written out.")
    ] = False,
    picture: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw peg, hole and clearance, as .png, .svg or .pdf."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Check a cell file, and say what it still lacks for a run. No device is opened."""
    registry = installed_plugins()
    settings = load_cell(cell, overrides or ())
    if picture:
        from peg_sdk.commissioning.picture import write_picture  # It imports matplotlib.

        write_picture(settings.part, picture)
    lacking = reasons_not_to_move(settings, registry)
    if settings.tool and not settings.locator and (problem := settings.task.why_too_shallow()):
        lacking.append(problem)
    for kind, choice in choices_of(settings).items():
        lacking += missing_needs(registry.component(kind, choice.type))
    for note in (notes := unused_settings(settings)):
        warn(f"note: {note}")
    if as_json:
        found = {"needed_to_run": lacking, "notes": notes, "cell": file_form(settings)}
        print_json({"success": True, **found})
        return
    say(dump_cell(settings).rstrip() if resolved else f"{cell} is valid")
    if settings.part.read_from and not resolved:
        say("\n".join(summary(settings.part)))
    for reason in lacking:
        warn(f"before it can run: {reason}")
