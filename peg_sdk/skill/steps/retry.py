"""Giving up, or coming out for another attempt."""

import math

from peg_sdk.coordinates import LINEAR, TILT, Z
from peg_sdk.geometry.rotation import norm
from peg_sdk.interfaces.events import Phase
from peg_sdk.skill.diagnosis import failure
from peg_sdk.skill.estimators.hole import HoleEstimate
from peg_sdk.skill.findings import Cause
from peg_sdk.skill.step import Moves
from peg_sdk.skill.steps.contact import GAVE_WAY
from peg_sdk.skill.steps.lifting import JUST_CLEAR, WELL_CLEAR, LiftingStep
from peg_sdk.skill.steps.tare import tare

WIDENING, LEAST_WIDENED = 3.0, 0.001
"""A seen hole that was missed is next sought this many times as widely, and at least so many m."""

_FINAL = (Cause.NOTHING_TOUCHED, Cause.NO_WALLS, Cause.SLIP, Cause.NO_KEYWAY)
_AT_OPENING = (Cause.NO_OPENING, Cause.TOO_SMALL, Cause.YAW, Cause.NEIGHBOUR)


class ComeOut(LiftingStep):
    """Lifts clear and tares again, for another touch of the rim."""

    phase = Phase.RETRACT

    def moves(self) -> Moves[None]:
        job, findings = self.job, self.job.findings
        radius = job.task.part.outline.radius
        lean = radius * norm(self.state.setpoint[TILT])
        if findings.entry is not None:
            findings.entry = findings.entry.copy()
            findings.entry[TILT] = self.state.setpoint[TILT]
        height = min(self.clear_height(WELL_CLEAR) + lean, job.zones.hop_height - JUST_CLEAR)
        yield from self.lift(height)
        yield from self.settle()
        if norm(self.state.wrench[LINEAR]) < self.state.thresholds.contact:
            yield from tare(self)
        findings.attempts += 1
        findings.steered_s = 0.0
        findings.is_searching, findings.wall = False, None
        findings.jam_depth = -math.inf


class Retry(ComeOut):
    """The same after a failure, which ends the run if another attempt could not help."""

    def moves(self) -> Moves[None]:
        job, findings = self.job, self.job.findings
        is_pressed = findings.press_log is not None  # Its fit is worn, and could now pass.
        if findings.attempts > job.skill.retries or is_pressed or not self._could_help():
            raise failure(job, self.state)
        if findings.cause in _AT_OPENING:
            findings.entry, findings.aim = None, self._wider(findings.aim)
        findings.last_depth = findings.depth if findings.datum.is_touched else -math.inf
        yield from super().moves()

    def _could_help(self) -> bool:
        findings = self.job.findings
        if findings.cause in _AT_OPENING:
            return self.job.can_search
        # A depth that comes out the same from another touch of the rim is no mistake.
        is_confirmed = abs(findings.depth - findings.last_depth) < GAVE_WAY
        return findings.cause == Cause.UNPROVED or not (findings.cause in _FINAL or is_confirmed)

    def _wider(self, aim: HoleEstimate) -> HoleEstimate:
        stated = HoleEstimate.stated(self.job.task, "the peg did not go in where the hole was seen")
        lateral = max(WIDENING * aim.lateral, LEAST_WIDENED)
        is_last = self.job.findings.attempts >= min(self.job.skill.retries, 2)
        if not aim.is_seen:
            return aim
        if is_last or lateral > stated.lateral:
            return stated.given_rim(float(aim.pose[Z]), aim.height)
        return aim._replace(lateral=lateral)
