"""Serial-arm kinematics."""

import math
from abc import ABC, abstractmethod
from typing import ClassVar, Self, TypeAlias

import numpy as np
from attrs import frozen

from peg_sdk.errors import UnreachableError
from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import Numbers

Joints: TypeAlias = tuple[float, ...]


class Kinematics(ABC):
    """What the guard needs to keep an arm within its joint limits.

    Attributes:
        joint_ranges: Each joint's lowest and highest angle, in radians.
        joint_speeds: Each joint's top speed, in radians a second.
    """

    joint_ranges: tuple[tuple[float, float], ...]
    joint_speeds: Joints

    @abstractmethod
    def forward(self, joints: Numbers) -> Pose:
        """Return the flange's pose in the base frame."""

    @abstractmethod
    def inverse(self, flange_in_base: Pose, near: Numbers) -> Joints:
        """Return the joints for a pose, in the same posture as `near` and unwrapped toward it.

        Joint ranges are not checked.

        Raises:
            UnreachableError: The pose is out of reach.
        """

    def why_not_step(self, start: Joints, end: Joints, period_s: float) -> str | None:
        """Say why a driver must not send one set-point straight after another, if it must not."""
        for index, (low, high) in enumerate(self.joint_ranges):
            step = abs(end[index] - start[index])
            if not low <= end[index] <= high:
                return f"joint {index + 1} cannot turn to {math.degrees(end[index]):.1f}°"
            if not step <= 1.01 * self.joint_speeds[index] * period_s:
                return f"joint {index + 1} cannot turn {math.degrees(step):.2f}° in one period"
        return None


@frozen
class OffsetWristKinematics(Kinematics):
    """Six joints with three parallel axes, laid out as Elite's EC arms are, in closed form.

    Standard DH rows (d, a, alpha), lengths in metres: (d1, 0, -90°), (0, a2, 0), (0, a3, 0),
    (d4, 0, -90°), (d5, 0, -90°), (d6, 0, 0). The last frame is the flange, z outwards.
    """

    ZEROS: ClassVar[Joints] = (0.0,) * 6
    """The angles in that layout at which the arm's own joints read 0."""

    d1: float
    a2: float
    a3: float
    d4: float
    d5: float
    d6: float
    joint_ranges: tuple[tuple[float, float], ...]
    joint_speeds: Joints

    @classmethod
    def ec66(cls) -> Self:
        """Return a nominal Elite EC66, from the maker's manual and robot description."""
        ranges = [math.radians(limit) for limit in (360, 360, 160, 360, 360, 360)]
        return cls(
            *(0.096, 0.418, 0.398, 0.122, 0.098, 0.089),
            joint_ranges=tuple((-limit, limit) for limit in ranges),
            joint_speeds=tuple(math.radians(speed) for speed in (150, 150, 190, 260, 260, 260)),
        )

    @property
    def dh_rows(self) -> tuple[tuple[float, float, float], ...]:
        """Each link's d, a and alpha."""
        quarter = -math.pi / 2
        return (
            (self.d1, 0, quarter),
            (0, self.a2, 0),
            (0, self.a3, 0),
            (self.d4, 0, quarter),
            (self.d5, 0, quarter),
            (self.d6, 0, 0),
        )

    def forward(self, joints: Numbers) -> Pose:
        q1, q2, q3, q4, q5, q6 = joints
        c1, s1, c5, s5 = math.cos(q1), math.sin(q1), math.cos(q5), math.sin(q5)
        c6, s6, c, s = math.cos(q6), math.sin(q6), math.cos(q2 + q3 + q4), math.sin(q2 + q3 + q4)
        # Rows are along the arm's plane, across it, and up; columns are x, y, z and position.
        along = (
            c * c5 * c6 + s * s6,
            s * c6 - c * c5 * s6,
            -c * s5,
            self.a2 * math.cos(q2) + self.a3 * math.cos(q2 + q3) - self.d5 * s - self.d6 * c * s5,
        )
        across = (-s5 * c6, s5 * s6, -c5, self.d4 - self.d6 * c5)
        drop = self.a2 * math.sin(q2) + self.a3 * math.sin(q2 + q3) + self.d5 * c
        up = (c * s6 - s * c5 * c6, s * c5 * s6 + c * c6, s * s5, self.d1 - drop + self.d6 * s * s5)
        rows = np.array(((c1, -s1, 0), (s1, c1, 0), (0, 0, 1))).dot(np.array((along, across, up)))
        return Pose(rows[:, 3], rows[:, :3])

    def inverse(self, flange_in_base: Pose, near: Numbers) -> Joints:
        (xx, yx, zx), (xy, yy, zy), (_, _, zz) = flange_in_base.rotation.tolist()
        px, py, pz = flange_in_base.position.tolist()
        wx, wy, wz = px - self.d6 * zx, py - self.d6 * zy, pz - self.d6 * zz
        n1, n2, n3, n4, n5, n6 = near

        reach_squared = wx * wx + wy * wy - self.d4**2
        if not reach_squared > 0:
            raise UnreachableError(f"{flange_in_base} is too near the arm's first axis")
        shoulder = (
            self.a2 * math.cos(n2) + self.a3 * math.cos(n2 + n3) - self.d5 * math.sin(n2 + n3 + n4)
        )
        reach = math.copysign(math.sqrt(reach_squared), shoulder)
        q1 = math.atan2(wy, wx) - math.atan2(self.d4, reach)
        c1, s1 = math.cos(q1), math.sin(q1)

        z_along = c1 * zx + s1 * zy
        wrist = math.copysign(1, math.sin(n5))
        q5 = math.atan2(wrist * math.hypot(z_along, zz), s1 * zx - c1 * zy)
        q6 = math.atan2(wrist * (c1 * yy - s1 * yx), wrist * (s1 * xx - c1 * xy))
        pitch = math.atan2(wrist * zz, -wrist * z_along)

        along = reach + self.d5 * math.sin(pitch)
        down = self.d1 - wz - self.d5 * math.cos(pitch)
        c3 = (along**2 + down**2 - self.a2**2 - self.a3**2) / (2 * self.a2 * self.a3)
        if not abs(c3) <= 1:
            raise UnreachableError(f"{flange_in_base} is out of the arm's reach")
        q3 = math.copysign(math.acos(c3), math.sin(n3))
        q2 = math.atan2(down, along) - math.atan2(self.a3 * math.sin(q3), self.a2 + self.a3 * c3)
        wrap, turn = math.remainder, math.tau
        return (
            n1 + wrap(q1 - n1, turn),
            n2 + wrap(q2 - n2, turn),
            n3 + wrap(q3 - n3, turn),
            n4 + wrap(pitch - q2 - q3 - n4, turn),
            n5 + wrap(q5 - n5, turn),
            n6 + wrap(q6 - n6, turn),
        )
