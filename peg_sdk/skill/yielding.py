"""The compliance controller, fed and bounded for a fit with play."""

import numpy as np

from peg_sdk.coordinates import LATERAL, LINEAR, TILT, YAW, Z
from peg_sdk.geometry.rotation import Array, clip_norm, norm
from peg_sdk.geometry.wrench import Wrench
from peg_sdk.interfaces.compliance import ContactModel
from peg_sdk.skill.aiming import CROSS_TALK, lever_error, most_turn, yaw_speed
from peg_sdk.skill.job import Job
from peg_sdk.skill.state import State

TURN = slice(YAW, YAW + 1)

DEAD_BAND = 2.8
"""Standard deviations of noise that are not yielded to."""

TORQUE_SMOOTHING_S = 0.028
"""Of the tilt torque, which at the tip carries the force's noise on a long lever. It halves it."""

_MOST_GAINS = (3.0, 1.0, 1.0)
"""Across, in tilt and in yaw. With friction, a chamfer's side force is a quarter of the push."""

_LEAST_GAIN, _RECOVERY = 1 / 16, 1.04
"""An axis's gain halves whenever its load reverses, down to this, and recovers by this in a lag."""


def turn_speed(job: Job) -> float:
    """Return how fast the peg may turn in contact, so that a sudden stop passes no limit."""
    tool = job.task.tool
    for_force = 0.7 * job.touch_speed / job.task.part.mating.seat_radius
    for_torque = 0.4 * job.safety.max_torque / (tool.rotational_stiffness * job.timing.lag_s)
    return min(for_force, for_torque, job.limits.turn_speed)


class Yielding:
    """Turns the wrench into a twist, through the cell's controller if it has one.

    A gain that is stable on the tool's full stiffness in rotation would take seconds to turn the
    peg by a degree. But a peg in its hole has play, and within that nothing pushes back. So the
    controller is told the stiffness that a typical torque t meets, t / (t / k + play). Where there
    is no play after all, the axis would chatter; its gain then halves at each reversal.

    Attributes:
        is_loaded: Whether any load was yielded to in the last period.
        leeway: In rad: how much further than the stated bounds allow the peg may tilt or turn.
    """

    def __init__(self, job: Job, state: State) -> None:
        self._job, tool, part = job, job.task.tool, job.task.part
        radius, stiffest = part.outline.radius, tool.stiffness[1]
        torque, play = state.thresholds.press * radius / 2, part.clearance / 2 / radius
        with_play = torque / (torque / tool.rotational_stiffness + play)
        if job.compliance:
            speed = job.limits.contact_speed
            job.compliance.reset(ContactModel(job.timing, tool.stiffness, speed, with_play))
        overrun = part.clearance / 2 + job.skill.touch_overshoot / 2 / stiffest
        self._top_speeds = (
            overrun / job.timing.lag_s,
            turn_speed(job),
            min(yaw_speed(job), 1.5 * turn_speed(job)),
        )
        stated_yaw = job.task.hole.uncertainty.yaw + tool.grip_angle
        self._bounds = np.inf, most_turn(job.zones.tilt), most_turn(stated_yaw)
        self._lever_error = lever_error(job, state)
        self._gains, self._last = list(_MOST_GAINS), np.zeros(6)
        self._recovery = _RECOVERY ** (job.timing.period_s / job.timing.lag_s)
        self._deviation: Array = np.zeros(6)
        self._torque: Array = np.zeros(2)
        self._smoothing = job.timing.period_s / (TORQUE_SMOOTHING_S + job.timing.period_s)
        self.is_loaded, self.leeway = False, 0.0

    def twist(self, state: State, push: float, axes: tuple[slice, ...], rub: float = 0.0) -> Array:
        """Return the twist that presses with `push` and yields on `axes`.

        Args:
            state: This period's.
            push: In N.
            axes: Of `LATERAL`, `TILT` and `TURN`.
            rub: A side force, in N, that is not yielded to.
        """
        job, noise = self._job, state.thresholds.noise
        self.is_loaded, twist = False, np.zeros(6)
        if job.compliance is None:
            return twist
        self._torque += self._smoothing * (state.wrench[TILT] - self._torque)
        wrench = state.wrench.copy()
        wrench[TILT] = self._torque
        force = norm(wrench[LINEAR])
        sideways = DEAD_BAND * noise.force + 2 * CROSS_TALK * force + state.thresholds.contact / 15
        dead_bands = (
            max(sideways, rub),
            # With no force, a torque is the zero's error, and following it would wedge the peg.
            2 * noise.tilt_torque + self._lever_error * force if force > 1.5 * sideways else np.inf,
            DEAD_BAND * noise.yaw_torque + self._lever_error * (force + 1) / 2,
        )
        felt = np.zeros(6)
        felt[Z] = wrench[Z]
        for group, dead_band in zip((LATERAL, TILT, TURN), dead_bands, strict=True):
            if group in axes and norm(wrench[group]) > dead_band:
                felt[group] = wrench[group] - clip_norm(wrench[group], dead_band)
        answer = job.compliance.step(Wrench(*felt.reshape(2, 3)), self._deviation, push)
        # Its gain is for the stated stiffness, and on a stiffer contact would lift the peg off.
        eased = job.task.tool.stiffness[1] / job.findings.stiffness if answer[Z] > 0 else 1.0
        twist[Z] = eased * answer[Z]
        for index, group in enumerate((LATERAL, TILT, TURN)):
            if group in axes:
                twist[group] = self._bounded(index, group, state, felt[group], answer[group])
        self._deviation = self._deviation + twist * job.timing.period_s
        return twist

    def _bounded(self, index: int, group: slice, state: State, load: Array, wish: Array) -> Array:
        gain = min(self._gains[index] * self._recovery, _MOST_GAINS[index])
        if load.any():
            if load.dot(self._last[group]) < 0:
                gain = max(gain / 2, _LEAST_GAIN)
            self._last[group], self.is_loaded = load, True
        self._gains[index], at = gain, state.setpoint[group]
        if norm(at) > self._bounds[index] + self.leeway and at.dot(wish) > 0:
            return 0 * wish
        return clip_norm(gain * np.asarray(wish), min(gain, 1.0) * self._top_speeds[index])
