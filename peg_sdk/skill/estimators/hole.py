"""What is known of the hole's true pose, as stated or as seen."""

import math
from typing import NamedTuple, Self

import numpy as np

from peg_sdk.coordinates import LATERAL, YAW, Z, coordinates_of
from peg_sdk.geometry.rotation import Array, clip_norm, norm
from peg_sdk.interfaces.locator import Estimate, Unseen
from peg_sdk.settings.task import Task
from peg_sdk.skill.zones import RIM_MARGIN, Zones

CERTAIN = 3.0
"""Standard deviations."""

_MOST_EXCESS = 0.002
"""In m: however unsure, an opening seen this far outside the stated bound is another one."""


class HoleEstimate(NamedTuple):
    """The hole in the believed hole frame.

    Attributes:
        pose: Where the tip goes to enter the hole, shape (6,).
        lateral: The bound on its error across the axis, as `height` and `yaw` are on the others.
        covariance: Of x, y, z and yaw, shape (4, 4), if the locator vouches for them.
        why_unseen: What the locator said, if it does not.
    """

    pose: Array
    lateral: float
    height: float
    yaw: float
    covariance: Array | None = None
    why_unseen: str = ""

    @classmethod
    def stated(cls, task: Task, why_unseen: str = "the hole never came into view") -> Self:
        """Go by the cell alone."""
        zones = Zones(task)
        yaw = (
            0.0 if task.part.outline.is_round else task.hole.uncertainty.yaw + task.tool.grip_angle
        )
        return cls(np.zeros(6), zones.lateral, zones.height, yaw, None, why_unseen)

    @classmethod
    def seen(cls, task: Task, finding: Estimate | Unseen) -> Self:
        """Go by the locator, as far as the stated uncertainty allows."""
        if isinstance(finding, Unseen):
            return cls.stated(task, finding.reason)
        stated = cls.stated(task, "the opening in view is outside hole.uncertainty")
        seen = coordinates_of(task.hole.pose_in_base.inverse() @ finding.hole_in_base)
        *across, height, yaw = (CERTAIN * np.sqrt(np.abs(np.diag(finding.covariance)))).tolist()
        lateral = max(across)
        if not (
            math.isfinite(norm(seen) + sum(across) + height + yaw)
            and norm(seen[LATERAL]) <= Zones(task).corridor + min(lateral, _MOST_EXCESS)
            and abs(seen[Z]) <= stated.height + RIM_MARGIN + height
        ):
            return stated
        pose = np.zeros(6)
        pose[LATERAL] = clip_norm(seen[LATERAL], stated.lateral)
        pose[Z], pose[YAW] = seen[Z], min(max(seen[YAW], -stated.yaw), stated.yaw)
        bounds = min(lateral, stated.lateral), height, min(yaw, stated.yaw)
        return cls(pose, *bounds, np.array(finding.covariance))

    @property
    def is_seen(self) -> bool:
        """Whether the locator has found the hole."""
        return self.covariance is not None

    def given_rim(self, height: float, bound: float) -> Self:
        """Take in the rim's height as touched, by a Kalman update.

        A camera errs mostly along its line of sight, so the height's error tells the rest. With P
        the covariance and r the touch's variance: K = P[z] / (P[z, z] + r), x += K (height - z).
        """
        pose = self.pose.copy()
        pose[Z] = height
        if self.covariance is None:
            return self._replace(pose=pose, height=bound)
        gain = self.covariance[Z] / (self.covariance[Z, Z] + (bound / 2) ** 2)
        surprise = min(max(height - self.pose[Z], -self.height), self.height)
        pose[LATERAL] += gain[LATERAL] * surprise
        covariance = self.covariance - np.outer(gain, self.covariance[Z])
        lateral = CERTAIN * math.sqrt(np.abs(np.diag(covariance)[LATERAL]).max())
        return self._replace(
            pose=pose, lateral=min(lateral, self.lateral), height=bound, covariance=covariance
        )
