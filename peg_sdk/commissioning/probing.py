"""The moves of a calibration. They are in the frame of the tip at the start, and all guarded."""

import math
from collections import deque

import numpy as np

from peg_sdk.errors import DeviceError, SafetyStop
from peg_sdk.geometry.rotation import Array, cross, norm
from peg_sdk.interfaces.events import Outcome
from peg_sdk.skill.executor import Executor
from peg_sdk.skill.step import STILL, Ended, Moves, Step

TILT = math.radians(25)
REACH = 0.01
"""How far beyond its start the tip may go to find a surface."""

_JOLT_N, _JOLT_S = 5.0, 0.25
_SETTLE_S, _AVERAGE_S = 0.4, 0.6
_TOUCH_SPEED = 0.001
_FIRST_STEP, _STEP_GROWTH = 1e-5, 1.6


def at_height(height: float) -> Array:
    """Return the upright set-point so far back along the peg from the start."""
    return np.array((0, 0, height, 0, 0, 0.0))


def tilted_setpoints(height: float, gravity: Array) -> list[Array]:
    """Return the stops for weighing: each way about two level axes, and upright between."""
    down = gravity / norm(gravity)
    first = cross(down, np.eye(3)[np.abs(down).round(1).argmin()])
    first /= norm(first)
    upright = at_height(height)
    stops = [upright]
    for axis in (first, cross(down, first)):
        turn = np.concatenate((np.zeros(3), TILT * axis))
        stops += [upright + turn, upright - turn, upright]
    return stops


class Probe(Step):
    """Drives a `Control` that does not yet know the tool's weight or the sensor's axes.

    Attributes:
        delay_s: The arm's declared delay, or the measured one once that is known to be longer.
    """

    def __init__(self, job: Executor, delay_s: float) -> None:
        super().__init__(job)
        self.delay_s = delay_s

    def move(self, target: Array) -> Moves[Array]:
        """Go to a set-point and come to rest.

        The weight shifts slowly as the tool tilts, so a quick change of force is a contact,
        whichever way the sensor is turned.

        Returns:
            For each period: when a set-point was sent, its height, when the arm's state was
            taken, and the height in that. Shape (n, 4).
        """
        control, trace = self.job, []
        forces = deque([self.state.wrench.force], maxlen=math.ceil(_JOLT_S / control.period))
        rest_s = 0.0
        while rest_s < self.delay_s + _SETTLE_S:
            sent_s = self.state.time_s
            yield self.toward(target)
            rest_s += control.period * self.is_at(target)
            seen = self.state.arm.time_s, self.state.tip.position[2]
            trace.append((sent_s, self.state.setpoint[2], *seen))
            if (jolt := norm(self.state.wrench.force - forces[0])) > _JOLT_N:
                raise SafetyStop(
                    f"the force jumped by {jolt:.1f} N where nothing should be touched; start "
                    "with the peg free, and clear the space around the tool"
                )
            forces.append(self.state.wrench.force)
        return np.array(trace)


class Weigh(Probe):
    """Rises to the first stop, timing the arm, and reads the sensor at each."""

    def __init__(self, job: Executor, stops: list[Array]) -> None:
        super().__init__(job, job.timing.delay_s)
        self._stops = stops
        self.weighings: list[tuple[float, Array, Array]] = []

    def moves(self) -> Moves[None]:
        self.measured_delay_s = yield from self.measure_delay(self._stops[0][2])
        for stop in self._stops:
            self.weighings.append((yield from self.weigh_at(stop)))
        yield from self.move(at_height(0.0))

    def measure_delay(self, height: float) -> Moves[float]:
        """Rise to `height`, and return how long the arm takes to act on a set-point."""
        sent_s, wanted, seen_s, reached = (yield from self.move(at_height(height))).T
        midway = (reached > 0.2 * height) & (reached < 0.8 * height)
        if not midway.any():
            raise DeviceError("arm", "it did not follow its set-points; check the pendant")
        behind_s = seen_s[midway] - np.interp(reached[midway], wanted, sent_s)
        # An arm with no delay still takes one period to get to each set-point.
        delay_s = max(float(np.median(behind_s)) - self.job.period, 0.0)
        self.delay_s = max(self.delay_s, delay_s)
        return delay_s

    def weigh_at(self, setpoint: Array) -> Moves[tuple[float, Array, Array]]:
        """Go to a set-point; return the time, gravity in the flange frame and the raw reading."""
        yield from self.move(setpoint)
        control, readings = self.job, []
        for _ in range(math.ceil(_AVERAGE_S / control.period)):
            yield STILL
            readings.append(np.concatenate(control.rig.force_sensor.read().wrench))
        gravity = control.rig.mounts.gravity_in_base @ self.state.arm.flange_in_base.rotation
        return self.state.time_s, gravity, np.mean(readings, axis=0)


