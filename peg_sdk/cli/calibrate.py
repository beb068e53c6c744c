"""`peg-skill calibrate`."""

import math
import sys
from typing import Annotated, Any

import typer

from peg_sdk import InputError, Outcome, load_cell
from peg_sdk.cell.devices import devices_of
from peg_sdk.cli.interrupts import Interrupts
from peg_sdk.cli.options import CellFileArgument, JsonOption, SeedOption, SetOption
from peg_sdk.cli.output import print_json, print_table, say, warn
from peg_sdk.cli.progress import Progress
from peg_sdk.commissioning import Calibration, Calibrator, update_cell
from peg_sdk.commissioning.probing import REACH, TILT

Point = tuple[float, float, float] | None


def calibrate(
    cell_name: CellFileArgument,
    tip_mm: Annotated[
        Point, typer.Option(metavar="X Y Z", help="The peg's end in the flange frame.")
    ] = None,
    sensor_mm: Annotated[
        Point, typer.Option(metavar="X Y Z", help="The force sensor's origin in the flange frame.")
    ] = None,
    touch: Annotated[
        bool, typer.Option(help="Measure the stiffness, on a surface just ahead of the peg.")
    ] = True,
    write: Annotated[bool, typer.Option(help="Put the results into the cell file.")] = True,
    yes: Annotated[bool, typer.Option("--yes", help="Move without asking first.")] = False,
    seed: SeedOption = 0,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Move slowly to measure the tool, the force sensor's mounting, the delay and the stiffness."""
    settings = load_cell(cell_name, overrides or ())
    cell = devices_of(settings, seed, with_camera=False)
    calibrator = Calibrator(
        cell, tip=_metres(tip_mm), sensor_position=_metres(sensor_mm), touch=touch
    )
    if write:
        changes = calibrator.unmeasured.changes(settings)
        update_cell(cell_name, changes, overrides or (), rehearse=True)
    _announce(calibrator, touch)
    if not yes:
        _ask()

    with Progress(cell_name) as progress, cell, Interrupts(calibrator.cancel) as interrupts:
        progress.update(status="calibrating; Ctrl-C stops the arm")
        result, found = calibrator.run()
        declared_s = cell.arm.timing.delay_s
        cell.close()  # Here, where a further signal cannot cut it short.
    if found is None:
        warn(f"error: {result.reason}\n{cell_name} is unchanged")
        if as_json:
            print_json(result.to_json())
        stopped = interrupts.received and result.outcome is not Outcome.STOP_FAILED
        raise typer.Exit(
            128 + (interrupts.received or 0) if stopped else result.outcome.exit_status
        )

    changes, measured = found.changes(settings), _figures(found, declared_s)
    print_table([*measured.items(), *changes.items()])
    if found.delay_s > declared_s + 0.001 and "arm.measured_delay_ms" not in changes:
        warn("warning: the arm is slower than it declares; raise its delay before any run")
    if write:
        update_cell(cell_name, changes, overrides or ())
        say(f"Wrote {cell_name}.")
    if as_json:
        print_json({"success": True, **measured, "changes": changes, "written": write})


def _metres(point_mm: Point) -> Point:
    return point_mm and (1e-3 * point_mm[0], 1e-3 * point_mm[1], 1e-3 * point_mm[2])


def _announce(calibrator: Calibrator, touch: bool) -> None:
    warn(
        f"The arm will back away {1e3 * calibrator.lift:.0f} mm along the peg, tilt the tool "
        f"{math.degrees(TILT):.0f} degrees each way about its tip, and return."
    )
    if touch:
        warn(
            f"It will then go up to {1e3 * REACH:g} mm forward and press with about "
            f"{calibrator.press_n:g} N. The peg must be 2 to 5 mm from a rigid, flat surface."
        )
    warn("Clear the space that the wrist and camera will sweep, and hold the emergency stop.")


def _ask() -> None:
    warn("Type yes to move:")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise InputError("not confirmed, so nothing has moved; answer yes, or pass --yes")


def _figures(found: Calibration, declared_s: float) -> dict[str, Any]:
    figures = {
        "delay_ms": round(1e3 * found.delay_s, 1),
        "declared_delay_ms": round(1e3 * declared_s, 1),
        "unexplained_force_n": round(found.misfit_n, 3),
    }
    if found.stiffness is not None:
        figures["stiffness_n_mm"] = round(1e-3 * found.stiffness, 1)
    return figures
