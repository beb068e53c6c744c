"""Find the tool's weight and the sensor's axes from readings at several tilts."""

from typing import Literal, NamedTuple

import numpy as np

from peg_sdk.errors import DeviceError
from peg_sdk.geometry.rotation import Array

_DECISIVE = 3.0
"""How many times worse the other sign must fit."""

_MOST_LEFT_KG = 0.1
"""A sensor that takes off the tool's weight may leave this much, which a tare hides."""


class Weight(NamedTuple):
    """What the readings say.

    Attributes:
        mass: In kilograms.
        center_in_sensor: The centre of mass, in metres.
        sensor_rotation: The sensor's axes in the flange frame, as columns.
        sign: -1 if a hanging weight reads as an upward force.
        misfit_n: The root mean square of the force that all this leaves unexplained.
    """

    mass: float
    center_in_sensor: Array
    sensor_rotation: Array
    sign: Literal[1, -1]
    misfit_n: float


def fit_weight(times_s: Array, gravity_in_flange: Array, readings: Array) -> Weight:
    """Fit f = s m Rᵀ g and τ = c x f, each beside a bias and a steady drift.

    Here f and τ are the raw force and torque, s the sign, m the mass, R the sensor's rotation,
    g gravity in the flange frame and c the centre of mass. The sign is the determinant of s Rᵀ,
    which makes the first an orthogonal Procrustes problem.

    Args:
        times_s: Shape (n,).
        gravity_in_flange: In m/s², shape (n, 3).
        readings: Raw force, then torque, at rest, shape (n, 6).

    Raises:
        DeviceError: The readings are not those of a weight, or do not settle the sign.
    """
    gravity, force, torque = _without_trend(times_s, gravity_in_flange, readings)
    left, _, right = np.linalg.svd(force.T @ gravity)
    fits = []
    for mirror in (1, -1):
        axes = (left * (1, 1, mirror)) @ right
        per_kilogram = gravity @ axes.T
        mass = float(np.vdot(force, per_kilogram) / np.vdot(gravity, gravity))
        misfit = float(np.sqrt(np.mean((force - mass * per_kilogram) ** 2)))
        fits.append((misfit, mass, axes))
    (misfit, mass, axes), (other_misfit, *_) = fits
    if not _DECISIVE * misfit < other_misfit:
        raise DeviceError(
            "force_sensor",
            f"its readings do not follow the tool's weight (best fit {mass:.3f} kg, with "
            f"{misfit:.2f} N unexplained); check that no cable pulls on the tool and that "
            "mounts.base_rpy_deg is right. A very light tool cannot be weighed, nor one whose "
            "weight the sensor takes off: set mounts.force_sensor.compensated for that",
        )

    weight = mass * gravity @ axes.T
    levers = np.column_stack([np.cross(unit, weight).ravel() for unit in np.eye(3)])
    center = np.linalg.lstsq(levers, torque.ravel())[0].astype(float)
    sign: Literal[1, -1] = 1 if np.linalg.det(axes) > 0 else -1
    return Weight(mass, center, sign * axes.T, sign, misfit)


def fit_no_weight(times_s: Array, gravity_in_flange: Array, readings: Array) -> float:
    """Check a sensor that takes off the weight itself, given the same as `fit_weight`.

    Returns:
        The root mean square of the force that it leaves.

    Raises:
        DeviceError: That force is a weight's.
    """
    gravity, force, _ = _without_trend(times_s, gravity_in_flange, readings)
    mass = np.linalg.svd(force.T @ gravity, compute_uv=False).sum() / np.vdot(gravity, gravity)
    if mass > _MOST_LEFT_KG:
        raise DeviceError(
            "force_sensor",
            f"it should take off the tool's weight, but leaves {mass:.2f} kg; set its payload, or "
            "set mounts.force_sensor.compensated to false",
        )
    return float(np.sqrt(np.mean(force**2)))


def _without_trend(times_s: Array, gravity: Array, readings: Array) -> list[Array]:
    """Return gravity, force and torque, each less its mean and its steady drift."""
    trend = np.column_stack((np.ones_like(times_s), times_s - times_s.mean()))
    without_trend = np.eye(len(times_s)) - trend @ np.linalg.pinv(trend)
    return np.hsplit(without_trend @ np.hstack((gravity, readings)), 3)
