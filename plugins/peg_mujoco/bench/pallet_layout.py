"""Where the `pallet` suite's pallet and feeder stand. Numbers are in the cell file's units."""

from typing import Any

import numpy as np

from peg_sdk import Pose

PIN = {"shape": "circle", "size_mm": 10, "clearance_mm": 0.1, "depth_mm": 15}
COUNT, PITCH_MM = (6, 4), 25
HOLES = COUNT[0] * COUNT[1]
FEEDER_MM = 150
APPROACH_MM = 40
"""Above the pins that stand in the pallet."""

_MIDDLE_OF_AREA = np.array((500.0, 0.0))


def into_area(position: list[float]) -> list[float]:
    """Draw a place in toward the area's middle, so that a pallet centred there lies within it."""
    return [*((position[:2] + _MIDDLE_OF_AREA) / 2).round(1).tolist(), position[2]]


def layout(middle: Pose) -> dict[str, Any]:
    """Return the keys for a pallet around a pose, with the feeder on the side that has room."""

    def place(x: float, y: float, z: float = 0.0) -> list[float]:
        numbers: list[float] = (1e3 * middle.apply(np.array((x, y, z)) / 1e3)).round(1).tolist()
        return numbers

    side = min((1, -1), key=lambda it: np.hypot(*place(0, it * FEEDER_MM)[:2] - _MIDDLE_OF_AREA))
    return {
        "hole.position_mm": place(*(PITCH_MM * (1 - np.array(COUNT)) / 2)),
        "hole.approach_height_mm": APPROACH_MM,
        "gripper": {"type": "mujoco", "stroke_ms": 300},
        "pallet": {
            "grid": {"count": COUNT, "pitch_mm": [PITCH_MM, PITCH_MM]},
            "hole_error_mm": 0.1,
            "reject_mm": place(60, side * FEEDER_MM, 60),
        },
        "feeder": {
            "position_mm": place(0, side * FEEDER_MM),
            "rpy_deg": [0, 0, round(float(np.degrees(middle.rpy[2])), 1)],
            "contact_height_mm": 2,
            "approach_height_mm": APPROACH_MM,
        },
    }
