"""`peg-skill run` and `peg-skill retract`."""

from collections.abc import Callable
from typing import Any

import typer

from peg_sdk import Cell, DeviceError, Event, InsertionSkill, Result, Started, Tick, norm
from peg_sdk.cell.checks import unused_settings
from peg_sdk.cli.interrupts import Interrupts
from peg_sdk.cli.options import CellArgument, JsonOption, SeedOption, SetOption
from peg_sdk.cli.output import print_json, print_table, say, warn
from peg_sdk.cli.progress import Progress
from peg_sdk.cli.recording import NoRecordOption, Recording, RecordOption
from peg_sdk.cli.watching import VideoOption, ViewOption, Watching

STATUS_PERIOD_S = 0.1

Report = dict[str, Any]
Call = Callable[[Cell, InsertionSkill], tuple[Result, Report]]


def run(
    cell_name: CellArgument,
    seed: SeedOption = 0,
    overrides: SetOption = None,
    as_json: JsonOption = False,
    record: RecordOption = None,
    no_record: NoRecordOption = False,
    video: VideoOption = None,
    view: ViewOption = False,
) -> None:
    """Insert the peg of a cell. A run ends seated and holding, or backed out of the hole."""
    recording, watching = Recording(record, no_record), Watching(video, view)
    _move(cell_name, seed, overrides, as_json, _insert, recording, watching)


def retract(
    cell_name: CellArgument,
    overrides: SetOption = None,
    as_json: JsonOption = False,
    record: RecordOption = None,
    no_record: NoRecordOption = False,
) -> None:
    """Withdraw along the hole's axis to the approach height. Release a seated part first."""
    _move(cell_name, 0, overrides, as_json, _withdraw, Recording(record, no_record), Watching())


def _insert(cell: Cell, skill: InsertionSkill) -> tuple[Result, Report]:
    devices = _describe(cell)
    for note in (notes := unused_settings(cell.settings)):
        warn(f"note: {note}")
    result = skill.run()
    return result, _truth(cell) | devices | ({"notes": notes} if notes else {})


def _withdraw(_: Cell, skill: InsertionSkill) -> tuple[Result, Report]:
    return skill.retract(), {}


def _move(
    cell_name: str,
    seed: int,
    overrides: list[str] | None,
    as_json: bool,
    call: Call,
    recording: Recording,
    watching: Watching,
) -> None:
    with Progress(cell_name) as progress:
        progress.update(status="loading")
        cell = Cell.from_file(cell_name, overrides or (), seed)
        cell.require_movable()
        watching.check(cell)
        progress.update(status="connecting")
        report, status = _perform(cell, call, progress, recording, watching)
    if as_json:
        print_json(report | recording.fields | recording.report())
    else:
        _print(report | recording.fields)
        for page in recording.report().values():
            say(f"report: {page}")
    raise typer.Exit(status)


def _perform(
    cell: Cell, call: Call, progress: Progress, recording: Recording, watching: Watching
) -> tuple[Report, int]:
    """Open the cell, make the call and close it; return what to print, and the exit status."""
    with cell, recording.listeners(cell) as listeners, watching.listeners(cell) as watchers:
        skill = InsertionSkill(cell, listeners=[*listeners, *watchers, _LiveStatus(progress)])
        with Interrupts(skill.cancel) as interrupts:
            try:
                result, extras = call(cell, skill)
            except BaseException:
                cell.close()  # Here, where a further signal cannot cut it short.
                raise
            failure = _close(cell)
    report = result.to_json() | extras
    if failure:
        return report | {"success": False, "error": failure}, 3
    return report, interrupts.exit_status(result.outcome)


def _close(cell: Cell) -> str:
    try:
        cell.close()
    except DeviceError as error:
        warn(f"error: {error}")
        return str(error)
    return ""


def _describe(cell: Cell) -> Report:
    renderer = cell.camera.describe().get("renderer") if cell.camera else None
    return {"renderer": renderer} if renderer else {}


def _truth(cell: Cell) -> Report:
    if cell.world is None:
        return {}
    truth = cell.world.truth()
    return {
        "truth": {"seated": bool(truth.seated), "peak_force_n": round(float(truth.peak_force_n), 2)}
    }


def _print(report: Report) -> None:
    say(f"{report['outcome']}: {report['reason']}")
    checks = f", {report['check_s']:.2f} s of it on checks" if report["check_s"] else ""
    rows = [
        ("duration", f"{report['duration_s']:.2f} s{checks}"),
        ("peak force", f"{report['peak_force_n']:.1f} N"),
    ]
    if report["attempts"]:
        depth = f"{report['depth_mm']:.1f} +/- {report['depth_uncertainty_mm']:.1f} mm"
        rows += [("depth", depth), ("attempts", report["attempts"])]
    if curve := report.get("curve"):
        rows.append(("force curve", curve["verdict"].replace("_", " ")))
    if truth := report.get("truth"):
        seated = "seated" if truth["seated"] else "not seated"
        rows.append(("simulated truth", f"{seated}, peak force {truth['peak_force_n']:.1f} N"))
    rows += [(key, report[key]) for key in ("renderer", "log") if key in report]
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
