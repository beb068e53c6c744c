"""The peg and the block, worked out from the named shapes' definitions."""

import math

import numpy as np

from peg_sdk import Array, Part, Pose

SAGITTA_M = 5e-6
"""How far a facet may lie from its arc: a tenth of the smallest gap between peg and wall."""
RIM_M = 0.03
"""The least width of the block's top, all round the opening."""
SKIRT_M, SKIRT_DROP_M = 0.002, 0.0001
"""Each piece runs on into its neighbours, sinking by 3°, so that a seam has no edge to catch on."""
_SIDES_AND_APOTHEM = {"triangle": (3, 1 / math.sqrt(12)), "square": (4, 0.5), "hexagon": (6, 0.5)}
"""The apothem is a share of the size."""


def ring(part: Part, offset: float, height: float) -> Array:
    """Return the corners, shape (n, 3), anticlockwise, of the peg's section grown by `offset`.

    Every offset gives the same number of corners, so two rings can be joined corner to corner.
    """
    radius = part.size / 2
    facets = 4 * math.ceil(math.pi / math.acos(1 - SAGITTA_M / radius) / 4)
    if part.shape == "semicircle":
        reach, centroid_y = radius + offset, 4 * radius / (3 * math.pi)
        overhang = math.asin(offset / reach)
        angles = np.linspace(-overhang, math.pi + overhang, facets // 2 + 1)
    else:
        sides, apothem = _SIDES_AND_APOTHEM.get(part.shape, (facets, 0.5))
        reach, centroid_y = (apothem * part.size + offset) / math.cos(math.pi / sides), 0.0
        angles = (np.arange(sides) + 0.5) * math.tau / sides - math.pi / 2
    x, y = reach * np.cos(angles), reach * np.sin(angles) - centroid_y
    return np.column_stack((x, y, np.full_like(x, height)))


def peg_corners(part: Part, length: float) -> Array:
    """Return points, shape (n, 3) in the tip frame, whose convex hull is the peg."""
    rings = [ring(part, 0, length), ring(part, 0, part.chamfer)]
    return np.vstack([*rings, ring(part, -part.chamfer, 0)] if part.chamfer else rings)


def block_pieces(part: Part, floor_depth: float) -> list[tuple[Pose, Array]]:
    """Return each convex piece's frame in the hole and its points there: floor first, then walls.

    The engine rounds a hull's points to a ten-thousandth of its extent on each axis, by up to
    10 µm here. A wall that lies along its own frame's x axis is left in its place.
    """
    gap, chamfer, underside = part.clearance / 2, part.hole_chamfer, part.depth + 0.005
    mouth = ring(part, gap + chamfer, 0)
    sides = np.roll(mouth, -1, axis=0) - mouth
    sides /= np.linalg.norm(sides, axis=1, keepdims=True)
    outside = mouth * (1 + RIM_M / np.cross(mouth, sides)[:, 2].min())
    below = outside - (0, 0, underside)
    profiles = np.stack(
        (outside, mouth, ring(part, gap, -chamfer), ring(part, gap, -underside), below), axis=1
    )
    pieces = [(Pose(), np.vstack((outside - (0, 0, floor_depth), below)))]
    for first, second, side in zip(profiles, np.roll(profiles, -1, axis=0), sides, strict=True):
        skirt, drop = SKIRT_M * side, (0, 0, SKIRT_DROP_M)
        points = np.vstack((first - skirt - drop, first, second, second + skirt - drop))
        frame = Pose.from_rpy((0, 0, 0), (0, 0, math.atan2(side[1], side[0])))
        pieces.append((frame, frame.inverse().apply(points)))
    return pieces
