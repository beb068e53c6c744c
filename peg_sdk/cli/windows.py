"""`peg-skill windows`."""

import json
import math
from pathlib import Path
from typing import Annotated

import typer

from peg_sdk import file_form
from peg_sdk.cli.options import JsonOption
from peg_sdk.cli.output import print_json, say
from peg_sdk.commissioning.proposing import good_runs, propose_windows
from peg_sdk.settings.seating import CEILING_SHARE


def windows(
    sources: Annotated[
        list[Path],
        typer.Argument(metavar="DIR_OR_FILE...", help="Run logs of good parts, or their folders."),
    ],
    as_json: JsonOption = False,
) -> None:
    """Print windows for part.seating that the good parts in these logs would pass."""
    runs = good_runs(source.expanduser() for source in sources)
    proposed = propose_windows(runs)
    least_force = math.ceil(max(window.force[1] for window in proposed) / CEILING_SHARE)
    rows = [{key: value for key, value in row.items() if value} for row in file_form(proposed)]
    if as_json:
        print_json({"runs": len(runs), "least_force_n": least_force, "windows": rows})
        return
    say(f"# For part.seating, from {len(runs)} runs. Its force_n must be {least_force} or more.")
    say("windows:")
    for row in rows:
        say("  - " + json.dumps(row).replace('"', ""))
