"""The twin of a parallel gripper."""

import math

import numpy as np

from peg_mujoco.gripper import FINGER_TRAVEL
from peg_mujoco.handling import Handling
from peg_mujoco.options import GripperOptions
from peg_mujoco.twin import Twin
from peg_sdk import Context, Gripper, GripperState

DROP_AFTER_S = 1.0


class MujocoGripper(Twin, Gripper):
    """Lets go as it begins to open, and grips what is between its fingers once it has closed."""

    _world: Handling

    def __init__(self, options: GripperOptions, context: Context) -> None:
        super().__init__(context, "gripper")
        self._options = options
        self._is_closed: bool | None = None
        self._stops_s = self._drops_s = math.inf

    def describe(self) -> dict[str, str]:
        return {"model": "parallel gripper (simulated)"}

    def read(self) -> GripperState:
        self._require_open()
        world, now_s = self._world, self._world.clock.now()
        if now_s >= self._stops_s - 1e-9:
            self._stops_s = math.inf
            if self._is_closed and not world.is_holding:
                self._take()
        if now_s >= self._drops_s:
            self._drops_s = math.inf
            world.release()
        width = float(np.ptp(world.scene.task.part.outline.points[:, 0]))
        apart = 0.0 if self._is_closed else width + 2 * FINGER_TRAVEL
        opening, is_moving = width if world.is_holding else apart, self._stops_s < math.inf
        return GripperState(world.time_s, opening, is_moving, world.is_holding)

    def grasp(self) -> None:
        self._begin(closing=True)

    def release(self) -> None:
        self._begin(closing=False)
        self._drops_s = math.inf
        self._world.release()

    def _begin(self, *, closing: bool) -> None:
        self._require_open()
        self._is_closed, self._stops_s = closing, self._world.clock.now() + self._options.stroke

    def _take(self) -> None:
        world = self._world
        if not world.is_at_feeder():
            world.take_placed()
            return
        world.picks += 1
        if world.picks not in self._options.misses:
            world.take_from_feeder()
        if world.picks in self._options.drops:
            self._drops_s = world.clock.now() + DROP_AFTER_S
