"""Rigid transforms."""

from typing import Self

import numpy as np

from peg_sdk.errors import InputError
from peg_sdk.geometry.rotation import Array, Numbers, rotation_from_rpy, rpy_from_rotation


class Pose:
    """Where one frame stands in another. Treat it as immutable.

    Name a pose for both frames, as in `tip_in_base = flange_in_base @ tip_in_flange`.

    Attributes:
        position: The frame's origin, shape (3,), in metres.
        rotation: The frame's axes as columns, shape (3, 3).
    """

    __slots__ = ("position", "rotation")

    def __init__(self, position: Numbers = (0.0, 0.0, 0.0), rotation: Array | None = None) -> None:
        """Copy `position` and `rotation` unchecked; `from_matrix` is for untrusted numbers."""
        self.position: Array = np.array(position, dtype=float)
        self.rotation: Array = np.eye(3) if rotation is None else np.array(rotation, dtype=float)

    @classmethod
    def from_rpy(cls, position: Numbers, rpy: Numbers = (0.0, 0.0, 0.0)) -> Self:
        """Build from metres and radians, with R = Rz(yaw) Ry(pitch) Rx(roll)."""
        return cls(position, rotation_from_rpy(*rpy))

    @classmethod
    def from_matrix(cls, position: Numbers, rotation: Array) -> Self:
        """Build from a rotation matrix that may have been rounded.

        Raises:
            InputError: The matrix mirrors or stretches.
        """
        if not np.allclose(rotation @ rotation.T, np.eye(3), atol=0.01):
            raise InputError("this is not a rotation: its columns must be perpendicular unit axes")
        if np.linalg.det(rotation) < 0:
            raise InputError(
                "its determinant is -1, which makes a right-handed frame left-handed; "
                "flip a second axis or none"
            )
        left, _, right = np.linalg.svd(rotation)
        return cls(position, left @ right)

    @property
    def rpy(self) -> tuple[float, float, float]:
        """Roll, pitch and yaw in radians."""
        return rpy_from_rotation(self.rotation)

    def __matmul__(self, other: "Pose") -> "Pose":
        rotation = self.rotation
        return _own(rotation.dot(other.position) + self.position, rotation.dot(other.rotation))

    def inverse(self) -> "Pose":
        """Swap the two frames."""
        transposed = self.rotation.T
        return _own(-transposed.dot(self.position), transposed)

    def apply(self, points: Array) -> Array:
        """Carry points, shape (3,) or (n, 3), from this frame into the outer one."""
        moved: Array = points.dot(self.rotation.T) + self.position
        return moved

    def __repr__(self) -> str:
        position = tuple(self.position.round(6).tolist())
        return f"Pose.from_rpy({position}, {tuple(round(angle, 6) for angle in self.rpy)})"


def _own(position: Array, rotation: Array) -> Pose:
    """Wrap arrays that nobody else holds, without the constructor's copies."""
    pose = Pose.__new__(Pose)
    pose.position, pose.rotation = position, rotation
    return pose
