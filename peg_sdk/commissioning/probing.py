"""The moves of a calibration. They are in the frame of the tip at the start, and all guarded."""

import math

import numpy as np

from peg_sdk.coordinates import LINEAR, Z
from peg_sdk.errors import DeviceError, SafetyStop
from peg_sdk.geometry.rotation import Array, cross, norm
from peg_sdk.interfaces.events import Outcome, Phase
from peg_sdk.skill.job import Job
from peg_sdk.skill.state import State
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
    """A step that does not yet know the tool's weight or the sensor's axes.

    Attributes:
        delay_s: The arm's declared delay, or the measured one once that is known to be longer.
    """

    phase = Phase.MOVE
    keeps_to_corridor = False

    def __init__(self, job: Job, delay_s: float = 0.0) -> None:
        super().__init__(job)
        self.delay_s = max(job.timing.delay_s, delay_s)

    def stand(self, duration_s: float) -> Moves[list[State]]:
        """Stand still, and return the states meanwhile."""
        states = []
        for _ in self.periods(duration_s):
            yield STILL
            states.append(self.state)
        return states


class Weigh(Probe):
    """Rises to the first stop, timing the arm, reads the sensor at each, and returns to the start.

    Attributes:
        measured_delay_s: How long the arm takes to act on a set-point.
        weighings: For each stop: the time, gravity in the flange frame and the mean raw reading.
    """

    def __init__(self, job: Job, stops: list[Array]) -> None:
        super().__init__(job)
        self._stops = stops
        self.weighings: list[tuple[float, Array, Array]] = []

    def moves(self) -> Moves[None]:
        self.measured_delay_s = self._delay_in((yield from self._move(self._stops[0])))
        self.delay_s = max(self.delay_s, self.measured_delay_s)
        for stop in self._stops:
            yield from self._move(stop)
            states = yield from self.stand(_AVERAGE_S)
            gravity = self.job.mounts.gravity_in_base @ self.state.arm.flange_in_base.rotation
            reading = np.mean([state.reading for state in states], axis=0)
            self.weighings.append((self.state.time_s, gravity, reading))
        yield from self._move(at_height(0.0))

    def _move(self, target: Array) -> Moves[list[State]]:
        """Go to a set-point and come to rest; return the states on the way.

        The weight shifts slowly as the tool tilts, so a quick change of force is a contact,
        whichever way the sensor is turned.
        """
        states, rest_s, before = [self.state], 0.0, len(self.periods(_JOLT_S))
        while rest_s < self.delay_s + _SETTLE_S:
            yield self.toward(target)
            rest_s += self.period * self.is_at(target)
            earlier = states[max(len(states) - before, 0)]
            if (jolt := norm((self.state.wrench - earlier.wrench)[LINEAR])) > _JOLT_N:
                raise SafetyStop(
                    f"the force jumped by {jolt:.1f} N where nothing should be touched; start "
                    "with the peg free, and clear the space around the tool"
                )
            states.append(self.state)
        return states

    def _delay_in(self, rise: list[State]) -> float:
        sent_s, wanted, seen_s, reached = np.array(
            [(it.time_s - self.period, it.setpoint[Z], it.arm.time_s, it.pose[Z]) for it in rise]
        ).T
        midway = (reached > 0.2 * wanted[-1]) & (reached < 0.8 * wanted[-1])
        if not midway.any():
            raise DeviceError("arm", "it did not follow its set-points; check the pendant")
        behind_s = seen_s[midway] - np.interp(reached[midway], wanted, sent_s)
        # An arm with no delay still takes one period to get to each set-point.
        return max(float(np.median(behind_s)) - self.period, 0.0)


class Press(Probe):
    """Presses on the surface ahead, lets go in steps, and returns to the start.

    Attributes:
        points: For each step: the reported height, and the change in the raw reading.
    """

    def __init__(self, job: Job, delay_s: float, press_n: float) -> None:
        super().__init__(job, delay_s)
        self._press_n = press_n
        self.points: list[tuple[float, Array]] = []

    def moves(self) -> Moves[None]:
        job, farthest = self.job, at_height(-REACH)
        _, unloaded = yield from self._read_at(0.0)
        # The guard's speed is safe for the declared delay; slow down for any more than that.
        share = self.lag / (self.lag + self.delay_s - job.timing.delay_s)
        speed = min(share * job.limits.contact_speed, _TOUCH_SPEED)
        while norm((self.state.reading - unloaded)[LINEAR]) < self._press_n:
            if self.is_at(farthest):
                raise Ended(
                    Outcome.NO_BOTTOM,
                    f"the peg met nothing firm within {1e3 * REACH:g} mm; start it 2 to 5 mm "
                    "from a rigid surface",
                )
            yield self.toward(farthest, speed)
        deepest, step, forces = float(self.state.setpoint[Z]), 0.0, [math.inf]
        while deepest + step < 0 and (len(forces) < 2 or forces[-1] > 0.3 * forces[1]):
            height, reading = yield from self._read_at(deepest + step)
            self.points.append((height, reading - unloaded))
            forces.append(norm((reading - unloaded)[LINEAR]))
            step = max(_STEP_GROWTH * step, _FIRST_STEP)
        yield from self._read_at(0.0)

    def _read_at(self, height: float) -> Moves[tuple[float, Array]]:
        while not self.is_at(at_height(height)):
            yield self.toward(at_height(height))
        yield from self.hold(self.delay_s + _SETTLE_S / 2)
        states = yield from self.stand(_AVERAGE_S / 3)
        reported = float(np.mean([state.pose[Z] for state in states]))
        return reported, np.mean([state.reading for state in states], axis=0)


class Return(Probe):
    """Backs off whatever is ahead, to the start."""

    def moves(self) -> Moves[None]:
        while self.state.setpoint[Z] < 0 and not self.is_at(at_height(0.0)):
            yield self.toward(at_height(0.0))
        yield from self.settle()


def fit_stiffness(heights: Array, forces: Array) -> float:
    """Return N for each metre of reported travel, from forces in the tip frame, deepest first.

    Raises:
        DeviceError: The force is not along the peg.
        Ended: It does not fall with travel.
    """
    if forces[0, Z] < 0.7 * norm(forces[0]):
        raise DeviceError(
            "force_sensor",
            f"pressing read as {forces[0].round(1).tolist()} N, not as a push back along the peg; "
            "press squarely on a flat surface, and check mounts.base_rpy_deg, "
            "mounts.force_sensor.rpy_deg and tool.rpy_deg",
        )
    touching = forces[:, Z] > 0.1 * forces[0, Z]
    heights, pushes = heights[touching], forces[touching, Z]
    if np.ptp(pushes) < 0.3 * pushes[0] or np.ptp(heights) < _FIRST_STEP / 2:
        raise Ended(
            Outcome.BLOCKED, "the force did not fall with travel; clamp the part and the peg"
        )
    return -float(np.polyfit(heights, pushes, 1)[0])
