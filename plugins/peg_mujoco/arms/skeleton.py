"""An arm as rods and joints, and the postures in which it works."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
from attrs import frozen

from peg_sdk import (
    Array,
    ChainKinematics,
    Joints,
    Kinematics,
    OffsetWristKinematics,
    Pose,
    dh_link,
)

_POSTURES = 60
_RANGE_MARGIN = math.radians(15)
_LEAST_SINGULAR_VALUE = 0.1
"""Of the Jacobian, in m/rad and rad/rad."""


@frozen(eq=False)
class Skeleton:
    """Any arm.

    Attributes:
        name: For messages.
        chain: Its joints and links.
        kinematics: The quickest way to solve them.
        radii: Each link is a rod of this radius from its joint to the next.
    """

    name: str
    chain: ChainKinematics
    kinematics: Kinematics
    radii: tuple[float, ...]

    def link_ends(self, joints: Joints) -> Array:
        """Return where each link ends, shape (n, 3), in the base frame."""
        return self.chain.frames(joints)[1:, :3, 3]

    def stiffness_along(self, joints: Joints, frame: Pose, of_joints: Sequence[float]) -> float:
        """Return the stiffness in N/m at a frame's origin, against a force along its z alone."""
        levers = frame.rotation[:, 2] @ self.chain.jacobian(joints, frame.position)[:3]
        return float(1 / (np.square(levers) / of_joints).sum())

    def postures(self, toward: Pose) -> Iterator[Joints]:
        """Yield rough joints from which to seek a pose, the likeliest first."""
        low, high = np.clip(np.transpose(self.kinematics.joint_ranges), -math.pi, math.pi)
        shares = np.random.default_rng(0).uniform(0.15, 0.85, (20 * _POSTURES, len(low)))

        def misfit(joints: Array) -> float:
            *_, flange = ends = self.chain.frames(joints)
            pointing_in = -flange[:3, 2] @ toward.rotation[:, 2]
            height = float(ends[:, 2, 3].mean())
            return float(math.dist(flange[:3, 3], toward.position) - pointing_in / 4 - height)

        for joints in sorted(low + shares * (high - low), key=misfit)[:_POSTURES]:
            yield tuple(joints.tolist())

    def is_nimble(self, joints: Joints) -> bool:
        """Return whether it is far enough from limits and singularities to move at full speed."""
        low, high = np.transpose(self.kinematics.joint_ranges)
        if not ((low + _RANGE_MARGIN < joints) & (joints < high - _RANGE_MARGIN)).all():
            return False
        return bool(np.linalg.svdvals(self.chain.jacobian(joints)).min() > _LEAST_SINGULAR_VALUE)


@frozen(eq=False)
class OffsetWristSkeleton(Skeleton):
    """A cobot with three parallel axes, whose postures and singularities are known."""

    kinematics: OffsetWristKinematics

    @classmethod
    def of(cls, name: str, kinematics: OffsetWristKinematics, radii: tuple[float, ...]) -> Self:
        """Build it from its DH rows."""
        chain = ChainKinematics(
            links=[dh_link(*row) for row in kinematics.dh_rows],
            joint_ranges=kinematics.joint_ranges,
            joint_speeds=kinematics.joint_speeds,
        )
        return cls(name=name, chain=chain, kinematics=kinematics, radii=radii)

    def postures(self, toward: Pose) -> Iterator[Joints]:
        x, y, quarter = *toward.position[:2], math.pi / 2
        for shoulder, wrist in itertools.product((1, -1), repeat=2):
            heading = math.atan2(shoulder * y, shoulder * x)
            elbow_up = (
                heading,
                -quarter,
                shoulder * quarter,
                -quarter,
                shoulder * wrist * quarter,
                0,
            )
            zeros = zip(elbow_up, self.kinematics.ZEROS, strict=True)
            yield tuple(math.remainder(angle - zero, math.tau) for angle, zero in zeros)

    def is_nimble(self, joints: Joints) -> bool:
        _, q2, q3, q4, q5, q6 = joints
        arm = self.kinematics
        reach = arm.a2 * math.cos(q2) + arm.a3 * math.cos(q2 + q3) - arm.d5 * math.sin(q2 + q3 + q4)
        return (
            math.radians(20) < abs(q3) < math.radians(152)
            and abs(math.sin(q5)) > 0.15
            and abs(q6) < math.radians(270)
            and abs(reach) > 0.15
        )
