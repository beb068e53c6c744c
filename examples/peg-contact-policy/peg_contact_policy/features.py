"""The network's inputs and the meaning of its outputs, the same in training and in a cell."""

import numpy as np

from peg_sdk import Array, Observation
from peg_sdk.coordinates import LATERAL, Z, center_of_pressure

FEATURE_COUNT = 10
OF_THE_WRENCH = slice(4, None)

STEP = 0.0006
"""In m: about as far as the skill slides the peg between two questions."""
SPEED = 0.01
"""In m/s: about how fast."""
LEAST_PUSH = 1.0
"""In N: under this, the ratio of torque to force is noise."""
SMOOTHING = 0.3
"""The newest centre of pressure's share in its running mean."""


class Features:
    """One insertion's inputs, each of a size near 1.

    Over the opening's edge, the peg rests on the side that overlaps the rim. The centre of
    pressure so points away from the hole, faintly at first.
    """

    def __init__(self) -> None:
        self._mean_point: Array = np.zeros(2)

    def __call__(self, observation: Observation) -> Array:
        wrench = observation.wrench.copy()
        wrench[Z] = max(wrench[Z], LEAST_PUSH)
        point = np.arcsinh(5 * center_of_pressure(wrench) / observation.radius)
        self._mean_point = self._mean_point + SMOOTHING * (point - self._mean_point)
        doubt = max(observation.goal_error, observation.clearance)
        place = (observation.position - observation.goal)[LATERAL] / doubt
        velocity, drag = observation.velocity[LATERAL] / SPEED, 2 * wrench[LATERAL] / wrench[Z]
        return np.concatenate((place, velocity, drag, point, self._mean_point)).clip(-5, 5)


def displacement_of(action: Array) -> Array:
    """Turn two numbers from -1 to 1 into what `Policy.act` returns."""
    return np.append(STEP * action, 0.0)
