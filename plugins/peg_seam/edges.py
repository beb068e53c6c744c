"""Measures, to a fraction of a pixel, where the marked edges cross each site's normal."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from peg_sdk import Array, Intrinsics, Pose
from peg_seam.marks import CLIPPED, Marks
from peg_seam.sites import Sites

BEST_SIGMA_PX = 0.17
SHARPEST_SLOPE = 2.0
"""Of the logit per pixel, across an edge of which the network is sure."""
WEAKEST_SLOPE = 0.35
CLIPPED_PENALTY = 4
INDEPENDENT_PX = 12
"""Along an edge, the network's errors are alike over about this length."""
CORNER_PX = 3
"""It rounds corners off within this distance."""


class Edges(NamedTuple):
    """Sites of one body for which an edge was found in one frame.

    Attributes:
        points: The sites in the body's frame, shape (n, 3).
        normals: Out of the outline there.
        lines: Shape (n, 3). `line @ (x / z, y / z, 1)` is how many pixels a point of the optical
            frame lies outside the edge. Lens distortion is thus dealt with once, here.
        sigmas: Of each, in pixels.
        worths: The share of one independent measurement that each counts for.
        slides: As in `Sites`, and so are `channels`.
    """

    points: Array
    normals: Array
    lines: Array
    sigmas: Array
    worths: Array
    slides: Array
    channels: NDArray[np.intp]


def in_image(points_in_camera: Array, intrinsics: Intrinsics) -> NDArray[np.bool_]:
    """Return whether each point, shape (n, 3), lands clear of the image's border."""
    size = np.array((intrinsics.width, intrinsics.height))
    # Far outside the field of view, the distortion polynomial folds back into the image.
    slope = size / (intrinsics.fx, intrinsics.fy)
    ahead = (np.abs(points_in_camera[:, :2]) < 0.7 * slope * points_in_camera[:, 2:]).all(axis=1)
    pixels = intrinsics.project(np.where(ahead[:, None], points_in_camera, 1.0))
    inside: NDArray[np.bool_] = ahead & ((pixels > 4) & (pixels < size - 5)).all(axis=1)
    return inside


def find_edges(
    marks: Marks, sites: Sites, body_in_camera: Pose, lens: Intrinsics, reach: int
) -> Edges:
    """Find the nearest edge to each site, within `reach` pixels of the window either way."""
    points = body_in_camera.apply(sites.points)
    rays = points / points[:, 2:]
    step = 1e-5
    tangents, normals = (step * axes @ body_in_camera.rotation.T for axes in sites[1:3])
    probes = (rays, points + tangents, points + normals, rays + _X * step, rays + _Y * step)
    pixels, *moved = lens.project(np.stack(probes))
    along, outward, by_x, by_y = (np.array(moved) - pixels) / step
    px_per_m = np.hypot(*along.T)
    across = along[:, ::-1] * (1, -1) / px_per_m[:, None]
    across *= np.sign((across * outward).sum(axis=1, keepdims=True))

    shrink = marks.window.shrink
    steps = np.arange(-reach - 1.5, reach + 2)
    crossings = pixels[:, None] + shrink * steps[:, None] * across[:, None]
    logits = np.empty(crossings.shape[:2])
    for channel in set(sites.channels.tolist()):
        logits[sites.channels == channel] = marks.at(channel, crossings[sites.channels == channel])
    before, inner, outer, after = logits[:, :-3], logits[:, 1:-2], logits[:, 2:-1], logits[:, 3:]
    slopes = (before - after) / 3
    crossing = (inner > 0) & (outer <= 0) & (slopes > WEAKEST_SLOPE)
    nearest = np.where(crossing, np.abs(steps[1:-2] + 0.5), np.inf).argmin(axis=1)
    found = crossing.any(axis=1)
    at = np.flatnonzero(found), nearest[found]
    offsets = shrink * (steps[1:-2][at[1]] + inner[at] / (inner[at] - outer[at]))

    gradient = np.column_stack([(across * by).sum(axis=1) for by in (by_x, by_y)])[found]
    lines = np.column_stack((gradient, -(gradient * rays[found, :2]).sum(axis=1) - offsets))
    # The network flattens an edge whose place it doubts.
    sigmas = shrink * BEST_SIGMA_PX * np.maximum(SHARPEST_SLOPE / slopes[at], 1) ** 2
    # Overexposure eats into the darker side of an edge, and leaves it looking sharp.
    sigmas *= 1 + CLIPPED_PENALTY * marks.at(CLIPPED, pixels[None])[0, found]
    worths = np.minimum(sites.spans * px_per_m / shrink / INDEPENDENT_PX, 1)
    worths[sites.to_corner * px_per_m / shrink < CORNER_PX] /= 10
    kept = sites.where(found)
    return Edges(
        kept.points, kept.normals, lines, sigmas, worths[found], kept.slides, kept.channels
    )


_X, _Y, _ = np.eye(3)
