"""Vectors and rotation matrices.

These run several times in every control period, so they work on Python floats: on three
numbers that is ten to twenty times quicker than the general NumPy and SciPy routines.
"""

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Numbers: TypeAlias = Sequence[float] | Array


def norm(vector: Array) -> float:
    """Return the Euclidean length."""
    return math.hypot(*vector.tolist())


def cross(left: Array, right: Array) -> Array:
    """Return the cross product of two 3-vectors."""
    ax, ay, az = left.tolist()
    bx, by, bz = right.tolist()
    return np.array((ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx))


def clip_norm(vector: Array, longest: float) -> Array:
    """Shorten `vector` to `longest` if it is longer, keeping its direction."""
    length = norm(vector)
    return vector * (longest / length) if length > longest else vector


def rotation_from_rpy(roll: float, pitch: float, yaw: float) -> Array:
    """Return Rz(yaw) Ry(pitch) Rx(roll): turns about the fixed x, y and z axes, in radians."""
    cr, sr = math.cos(roll), math.sin(roll)
    cp, sp = math.cos(pitch), math.sin(pitch)
    cy, sy = math.cos(yaw), math.sin(yaw)
    return np.array(
        (
            (cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr),
            (sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr),
            (-sp, cp * sr, cp * cr),
        )
    )


def rpy_from_rotation(rotation: Array) -> tuple[float, float, float]:
    """Invert `rotation_from_rpy`. At a pitch of 90 degrees the roll is given as zero."""
    (xx, xy, _), (yx, yy, _), (zx, zy, zz) = rotation.tolist()
    level = math.hypot(xx, yx)
    if level < 1e-9:
        return 0.0, math.atan2(-zx, level), math.atan2(-xy, yy)
    return math.atan2(zy, zz), math.atan2(-zx, level), math.atan2(yx, xx)


def rotation_from_vector(rotation_vector: Array) -> Array:
    """Return the rotation about `rotation_vector` by its length in radians."""
    x, y, z = rotation_vector.tolist()
    angle = math.hypot(x, y, z)
    if angle < 1e-12:
        return np.eye(3)
    x, y, z = x / angle, y / angle, z / angle
    c, s = math.cos(angle), math.sin(angle)
    t = 1 - c
    return np.array(
        (
            (t * x * x + c, t * x * y - s * z, t * x * z + s * y),
            (t * x * y + s * z, t * y * y + c, t * y * z - s * x),
            (t * x * z - s * y, t * y * z + s * x, t * z * z + c),
        )
    )


def rotation_from_quaternion(x: float, y: float, z: float, w: float) -> Array:
    """Return the matrix of a quaternion of any length."""
    axis = np.array((x, y, z), float)
    sine = norm(axis)
    return rotation_from_vector(axis * (2 * math.atan2(sine, w) / sine if sine else 0.0))


def vector_from_rotation(rotation: Array) -> Array:
    """Invert `rotation_from_vector`; the result is at most pi long."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = rotation.tolist()
    x, y, z = zy - yz, xz - zx, yx - xy
    twice_sine, twice_cosine = math.hypot(x, y, z), xx + yy + zz - 1
    angle = math.atan2(twice_sine, twice_cosine)
    if twice_sine > 1e-6 or twice_cosine > 0:
        scale = angle / twice_sine if twice_sine > 1e-12 else 0.5
        return np.array((x * scale, y * scale, z * scale))
    # At half a turn the skew part vanishes, and the axis is any column of R + I.
    symmetric = (rotation + rotation.T) / 2 + np.eye(3)
    axis: Array = symmetric[int(np.argmax(np.diag(rotation)))]
    return axis * (math.copysign(angle, axis @ (x, y, z)) / norm(axis))
