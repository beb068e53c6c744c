"""The closed edges of a part's end face."""

from typing import NamedTuple

import numpy as np
import shapely

from peg_mujoco.section import Points, Section, mitred
from peg_sdk import Array


class Rim(NamedTuple):
    """A cross-section with its chamfer, and whether the material lies outside it."""

    section: Section
    chamfer: float
    is_hole: bool

    def with_free_side_left(self, anticlockwise: Points) -> Points:
        """Order points along the rim so that the material is on their right."""
        return anticlockwise if self.is_hole else anticlockwise[::-1]

    def on_end_face(self, inset: float = 0.0) -> shapely.Geometry:
        """Return the area that the chamfer's outer edge encloses, moved into the material."""
        width = self.chamfer + inset
        return mitred(self.section.polygon(), width if self.is_hole else -width)


def turns(headings_in: Points, headings_out: Points) -> Array:
    """Return the left turn at each corner. With the free side left, a sharp corner is below 0."""
    return np.angle(headings_out / headings_in)


def unit(vectors: Points) -> Points:
    """Return vectors of length 1."""
    return vectors / abs(vectors)


def octants(directions: Points) -> Array:
    """Return which of eight directions each is nearest to."""
    return np.round(np.angle(directions) / (np.pi / 4)) % 8
