"""How a state becomes a network's inputs, and in what unit the network answers.

A state is the tip's position, its velocity and the goal: nine numbers, SI.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from peg_ddpg_her.options import Scaling
from peg_sdk import Array

POSITION, VELOCITY, GOAL = slice(0, 3), slice(3, 6), slice(6, 9)
RATE_HZ = 15.0
FEATURE_COUNT: dict[Scaling, int] = {"relative": 10, "raw": 9}

FIXED_UNIT = 0.05
"""The longest step along an axis, in metres, where the unit does not follow the goal."""
UNIT_IN_DISTANCES = 2.0
"""Where it does, the longest step is this many times the distance to go."""
_FAR = 0.075
"""In metres. From here on the arm is at full speed, so a longer step changes nothing."""
_NEAR = 1e-4
_TOP_SPEED = 0.25


class Features(NamedTuple):
    """States as the networks take them, and what an action means in each.

    Attributes:
        inputs: Shape (n, FEATURE_COUNT).
        axes: Shape (n, 3, 3). Rows are the directions of an action's three numbers.
        unit: Shape (n, 1). The displacement, in metres, that an action of 1 stands for.
    """

    inputs: Tensor
    axes: Tensor
    unit: Tensor

    def split(self, count: int) -> list["Features"]:
        """Return `count` equal shares."""
        return [Features(*part) for part in zip(*(t.chunk(count) for t in self), strict=True)]

    def to_metres(self, actions: Tensor) -> Tensor:
        """Turn actions, shape (n, 3), into displacements."""
        return (self.axes * actions[:, :, None]).sum(dim=1) * self.unit

    def to_actions(self, displacements: Tensor) -> Tensor:
        """Undo `to_metres`."""
        return (self.axes * displacements[:, None]).sum(dim=2) / self.unit


def features_of(states: Array, scaling: Scaling, device: torch.device) -> Features:
    """Return the features of states of shape (n, 9).

    One network cannot resolve 0.1 mm in raw coordinates that span 400 mm. Relative scaling turns
    the axes so that the first points at the goal, and measures in the distance to it. The task
    then looks alike from every side and at every scale, and at the goal the step is zero whatever
    the image shows.
    """
    if scaling == "raw":
        count = len(states)
        parts = states, np.tile(np.eye(3), (count, 1, 1)), np.full((count, 1), FIXED_UNIT)
    else:
        # The nudge gives the goal itself a direction.
        offset = states[:, GOAL] - states[:, POSITION] - (0, 0, 1e-12)
        distance = np.sqrt((offset * offset).sum(axis=1, keepdims=True))
        axes = _axes_along(offset / distance)
        velocity = (axes @ states[:, VELOCITY, None])[..., 0]
        inputs = (
            axes[:, 0] / 4,
            np.log10((distance + _NEAR) / 0.01),
            np.arcsinh(velocity / (RATE_HZ * (distance + _NEAR))),
            velocity / _TOP_SPEED,
        )
        unit = UNIT_IN_DISTANCES * np.minimum(distance, _FAR)
        parts = np.concatenate(inputs, axis=1), axes, unit
    return Features(*(torch.as_tensor(part.astype(np.float32), device=device) for part in parts))


def _axes_along(directions: Array) -> Array:
    """Return orthonormal axes led by each direction: up, x and y, mirrored to bring up onto it.

    They change smoothly except at straight up, from where no goal is approached.
    """
    normals = directions - (0, 0, 1)
    squared = np.maximum((normals * normals).sum(axis=1), 1e-30)[:, None, None]
    mirrors: Array = np.eye(3) - 2 * normals[:, :, None] * normals[:, None] / squared
    return mirrors[:, (2, 0, 1)]
