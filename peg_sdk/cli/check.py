"""`peg-skill check`."""

from pathlib import Path
from typing import Annotated

import typer

from peg_sdk import ArmState, Cell, Frame, InputError, load_cell
from peg_sdk.cell.devices import devices_of
from peg_sdk.cli.options import CellArgument, JsonOption, SeedOption, SetOption
from peg_sdk.cli.output import print_json, print_table, say, warn
from peg_sdk.commissioning import DeviceReport, check_devices


def check(
    cell_name: CellArgument,
    snapshot: Annotated[
        Path, typer.Option(metavar="FILE.png", help="Where to save the camera's image.")
    ] = Path("peg-check.png"),
    seconds: Annotated[
        float, typer.Option(min=0.1, max=600, help="How long to watch each device.")
    ] = 1.0,
    seed: SeedOption = 0,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Connect without moving, and report each device's identity, rate, age of data and noise."""
    if snapshot.suffix.lower() != ".png" or not snapshot.parent.is_dir():
        raise InputError(f"--snapshot must be a .png file in a folder that exists, not {snapshot}")
    cell = devices_of(load_cell(cell_name, overrides or ()), seed, with_camera=True)
    reports = check_devices(cell, seconds)
    if not as_json:
        _print(reports)
    saved, notes = _save_snapshot(cell, reports, snapshot)
    try:
        cell.require_movable()
    except InputError as error:
        notes.append(str(error))
    success = not any(report.problems for report in reports.values())
    if as_json:
        devices = {
            kind: {"identity": report.identity, **report.measured, "problems": report.problems}
            for kind, report in reports.items()
        }
        print_json({"success": success, "devices": devices, "snapshot": saved, "notes": notes})
    else:
        if saved:
            say(f"snapshot: {saved} (green: the believed hole; magenta: the expected peg)")
        for note in notes:
            warn(f"note: {note}")
    raise typer.Exit(0 if success else 3)


def _save_snapshot(
    cell: Cell, reports: dict[str, DeviceReport], path: Path
) -> tuple[str | None, list[str]]:
    frame, state = reports.get("camera", DeviceReport()).newest, reports["arm"].newest
    if not isinstance(frame, Frame):
        return None, []
    from peg_sdk.commissioning.snapshot import draw_expected, save_png

    flange_in_base = state.flange_in_base if isinstance(state, ArmState) else None
    image, notes = draw_expected(frame, cell.settings, flange_in_base)
    save_png(image, path)
    return str(path), notes


def _print(reports: dict[str, DeviceReport]) -> None:
    for kind, report in reports.items():
        say(f"{kind}: {'FAILED' if report.problems else 'ok'}")
        problems = [("problem", problem) for problem in report.problems]
        print_table([*report.identity.items(), *report.measured.items(), *problems], indent="  ")
