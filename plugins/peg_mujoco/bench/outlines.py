"""The cross-sections that the suites draw."""

import math
from typing import Any

import numpy as np
import shapely

from peg_sdk import Array

NAMED_SHAPES = ("circle", "square", "triangle", "hexagon", "semicircle")
RANDOM_SHAPE = "random"
OWN_PART = "own"


def draw_outline(
    shape: str, rng: np.random.Generator, sizes_mm: tuple[float, float] = (20, 40)
) -> dict[str, Any]:
    """Return the keys of `part` that give its cross-section."""
    if shape != RANDOM_SHAPE:
        return {"shape": shape, "size_mm": round(rng.uniform(*sizes_mm), 1)}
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
