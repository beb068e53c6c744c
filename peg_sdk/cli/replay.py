"""`peg-skill replay`."""

from pathlib import Path
from typing import Annotated

import typer

from peg_sdk import Estimate
from peg_sdk.cli.options import JsonOption, SetOption
from peg_sdk.cli.output import print_json, say
from peg_sdk.commissioning import replaying
from peg_sdk.records import RunLog
from peg_sdk.records.report.page import write_page


def replay(
    log: Annotated[Path, typer.Argument(metavar="LOG", help="A run log with camera frames.")],
    *,
    call: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="By default the last that has frames.")
    ] = None,
    cell: Annotated[
        str | None,
        typer.Option("--cell", metavar="CELL", help="Take the locator and mount from this cell."),
    ] = None,
    overrides: SetOption = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="By default LOG, ending in .replay.html.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Run a locator over the frames of a log, and draw what it saw. Nothing moves."""
    log = log.expanduser()
    seen = replaying.replay(RunLog(log), call, cell, overrides or ())
    page = out.expanduser() if out else log.with_suffix(".replay.html")
    write_page("replay.html", page, name=log.name, verdict=seen.verdict, **seen._asdict())
    if not as_json:
        say(seen.verdict)
        say(page)
        return
    fields = {"call": seen.number, "frames": len(seen.frames), "page": str(page)}
    if isinstance(seen.last, Estimate):
        fields["hole_position_mm"] = (1e3 * seen.last.hole_in_base.position).round(3).tolist()
    else:
        fields["unseen"] = seen.last.reason
    if (error := seen.lateral_error) is not None:
        fields["lateral_error_mm"] = round(1e3 * error, 3)
    print_json(fields)
