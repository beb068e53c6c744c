"""The control period: read the devices, ask the step, pass the guard, command the arm, wait."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from peg_sdk.coordinates import coordinates_of, pose_at
from peg_sdk.errors import SafetyStop
from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.interfaces.events import Event, Listener, Outcome, Phase, PhaseChanged, Tick
from peg_sdk.skill.estimators.hole import HoleEstimate
from peg_sdk.skill.guard import Guard
from peg_sdk.skill.job import Job
from peg_sdk.skill.sensing import Rig, Sensing
from peg_sdk.skill.sight import Eyes, Sight
from peg_sdk.skill.state import State
from peg_sdk.skill.step import Ended, Ending, Step

LONGEST_STALL_S = 0.1
"""Or most of the arm's delay. Any later and its queue has run dry, so catching up would jump."""


class Executor:
    """Owns a started arm, its sensors, the guard and the events, and runs one step at a time.

    Attributes:
        state: The present period's.
        deadline: When the call times out. Checks that are made once for a cell put it off.
        check_s: The time that those have taken.
        peak_force: The largest that has been measured.
    """

    def __init__(
        self,
        rig: Rig,
        job: Job,
        listeners: Sequence[Listener] = (),
        is_cancelled: Callable[[], bool] = lambda: False,
        eyes: Eyes | None = None,
    ) -> None:
        self.job, self._rig = job, rig
        self._listeners, self._is_cancelled = listeners, is_cancelled
        self._time_s, self._period = rig.clock.now(), job.timing.period_s
        self._phase: Phase | None = None
        self.deadline = self._time_s + job.safety.time_limit
        self.peak_force = self.check_s = 0.0
        self._sensing = Sensing(rig, job)
        self._sight = Sight(eyes, job) if eyes else None
        self._hole = HoleEstimate.stated(job.task)
        self.guard = Guard(job.task, job.safety, job.timing, rig.arm.kinematics, self._sensing.arm)
        self._unfelt_periods = round(job.timing.lag_s / self._period) - 1
        remembered = self._unfelt_periods + math.ceil(job.safety.max_reading_age / self._period) + 2
        self._travel = deque([np.zeros(6)] * remembered, maxlen=remembered)
        self.state = self._observe()

    @property
    def may_be_touching(self) -> bool:
        """Whether the tool is in a contact, or on its way into one."""
        force, state = norm(self._sensing.wrench.force), self.state
        is_pushed = force > state.thresholds.contact + state.inertia_doubt
        return is_pushed or (self.guard.expects_contact and self._phase != Phase.CHECK)

    def run(self, step: Step) -> Ending:
        """Run a step to its end.

        Raises:
            Ended: The call was cancelled or timed out, or the step gave it up.
            SafetyStop: A limit was passed.
            DeviceError: A device failed.
        """
        self._require_part()
        while not isinstance(answer := step.act(self.state), Ending):
            self._enter(step.phase)
            self._command(step, answer)
            self._wait_and_read(step)
            self._require_part()
        return answer

    def show_failure(self) -> None:
        """Give the listeners a frame of how things stand. Nothing may keep the call from ending."""
        if self._sight and self._listeners:
            with suppress(Exception):
                self._emit(self._sight.snapshot(self._time_s))

    def _require_part(self) -> None:
        if self.job.holds_part and (grip := self.state.grip) and not grip.is_holding:
            self.job.holds_part = False
            lost = f"the gripper lost the part during {self._phase}; find it before the arm goes on"
            raise Ended(Outcome.DROPPED, lost if self._phase else "the gripper holds no part")

    def _enter(self, phase: Phase) -> None:
        if phase != self._phase:
            self._phase = phase
            self._emit(PhaseChanged(self._time_s, phase))
        if phase == Phase.CHECK:
            self.check_s += self._period
            self.deadline += self._period
        if self._is_cancelled():
            raise Ended(Outcome.CANCELLED, "the run was cancelled")
        if self._time_s > self.deadline or self.check_s > 10 * self.job.safety.time_limit + 60:
            limit = self.job.safety.time_limit
            raise Ended(Outcome.TIMEOUT, f"safety.time_limit_s, {limit:g}, passed during {phase}")

    def _command(self, step: Step, twist: Array) -> None:
        guard, sensing, clock = self.guard, self._sensing, self._rig.clock
        if self._sight and step.looks:
            self._sight.look(self._time_s, step.question)
        guard.keeps_to_corridor, guard.expects_contact = (
            step.keeps_to_corridor,
            step.expects_contact,
        )
        guard.is_in_the_clear = step.is_in_the_clear
        if step.fingers and (gripper := self._rig.gripper):
            getattr(gripper, step.fingers)()
        force = sensing.wrench.force if self.job.memory.zero.is_set else np.zeros(3)
        flange_in_base = guard.step(twist, force, sensing.force_age_s)
        late_s = clock.now() - self._time_s
        if late_s > max(LONGEST_STALL_S, 0.9 * self.job.timing.delay_s):
            raise SafetyStop(f"the control loop stalled for {late_s * 1e3:.0f} ms; give it a core")
        self._rig.arm.command(flange_in_base)
        if self._listeners:
            tick = Tick(
                self._time_s,
                step.phase,
                sensing.tip_in_base,
                flange_in_base @ self.job.task.tool.tip_in_flange,
                sensing.wrench,
                sensing.arm.joints,
                clock.now() - self._time_s,
                sensing.force_age_s,
            )
            self._emit(tick)

    def _wait_and_read(self, step: Step) -> None:
        sensing, sent = self._sensing, self.guard.velocity
        travel, unfelt = self._travel, self._unfelt_periods
        travel.append(travel[-1] + sent * self._period)
        felt = (travel[-1 - unfelt] - travel[-2 - unfelt]) / self._period
        sensing.inertia.update(sent, sensing.tip.rotation)
        self._time_s += self._period
        self._rig.clock.sleep_until(self._time_s)
        sensing.read(felt, follows_zero=step.follows_zero, is_free=not step.expects_contact)
        if self.job.memory.zero.is_set:
            self.peak_force = max(self.peak_force, norm(sensing.wrench.force))
            self.guard.check(sensing.wrench, sensing.tip.position)
        self.state = self._observe()

    def _observe(self) -> State:
        sensing, sight, wish = self._sensing, self._sight, None
        if sight and (answer := sight.collect(self._time_s, sensing.arm)):
            sighting, wish = answer
            if sighting.finding is not None:
                self._hole = HoleEstimate.seen(self.job.task, sighting.finding)
            self._emit(sighting)
        unfelt = self._unfelt_periods + max(int(sensing.force_age_s / self._period), 0)
        tip, setpoint = sensing.tip, self.guard.setpoint
        if turned := self.job.findings.turned:
            # Far from zero yaw, a rotation vector's x and y are no longer the tilt.
            back = Pose.from_rpy((0, 0, 0), (0, 0, -turned))
            tip, setpoint = tip @ back, coordinates_of(pose_at(setpoint) @ back)
        return State(
            time_s=self._time_s,
            arm=sensing.arm,
            pose=coordinates_of(tip),
            setpoint=setpoint,
            velocity=self.guard.velocity,
            under_way=self._travel[-1] - self._travel[-1 - unfelt],
            reading=sensing.reading,
            load=sensing.load,
            wrench=sensing.smoothed,
            inertia_doubt=sensing.inertia.doubt,
            thresholds=sensing.thresholds,
            hole=self._hole,
            seen_until=sight.seen_until if sight else -float("inf"),
            wish=wish,
            can_look=not (sight and sight.is_busy),
            grip=sensing.grip,
        )

    def _emit(self, event: Event) -> None:
        for listener in self._listeners:
            listener(event)
