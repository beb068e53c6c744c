"""The twin arm's skeleton."""

import numpy as np

from peg_sdk import Array, Joints, OffsetWristKinematics, Pose

KINEMATICS = OffsetWristKinematics.ec66()

LINKS = tuple(Pose.from_rpy((a, 0, d), (alpha, 0, 0)) for d, a, alpha in KINEMATICS.dh_rows)
"""Each link's far frame in the frame that its joint turns about z. The last is the flange."""

LINK_RADII = (0.06, 0.045, 0.038, 0.035, 0.035, 0.032)
"""Each link is a rod of this radius from its joint to the next."""


def link_ends(joints: Joints) -> Array:
    """Return where each link ends, shape (6, 3), in the base frame."""
    frame, ends = Pose(), []
    for angle, link in zip(joints, LINKS, strict=True):
        frame = frame @ Pose.from_rpy((0, 0, 0), (0, 0, angle)) @ link
        ends.append(frame.position)
    return np.array(ends)
