"""The part of an arm's conformance check that moves it."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import norm, vector_from_rotation
from peg_sdk.interfaces.arm import Arm
from peg_sdk.interfaces.clock import Clock
from peg_sdk.testing.requirements import Measurements, require, require_harmless, require_refusal

STEP_IN_FLANGE = np.array((0.0015, 0.001, -0.0035))
"""Mostly back along the flange's axis, away from whatever the tool points at."""
TURN_RAD = math.radians(0.5)
MOVE_S = 0.8
SETTLE_S = 0.25
TOLERANCE_M = 0.0003
RUNAWAY_M = 0.008


class Stroke:
    """Streams set-points along one short line from where the arm stands.

    Progress along the line runs from 0 to 1.

    Attributes:
        sent: The time and progress of each set-point.
        reached: The time and progress of each reading.
    """

    def __init__(self, arm: Arm, clock: Clock) -> None:
        self._arm = arm
        self._clock = clock
        self._home = arm.read().flange_in_base
        self.sent: list[tuple[float, float]] = []
        self.reached: list[tuple[float, float]] = []

    def pose_at(self, progress: float) -> Pose:
        """Return the flange's pose at a point of the line."""
        return self._home @ Pose.from_rpy(progress * STEP_IN_FLANGE, (0, 0, progress * TURN_RAD))

    def progress(self) -> float:
        """Read how far along the arm is. An arm that has left the line fails the check at once."""
        state = self._arm.read()
        offset = (self._home.inverse() @ state.flange_in_base).position
        require(
            norm(offset) < RUNAWAY_M,
            f"the arm went {1e3 * norm(offset):.0f} mm on set-points within 4 mm; command() takes "
            "the flange's absolute pose in the base frame, in metres",
        )
        progress = float(offset @ STEP_IN_FLANGE / (STEP_IN_FLANGE @ STEP_IN_FLANGE))
        self.reached.append((state.time_s, progress))
        return progress

    def move(self, start: float, end: float, until_s: float) -> None:
        """Ease from `start` to `end` in `MOVE_S` and hold there, ceasing after `until_s`."""
        period_s, began_s = self._arm.timing.period_s, self._clock.now()
        for tick in range(round(until_s / period_s)):
            share = min(1.0, tick * period_s / MOVE_S)
            progress = start + (end - start) * share**2 * (3 - 2 * share)
            self.sent.append((self._clock.now(), progress))
            self._arm.command(self.pose_at(progress))
            self.progress()
            self._clock.sleep_until(began_s + (tick + 1) * period_s)

    def require_at(self, progress: float, mend: str) -> float:
        """Fail unless the arm is at this point of the line; return its distance from there."""
        error = self.pose_at(progress).inverse() @ self._arm.read().flange_in_base
        distance, angle = norm(error.position), norm(vector_from_rotation(error.rotation))
        require(
            distance < TOLERANCE_M and angle < TURN_RAD / 4,
            f"the arm is {1e3 * distance:.2f} mm and {math.degrees(angle):.2f} degrees from its "
            f"last set-point; {mend}",
        )
        return distance


def check_motion(arm: Arm, clock: Clock) -> Measurements:
    """Move an open arm out and back, stopping it once on the way."""
    stroke = Stroke(arm, clock)
    try:
        arm.start()
        measured = _check_following(arm, stroke)
        measured |= _check_stop(arm, stroke, clock)
        _check_restart(arm, stroke, clock)
    finally:
        arm.stop()
    return measured


def _check_following(arm: Arm, stroke: Stroke) -> Measurements:
    period_s, delay_s = arm.timing
    stroke.move(0, 1, MOVE_S + delay_s + SETTLE_S)
    error = stroke.require_at(
        1, "command() and read() must use the same frames and units, and timing the whole delay"
    )
    sent_s, reached_s = (
        next(time_s for time_s, progress in samples if progress >= 0.5)
        for samples in (stroke.sent, stroke.reached)
    )
    lag_s = reached_s - sent_s
    require(
        lag_s < 1.1 * delay_s + 2 * period_s + 0.03,
        f"the arm follows {1e3 * lag_s:.0f} ms behind, but timing.delay_s says "
        f"{1e3 * delay_s:.0f} ms; state the whole delay, or contacts will be too hard",
    )
    return {"lag_ms": 1e3 * lag_s, "arrival_error_mm": 1e3 * error}


def _check_stop(arm: Arm, stroke: Stroke, clock: Clock) -> Measurements:
    length = norm(STEP_IN_FLANGE)
    stroke.move(1, 0, 0.65 * MOVE_S)
    before = stroke.progress()
    queued = length * (before - stroke.sent[-1][1])
    with ThreadPoolExecutor(1) as other_thread:
        require_harmless(other_thread.submit(arm.stop).result, "stop() from another thread")
    clock.sleep_until(clock.now() + arm.timing.delay_s + SETTLE_S)
    after = stroke.progress()
    overrun = length * (before - after)
    require(
        overrun < queued / 2 + TOLERANCE_M,
        f"the arm ran on {1e3 * overrun:.1f} mm after stop(); drop the queued set-points",
    )
    require_refusal(lambda: arm.command(stroke.pose_at(after)), "command() after stop()")
    require_harmless(arm.stop, "a second stop()")
    return {"stop_overrun_mm": 1e3 * overrun}


def _check_restart(arm: Arm, stroke: Stroke, clock: Clock) -> None:
    require_harmless(arm.start, "start() after stop()")
    stroke.move(stroke.progress(), 0, MOVE_S + 2 * arm.timing.period_s)
    clock.sleep_until(clock.now() + arm.timing.delay_s + SETTLE_S)
    stroke.require_at(0, "when set-points cease, it must run out those that it has and hold still")