class MeasureStiffness(Probe):
    def __init__(self, job: Executor, delay_s: float, press_n: float) -> None:
        super().__init__(job, delay_s)
        self._press_n = press_n

    def moves(self) -> Moves[None]:
        self.stiffness = yield from self.measure_stiffness(self._press_n)

    def measure_stiffness(self, press_n: float) -> Moves[float]:
        """Press on the surface ahead, let go in steps, and return to the start.

        The control's meter must be the calibrated one by now.

        Returns:
            Newtons for each metre of travel that the arm reports.
        """
        control = self.job
        # The guard's speed is safe for the declared delay; slow down for any more than that.
        share = control.lag / (control.lag + self.delay_s - control.timing.delay_s)
        speed, farthest = min(share * control.guard.contact_speed, _TOUCH_SPEED), at_height(-REACH)
        while norm(self.state.wrench.force) < press_n:
            if self.is_at(farthest):
                raise Ended(
                    Outcome.NO_BOTTOM,
                    f"the peg met nothing firm within {1e3 * REACH:g} mm; start it 2 to 5 mm "
                    "from a rigid surface",
                )
            yield self.toward(farthest, speed)

        points = [(yield from self._press_at(self.state.setpoint[2]))]
        force, deepest, step = self.state.wrench.force, self.state.setpoint[2], _FIRST_STEP
        while points[-1][1] > 0.3 * points[0][1] > 0 and deepest + step < 0:
            points.append((yield from self._press_at(deepest + step)))
            step *= _STEP_GROWTH
        yield from self._press_at(0.0)

        if force[2] < 0.7 * norm(force):
            raise DeviceError(
                "force_sensor",
                f"pressing read as {force.round(1).tolist()} N, not as a push back along the peg; "
                "press squarely on a flat surface, and check mounts.base_rpy_deg and tool.rpy_deg",
            )
        heights, pushes = np.array([point for point in points if point[1] > 0.1 * press_n]).T
        if np.ptp(pushes) < 0.3 * pushes[0] or np.ptp(heights) < _FIRST_STEP / 2:
            raise Ended(
                Outcome.BLOCKED, "the force did not fall with travel; clamp the part and the peg"
            )
        return -float(np.polyfit(heights, pushes, 1)[0])

    def _press_at(self, height: float) -> Moves[tuple[float, float]]:
        """Go to a height; return the height reported there and the push along the peg."""
        control, target, samples = self.job, at_height(height), []
        while not self.is_at(target) or self.state.velocity.any():
            yield self.toward(target)
        yield from self.hold(self.delay_s + _SETTLE_S / 2)
        for _ in range(math.ceil(_AVERAGE_S / 3 / control.period)):
            yield STILL
            samples.append((self.state.tip.position[2], self.state.wrench.force[2]))
        reported, push = np.mean(samples, axis=0).tolist()
        return reported, push


class Return(Step):
    def moves(self) -> Moves[None]:
        while self.state.setpoint[2] < 0 and not self.is_at(at_height(0.0)):
            yield self.toward(at_height(0.0))
