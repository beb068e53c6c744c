"""Down the hole."""

import math

import numpy as np

from peg_sdk.coordinates import LATERAL, TILT, Z
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.interfaces.events import Phase
from peg_sdk.skill import aiming, proof
from peg_sdk.skill.step import ARRIVED, Ending, Moves
from peg_sdk.skill.steps.contact import ContactStep
from peg_sdk.skill.steps.survey_rim import needs_survey

WEDGE_PACE, RUBBING_PACE = 0.8, 0.4
"""Of the contact speed, where the peg may wedge, which is stiffer than a push on its end; and
there while it rubs on one wall, as it does just before it meets the second."""

CHAMFER_PACE = 1.4
"""Of the speed of a touch, onto a chamfer, from which the peg glances off."""

RUBBING = 0.15
"""The share of the contact threshold, beyond noise, from which a side force is rubbing."""

RUBBING_LASTS = 0.002
"""In m: yielding ends the rubbing at once, so it is remembered for this far."""

RUBBING_S = 0.04
"""The side force is smoothed for this long, to tell that."""


class Insert(ContactStep):
    """Goes down the axis, yielding across it, so that a chamfer or a wall guides the peg in.

    It is gentle wherever something may be met: at the opening, where it may wedge, and at the
    bottom.
    """

    phase = Phase.INSERT
    _is_in, _rubbing = False, 0.0
    _side: Array = np.zeros(2)

    def moves(self) -> Moves[Ending]:
        job, findings, part = self.job, self.job.findings, self.job.task.part
        must_pause = not (findings.has_walls or findings.aim.is_seen) or needs_survey(job)
        opening = proof.opening_depth(job)
        midway = min(max(opening + 0.002, part.target_depth / 3), 0.8 * part.target_depth)
        calm_from_s = self.state.time_s
        while True:
            state, depth = self.state, self.depth
            self._is_in = depth > opening
            axes = self.across + (TILT,) * self._may_wedge()
            if self._is_in:
                findings.inside = state.setpoint
                if findings.entry is None:
                    findings.entry = state.setpoint
            is_at_bottom = part.has_bottom and depth > part.depth - proof.window(job)
            if must_pause and (is_at_bottom or state.setpoint[Z] < self._height_at(midway)):
                return Ending.MIDWAY
            if part.has_bottom and depth > part.depth + proof.window(job) + proof.OVERRUN:
                findings.depth, findings.cause = depth, proof.why_too_deep(job, depth)
                return Ending.FAILED
            if (
                not part.has_bottom
                and state.setpoint[Z] < self._height_at(part.target_depth) + ARRIVED
            ):
                return Ending.AT_DEPTH
            if self.is_resisted:
                if is_at_bottom:
                    return Ending.AT_DEPTH
                if firm := (yield from self.press(state.thresholds.press, axes)):
                    findings.depth, findings.stop = self.depth, firm
                    is_on_rim = findings.depth < proof.rim_depth(job)
                    return Ending.ON_RIM if is_on_rim else Ending.JAMMED
                calm_from_s = self.state.time_s + self.lag
                continue
            speed = job.touch_speed if state.time_s < calm_from_s else self._speed(depth)
            if not part.has_bottom:
                speed = min(speed, self.speed_down_to(self._height_at(part.target_depth)))
            yield self.advance(speed, state.thresholds.press, axes)

    def _height_at(self, depth: float) -> float:
        """The set-point's height for a depth. A real servo stands a little off its set-point."""
        state = self.state
        return (
            self.job.findings.datum.tip_height(depth, state.setpoint[TILT])
            - self.job.findings.servo_error
        )

    def _speed(self, depth: float) -> float:
        job, part, gentle = self.job, self.job.task.part, self.job.touch_speed
        speed = top = job.limits.contact_speed
        if self._may_wedge() and job.zones.tilt * depth > 0.8 * part.clearance:
            speed = max(top * self._wedge_pace(), gentle)
        speed = min(speed, job.contact_speed)
        opening = gentle * (CHAMFER_PACE if part.hole_chamfer else 1.0)
        if (band := self._opening_band()) and depth < band[1]:
            speed = min(speed, self.speed_down_to(self._height_at(band[0]), opening))
        if part.has_bottom:
            near = self._height_at(part.depth - proof.bottom_band(job) / 3)
            speed = min(speed, self.speed_down_to(near, gentle))
            # Once the set-point is as deep as the bottom needs, wait for it to be felt.
            press, datum = self.state.thresholds.press, job.findings.datum
            if (
                datum.is_touched
                and self.state.setpoint[Z] < self._height_at(part.depth) - press * datum.compliance
            ):
                speed = min(speed, self.speed_to_push(press))
        return speed

    def _opening_band(self) -> tuple[float, float] | None:
        """The depths between which the rim or a chamfer may be met, unless it is sure to fit."""
        job, findings = self.job, self.job.findings
        misfit = math.inf if findings.is_searching else aiming.misfit(job, findings.aim)
        overlap = misfit - job.task.part.clearance / 2
        if overlap <= 0 or (findings.entry is not None and not findings.is_searching):
            return None
        datum = findings.datum
        doubt = datum.error + datum.center_error / 2
        widest = aiming.chamfers(job) + aiming.CHAMFER_ERROR / 2 * (aiming.chamfers(job) > 0)
        bend = self.state.thresholds.contact * datum.compliance
        return max(
            aiming.chamfers(job) - overlap, 0.0
        ) - doubt, widest + doubt + datum.center_error / 2 + bend

    def _wedge_pace(self) -> float:
        wrench, thresholds = self.state.wrench, self.state.thresholds
        self._side = self._side + self.period / RUBBING_S * (wrench[LATERAL] - self._side)
        rubbing = (norm(self._side) - thresholds.noise.force) / (RUBBING * thresholds.contact)
        fading = -float(self.state.velocity[Z]) * self.period / RUBBING_LASTS
        self._rubbing = max(min(2 * rubbing - 1, 1.0), self._rubbing - fading, 0.0)
        pace = WEDGE_PACE + (RUBBING_PACE - WEDGE_PACE) * self._rubbing
        return min(pace, 1.2 * (1 - float(wrench[Z]) / thresholds.contact))

    def _may_wedge(self) -> bool:
        """Whether the peg is so deep that it may touch two walls: at clearance / lean, or soon."""
        job = self.job
        engaged = self.depth - aiming.chamfers(job)
        return self._is_in and engaged * job.zones.tilt > job.task.part.clearance / 3
