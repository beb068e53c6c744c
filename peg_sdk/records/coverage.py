"""Exact soft masks from polygons. OpenCV's own fills are about half a pixel too large."""

import numpy as np
import shapely
from numpy.typing import NDArray

from peg_sdk.geometry.rotation import Array


def coverage(
    region: shapely.Geometry, size: tuple[int, int], affine: Array | None = None
) -> NDArray[np.float32]:
    """Return the share of each pixel that `region` covers, shape (height, width).

    Args:
        region: Polygons in pixels, with (0, 0) the centre of the top left pixel.
        size: The mask's width and height.
        affine: Shape (2, 3), from the region's pixels to the mask's, as `cv2.warpAffine` takes.
    """
    width, height = size
    matrix = np.eye(2, 3) if affine is None else np.asarray(affine, dtype=float)
    # Each piece of edge adds its height to all pixels right of it: steps here, summed below.
    steps = np.zeros((height, width + 1), np.float32)
    for ring in shapely.get_rings(shapely.get_parts(shapely.orient_polygons(region))):
        corners = shapely.get_coordinates(ring) @ matrix[:, :2].T + matrix[:, 2] + 0.5
        x, y = np.clip(_cut_at_grid(corners, size), 0, size).T
        middle_x, rise = (x[1:] + x[:-1]) / 2, np.diff(y)
        column = np.minimum(middle_x.astype(int), width - 1)
        row = np.minimum(((y[1:] + y[:-1]) / 2).astype(int), height - 1)
        spill = rise * (middle_x - column)
        np.add.at(steps, (row, column), (rise - spill).astype(np.float32))
        np.add.at(steps, (row, column + 1), spill.astype(np.float32))
    mask: NDArray[np.float32] = steps[:, :-1].cumsum(axis=1)
    return np.minimum(np.abs(mask, out=mask), 1, out=mask)


def _cut_at_grid(corners: Array, size: tuple[int, int]) -> Array:
    """Add a corner wherever the closed line crosses a border between the mask's pixels."""
    along = np.arange(len(corners), dtype=float)
    cuts = [along]
    for values, limit in zip(corners.T, size, strict=True):
        cell = np.floor(np.clip(values, -1, limit)).astype(int)
        counts = np.abs(np.diff(cell))
        edge = np.repeat(np.arange(len(counts)), counts)
        nth = np.arange(len(edge)) - (counts.cumsum() - counts)[edge]
        border = np.minimum(cell[:-1], cell[1:])[edge] + 1 + nth
        cuts.append(edge + (border - values[edge]) / np.diff(values)[edge])
    where = np.sort(np.concatenate(cuts))
    return np.column_stack([np.interp(where, along, values) for values in corners.T])
