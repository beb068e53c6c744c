"""How much stiffer than stated an arm that yields at its joints is, between a hole's walls.

Pushed along the axis alone, such an arm's tip also moves sideways, by about as much. Walls stop
that. With J the tip's Jacobian, k the joints' stiffnesses, G the map from a turn in the grip to the
tip's motion and r that turn's stiffness, the tip's compliance is

    C = J diag(1 / k) J' + G G' / r

The axial stiffness is 1 / C[z, z], which gives k its scale. A peg that can neither slide nor turn
meets a net force of |C⁻¹[:3, z]| for each metre that the arm goes on.
"""

import numpy as np

from peg_sdk.coordinates import LATERAL, LINEAR, Z, coordinates_of, offset_between
from peg_sdk.geometry.kinematics import Joints, Kinematics
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.settings.task import Task

COUPLED = 0.08
"""A touch with a side force of this share of its push shows a tip that is pushed sideways."""

ELBOW_AND_WRIST = (0.5, 0.15, 0.15, 0.15)
"""The stiffness of an arm's last joints, as shares of its shoulder's. Joints are sized for the
torque that they carry, so cobots are much alike in this."""

WITH_PLAY = 0.8
"""The share of that stiffness by which speed is set. The fit's play takes up the start of a
collision, and the guard's own margin is for damping, of which joints have little."""

UNKNOWN_ARM = 4.0
"""The multiple of the axial stiffness for an arm with no kinematics: a cobot's, near its base."""

TOUCH_ERROR = 1.25
"""The axial stiffness may be this many times what one touch shows."""

FINGER_GAP = 0.01
"""In m: the peg turns about a point at least this far above the part of it that goes in."""

_NUDGE = 1e-5
"""In rad, to differentiate the kinematics."""

_GIVE = 1e-9
"""In m/N and rad/N·m: what links yield in a direction in which no joint does."""


def is_coupled(wrench: Array, noise: float) -> bool:
    """Whether the tip dragged sideways as it pressed, given the wrench at the greatest push."""
    return bool(norm(wrench[LATERAL]) > COUPLED * wrench[Z] + noise)


def walled_stiffness(
    task: Task, kinematics: Kinematics | None, joints: Joints, travel: float, gained: Array
) -> float:
    """Return the stiffness in N/m to allow for in the hole.

    Args:
        task: With the stated stiffnesses.
        kinematics: The arm's, if it has any.
        joints: Its angles at the hole.
        travel: How far it went on during a touch of the rim.
        gained: The force that built up meanwhile, shape (3,).
    """
    softest, stiffest = task.tool.stiffness
    if kinematics is None or len(joints) <= len(ELBOW_AND_WRIST):
        return WITH_PLAY * UNKNOWN_ARM * stiffest
    shares = np.concatenate((np.ones(len(joints) - len(ELBOW_AND_WRIST)), ELBOW_AND_WRIST))
    jacobian = _jacobian(task, kinematics, joints)
    arm = jacobian / shares @ jacobian.T
    arm /= arm[Z, Z]
    # The peg rests on its edge, and so turns in the grip as well.
    travel -= gained[Z] * task.part.outline.radius**2 / task.tool.rotational_stiffness
    felt = TOUCH_ERROR * float(arm[Z, LINEAR] @ gained) / travel if travel > 0 else stiffest
    # A touch that slides down a chamfer feels too soft, so it is believed only so far.
    axial = min(max(felt, (softest + stiffest) / 2), stiffest)
    lever = task.part.target_depth + FINGER_GAP
    grip = np.vstack((np.cross((0, 0, lever), np.eye(3)).T, np.eye(3)))
    compliance = arm / axial + grip @ grip.T / task.tool.rotational_stiffness
    return WITH_PLAY * norm(np.linalg.inv(compliance + _GIVE * np.eye(6))[LINEAR, Z])


def _jacobian(task: Task, kinematics: Kinematics, joints: Joints) -> Array:
    """Return the tip's twist in the hole's axes for each joint's turn, shape (6, joints)."""
    base_in_hole = task.hole.pose_in_base.inverse()

    def tip(angles: Array) -> Array:
        return coordinates_of(base_in_hole @ kinematics.forward(angles) @ task.tool.tip_in_flange)

    here = tip(np.array(joints))
    nudged = joints + _NUDGE * np.eye(len(joints))
    return np.column_stack([offset_between(here, tip(angles)) for angles in nudged]) / _NUDGE
