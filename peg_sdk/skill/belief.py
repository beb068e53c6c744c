"""What the skill knows of the hole's true pose."""

import math

import numpy as np

from peg_sdk.geometry.rotation import Array, clip_norm, norm, vector_from_rotation
from peg_sdk.interfaces.locator import Estimate, Unseen
from peg_sdk.settings.task import Task
from peg_sdk.skill.zones import Zones

CERTAIN = 3.0
"""Standard deviations."""


class Belief:
    """The hole in the believed hole frame: first as stated, then as seen and felt.

    Attributes:
        pose: Where the tip goes to enter the hole, shape (6,): position, then rotation vector.
        lateral: The bound on its error across the axis, as `height` and `yaw` are on the others.
        covariance: Of x, y, z and yaw, shape (4, 4), while the locator vouches for them.
        why_unseen: What the locator last said, while it does not.
    """

    def __init__(self, task: Task, zones: Zones) -> None:
        self._task, self._zones = task, zones
        self.stated_yaw = 0.0 if task.part.outline.is_round else task.hole.uncertainty.yaw
        self.why_unseen = "the hole never came into view"
        self._rim_is_felt = False
        self._seen_height: float | None = None
        self.pose = np.zeros(6)
        self.forget_sight()

    @property
    def is_seen(self) -> bool:
        """Whether the locator has found the hole."""
        return self.covariance is not None

    @property
    def misfit(self) -> float:
        """The most by which any point of the peg may be off sideways."""
        return math.hypot(self.lateral, self.yaw * self._task.part.outline.radius)

    def forget_sight(self) -> None:
        """Fall back on the stated pose and uncertainty."""
        self.covariance: Array | None = None
        self.lateral, self.yaw = self._zones.lateral, self.stated_yaw
        self.pose = np.array((0, 0, self.pose[2] * self._rim_is_felt, 0, 0, 0.0))
        if not self._rim_is_felt:
            self.height = self._zones.height

    def see(self, finding: Estimate | Unseen) -> None:
        """Take in what the locator says, as far as the stated uncertainty allows it."""
        if isinstance(finding, Unseen):
            self._doubt(finding.reason)
            return
        hole = self._task.hole.pose_in_base.inverse() @ finding.hole_in_base
        yaw = float(vector_from_rotation(hole.rotation)[2])
        spread = CERTAIN * np.sqrt(np.abs(np.diag(finding.covariance)))
        lateral, height = float(spread[:2].max()), float(spread[2])
        zones, z = self._zones, float(hole.position[2])
        if not (
            math.isfinite(yaw + norm(spread))
            and norm(hole.position[:2]) <= zones.corridor + min(lateral, 0.002)
            and abs(z) <= zones.height + height
        ):
            self._doubt("the opening in view is outside hole.uncertainty")
            return

        self.covariance = np.array(finding.covariance)
        self._seen_height = z
        self.lateral, self.yaw = min(lateral, zones.lateral), min(float(spread[3]), self.stated_yaw)
        self.pose = self.pose.copy()
        self.pose[:2] = clip_norm(hole.position[:2], zones.lateral)
        self.pose[5] = min(max(yaw, -self.stated_yaw), self.stated_yaw)
        if not self._rim_is_felt:
            low, high = max(z - height, -zones.height), min(z + height, zones.height)
            self.pose[2], self.height = (low + high) / 2, (high - low) / 2

    def doubt_height(self) -> None:
        """Fall back on the stated height, unless the rim has been felt. The rest is kept."""
        if not self._rim_is_felt:
            self.pose = self.pose.copy()
            self.pose[2], self.height, self._seen_height = 0.0, self._zones.height, None

    def feel_rim(self, height: float, bound: float) -> None:
        """Take in the rim's height as touched. The highest touch counts: others may be dips."""
        self.pose = self.pose.copy()
        if self.covariance is not None and self._seen_height is not None and not self._rim_is_felt:
            # A camera errs mostly along its line of sight, so the height's error tells the rest.
            gain = self.covariance[2] / (self.covariance[2, 2] + (bound / 2) ** 2)
            self.pose[:2] += gain[:2] * (height - self._seen_height)
            self.pose[:2] = clip_norm(self.pose[:2], self._zones.lateral)
            self.covariance = self.covariance - np.outer(gain, self.covariance[2])
        if not self._rim_is_felt or height > self.pose[2]:
            self.pose[2], self.height, self._rim_is_felt = height, bound, True

    def _doubt(self, reason: str) -> None:
        self.why_unseen = reason
        self.forget_sight()
