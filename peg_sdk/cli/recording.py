"""What `--record` adds to a command that moves the arm."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from peg_sdk import Cell, InputError, Listener, StateError, records
from peg_sdk.cli.output import warn

DEFAULT_FOLDER = Path("runs")

RecordOption = Annotated[
    Path | None,
    typer.Option(
        "--record",
        metavar="DIR",
        help="Write a log and its report there. A real arm's log goes to runs/ by default.",
    ),
]
NoRecordOption = Annotated[bool, typer.Option("--no-record", help="Keep no log of a real arm.")]


class Recording:
    """The log of one command, if it keeps one.

    Attributes:
        fields: For the command's output: `log`, and `log_problem` if part of it was lost.
    """

    def __init__(self, folder: Path | None, is_declined: bool) -> None:
        if folder and is_declined:
            raise InputError("--record and --no-record contradict each other; give one")
        self.fields: dict[str, str] = {}
        self._folder = folder
        self._is_declined = is_declined

    @contextmanager
    def listeners(self, cell: Cell) -> Iterator[list[Listener]]:
        """Yield the recorder, or nothing, for the skill; finish the log after the block."""
        if self._is_declined or (self._folder is None and cell.arm.simulated):
            yield []
            return
        with records.Recorder(self._folder or DEFAULT_FOLDER, cell) as recorder:
            try:
                yield [recorder]
            except (InputError, StateError):
                # Refused before it began. Its empty log would pass for the newest run's.
                if not recorder.has_events:
                    recorder.close()
                    recorder.path.unlink()
                raise
        self.fields["log"] = str(recorder.path)
        if recorder.problem:
            self.fields["log_problem"] = recorder.problem
            warn(f"warning: {recorder.problem}")

    def report(self, *, of_folder: bool = False) -> dict[str, str]:
        """Write the report, if `--record` was given, and return the field that names it."""
        if self._folder is None:
            return {}
        try:
            return {
                "report": str(
                    records.write_report(self._folder if of_folder else self.fields["log"])
                )
            }
        except InputError as error:  # The run's own status stands.
            warn(f"warning: no report: {error}")
            return {}
