"""Metres and radians typed into keys that take millimetres and degrees, yet within range."""

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any

import numpy as np

from peg_sdk.cell.checks import Fault
from peg_sdk.cell.reader import file_key
from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import norm
from peg_sdk.settings.cell import CellSettings

LEAST_MM = {
    "hole.uncertainty.lateral": 0.03,
    "hole.uncertainty.height": 0.03,
    "pallet.hole_error": 0.005,
    "feeder.contact_height": 0.3,
    "tool.grip_error": 0.005,
    "tool.grip_axial_error": 0.005,
    "mounts.camera.position_error": 0.01,
    "tool.center_of_mass": 1.0,
    "mounts.force_sensor.position": 1.0,
    "mounts.camera.position": 1.0,
}
"""Other than 0, nothing is known, made or mounted this closely: less was typed in metres."""

ORIENTATIONS = (
    "hole.rpy",
    "tool.rpy",
    "feeder.rpy",
    "mounts.base_rpy",
    "mounts.force_sensor.rpy",
    "mounts.camera.rpy",
)
SQUARE_WITHIN = 0.025
"""In radians: how far from a right angle something that is mounted square measures."""
EXACTLY = 1e-5
"""A hole may lie at any yaw, so by itself that is taken for radians only in the digits of π."""
AIMED, ASTRAY = math.radians(15), math.radians(35)
"""From the optical axis to the tip: in a camera aimed at it, and in one that barely sees it."""


def unit_slips(settings: CellSettings) -> Iterator[Fault]:
    """Find the values that make sense only as metres or radians."""
    for name, least_mm in LEAST_MM.items():
        typed = 1e3 * np.array(_value(settings, name) or 0.0)
        if 0 < np.linalg.norm(typed).round(12) < least_mm:
            yield (
                file_key(CellSettings, name),
                f"{_shown(typed)} is too small for millimetres; if that is in metres, write "
                f"{_shown(1e3 * typed)} (the least, other than 0, is {least_mm:g} mm)",
            )
    for name in ORIENTATIONS:
        typed = np.degrees(_value(settings, name) or (0.0, 0.0, 0.0))
        is_camera = name == "mounts.camera.rpy"
        if _is_square_in_radians(name, typed) or (is_camera and _aims_in_radians(settings, typed)):
            yield (
                file_key(CellSettings, name),
                f"{_shown(typed)} looks like radians; if so, write "
                f"{_shown(np.degrees(typed).round(2))}. If it is in degrees, say so with "
                f"a full turn: {_shown(_turned(typed))}",
            )


def plainly_degrees(section: str, rpy_deg: Sequence[float]) -> list[float]:
    """Return a section's orientation in numbers that are not taken for radians."""
    return _turned(rpy_deg) if _is_square_in_radians(f"{section}.rpy", rpy_deg) else list(rpy_deg)


def _value(settings: CellSettings, name: str) -> Any:
    return reduce(lambda section, key: section and getattr(section, key), name.split("."), settings)


def _is_square_in_radians(name: str, typed: Any) -> bool:
    """Whether, as radians, each angle is 0, 90 or 180 degrees either way, and not all are 0."""
    quarters = np.round(np.divide(typed, math.pi / 2))
    within = (
        EXACTLY if name in ("hole.rpy", "feeder.rpy") and not quarters[:2].any() else SQUARE_WITHIN
    )
    is_square = np.abs(typed - quarters * math.pi / 2).max() < within
    return bool(is_square and 0 < np.abs(quarters).max() <= 2)


def _aims_in_radians(settings: CellSettings, typed: Any) -> bool:
    """Whether the camera looks at the tip if its angles are radians, and past it as they are."""
    camera = settings.mounts and settings.mounts.camera
    if not (camera and settings.tool) or camera.rotation or camera.quaternion:
        return False
    if np.abs(typed).max() > math.tau:
        return False
    tip = np.array(settings.tool.tip)
    as_typed = camera.pose_in_flange.inverse().apply(tip)
    as_radians = Pose.from_rpy(camera.position, typed).inverse().apply(tip)
    distance = norm(as_typed)
    return bool(
        as_typed[2] < distance * math.cos(ASTRAY) and as_radians[2] > distance * math.cos(AIMED)
    )


def _turned(rpy_deg: Any) -> list[float]:
    roll, pitch, yaw = map(float, rpy_deg)
    return [roll, pitch, round(yaw - math.copysign(360, yaw), 9)]


def _shown(numbers: Any) -> str:
    text = ", ".join(f"{number:g}" for number in np.ravel(numbers))
    return f"[{text}]" if np.ndim(numbers) else text
