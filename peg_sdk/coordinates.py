"""Six numbers for a pose, a twist or a wrench, and names for their parts.

A pose's coordinates are its position, then its rotation vector. A twist is a velocity, then an
angular velocity, and a wrench is a force, then a torque.
"""

import numpy as np

from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import Array, rotation_from_vector, vector_from_rotation

X, Y, Z, YAW = 0, 1, 2, 5
LATERAL, TILT = slice(0, 2), slice(3, 5)
LINEAR, ANGULAR = slice(0, 3), slice(3, 6)


def coordinates_of(pose: Pose) -> Array:
    """Return a pose's six numbers."""
    return np.concatenate((pose.position, vector_from_rotation(pose.rotation)))


def pose_at(coordinates: Array) -> Pose:
    """Invert `coordinates_of`."""
    return Pose(coordinates[LINEAR], rotation_from_vector(coordinates[ANGULAR]))


def offset_between(start: Array, end: Array) -> Array:
    """Return the twist that goes from one pose to another in a second, by the shortest turn."""
    offset = end - start
    if offset[ANGULAR].any():
        turn = rotation_from_vector(end[ANGULAR]).dot(rotation_from_vector(start[ANGULAR]).T)
        offset[ANGULAR] = vector_from_rotation(turn)
    return offset


def rise_of(tilt: Array, point: Array) -> float:
    """Return how far a small tilt about x and y lifts the point (x, y) of a level face."""
    return float(tilt[X] * point[Y] - tilt[Y] * point[X])


def tilt_lowering(direction: Array) -> Array:
    """Return the tilt about x and y whose downhill slope is the vector (x, y)."""
    return np.array((-direction[Y], direction[X]))


def center_of_pressure(wrench: Array) -> Array:
    """Return the point (x, y) at which a push along z alone would give the wrench's tilt torque."""
    torque_x, torque_y = wrench[TILT].tolist()
    point: Array = np.array((-torque_y, torque_x)) / wrench[Z]
    return point
