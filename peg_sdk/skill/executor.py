"""The control period: read the devices, pass the guard, command the arm, wait."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

from peg_sdk.errors import DeviceError, SafetyStop
from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.geometry.wrench import Wrench
from peg_sdk.interfaces.arm import Arm, ArmState
from peg_sdk.interfaces.clock import Clock
from peg_sdk.interfaces.events import Event, Listener, Outcome, Phase, PhaseChanged, Tick
from peg_sdk.interfaces.force_sensor import ForceSensor
from peg_sdk.settings.mounts import Mounts
from peg_sdk.settings.safety import Safety
from peg_sdk.settings.task import Task
from peg_sdk.skill.guard import Guard
from peg_sdk.skill.state import State
from peg_sdk.skill.step import Ended, Ending, Step
from peg_sdk.skill.wrench_meter import WrenchMeter

HISTORY_S = 1.0


class Rig(NamedTuple):
    """What motion needs of a cell. The world, which knows the truth, is not part of it."""

    arm: Arm
    force_sensor: ForceSensor
    clock: Clock
    mounts: Mounts
    safety: Safety


class Executor:
    """One stretch of motion of a started arm. Phases are loops around `tick`.

    Everything is in the believed hole frame.

    Attributes:
        time: When the present period began.
        tip: As the arm reports it.
        load: The contact wrench in the tip frame, shape (6,).
        wrench: The same in the hole's axes.
        lag: From a force arising until the arm can have answered it.
        deadline: When the call times out.
    """

    def __init__(
        self,
        rig: Rig,
        task: Task,
        listeners: Sequence[Listener] = (),
        is_cancelled: Callable[[], bool] = lambda: False,
        *,
        keep_to_corridor: bool = True,
    ) -> None:
        self.rig, self.task, self.timing = rig, task, rig.arm.timing
        self._listeners, self._is_cancelled = listeners, is_cancelled
        self.period = self.timing.period_s
        self.lag = self.timing.delay_s + 1.5 * self.period
        self.meter = WrenchMeter(task.tool, rig.mounts)
        self.base_in_hole = task.hole.pose_in_base.inverse()
        self.history: deque[ArmState] = deque(maxlen=round(HISTORY_S / self.period))
        self.phase: Phase | None = None
        self.peak_force = 0.0
        self.is_tared = False
        self.time = rig.clock.now()
        self.deadline = self.time + rig.safety.time_limit
        self._read()
        self.guard = Guard(
            task,
            rig.safety,
            self.timing,
            rig.arm.kinematics,
            self.history[-1],
            keep_to_corridor=keep_to_corridor,
        )
        self.zones = self.guard.zones

    def enter(self, phase: Phase) -> None:
        """Announce a phase, unless it is the present one."""
        if phase != self.phase:
            self.phase = phase
            self.emit(PhaseChanged(self.time, phase))

    def emit(self, event: Event) -> None:
        """Tell the listeners."""
        for listener in self._listeners:
            listener(event)

    def _tick(self, velocity: Array) -> None:
        """Move the set-point at `velocity`, as far as the guard allows, for one period."""
        if self._is_cancelled():
            raise Ended(Outcome.CANCELLED, "the run was cancelled")
        if self.time > self.deadline:
            limit = self.rig.safety.time_limit
            raise Ended(
                Outcome.TIMEOUT, f"safety.time_limit_s, {limit:g}, passed during {self.phase}"
            )
        clock = self.rig.clock
        flange_in_base = self.guard.step(velocity, self.wrench.force, self._force_age)
        # Any later and the arm's queue has run dry, so that catching up would be a jump.
        if (late := clock.now() - self.time) > max(0.1, 0.9 * self.timing.delay_s):
            raise SafetyStop(f"the control loop stalled for {late * 1e3:.0f} ms; give it a core")
        self.rig.arm.command(flange_in_base)
        if self._listeners and self.phase:
            self.emit(
                Tick(
                    self.time,
                    self.phase,
                    self.tip_in_base,
                    flange_in_base @ self.task.tool.tip_in_flange,
                    self.wrench,
                    self.history[-1].joints,
                    clock.now() - self.time,
                    self._force_age,
                )
            )
        self.time += self.period
        clock.sleep_until(self.time)
        self._read()
        if self.is_tared:
            self.peak_force = max(self.peak_force, norm(self.wrench.force))
            self.guard.check(self.wrench, self.tip.position)

    def run(self, step: Step) -> Ending:
        """Run one step to its end."""
        while not isinstance(answer := step.act(self.state), Ending):
            self._tick(answer)
        return answer

    @property
    def state(self) -> State:
        """The present period's."""
        guard = self.guard
        return State(
            self.time,
            self.history[-1],
            self.tip,
            guard.setpoint,
            guard.velocity,
            self.load,
            self.wrench,
        )

    def _read(self) -> None:
        rig = self.rig
        state = rig.arm.read()
        arm_age = rig.clock.now() - state.time_s
        reading = rig.force_sensor.read()
        force_age = rig.clock.now() - reading.time_s
        self._force_age = max(force_age, 0.0)
        for device, age in (("arm", arm_age), ("force_sensor", force_age)):
            if not abs(age) <= rig.safety.max_reading_age:
                mend = "check its connection"
                if rig.clock.simulated:
                    mend += "; a real driver on the twin needs world.real_time: true"
                raise DeviceError(device, f"its newest reading is {age * 1e3:.0f} ms old; {mend}")
        self.tip_in_base: Pose = state.flange_in_base @ self.task.tool.tip_in_flange
        self.tip = self.base_in_hole @ self.tip_in_base
        if not math.isfinite(norm(self.tip.position)):
            raise DeviceError("arm", "it reported a pose that is not finite")
        self.history.append(state)
        self.load = self.meter.contact(reading.wrench, self.tip_in_base.rotation)
        self.wrench = Wrench(*self.load.reshape(2, 3).dot(self.tip.rotation.T))
