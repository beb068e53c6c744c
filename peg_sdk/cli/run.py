"""`peg-skill run`."""

from typing import Any

import typer

from peg_sdk import Cell, DeviceError, Event, InsertionSkill, Outcome, Started, Tick, norm
from peg_sdk.cli.interrupts import Interrupts
from peg_sdk.cli.options import CellArgument, JsonOption, SeedOption, SetOption
from peg_sdk.cli.output import print_json, print_table, say, warn
from peg_sdk.cli.progress import Progress

STATUS_PERIOD_S = 0.1


def run(
    cell_name: CellArgument,
    seed: SeedOption = 0,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Insert the peg of a cell. A run ends seated and holding, or backed out of the hole."""
    with Progress(cell_name) as progress:
        progress.update(status="loading")
        cell = Cell.from_file(cell_name, overrides or (), seed)
        cell.require_movable()
        progress.update(status="connecting")
        report, status = _insert(cell, progress)
    if as_json:
        print_json(report)
    else:
        _print(report)
    raise typer.Exit(status)


def _insert(cell: Cell, progress: Progress) -> tuple[dict[str, Any], int]:
    """Open the cell, run and close it; return what to print, and the exit status."""

    def keep_cancelled(event: Event) -> None:
        if interrupts.received and isinstance(event, Started):  # It came just before the run.
            skill.cancel()

    with cell:
        devices = _describe(cell)
        skill = InsertionSkill(cell, listeners=[keep_cancelled, _LiveStatus(progress)])
        with Interrupts(skill.cancel) as interrupts:
            try:
                result = skill.run()
                report = result.to_json() | _truth(cell) | devices
            finally:
                failure = _close(cell)
    if failure:
        return report | {"success": False, "error": failure}, 3
    if interrupts.received and result.outcome is not Outcome.STOP_FAILED:
        return report, 128 + interrupts.received
    return report, result.outcome.exit_status


def _close(cell: Cell) -> str:
    try:
        cell.close()
    except DeviceError as error:
        warn(f"error: {error}")
        return str(error)
    return ""


def _describe(cell: Cell) -> dict[str, Any]:
    renderer = cell.camera.describe().get("renderer") if cell.camera else None
    return {"renderer": renderer} if renderer else {}


def _truth(cell: Cell) -> dict[str, Any]:
    if cell.world is None:
        return {}
    truth = cell.world.truth()
    return {
        "truth": {"seated": bool(truth.seated), "peak_force_n": round(float(truth.peak_force_n), 2)}
    }


def _print(report: dict[str, Any]) -> None:
    say(f"{report['outcome']}: {report['reason']}")
    rows = [
        ("duration", f"{report['duration_s']:.2f} s"),
        ("peak force", f"{report['peak_force_n']:.1f} N"),
        ("depth", f"{report['depth_mm']:.1f} +/- {report['depth_uncertainty_mm']:.1f} mm"),
        ("attempts", report["attempts"]),
    ]
    if truth := report.get("truth"):
        seated = "seated" if truth["seated"] else "not seated"
        rows.append(("simulated truth", f"{seated}, peak force {truth['peak_force_n']:.1f} N"))
    if "renderer" in report:
        rows.append(("renderer", report["renderer"]))
    print_table(rows, indent="  ")


class _LiveStatus:
    """A listener that keeps the progress line up to date."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._started: Started | None = None
        self._due_s = float("-inf")

    def __call__(self, event: Event) -> None:
        if isinstance(event, Started):
            self._started = event
        elif isinstance(event, Tick) and self._started and event.time_s >= self._due_s:
            self._due_s = event.time_s + STATUS_PERIOD_S
            tip = self._started.task.hole.pose_in_base.inverse().apply(event.tip_in_base.position)
            self._progress.update(
                status=f"{event.phase:<8} {event.time_s - self._started.time_s:5.1f} s  "
                f"height {1e3 * tip[2]:6.1f} mm  force {norm(event.wrench.force):4.1f} N"
            )
