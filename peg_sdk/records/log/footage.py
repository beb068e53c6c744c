"""What the locator was given in a recorded call."""

import base64
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from peg_sdk.cell.document import Document
from peg_sdk.geometry.intrinsics import Intrinsics
from peg_sdk.geometry.trajectory import Trajectory
from peg_sdk.interfaces.camera import Frame
from peg_sdk.records.log.messages import pose_of
from peg_sdk.records.log.reader import RecordedCall
from peg_sdk.records.sample import decode_image
from peg_sdk.settings.task import Task


class Footage:
    """A call's task, frames and path, with times from its start.

    Attributes:
        task: As it was stated.
        flange_in_base: As the arm reported it in each period.
        indices: Of the frames that its locator was given or, if it had none, of all.
    """

    def __init__(self, call: RecordedCall) -> None:
        self._call = call
        text = call.message_at("/call", 0)["task"]
        self.task = Document(text, "the logged task", Path()).build(Task)
        flange_in_tip = self.task.tool.tip_in_flange.inverse()
        poses = [pose_of(tip["pose"]) @ flange_in_tip for tip in call.messages("/tip")]
        self.flange_in_base = Trajectory(call.times_s("/tip"), poses)
        whole = call.times_s("/camera/outlines") if poses else []  # A sighting's last message.
        located = set(call.times_s("/hole/finding")) or set(whole)
        # A failure's frame may share its period with the one that was looked at before it.
        self.indices = [whole.index(time_s) for time_s in sorted(located.intersection(whole))]

    def frames(self) -> Iterator[tuple[Frame, str]]:
        """Yield each frame, and its JPEG in base 64."""
        for index in self.indices:
            picture = self._call.message_at("/camera/image", index)
            stamp, jpeg = picture["timestamp"], picture["data"]
            time_s = 1e-9 * (stamp["sec"] * 10**9 + stamp["nsec"] - self._call.start_ns)
            lens = _lens_of(self._call.message_at("/camera/calibration", index))
            yield Frame(time_s, decode_image(base64.b64decode(jpeg)), lens), jpeg


def _lens_of(message: dict[str, Any]) -> Intrinsics:
    fx, _, cx, _, fy, cy, *_ = message["K"]
    return Intrinsics(message["width"], message["height"], fx, fy, cx, cy, tuple(message["D"]))
