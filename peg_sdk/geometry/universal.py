"""The nominal kinematics of Universal Robots' e-Series arms."""

import math
from typing import Self

from attrs import frozen

from peg_sdk.geometry.kinematics import Joints, OffsetWristKinematics
from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import Numbers

_MODELS = {
    "ur3e": ((0.15185, 0.24355, 0.2132, 0.13105, 0.08535, 0.0921), (180, 180, 180, 360, 360, 360)),
    "ur5e": ((0.1625, 0.425, 0.3922, 0.1333, 0.0997, 0.0996), (180,) * 6),
    "ur10e": ((0.1807, 0.6127, 0.57155, 0.17415, 0.11985, 0.11655), (120, 120, 180, 180, 180, 180)),
}
"""Lengths in m and speeds in °/s, from the maker's Universal_Robots_ROS2_Description."""

_RANGES_DEG = (360, 360, 170, 360, 360, 360)
"""The elbow collides near 180°."""


@frozen
class UniversalKinematics(OffsetWristKinematics):
    """The same layout, with the zeros of the first and fifth joints half a turn away."""

    MODELS = tuple(_MODELS)
    ZEROS = (math.pi, 0.0, 0.0, 0.0, math.pi, 0.0)

    @classmethod
    def named(cls, model: str) -> Self:
        """Return one of `MODELS`."""
        lengths, speeds = _MODELS[model]
        ranges = tuple((-limit, limit) for limit in map(math.radians, _RANGES_DEG))
        return cls(*lengths, ranges, tuple(map(math.radians, speeds)))

    @property
    def dh_rows(self) -> tuple[tuple[float, float, float], ...]:
        quarter = math.pi / 2
        return (
            (self.d1, 0, quarter),
            (0, -self.a2, 0),
            (0, -self.a3, 0),
            (self.d4, 0, quarter),
            (self.d5, 0, -quarter),
            (self.d6, 0, 0),
        )

    def forward(self, joints: Numbers) -> Pose:
        return super().forward(self._shifted(joints, 1))

    def inverse(self, flange_in_base: Pose, near: Numbers) -> Joints:
        return self._shifted(super().inverse(flange_in_base, self._shifted(near, 1)), -1)

    def _shifted(self, joints: Numbers, sign: int) -> Joints:
        return tuple(angle + sign * zero for angle, zero in zip(joints, self.ZEROS, strict=True))
