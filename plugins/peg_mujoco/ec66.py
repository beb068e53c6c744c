"""The twin arm's skeleton."""

from collections.abc import Sequence

import numpy as np

from peg_sdk import Array, Joints, OffsetWristKinematics, Pose, cross

KINEMATICS = OffsetWristKinematics.ec66()

LINKS = tuple(Pose.from_rpy((a, 0, d), (alpha, 0, 0)) for d, a, alpha in KINEMATICS.dh_rows)
"""Each link's far frame in the frame that its joint turns about z. The last is the flange."""

LINK_RADII = (0.06, 0.045, 0.038, 0.035, 0.035, 0.032)
"""Each link is a rod of this radius from its joint to the next."""


def link_ends(joints: Joints) -> Array:
    """Return where each link ends, shape (6, 3), in the base frame."""
    return np.array([frame.position for frame in _frames(joints)[1:]])


def stiffness_along(joints: Joints, frame: Pose, joint_stiffness: Sequence[float]) -> float:
    """Return the stiffness in N/m at a frame's origin, against a force along its z alone."""
    axis = frame.rotation[:, 2]
    levers = [
        cross(joint.rotation[:, 2], frame.position - joint.position) @ axis
        for joint in _frames(joints)[:-1]
    ]
    return float(1 / (np.square(levers) / joint_stiffness).sum())


def _frames(joints: Joints) -> list[Pose]:
    """Return the frame about whose z each joint turns, and then the flange."""
    frames = [Pose()]
    for angle, link in zip(joints, LINKS, strict=True):
        frames.append(frames[-1] @ Pose.from_rpy((0, 0, 0), (0, 0, angle)) @ link)
    return frames
