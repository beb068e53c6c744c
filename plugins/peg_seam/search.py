"""Finds an outline roughly, among all the places that the stated uncertainty allows."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from peg_sdk import Array, Intrinsics, Pose
from peg_seam.marks import Marks
from peg_seam.sites import Sites

SIGMAS = 3.0
MOST_STEPS = 20
"""From the middle of the grid to its edge."""
WEAKEST_MATCH = 0.15
RIVAL_SHARE = 0.8


class Match(NamedTuple):
    """The best place.

    Attributes:
        pose: Relative to where the body was expected.
        has_rival: Another place, clear of this one, matches nearly as well.
    """

    pose: Pose
    has_rival: bool


class Grid:
    """Shifts of a body in its own plane, out to three standard deviations, and turns."""

    def __init__(self, covariance: Array, yaw_bound: float, step: float, radius: float) -> None:
        """Lay out the grid.

        Args:
            covariance: Of the shift, shape (2, 2).
            yaw_bound: Either way, in radians.
            step: The finest spacing that is of use, in metres.
            radius: Of the outline.
        """
        self.reach = SIGMAS * np.sqrt(np.diag(covariance)) + step
        self._step = step = max(step, self.reach.max() / MOST_STEPS)
        self._radius = radius
        axes = [step * np.arange(-count, count + 1) for count in np.ceil(self.reach / step)]
        shifts = np.dstack(np.meshgrid(*axes)).reshape(-1, 2)
        information = np.linalg.inv(covariance + np.eye(2) * (step / SIGMAS) ** 2)
        allowed = (shifts @ information * shifts).sum(axis=1) <= SIGMAS**2
        self._shifts = np.pad(shifts[allowed], ((0, 0), (0, 1)))
        turns = round(yaw_bound * radius / step / 2)
        self._yaws = np.linspace(-1, 1, 2 * turns + 3)[1:-1] * yaw_bound

    def best(
        self, marks: Marks, channel: int, sites: Sites, expected: Pose, lens: Intrinsics
    ) -> Match | None:
        """Return where most sites have the region just inside them and not just outside."""
        points, normals = sites.points[::2], sites.normals[::2] * self._step
        probes = np.vstack((points - normals, points + normals))
        origins = expected.apply(self._shifts)[:, None]
        scores = []
        for yaw in self._yaws:
            rotation = expected.rotation @ Pose.from_rpy((0, 0, 0), (0, 0, yaw)).rotation
            logits = marks.at(channel, lens.project(origins + probes @ rotation.T))
            inside, outside = np.split(expit(logits), 2, axis=1)
            scores.append(np.nansum(inside - outside, axis=1) / len(points))
        by_shift = np.max(scores, axis=0)
        best = by_shift.argmax()
        if by_shift[best] < WEAKEST_MATCH:
            return None
        yaw = self._yaws[np.array(scores)[:, best].argmax()]
        apart = np.linalg.norm(self._shifts - self._shifts[best], axis=1)
        rival = by_shift[apart > max(self._radius, 3 * self._step)].max(initial=-math.inf)
        pose = Pose.from_rpy(self._shifts[best], (0, 0, yaw))
        return Match(pose, bool(rival > RIVAL_SHARE * by_shift[best]))
