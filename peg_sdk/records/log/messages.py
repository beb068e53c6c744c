"""From the skill's events to the log's messages."""

import base64
import math
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from peg_sdk.cell.writer import file_form, to_yaml
from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import Array, norm, rotation_from_quaternion, vector_from_rotation
from peg_sdk.interfaces.camera import Frame
from peg_sdk.interfaces.events import Event, PhaseChanged, Result, Sighting, Started, Tick
from peg_sdk.interfaces.locator import Estimate, Unseen
from peg_sdk.records.sample import encode_image

Json: TypeAlias = dict[str, Any]

LINE_LOOP = 2
OPENING_COLOR = {"r": 0.0, "g": 1.0, "b": 0.4, "a": 1.0}
PEG_COLOR = {"r": 1.0, "g": 0.2, "b": 0.9, "a": 1.0}


def messages_of(event: Event, epoch_ns: int) -> Iterator[tuple[str, Json]]:
    """Yield each message's topic and body. `epoch_ns` is the date at which the clock read 0."""
    match event:
        case Tick():
            stamp = _stamp(event.time_s, epoch_ns)
            yield "/tip", _in_base(event.tip_in_base, stamp)
            yield "/setpoint", _in_base(event.setpoint_in_base, stamp)
            yield "/tick", _tick(event)
        case Sighting():
            stamp = _stamp(event.frame.time_s, epoch_ns)
            yield from _frame(event.frame, stamp)
            yield from _finding(event.finding, stamp)
        case PhaseChanged():
            yield "/phase", {"phase": event.phase}
        case Started():
            believed = _in_base(event.task.hole.pose_in_base, _stamp(event.time_s, epoch_ns))
            call = {
                "task": to_yaml(file_form(event.task)),
                "hole_in_base": believed["pose"],
                "opening_m": [_named(point) for point in event.task.part.opening.points],
            }
            yield "/call", call
            yield "/hole/believed", believed
        case Result():
            yield "/result", event.to_json()


def pose_of(message: Json) -> Pose:
    """Decode a position and a quaternion."""
    position, turn = message["position"], message["orientation"]
    rotation = rotation_from_quaternion(turn["x"], turn["y"], turn["z"], turn["w"])
    return Pose([position[axis] for axis in "xyz"], rotation)


def polygons_of(finding: Estimate | Unseen | None, stamp: Json) -> list[Json]:
    """Return the fitted opening and peg as annotations."""
    outlines = finding.outlines_px if isinstance(finding, Estimate) else ()
    return [
        _polygon(outline, PEG_COLOR if index else OPENING_COLOR, stamp)
        for index, outline in enumerate(outlines)
    ]


def _stamp(time_s: float, epoch_ns: int) -> Json:
    sec, nsec = divmod(epoch_ns + round(1e9 * time_s), 10**9)
    return {"sec": sec, "nsec": nsec}


def _named(vector: Array, digits: int = 7) -> Json:
    return dict(zip("xyz", vector.round(digits).tolist(), strict=False))


def _in_base(pose: Pose, stamp: Json) -> Json:
    turn = vector_from_rotation(pose.rotation)
    angle = norm(turn)
    scale = math.sin(angle / 2) / angle if angle else 0.0
    orientation = _named(scale * turn, 9) | {"w": round(math.cos(angle / 2), 9)}
    return {
        "timestamp": stamp,
        "frame_id": "base",
        "pose": {"position": _named(pose.position), "orientation": orientation},
    }


def _tick(tick: Tick) -> Json:
    return {
        "phase": tick.phase,
        "force_n": _named(tick.wrench.force, 4),
        "torque_nm": _named(tick.wrench.torque, 5),
        "joints_rad": np.round(tick.joints, 7).tolist(),
        "late_s": round(tick.late_s, 6),
        "force_age_s": round(tick.force_age_s, 6),
    }


def _frame(frame: Frame, stamp: Json) -> Iterator[tuple[str, Json]]:
    header, lens = {"timestamp": stamp, "frame_id": "camera"}, frame.intrinsics
    jpeg = base64.b64encode(encode_image(frame.image)).decode()
    yield "/camera/image", header | {"data": jpeg, "format": "jpeg"}
    calibration = {
        "width": lens.width,
        "height": lens.height,
        "distortion_model": "plumb_bob",
        "D": lens.distortion,
        "K": lens.matrix.ravel().tolist(),
        "R": np.eye(3).ravel().tolist(),
        "P": (lens.matrix @ np.eye(3, 4)).ravel().tolist(),
    }
    yield "/camera/calibration", header | calibration


def _finding(finding: Estimate | Unseen | None, stamp: Json) -> Iterator[tuple[str, Json]]:
    if isinstance(finding, Estimate):
        yield "/hole/estimated", _in_base(finding.hole_in_base, stamp)
        yield "/hole/finding", {"unseen": "", "covariance": finding.covariance.ravel().tolist()}
    elif finding is not None:
        yield "/hole/finding", {"unseen": finding.reason, "covariance": []}
    yield "/camera/outlines", {"circles": [], "points": polygons_of(finding, stamp), "texts": []}


def _polygon(outline_px: Array, color: Json, stamp: Json) -> Json:
    # Foxglove counts from the image's corner; we count from the first pixel's centre.
    corners = (np.asarray(outline_px, float) + 0.5).round(2).tolist()
    return {
        "timestamp": stamp,
        "type": LINE_LOOP,
        "points": [{"x": x, "y": y} for x, y in corners],
        "outline_color": color,
        "outline_colors": [],
        "fill_color": color | {"a": 0.0},
        "thickness": 1.5,
    }
