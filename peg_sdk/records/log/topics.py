"""The log format: its version, its topics and the JSON Schema of each.

The names and fields of the `foxglove.*` schemas are those by which Foxglove knows how to draw a
message.
"""

from typing import Any

FORMAT = 2
"""Format 1 reads the same way. It has no `check` phase, and no summaries."""
METADATA = "peg-sdk"
"""The name of the MCAP metadata record that comes first in a log."""
SUMMARY = "peg-sdk.call"
"""That of the one after each call's messages, from which a shift is read without them."""


def _object(**fields: Any) -> dict[str, Any]:
    return {"type": "object", "properties": fields}


def _list(items: Any) -> dict[str, Any]:
    return {"type": "array", "items": items}


_NUMBER, _INTEGER, _TEXT = {"type": "number"}, {"type": "integer"}, {"type": "string"}
_TIME = _object(sec=_INTEGER, nsec=_INTEGER) | {"title": "time"}
_XYZ = _object(x=_NUMBER, y=_NUMBER, z=_NUMBER)
_POSE = _object(position=_XYZ, orientation=_object(x=_NUMBER, y=_NUMBER, z=_NUMBER, w=_NUMBER))
_COLOR = _object(r=_NUMBER, g=_NUMBER, b=_NUMBER, a=_NUMBER)
_POSE_IN_FRAME = ("foxglove.PoseInFrame", _object(timestamp=_TIME, frame_id=_TEXT, pose=_POSE))
_POLYGON = _object(
    timestamp=_TIME,
    type=_INTEGER,
    points=_list(_object(x=_NUMBER, y=_NUMBER)),
    outline_color=_COLOR,
    outline_colors=_list(_COLOR),
    fill_color=_COLOR,
    thickness=_NUMBER,
)
_NUMBERS = _list(_NUMBER)
_CURVE = _object(
    verdict=_TEXT,
    depth_mm=_NUMBERS,
    force_n=_NUMBERS,
    walls_mm=_NUMBERS,
    windows=_list(
        _object(depth_mm=_NUMBERS, force_n=_NUMBERS, click_n={"type": ["number", "null"]})
    ),
    failed_window={"type": ["integer", "null"]},
)

TOPICS: dict[str, tuple[str, dict[str, Any]]] = {
    "/call": (
        "peg_sdk.Call",
        _object(task=_TEXT, hole_in_base=_POSE, opening_m=_list(_object(x=_NUMBER, y=_NUMBER))),
    ),
    "/phase": ("peg_sdk.Phase", _object(phase=_TEXT)),
    "/tip": _POSE_IN_FRAME,
    "/setpoint": _POSE_IN_FRAME,
    "/tick": (
        "peg_sdk.Tick",
        _object(
            phase=_TEXT,
            force_n=_XYZ,
            torque_nm=_XYZ,
            joints_rad=_list(_NUMBER),
            late_s=_NUMBER,
            force_age_s=_NUMBER,
        ),
    ),
    "/hole/believed": _POSE_IN_FRAME,
    "/hole/estimated": _POSE_IN_FRAME,
    "/hole/finding": ("peg_sdk.Finding", _object(unseen=_TEXT, covariance=_list(_NUMBER))),
    "/camera/image": (
        "foxglove.CompressedImage",
        _object(
            timestamp=_TIME,
            frame_id=_TEXT,
            data=_TEXT | {"contentEncoding": "base64"},
            format=_TEXT,
        ),
    ),
    "/camera/calibration": (
        "foxglove.CameraCalibration",
        _object(
            timestamp=_TIME,
            frame_id=_TEXT,
            width=_INTEGER,
            height=_INTEGER,
            distortion_model=_TEXT,
            **{matrix: _list(_NUMBER) for matrix in "DKRP"},
        ),
    ),
    "/camera/outlines": (
        "foxglove.ImageAnnotations",
        _object(circles=_list(_object()), points=_list(_POLYGON), texts=_list(_object())),
    ),
    "/result": (
        "peg_sdk.Result",
        _object(
            success={"type": "boolean"},
            outcome=_TEXT,
            reason=_TEXT,
            duration_s=_NUMBER,
            peak_force_n=_NUMBER,
            depth_mm=_NUMBER,
            depth_uncertainty_mm=_NUMBER,
            attempts=_INTEGER,
            check_s=_NUMBER,
            call=_TEXT,
            hole_position_mm=_NUMBERS,
            hole_rpy_deg=_NUMBERS,
            curve=_CURVE,
        ),
    ),
    "/dropped": ("peg_sdk.Dropped", _object(events=_INTEGER)),
}
"""For each topic, its schema's name and the schema."""
