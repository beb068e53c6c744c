"""Down the hole."""

import math

from peg_sdk.coordinates import TILT, Z
from peg_sdk.interfaces.events import Phase
from peg_sdk.skill import aiming, proof
from peg_sdk.skill.step import ARRIVED, Ending, Moves
from peg_sdk.skill.steps.contact import ContactStep
from peg_sdk.skill.steps.survey_rim import needs_survey

WEDGE_OVERSHOOT = 1.5
"""A wedge, which most insertions never meet, may overshoot by this many times a touch's force."""

WEDGE_FRICTION = 0.4
"""A typical coefficient, from which a wedge's stiffness follows."""


class Insert(ContactStep):
    """Goes down the axis, yielding across it, so that a chamfer or a wall guides the peg in.

    It is gentle wherever something may be met: at the opening, where it may wedge, and at the
    bottom.
    """

    phase = Phase.INSERT

    def moves(self) -> Moves[Ending]:
        job, findings, part = self.job, self.job.findings, self.job.task.part
        must_pause = not (findings.has_walls or findings.aim.is_seen) or needs_survey(job)
        opening = proof.opening_depth(job)
        midway = max(min(opening + 0.002, part.target_depth - 0.001), part.target_depth / 3)
        calm_from_s = self.state.time_s
        while True:
            state, depth = self.state, self.depth
            if depth > opening:
                findings.inside = state.setpoint
                if findings.entry is None:
                    findings.entry = state.setpoint
            if must_pause and depth > min(midway, 0.8 * part.target_depth):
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
                if part.has_bottom and depth > part.depth - proof.bottom_band(job):
                    return Ending.AT_DEPTH
                if firm := (yield from self.press(state.thresholds.press, self.across)):
                    findings.depth, findings.stop = self.depth, firm
                    is_on_rim = findings.depth < proof.rim_depth(job)
                    return Ending.ON_RIM if is_on_rim else Ending.JAMMED
                calm_from_s = self.state.time_s + self.lag
                continue
            speed = job.touch_speed if state.time_s < calm_from_s else self._speed(depth)
            if not part.has_bottom:
                speed = min(speed, self.speed_down_to(self._height_at(part.target_depth)))
            yield self.advance(speed, state.thresholds.press, self.across)

    def _height_at(self, depth: float) -> float:
        """The set-point's height for a depth. A real servo stands a little off its set-point."""
        state = self.state
        return (
            self.job.findings.datum.tip_height(depth, state.setpoint[TILT])
            - self.job.findings.servo_error
        )

    def _speed(self, depth: float) -> float:
        job, part, gentle = self.job, self.job.task.part, self.job.touch_speed
        speed = min(job.limits.contact_speed, max(self._wedge_speed(depth), gentle))
        if (band := self._opening_band()) and depth < band[1]:
            speed = min(speed, self.speed_down_to(self._height_at(band[0]), gentle))
        if part.has_bottom:
            near = self._height_at(part.depth - proof.bottom_band(job) / 2)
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
        return max(aiming.chamfers(job) - overlap, 0.0) - doubt, aiming.chamfers(job) + doubt

    def _wedge_speed(self, depth: float) -> float:
        """The speed at which a wedge that began a little deeper would overshoot by what is allowed.

        A peg with clearance c that leans by t touches two walls from the depth l = c / t on. With
        K the stiffness in rotation and u the friction, it then resists by 2 u K c / l³ a metre.
        """
        job, tool = self.job, self.job.task.tool
        clearance, lean = job.task.part.clearance, job.zones.tilt
        engaged = self.job.findings.datum.height - self.state.setpoint[Z] - aiming.chamfers(job)
        if lean * job.task.part.target_depth <= clearance:
            return math.inf
        onset = clearance / lean
        length = max(engaged, onset)
        wedge = 2 * WEDGE_FRICTION * tool.rotational_stiffness * clearance / length**3
        compliance = 1 / wedge + 1 / tool.stiffness[1]
        speed = WEDGE_OVERSHOOT * job.skill.touch_overshoot * compliance / self.lag
        return self.speed_down_to(self._height_at(onset + aiming.chamfers(job)), speed)
