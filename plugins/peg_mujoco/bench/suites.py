"""The suites' fixed conditions, and each episode's draw, as overrides of a cell file.

Numbers here are in the cell file's units.
"""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely
from attrs import evolve, frozen

from peg_sdk import Array, CellSettings

NAMED_SHAPES = ("circle", "square", "triangle", "hexagon", "semicircle")
RANDOM_SHAPE = "random"
FAULTS = ("no_hole", "too_small", "obstruction", "far_away")

MAX_SPEED_MM_S = 250
MAX_ACCELERATION_MM_S2 = 2000
TIME_LIMIT_S = 30

_STREAM = 2
"""Sets an episode's draw apart from what the world draws from the same seed."""


@frozen(kw_only=True)
class Suite:
    """What differs between suites. The errors are bounds, and the skill is told them."""

    clearance_mm: float = 1.0
    lateral_mm: float = 10
    height_mm: float = 2
    yaw_deg: float = 3
    grip_error_mm: float = 0.5
    delay_ms: float = 16
    shifted: bool = False
    faulty: bool = False


STANDARD = Suite()
SUITES = {
    "standard": STANDARD,
    "ec66": evolve(STANDARD, delay_ms=200),
    "shifted": evolve(STANDARD, shifted=True),
    "tight": evolve(STANDARD, clearance_mm=0.2),
    "taught": evolve(STANDARD, lateral_mm=0.7, height_mm=0.5, yaw_deg=0, grip_error_mm=0),
    "faults": evolve(STANDARD, faulty=True),
}


class Episode(NamedTuple):
    """One insertion: `peg-skill run` with this cell, seed and overrides does the same."""

    cell: str
    seed: int
    overrides: tuple[str, ...]
    fault: str | None


def common_overrides(cell: CellSettings) -> list[str]:
    """Swap a cell's devices for twins as the conditions have them, and cap its speed."""
    twin = {"type": "mujoco"}
    values: dict[str, Any] = {
        "arm": twin,
        "force_sensor": twin,
        "tool.stiffness_n_mm": [14, 26],
        "safety.max_speed_mm_s": min(MAX_SPEED_MM_S, round(1e3 * cell.safety.max_speed, 6)),
        "safety.max_acceleration_mm_s2": min(
            MAX_ACCELERATION_MM_S2, round(1e3 * cell.safety.max_acceleration, 6)
        ),
        "safety.time_limit_s": TIME_LIMIT_S,
    }
    if cell.camera is not None:
        values |= {
            "camera": twin,
            "mounts.camera.position_error_mm": 2,
            "mounts.camera.angle_error_deg": 1,
        }
    return _as_overrides(values)


def draw_overrides(
    suite: Suite, seed: int, shapes: Sequence[str] = NAMED_SHAPES
) -> tuple[list[str], str | None]:
    """Return one episode's overrides and its fault. The world draws the rest from the seed."""
    rng = np.random.default_rng((seed, _STREAM))
    turn, index = divmod(seed, len(shapes))
    fault = FAULTS[turn % len(FAULTS)] if suite.faulty else None
    # The true top, which differs by up to height_mm, is 30 to 100 mm above the table.
    low, high = (300, -200, 30 + suite.height_mm), (700, 200, 100 - suite.height_mm)
    position, yaw = rng.uniform(low, high).round(1).tolist(), round(rng.uniform(-180, 180), 1)
    outline = draw_outline(shapes[index], rng)
    world: dict[str, Any] = {"type": "mujoco", "delay_ms": suite.delay_ms}
    if seed % 4 == 0:
        world["start_in_view"] = False
    if suite.shifted:
        world |= {"look": "shifted", "renderer": "raycast"}
    if fault:
        world |= _draw_fault(fault, suite, rng)
    values = {
        "part": outline | {"clearance_mm": suite.clearance_mm, "depth_mm": 20},
        "hole.position_mm": position,
        "hole.rpy_deg": [0, 0, yaw],
        "hole.uncertainty": {
            "lateral_mm": suite.lateral_mm,
            "height_mm": suite.height_mm,
            "yaw_deg": suite.yaw_deg,
            "tilt_deg": 0,
        },
        "tool.grip_error_mm": suite.grip_error_mm,
        "tool.grip_angle_deg": 0,
        "world": world,
    }
    return _as_overrides(values), fault


def draw_outline(shape: str, rng: np.random.Generator) -> dict[str, Any]:
    """Return the keys of `part` that give its cross-section."""
    if shape != RANDOM_SHAPE:
        return {"shape": shape, "size_mm": round(rng.uniform(20, 40), 1)}
    # Corners in order of their angle about a point inside cannot make edges that cross.
    count = int(rng.integers(3, 11))
    angles = (np.arange(count) + rng.uniform(-0.2, 0.2, count)) * math.tau / count
    points = rng.uniform(0.45, 1, (count, 1)) * np.column_stack((np.cos(angles), np.sin(angles)))
    if rng.random() < 0.5:
        points = shapely.get_coordinates(shapely.MultiPoint(points).convex_hull)[:-1]
    points *= rng.uniform(12, 50) / width_of(points)
    return {"shape": "polygon", "points_mm": points.round(2).tolist()}


def width_of(points: Array) -> float:
    """Return the greatest distance between two corners."""
    return float(np.linalg.norm(points[:, None] - points, axis=-1).max())


def _draw_fault(fault: str, suite: Suite, rng: np.random.Generator) -> dict[str, Any]:
    if fault == "no_hole":
        return {"hole_depth_mm": 0}
    if fault == "too_small":
        return {"clearance_mm": round(rng.uniform(-2, -0.2), 2)}
    if fault == "obstruction":
        return {"obstruction_mm": round(rng.uniform(1, 10), 2)}
    distance, angle = rng.uniform(30, 120), rng.uniform(0, math.tau)
    height = suite.height_mm * rng.uniform(-1, 1)
    offset = (distance * math.cos(angle), distance * math.sin(angle), height)
    return {"hole_offset_mm": [round(value, 1) for value in offset]}


def _as_overrides(values: Mapping[str, Any]) -> list[str]:
    """JSON is YAML, and these values need none of its quotes."""
    return [f"{key}={json.dumps(value)}".replace('"', "") for key, value in values.items()]
