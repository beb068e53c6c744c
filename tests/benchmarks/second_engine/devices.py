"""A floating flange and its wrist sensor. The world steps both."""

from collections import deque

import numpy as np

from peg_sdk import (
    GRAVITY,
    Arm,
    ArmState,
    ArmTiming,
    Clock,
    Device,
    ForceReading,
    ForceSensor,
    Pose,
    StateError,
    Wrench,
    clip_norm,
    cross,
    rotation_from_vector,
    vector_from_rotation,
)
from tests.benchmarks.second_engine.conditions import START_HEIGHT_M, Conditions
from tests.benchmarks.second_engine.physics import STEP_S

PERIOD_S = 0.008
FILTER_S = 0.008


class Simulated(Device):
    """A device with nothing to connect to."""

    simulated = True

    def __init__(self, conditions: Conditions, clock: Clock) -> None:
        self._conditions, self.clock, self._is_open = conditions, clock, False

    def open(self) -> None:
        self._is_open = True

    def close(self) -> None:
        self._is_open = False

    def _now(self) -> float:
        if not self._is_open:
            raise StateError(f"the {type(self).__name__} is not open")
        return self.clock.now()


class FloatingArm(Simulated, Arm):
    """After its delay it ramps to each set-point over one period, and follows that with a lag.

    Its own poses are six numbers: the shift and the turn from the start, in the base's axes.

    Attributes:
        flange_in_base: Where the flange truly is, before it yields to any load.
    """

    def __init__(self, conditions: Conditions, clock: Clock) -> None:
        super().__init__(conditions, clock)
        self.flange_in_base = self._origin = conditions.start_flange_in_base
        self._reported, self._play = np.zeros(6), np.zeros(3)
        self._queue = deque()
        self.stop()

    @property
    def timing(self) -> ArmTiming:
        return ArmTiming(PERIOD_S, self._conditions.delay_s + self._conditions.lag_s)

    def read(self) -> ArmState:
        flange = self.flange_in_base
        return ArmState(self._now(), Pose(flange.position - self._play, flange.rotation))

    def start(self) -> None:
        self._now()
        self._is_started = True

    def command(self, flange_in_base: Pose) -> None:
        if not self._is_started:
            raise StateError("the arm is not started")
        shift = flange_in_base.position - self._origin.position + self._conditions.standing_error
        turn = vector_from_rotation(flange_in_base.rotation @ self._origin.rotation.T)
        self._queue.append((self._now() + self._conditions.delay_s, np.concatenate((shift, turn))))

    def stop(self) -> None:
        self._is_started = False
        self._queue.clear()
        self._ramp = self._target = self._reported
        self._steps_left = 0

    def close(self) -> None:
        self.stop()
        super().close()

    def step(self, time_s: float) -> None:
        """Move through the physics step that begins at `time_s`."""
        while self._queue and self._queue[0][0] < time_s + STEP_S / 2:
            self._target, self._steps_left = self._queue.popleft()[1], round(PERIOD_S / STEP_S)
        if self._steps_left:
            self._ramp = self._ramp + (self._target - self._ramp) / self._steps_left
            self._steps_left -= 1
        move = (self._ramp - self._reported) * _lag_share(self._conditions.lag_s)
        self._reported = self._reported + move
        self._play = clip_norm(self._play - move[:3], self._conditions.backlash / 2)
        self.flange_in_base = Pose(
            self._origin.position + self._reported[:3] + self._play,
            rotation_from_vector(self._reported[3:]) @ self._origin.rotation,
        )


class WristSensor(Simulated, ForceSensor):
    """Reads contact, inertia, weight and a cable, through a filter, cross-talk, bias and noise."""

    def __init__(self, conditions: Conditions, clock: Clock) -> None:
        super().__init__(conditions, clock)
        self._rng = np.random.default_rng((conditions.seed, 1))
        self._flange_in_sensor = conditions.mount.pose_in_flange.inverse()
        self._center_of_mass = np.array(conditions.task.tool.center_of_mass)
        self._weight = np.array((0, 0, -GRAVITY * conditions.task.tool.mass))
        self._flange_in_base = conditions.start_flange_in_base
        self._filtered = self._load(Wrench(np.zeros(3), np.zeros(3)))

    def read(self) -> ForceReading:
        conditions, time_s = self._conditions, self._now()
        raw = self._filtered + conditions.cross_talk @ self._filtered + conditions.bias
        raw += conditions.drift_per_s * time_s + conditions.noise * self._rng.normal(size=6)
        if conditions.mount.compensated:
            weight = self._weight @ self._flange_in_base.rotation
            in_flange = Wrench(weight, cross(self._center_of_mass, weight))
            raw -= np.concatenate(in_flange.moved(self._flange_in_sensor))
        return ForceReading(time_s, Wrench(raw[:3], raw[3:]))

    def step(self, flange_in_base: Pose, on_flange: Wrench) -> None:
        """Take in one physics step's load."""
        self._flange_in_base = flange_in_base
        self._filtered += (self._load(on_flange) - self._filtered) * _lag_share(FILTER_S)

    def _load(self, on_flange: Wrench) -> np.ndarray:
        conditions, flange = self._conditions, self._flange_in_base
        descent = conditions.start_flange_in_base.position[2] - flange.position[2]
        cable = conditions.cable_pull * descent / START_HEIGHT_M
        hanging = (self._weight + cable) @ flange.rotation  # Both act at the centre of mass.
        torque = on_flange.torque + cross(self._center_of_mass, hanging)
        in_flange = Wrench(on_flange.force + hanging, torque)
        return np.concatenate(in_flange.moved(self._flange_in_sensor))


def _lag_share(lag_s: float) -> float:
    """Return the share of its error to take up in a step, so as to trail a ramp by `lag_s`."""
    return STEP_S / (lag_s + STEP_S)
