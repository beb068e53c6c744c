"""What can be wrong in an episode. Numbers are in the cell file's units."""

import math
from typing import Any

import numpy as np

FAULTS = ("no_hole", "too_small", "obstruction", "far_away")
WORKSHOP_FAULTS = (*FAULTS, "rim_off", "weak_grip", "frozen_sensor")

_HIGHEST_FREEZE_MM = 30


def draw_fault(
    fault: str, bounds: dict[str, float], depth_mm: float, rng: np.random.Generator
) -> tuple[str, dict[str, Any]]:
    """Return a section of the cell and its keys, given the keys of `hole.uncertainty`."""
    if fault == "no_hole":
        return "world", {"hole_depth_mm": 0}
    if fault == "too_small":
        return "world", {"clearance_mm": round(rng.uniform(-2, -0.2), 2)}
    if fault == "obstruction":
        return "world", {"obstruction_mm": round(rng.uniform(1, 10), 2)}
    if fault == "weak_grip":
        return "world", {"grip_force_n": 8}
    if fault == "frozen_sensor":
        # Half freeze over the hole, and half in it.
        height = rng.random() * rng.choice((_HIGHEST_FREEZE_MM, -depth_mm))
        return "force_sensor", {"freeze_below_mm": round(height, 1)}
    if fault == "rim_off":
        distance, angle = bounds["lateral_mm"] * math.sqrt(rng.random()), rng.uniform(0, math.tau)
        height = rng.choice((-1, 1)) * (bounds["height_mm"] + rng.uniform(0, 2))
    else:
        distance, angle = rng.uniform(30, 120), rng.uniform(0, math.tau)
        height = bounds["height_mm"] * rng.uniform(-1, 1)
    offset = (distance * math.cos(angle), distance * math.sin(angle), height)
    return "world", {"hole_offset_mm": [round(value, 1) for value in offset]}
