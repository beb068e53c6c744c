"""A locator run again over the frames of a log."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from peg_sdk.cell.loading import load_cell
from peg_sdk.cell.registry import installed_plugins
from peg_sdk.errors import InputError
from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.interfaces.locator import Estimate, Locator, Unseen
from peg_sdk.interfaces.plugin import Context
from peg_sdk.records.log.footage import Footage
from peg_sdk.records.log.messages import polygons_of
from peg_sdk.records.log.reader import RecordedCall, RunLog
from peg_sdk.records.report.captions import caption_of
from peg_sdk.settings.cell import CellSettings


class Replay(NamedTuple):
    """What a locator made of one call.

    Attributes:
        number: Of the call in its log, from 1.
        locator: Its type.
        frames: As the report's template takes them.
        last: What it knew after the last frame.
        believed_in_base: The hole as stated.
        found_in_base: Where the peg went in, if it was seated and the log says.
    """

    number: int
    locator: str
    frames: list[dict[str, Any]]
    last: Estimate | Unseen
    believed_in_base: Pose
    found_in_base: Array | None

    @property
    def lateral_error(self) -> float | None:
        """In m: how far the last estimate is from where the peg went in."""
        if isinstance(self.last, Unseen) or self.found_in_base is None:
            return None
        error = self.last.hole_in_base.position - self.found_in_base
        return norm((error @ self.believed_in_base.rotation)[:2])

    @property
    def verdict(self) -> str:
        """The last finding in a sentence."""
        said = f"After {len(self.frames)} frames, {caption_of(self.last, self.believed_in_base)}."
        if (error := self.lateral_error) is None:
            return said
        return f"{said} The peg went in {1e3 * error:.2f} mm to one side of that."


def replay(
    log: RunLog, number: int | None, cell: str | None, overrides: Iterable[str] = ()
) -> Replay:
    """Give a locator the frames and the arm's poses of one call. No device is opened.

    Args:
        number: Of the call, from 1; by default the last one that has frames.
        cell: Gives the locator and the camera's mount; by default the log's own.
        overrides: For that cell.

    Raises:
        InputError: There are no such frames, or the cell has no locator.
    """
    number, call = _call_with_frames(log, number)
    settings = load_cell(cell, overrides) if cell else _logged_cell(log, overrides)
    if not (settings.locator and settings.mounts and settings.mounts.camera):
        raise InputError("the cell has no locator; name one, as in --set locator=seam")
    footage = Footage(call)
    locator: Locator = installed_plugins().build("locator", settings.locator, Context())
    locator.reset(footage.task, settings.mounts.camera)
    believed, frames = footage.task.hole.pose_in_base, []
    last: Estimate | Unseen = Unseen("the log ends before the arm moved")
    for frame, jpeg in footage.frames():
        last = locator.update(frame, footage.flange_in_base)
        drawn = {"outlines": polygons_of(last, {}), "caption": caption_of(last, believed)}
        frames.append(drawn | {"time_s": frame.time_s, "jpeg": jpeg, "size": frame.intrinsics})
    found_mm = (call.result or {}).get("hole_position_mm")
    found = 1e-3 * np.array(found_mm) if found_mm else None
    return Replay(number, settings.locator.type, frames, last, believed, found)


def _call_with_frames(log: RunLog, wanted: int | None) -> tuple[int, RecordedCall]:
    numbers, chosen = [], None
    for number, call in enumerate(log, 1):
        if call.times_s("/camera/outlines"):
            numbers.append(number)
            chosen = (number, call) if wanted in (None, number) else chosen
    if not numbers:
        raise InputError(f"{log.path} has no frames; record a cell that has a camera and a locator")
    if chosen is None:
        raise InputError(
            f"call {wanted} of {log.path} has no frames; the first that has is {numbers[0]}, and "
            f"the last {numbers[-1]}"
        )
    return chosen


def _logged_cell(log: RunLog, overrides: Iterable[str]) -> CellSettings:
    if "cell" not in log.about:
        raise InputError(f"{log.path} was recorded without its cell; name one with --cell")
    with TemporaryDirectory() as folder:
        (path := Path(folder, "logged-cell.yaml")).write_text(log.about["cell"], "utf-8")
        return load_cell(path, overrides)
