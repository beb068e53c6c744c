"""What is truly there, and how it yields."""

import numpy as np
from attrs import frozen

from peg_sdk import Array, OffsetWristKinematics, Part, Pose

JOINT_STIFFNESS_NM_RAD = 1e3 * np.array((16, 20, 10, 3, 2.5, 1.5))
GRIP_FORCE_N = 40.0
TOOL_KG = 0.9
CENTER_OF_MASS_HEIGHT_M = 0.08
"""Above the tip."""
_EC66 = OffsetWristKinematics.ec66()
_ELBOW_UP = (0.0, -1.4, 1.7, -1.9, 1.6, 0.0)


@frozen(kw_only=True)
class Mechanism:
    """The parts, the grip and the arm's joints, in SI.

    Attributes:
        bare_length: From the tip to the fingers' ends, about which the peg turns.
        obstruction: The thickness of what lies on the hole's bottom.
    """

    part: Part
    hole_in_base: Pose
    tip_in_flange: Pose
    bare_length: float
    friction: float
    joint_stiffness: Array
    grip_stiffness: float
    obstruction: float = 0.0

    def compliance(self, height: float) -> Array:
        """Return how a point `height` above the tip yields, with the tip at the opening.

        The shape is (6, 6), from force and torque to shift and turn, in the tip's axes: the sum,
        over the arm's six joints and the grip's three turns, of j jᵀ / k, where j is that joint's
        column of the Jacobian and k its stiffness.
        """
        joints = _EC66.inverse(self.hole_in_base @ self.tip_in_flange.inverse(), _ELBOW_UP)
        frame, hinges = self.hole_in_base.inverse(), []
        for angle, (d, a, alpha) in zip(joints, _EC66.dh_rows, strict=True):
            hinges.append((frame.position, frame.rotation[:, 2]))
            frame @= Pose.from_rpy((0, 0, 0), (0, 0, angle)) @ Pose.from_rpy(
                (a, 0, d), (alpha, 0, 0)
            )
        hinges += [(np.array((0, 0, self.bare_length)), axis) for axis in np.eye(3)]
        columns = np.array([(*np.cross(axis, (0, 0, height) - at), *axis) for at, axis in hinges])
        return columns.T / (*self.joint_stiffness, *[self.grip_stiffness] * 3) @ columns
