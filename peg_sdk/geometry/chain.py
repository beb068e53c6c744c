"""The kinematics of any chain of turning joints."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from attrs import field, frozen

from peg_sdk.errors import UnreachableError
from peg_sdk.geometry.kinematics import Joints, Kinematics
from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import Array, Numbers, norm, vector_from_rotation

REACHED = 1e-7
"""In m and rad."""

_STAYING = 1e-5
"""The weight of each joint's move beside the pose's error. It settles a seventh joint."""


def dh_link(d: float, a: float, alpha: float, theta: float = 0.0) -> Pose:
    """Return a standard DH row as a link: its far frame, in the frame that its joint turns."""
    return Pose.from_rpy((0, 0, 0), (0, 0, theta)) @ Pose.from_rpy((a, 0, d), (alpha, 0, 0))


@frozen(kw_only=True, eq=False, slots=False)
class ChainKinematics(Kinematics):
    """Joints that each turn about their own frame's z, solved by Levenberg-Marquardt.

    Attributes:
        base: The first joint's frame in the base frame.
        links: Each link's far frame in the frame that its joint has turned. The last is the flange.
        nominal: An arm of nearly this shape with a closed form, which then gives the first guess.
    """

    base: Pose = Pose()
    links: Sequence[Pose]
    joint_ranges: tuple[tuple[float, float], ...]
    joint_speeds: Joints
    nominal: Kinematics | None = None
    _last: dict[tuple[Pose, Joints], Joints] = field(factory=dict, init=False)

    def forward(self, joints: Numbers) -> Pose:
        flange = self.frames(joints)[-1]
        return Pose(flange[:3, 3], flange[:3, :3])

    def frames(self, joints: Numbers) -> Array:
        """Return each joint's frame and then the flange's, in the base frame, as 4 x 4 matrices."""
        (base, fixed, along, across), angles = self._matrices, np.reshape(joints, (-1, 1, 1))
        frames = [base]
        for link in fixed + np.cos(angles) * along + np.sin(angles) * across:
            frames.append(frames[-1].dot(link))
        return np.array(frames)

    def jacobian(self, joints: Numbers, point_in_base: Array | None = None) -> Array:
        """Return the twist of the flange's origin, or of a point on it, for each joint: (6, n)."""
        frames = self.frames(joints)
        point = frames[-1, :3, 3] if point_in_base is None else point_in_base
        (x, y, z), (u, v, w) = frames[:-1, :3, 2].T, (point - frames[:-1, :3, 3]).T
        return np.array((y * w - z * v, z * u - x * w, x * v - y * u, x, y, z))

    def inverse(self, flange_in_base: Pose, near: Numbers) -> Joints:
        # In each period the guard asks, and then the driver asks the same.
        if (joints := self._last.get(asked := (flange_in_base, tuple(near)))) is None:
            joints = self._solve(flange_in_base, near)
            self._last.clear()
            self._last[asked] = joints
        return joints

    def _solve(self, flange_in_base: Pose, near: Numbers) -> Joints:
        from scipy.optimize import leastsq  # It is slow to import.

        guess = np.array(self.nominal.inverse(flange_in_base, near) if self.nominal else near)
        staying = _STAYING * np.eye(len(guess))

        def errors(move: Array) -> Array:
            flange = self.frames(guess + move)[-1]
            turn = vector_from_rotation(flange[:3, :3].dot(flange_in_base.rotation.T))
            return np.concatenate((flange[:3, 3] - flange_in_base.position, turn, _STAYING * move))

        def slopes(move: Array) -> Array:
            return np.concatenate((self.jacobian(guess + move), staying))

        start = np.zeros(len(guess))
        move, _, found, *_ = leastsq(errors, start, Dfun=slopes, full_output=True, xtol=1e-4)
        if not norm(found["fvec"][:6]) < REACHED:
            move, _, found, *_ = leastsq(errors, move, Dfun=slopes, full_output=True)
        if not norm(found["fvec"][:6]) < REACHED:
            raise UnreachableError(f"{flange_in_base} is out of the arm's reach")
        return tuple((guess + move).tolist())

    @cached_property
    def _matrices(self) -> tuple[Array, Array, Array, Array]:
        """The base's, and the parts of each link's that go with 1, cos and sin of its angle."""
        base, *links = (
            np.vstack((np.column_stack((pose.rotation, pose.position)), (0, 0, 0, 1)))
            for pose in (self.base, *self.links)
        )
        along, across = np.diag((1.0, 1.0, 0.0, 0.0)), np.zeros((4, 4))
        across[0, 1], across[1, 0] = -1, 1
        return base, (np.eye(4) - along) @ links, along @ links, across @ links
