"""A shift's parts, from the summaries of its logs, and their table as CSV."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from peg_sdk.errors import InputError
from peg_sdk.records.log.reader import RunLog
from peg_sdk.records.log.skimming import Summary, skim

LONGEST_CYCLE_S = 600.0
"""A longer time from one part to the next was a break."""

CSV_HEADING = (
    "began,log,hole,outcome,reason,duration_s,cycle_s,peak_force_n,depth_mm,attempts,"
    "believed_x_mm,believed_y_mm,believed_z_mm,found_x_mm,found_y_mm,found_z_mm"
)
_NOWHERE = (math.nan,) * 3


class PartRecord(NamedTuple):
    """One insertion. What a log does not have is NaN.

    Attributes:
        began_s: Since the Unix epoch.
        hole: Its name, or else its believed place.
        duration_s: Without the checks of a newly opened cell.
        cycle_s: From the end of the insertion before it in the log to its own.
    """

    began_s: float
    log: str
    hole: str
    outcome: str
    reason: str
    duration_s: float
    cycle_s: float
    peak_force_n: float
    depth_mm: float
    attempts: int
    believed_mm: Sequence[float]
    found_mm: Sequence[float]


class Cause(NamedTuple):
    """Failures that read alike but for their numbers."""

    call: str
    outcome: str
    words: str


class Shift:
    """What a folder's logs hold. It keeps a few numbers for each part, and no periods or frames.

    Attributes:
        parts: In order of time.
        failures: Of any call, counted by cause.
        examples: The newest call of each cause, and its log.
        unreadable: Why each file that was left out was.
        simulated_logs: How many of the logs are a twin's.
    """

    def __init__(self, logs: Iterable[Path]) -> None:
        self.parts: list[PartRecord] = []
        self.failures: Counter[Cause] = Counter()
        self.examples: dict[Cause, tuple[Path, Summary]] = {}
        self.unreadable: list[str] = []
        self.logs = self.simulated_logs = 0
        for path in logs:
            try:
                self._add(RunLog(path))
            except InputError as error:
                self.unreadable.append(str(error))
        self.parts.sort(key=lambda part: part.began_s)

    def to_csv(self) -> str:
        """Return a row for each part."""
        text = io.StringIO(CSV_HEADING + "\r\n")
        text.seek(0, io.SEEK_END)
        for began_s, *fields, believed_mm, found_mm in self.parts:
            began = datetime.fromtimestamp(began_s).astimezone().isoformat(timespec="milliseconds")
            csv.writer(text).writerow([began, *map(_as_cell, (*fields, *believed_mm, *found_mm))])
        return text.getvalue()

    def _add(self, log: RunLog) -> None:
        self.logs += 1
        self.simulated_logs += log.about.get("simulated") == "true"
        ended_s, runs_of_part = math.nan, None
        for summary in skim(log):
            result = summary.result
            if not result["success"]:
                self._add_failure(log.path, summary)
            if result["call"] in ("pick", "release"):
                runs_of_part = 0
            if result["call"] != "run":
                continue
            part = _part_of(summary, log.path.name, ended_s)
            ended_s = part.began_s + result.get("duration_s", math.nan)
            if runs_of_part:  # The same part was tried again.
                first = self.parts.pop()
                sums = ("duration_s", "cycle_s", "attempts")
                part = part._replace(
                    began_s=first.began_s,
                    peak_force_n=max(first.peak_force_n, part.peak_force_n),
                    **{name: getattr(first, name) + getattr(part, name) for name in sums},
                )
            self.parts.append(part)
            runs_of_part = None if runs_of_part is None else int(not result["success"])

    def _add_failure(self, path: Path, summary: Summary) -> None:
        result = summary.result
        first_clause = result["reason"].partition(";")[0].partition(" (the camera")[0]
        cause = Cause(result["call"], result["outcome"], re.sub(r"\d+(\.\d+)?", "#", first_clause))
        self.failures[cause] += 1
        if cause not in self.examples or self.examples[cause][1].start_ns < summary.start_ns:
            self.examples[cause] = path, summary


def _part_of(summary: Summary, log: str, last_ended_s: float) -> PartRecord:
    result, began_s = summary.result, 1e-9 * summary.start_ns
    duration_s = result.get("duration_s", math.nan) - result.get("check_s", 0.0)
    cycle_s = began_s + duration_s - last_ended_s
    return PartRecord(
        began_s=began_s,
        log=log,
        hole=summary.hole or "at {:.0f}, {:.0f}, {:.0f}".format(*summary.believed_mm),
        outcome=result["outcome"],
        reason=result["reason"],
        duration_s=duration_s,
        cycle_s=cycle_s if cycle_s < LONGEST_CYCLE_S else math.nan,
        peak_force_n=result.get("peak_force_n", math.nan),
        depth_mm=result.get("depth_mm", math.nan),
        attempts=result.get("attempts", 0),
        believed_mm=summary.believed_mm,
        found_mm=result.get("hole_position_mm", _NOWHERE),
    )


def _as_cell(value: Any) -> Any:
    """A spreadsheet would run text that begins as a formula does."""
    if isinstance(value, str):
        return "'" + value if value.lstrip().startswith(("=", "+", "-", "@")) else value
    return "" if math.isnan(value) else round(value, 3)
