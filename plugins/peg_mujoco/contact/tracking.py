"""Follow the contacts from step to step, and search for them only as often as they can change."""

import math

import numpy as np

from peg_mujoco.contact.mating import Mating
from peg_mujoco.contact.solver import Manifold, manifold_of
from peg_mujoco.options import STEP_S
from peg_mujoco.scene import Scene
from peg_sdk import Array

_MOST_STEPS = 8
_FARTHEST_M = 0.0004
_FARTHEST_SIDEWAYS_M = 0.0002
_STRAYING = 0.2
"""Of the sideways travel allowed: a peg that is this far off its expected path is searched anew."""


class Tracker:
    """Searches along the path that the peg's speed predicts, and keeps the result while it holds.

    Meanwhile the solver keeps the gaps up to date. A level peg may go half the clearance sideways
    between searches, so that it cannot skip the opening. A tilted one dips in over a longer way.
    """

    def __init__(self, scene: Scene) -> None:
        self._mating, self._hole_in_base = Mating(scene), scene.hole_in_base
        self._radius, self._clearance = scene.task.part.mating.radius, abs(scene.clearance)
        self.reset()

    def reset(self) -> None:
        """Search at the next step."""
        self._manifold: Manifold | None = None
        self._steps_left, self._leeway = 0, 0.0
        self._expected: tuple[float, ...] = ()

    def step(self, frame: Array, twist: Array) -> Manifold | None:
        """Return the contacts for the next step.

        Args:
            frame: The true tip frame in the true hole frame, shape (3, 4).
            twist: Its velocity and angular velocity there.
        """
        vx, vy, vz, wx, wy, wz = (STEP_S * twist).tolist()
        motion = (vx, vy, vz, self._radius * wx, self._radius * wy, self._radius * wz)
        if self._steps_left:
            self._steps_left -= 1
            self._leeway -= math.dist(motion, self._expected)
            if self._leeway > 0:
                return self._manifold
        (*_, x), (*_, y), (slope_x, slope_y, _, z) = frame.tolist()
        travel = math.hypot(*motion) + 1e-12
        if not self._mating.is_near((x, y, z), travel):
            self.reset()
            return None
        dip = self._radius * math.hypot(slope_x, slope_y)
        sideways = min(self._clearance / 2 + dip, _FARTHEST_SIDEWAYS_M)
        within = min(sideways / (math.hypot(vx, vy, *motion[3:]) + 1e-12), _FARTHEST_M / travel)
        steps = min(max(int(within), 1), _MOST_STEPS)
        self._steps_left, self._expected, self._leeway = steps - 1, motion, _STRAYING * sideways

        change = np.array(((0, -wz, wy), (wz, 0, -wx), (-wy, wx, 0))) @ frame
        change[:, 3] = vx, vy, vz
        contacts = self._mating.contacts(np.array((frame, frame + steps * change)))
        self._manifold = None if contacts is None else manifold_of(contacts, self._hole_in_base)
        return self._manifold
