"""`peg-skill teach`."""

from typing import Annotated

import typer

from peg_sdk import load_cell
from peg_sdk.cell.devices import devices_of
from peg_sdk.cli.options import CellFileArgument, JsonOption, SeedOption, SetOption
from peg_sdk.cli.output import print_json, print_table, say
from peg_sdk.commissioning import hole_at_tip, update_cell
from peg_sdk.commissioning.editing import rounded

_DECIMALS = {"position_mm": 3, "rpy_deg": 3}


def teach(
    cell_name: CellFileArgument,
    depth_mm: Annotated[
        float,
        typer.Option(help="How far the peg's end is inside the hole now; negative if above it."),
    ] = 0.0,
    seed: SeedOption = 0,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write the tip's present pose into the cell as its hole. Nothing moves."""
    settings = load_cell(cell_name, overrides or ())
    before = rounded("hole", settings.task.hole, _DECIMALS)
    update_cell(cell_name, before, overrides or (), rehearse=True)
    with devices_of(settings, seed, with_camera=False) as cell:
        changes = rounded("hole", hole_at_tip(cell, 1e-3 * depth_mm), _DECIMALS)
    print_table((key, value, f"(was {before[key]})") for key, value in changes.items())
    update_cell(cell_name, changes, overrides or ())
    where = "level with the opening"
    if depth_mm:
        where = f"{abs(depth_mm):g} mm {'below' if depth_mm > 0 else 'above'} the opening"
    say(f"Wrote {cell_name}, taking the peg's end to be {where} (--depth-mm).")
    if as_json:
        print_json({"success": True, "changes": changes})
