"""`peg-skill run`, `retract` and `release`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from peg_sdk import (
    Cell,
    DeviceError,
    Event,
    InputError,
    InsertionSkill,
    Listener,
    Outcome,
    PalletJob,
    Result,
    Started,
    Tick,
    norm,
)
from peg_sdk.cell.checks import unused_settings
from peg_sdk.cli.interrupts import Interrupts
from peg_sdk.cli.options import CellArgument, JsonOption, SeedOption, SetOption
from peg_sdk.cli.output import print_json, print_table, say, warn
from peg_sdk.cli.progress import Progress
from peg_sdk.cli.recording import DEFAULT_FOLDER, NoRecordOption, Recording, RecordOption
from peg_sdk.cli.watching import VideoOption, ViewOption, Watching

STATUS_PERIOD_S = 0.1

Report = dict[str, Any]


class Call(NamedTuple):
    """What a command does with an open cell, and how that is stopped."""

    make: Callable[[], tuple[Outcome, Report]]
    cancel: Callable[[], None]


Prepare = Callable[[Cell, list[Listener]], Call]


def run(
    cell_name: CellArgument,
    seed: SeedOption = 0,
    overrides: SetOption = None,
    as_json: JsonOption = False,
    record: RecordOption = None,
    no_record: NoRecordOption = False,
    video: VideoOption = None,
    view: ViewOption = False,
    journal: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Keep a pallet's state there, and resume from it. For a real arm it is in runs/.",
        ),
    ] = None,
    new_pallet: Annotated[
        bool, typer.Option("--new-pallet", help="The pallet is empty, whatever the journal says.")
    ] = False,
) -> None:
    """Insert the peg of a cell, or fill its pallet. One peg ends seated and held, or backed out."""

    def prepare(cell: Cell, listeners: list[Listener]) -> Call:
        for note in (notes := unused_settings(cell.settings)):
            warn(f"note: {note}")
        extras = _describe(cell) | ({"notes": notes} if notes else {})
        if cell.settings.pallet:
            path = journal or _usual_journal(cell, cell_name)
            job = PalletJob(cell, listeners, journal=path, is_new=new_pallet)
            extras |= {"journal": str(path)} if path else {}
            return Call(partial(_fill, job, extras), job.cancel)
        if journal or new_pallet:
            raise InputError("--journal and --new-pallet are for a cell with a pallet section")
        skill = InsertionSkill(cell, listeners)
        return Call(partial(_insert, cell, skill, extras), skill.cancel)

    recording, watching = Recording(record, no_record), Watching(video, view)
    _move(cell_name, seed, overrides, as_json, prepare, recording, watching)


def retract(
    cell_name: CellArgument,
    overrides: SetOption = None,
    as_json: JsonOption = False,
    record: RecordOption = None,
    no_record: NoRecordOption = False,
) -> None:
    """Withdraw along the hole's axis to the approach height. Release a seated part first."""
    prepare = partial(_plain_call, InsertionSkill.retract)
    _move(cell_name, 0, overrides, as_json, prepare, Recording(record, no_record), Watching())


def release(
    cell_name: CellArgument, overrides: SetOption = None, as_json: JsonOption = False
) -> None:
    """Open the gripper, with the arm still. A part that is in no hole falls."""
    prepare = partial(_plain_call, InsertionSkill.release)
    _move(cell_name, 0, overrides, as_json, prepare, Recording(None, True), Watching())


def _plain_call(
    method: Callable[[InsertionSkill], Result], cell: Cell, listeners: list[Listener]
) -> Call:
    skill = InsertionSkill(cell, listeners)
    return Call(lambda: ((result := method(skill)).outcome, result.to_json()), skill.cancel)


def _insert(cell: Cell, skill: InsertionSkill, extras: Report) -> tuple[Outcome, Report]:
    needs_part = cell.settings.feeder and cell.gripper and not cell.gripper.read().is_holding
    if not needs_part or (result := skill.pick()).success:
        result = skill.run()
    return result.outcome, result.to_json() | _truth(cell) | extras


def _fill(job: PalletJob, extras: Report) -> tuple[Outcome, Report]:
    result = job.run()
    return result.outcome, result.to_json() | extras


def _usual_journal(cell: Cell, cell_name: str) -> Path | None:
    """A twin's pallet is empty in each new process, so it keeps none."""
    return None if cell.arm.simulated else DEFAULT_FOLDER / f"{Path(cell_name).stem}.pallet.json"


def _move(
    cell_name: str,
    seed: int,
    overrides: list[str] | None,
    as_json: bool,
    prepare: Prepare,
    recording: Recording,
    watching: Watching,
) -> None:
    with Progress(cell_name) as progress:
        progress.update(status="loading")
        cell = Cell.from_file(cell_name, overrides or (), seed)
        cell.require_movable()
        watching.check(cell)
        progress.update(status="connecting")
        report, status = _perform(cell, prepare, progress, recording, watching)
    is_pallet = "filled" in report
    if as_json:
        print_json(report | recording.fields | recording.report(of_folder=is_pallet))
    else:
        _print(report | recording.fields)
        for page in recording.report(of_folder=is_pallet).values():
            say(f"report: {page}")
    raise typer.Exit(status)


def _perform(
    cell: Cell, prepare: Prepare, progress: Progress, recording: Recording, watching: Watching
) -> tuple[Report, int]:
    """Open the cell, make the call and close it; return what to print, and the exit status."""
    with cell, recording.listeners(cell) as listeners, watching.listeners(cell) as watchers:
        call = prepare(cell, [*listeners, *watchers, _LiveStatus(progress)])
        with Interrupts(call.cancel) as interrupts:
            try:
                outcome, report = call.make()
            except BaseException:
                cell.close()  # Here, where a further signal cannot cut it short.
                raise
            failure = _close(cell)
    if failure:
        return report | {"success": False, "error": failure}, 3
    return report, interrupts.exit_status(outcome) or int(not report["success"])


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
    rows = _pallet_rows(report) if "filled" in report else _call_rows(report)
    rows += [(key, report[key]) for key in ("renderer", "journal", "log") if key in report]
    print_table(rows, indent="  ")


def _pallet_rows(report: Report) -> list[tuple[str, object]]:
    set_aside = [(f"hole {it['hole']}", f"set aside: {it['reason']}") for it in report["set_aside"]]
    return [("duration", f"{report['duration_s']:.1f} s"), *set_aside]


def _call_rows(report: Report) -> list[tuple[str, object]]:
    checks = f", {report['check_s']:.2f} s of it on checks" if report["check_s"] else ""
    rows: list[tuple[str, object]] = [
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
    return rows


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
                status=(f"{name}: " if (name := self._started.task.hole.name) else "")
                + f"{event.phase:<8} {event.time_s - self._started.time_s:5.1f} s  "
                f"height {1e3 * tip[2]:6.1f} mm  force {norm(event.wrench.force):4.1f} N"
            )
