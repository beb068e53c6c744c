"""A frame's poses over time."""

import bisect
from collections.abc import Sequence
from typing import NamedTuple

from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import rotation_from_vector, vector_from_rotation


class Trajectory(NamedTuple):
    """One or more poses at rising times. `Trajectory([0], [pose])` stands still for ever."""

    times_s: Sequence[float]
    poses: Sequence[Pose]

    def at(self, time_s: float) -> Pose:
        """Interpolate; beyond either end, return the pose at that end."""
        index = bisect.bisect(self.times_s, time_s)
        if index in (0, len(self.poses)):
            return self.poses[0 if index == 0 else -1]
        start_s, end_s = self.times_s[index - 1 : index + 1]
        share, before = (time_s - start_s) / (end_s - start_s), self.poses[index - 1]
        step = before.inverse() @ self.poses[index]
        turn = rotation_from_vector(share * vector_from_rotation(step.rotation))
        return before @ Pose(share * step.position, turn)
