"""The scene, its clock and its ground truth."""

import numpy as np

from peg_sdk import Clock, Pose, Task, Truth, World, norm
from tests.benchmarks.second_engine.conditions import Conditions
from tests.benchmarks.second_engine.devices import FloatingArm, WristSensor
from tests.benchmarks.second_engine.physics import STEP_S, Physics
from tests.benchmarks.second_engine.solids import ring

SEATED_WITHIN_M = 0.0005
FINGER_M = 0.008
"""How far the fingers stand out from the peg. They do not collide, but reaching the rim counts."""


class BulletWorld(World, Clock):
    """One drawn episode, and its own clock. Open it, then its `arm` and `force_sensor`."""

    def __init__(self, conditions: Conditions) -> None:
        self.clock, self._conditions, self._physics = self, conditions, None
        self.arm, self.force_sensor = FloatingArm(conditions, self), WristSensor(conditions, self)
        mechanism = conditions.mechanism
        self._fingers_in_tip = ring(mechanism.part, FINGER_M, mechanism.bare_length)
        self._time_s, self._steps = 0.0, 0

    def open(self) -> None:
        self.stage(self._conditions.task)

    def close(self) -> None:
        if self._physics:
            self._physics.close()
        self._physics = None

    def stage(self, task: Task) -> None:
        """Begin afresh with the drawn peg and hole, of which `task` is what the cell is told."""
        self.close()
        self._physics = Physics(self._conditions.mechanism, self.arm.flange_in_base)
        self._peak_force_n, self._stray_contact = 0.0, False
        self._left_in_hole: Pose | None = None

    def release(self) -> None:
        self._left_in_hole = self.truth().tip_in_hole
        self._physics.release()

    def truth(self) -> Truth:
        part, tip = self._conditions.mechanism.part, self._left_in_hole or self._physics.tip_in_hole
        # Only the opening leads this deep, and an obstruction's top is not the bottom.
        seated = abs(tip.position[2] + part.depth) <= SEATED_WITHIN_M
        inside = np.hypot(*tip.position[:2]) < part.size / 4
        return Truth(bool(seated and inside), self._peak_force_n, self._stray_contact, tip)

    def now(self) -> float:
        return self._time_s

    def sleep_until(self, time_s: float) -> None:
        physics, arm = self._physics, self.arm
        while self._steps < round(time_s / STEP_S):
            arm.step(self._steps * STEP_S)
            self.force_sensor.step(arm.flange_in_base, physics.step(arm.flange_in_base))
            self._peak_force_n = max(self._peak_force_n, norm(physics.contact_force))
            self._steps += 1
        self._time_s = max(self._time_s, time_s)
        lowest = physics.tip_in_hole.apply(self._fingers_in_tip)[:, 2].min() - physics.slip
        self._stray_contact |= bool(lowest < 0)
