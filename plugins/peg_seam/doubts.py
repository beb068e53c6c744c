"""The reasons not to trust a frame or a fit, worded for the operator."""

import math

import cv2
import numpy as np

from peg_sdk import Array, CameraMount, Image, Part, Task, norm
from peg_seam.fit import GROWTH, HOLE, HOLE_CHAMFER, MOUNT, Fit, Trace

DARK = "the image is dark; check the lights and the lens cover"
BLANK = "the image is blank; check that the lens is uncovered and not dazzled"
OUT_OF_VIEW = "the believed hole is out of the camera's view or behind the peg"
NO_OPENING = "there is no opening within the stated uncertainty of the believed hole"
TWO_OPENINGS = "more than one opening lies within the stated uncertainty of the believed hole"
WRONG_OUTLINE = "the opening in view does not have the part's outline"
TOO_SMALL = "the opening in view is smaller than the peg"
TOO_LARGE = "the opening in view is so much wider than stated that it may be a neighbour"
NOT_ONE_PEG = "the seam locator knows only one held peg, and no pins, hub or splines"

MOST_KEYWAYS = 0.15
"""The share of a rim that keyways may take. The fit passes over them as it does over glare."""
MOST_GROWTH = 0.00075
"""In metres, on each side: half of what a neighbour differs by, if only sight tells it apart."""
SLACK = 0.001
"""How far past a stated bound a hole is still taken for the one that was meant, in metres."""


def part_doubt(part: Part) -> str | None:
    """Return why a part is to be found by touch, if the network knows nothing like it."""
    keyways = part.keys.count * part.keys.width if part.keys else 0.0
    is_splined = keyways > MOST_KEYWAYS * math.tau * part.outline.radius
    return NOT_ONE_PEG if part.pins or part.hub or is_splined else None


def image_doubt(image: Image) -> str | None:
    """Return why nothing at all can be seen in an image, if that is so."""
    thumbnail = cv2.resize(image[::8, ::8], None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    if thumbnail.max() < 12:
        return DARK
    return BLANK if cv2.meanStdDev(thumbnail)[1].max() < 2 else None


def agreeing(trace: Trace, residuals: Array) -> Array:
    """Return the outward normals of those of a trace's edges that lie on the fitted outline."""
    return trace.edges.normals[np.abs(residuals) < np.clip(3 * trace.edges.sigmas, 0.9, 1.6)]


def size_shown(normals: Array) -> float:
    """Return how far edges face each other, from 0 to 1. One corner fits a part of any size."""
    shift = np.linalg.lstsq(normals, np.ones(len(normals)))[0]
    return float(np.mean((normals @ shift - 1) ** 2))


def place_shown(normals: Array) -> float:
    """Return how well edges fix the worst direction, from 0 for parallel ones to a half."""
    across = normals[:, :2]
    return float(np.linalg.eigvalsh(across.T @ across)[0] / len(across))


def fit_doubt(fit: Fit, task: Task, mount: CameraMount) -> str | None:
    """Return how a fit contradicts what the cell states, if it does."""
    margins = 3 * np.sqrt(np.diag(fit.covariance))
    offset, margin, bound = fit.state[HOLE], margins[HOLE], task.hole.uncertainty
    lateral, height = math.hypot(*offset[:2]), abs(offset[2])
    if lateral - margin[:2].max() > bound.lateral + SLACK:
        return _outside(f"{1e3 * lateral:.1f} mm to the side of", "lateral_mm")
    if height - margin[2] > bound.height + SLACK:
        return _outside(f"{1e3 * height:.1f} mm above or below", "height_mm")
    if norm(fit.state[MOUNT][:3]) - margins[MOUNT][:3].max() > 2 * mount.position_error + SLACK:
        return "the peg is not where the cell puts it; check part, tool.tip_mm and mounts.camera"
    if fit.state[GROWTH] + margins[GROWTH] < -task.part.clearance / 2 - 1e-4:
        return TOO_SMALL
    if task.hole.neighbours and fit.state[GROWTH] + fit.state[HOLE_CHAMFER] > MOST_GROWTH:
        return TOO_LARGE
    return None


def _outside(where: str, key: str) -> str:
    return f"the opening in view is {where} the believed hole, beyond hole.uncertainty.{key}"
