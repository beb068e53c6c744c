"""Down the hole."""

from peg_sdk.coordinates import TILT, Z
from peg_sdk.interfaces.events import Phase
from peg_sdk.skill import aiming, gates, identity, pacing, proof
from peg_sdk.skill.engagement import is_engaged
from peg_sdk.skill.estimators.depth import REPEATABILITY
from peg_sdk.skill.findings import Cause
from peg_sdk.skill.step import ARRIVED, Ending, Moves
from peg_sdk.skill.steps.contact import ContactStep
from peg_sdk.skill.steps.survey_rim import needs_survey

TURNS_FROM, SLOWS_FROM = 1 / 3, 0.8
"""A peg that leans by t wedges at the depth clearance / t. From these shares of the least such
depth, it yields in tilt, and goes slowly."""

STOPPED_WITHIN = 0.0007
"""In m: how well the depth of a stop is repeated from another touch of the rim."""


class Insert(ContactStep):
    """Goes down the axis, yielding across it, so that a chamfer or a wall guides the peg in."""

    phase = Phase.INSERT

    def moves(self) -> Moves[Ending]:
        job, findings = self.job, self.job.findings
        opening, watch = proof.opening_depth(job), pacing.WedgeWatch(job)
        calm_from_s, met_at = self.state.time_s, findings.jam_depth
        while True:
            state, depth = self.state, self.depth
            if depth > opening:
                if self._is_astray():
                    return Ending.FAILED
                findings.inside = state.setpoint
                if findings.entry is None:
                    findings.entry = state.setpoint
            if ending := self._arrival(depth):
                return ending
            taken_up = aiming.engaged(job, depth) * job.zones.tilt / job.task.part.clearance
            may_wedge = depth > opening and taken_up > TURNS_FROM
            # A key or step on its ledge is a lever, and yielding to it would wedge the tip.
            axes = self.across + (TILT,) * (may_wedge and not gates.at(job, depth))
            if not self.is_resisted:
                # A peg that has recoiled from something would only strike it again.
                is_calm = state.time_s >= calm_from_s and depth > met_at + REPEATABILITY
                speed = (
                    self._speed(depth, watch if may_wedge else None) if is_calm else job.touch_speed
                )
                yield self.advance(min(speed, self._speed_to_stop()), state.thresholds.press, axes)
                continue
            met_at = depth
            if firm := (yield from self.press(state.thresholds.press, axes)):
                if ending := self._engagement(has_stopped=True):
                    return ending
                findings.depth, findings.stop = self.depth, firm
                gate = gates.at(job, findings.depth)
                if gate and findings.sought != (findings.attempts, gate):
                    return Ending.ON_KEY if gate.pitch else Ending.ON_LEDGE
                return Ending.ON_RIM if findings.depth < proof.rim_depth(job) else Ending.JAMMED
            calm_from_s = self.state.time_s + self.lag

    def _arrival(self, depth: float) -> Ending | None:
        """Return how the step ends at this depth, if it does."""
        job, findings, part = self.job, self.job.findings, self.job.task.part
        if ending := self._engagement(has_stopped=False):
            return ending
        height = self.state.setpoint[Z]
        is_at_bottom = part.has_bottom and depth > part.depth - proof.window(job)
        is_unsure = not (findings.has_walls or findings.aim.is_seen) or needs_survey(job)
        if is_unsure and (is_at_bottom or height < self._height_at(proof.midway_depth(job))):
            return Ending.MIDWAY
        if not part.has_bottom:
            return (
                Ending.AT_DEPTH if height < self._height_at(part.target_depth) + ARRIVED else None
            )
        if depth > part.depth + proof.window(job) + proof.OVERRUN:
            findings.depth, findings.cause = depth, proof.why_too_deep(job, depth)
            return Ending.FAILED
        return Ending.AT_DEPTH if is_at_bottom and self.is_resisted else None

    def _engagement(self, *, has_stopped: bool) -> Ending | None:
        """Hand over a part that is seated by force. It cannot come out later for a survey."""
        job = self.job
        if not (job.task.part.seating and is_engaged(job, self.depth, has_stopped=has_stopped)):
            return None
        if self._is_astray():
            return Ending.FAILED
        return Ending.MIDWAY if needs_survey(job) else Ending.ENGAGED

    def _is_astray(self) -> bool:
        """Whether the peg may have gone into a neighbour, which is then noted."""
        findings = self.job.findings
        if is_astray := identity.may_be_in_neighbour(self.job, self.state.pose):
            findings.depth, findings.cause = self.depth, Cause.NEIGHBOUR
        return is_astray

    def _speed(self, depth: float, watch: pacing.WedgeWatch | None) -> float:
        job, part, state = self.job, self.job.task.part, self.state
        speeds = [job.contact_speed]
        if part.seating:  # Its resistance may begin anywhere.
            speeds.append(self.speed_down_to(self._height_at(0.0), job.touch_speed))
        if watch and job.zones.tilt * depth > SLOWS_FROM * part.clearance:
            speeds.append(watch.speed(state))
        if (band := pacing.opening_band(job, state)) and depth < band[1]:
            speeds.append(self.speed_down_to(self._height_at(band[0]), pacing.opening_speed(job)))
        if gate := gates.ahead(job, depth):
            highest = self._height_at(gates.band_of(job, gate)[0])
            speeds.append(self.speed_down_to(highest, job.touch_speed))
        if (stopped := job.findings.last_depth) > max(depth - STOPPED_WITHIN, STOPPED_WITHIN):
            # Levelled on it in the last attempt, the peg would now strike an obstruction squarely.
            speeds.append(
                self.speed_down_to(self._height_at(stopped - STOPPED_WITHIN), job.touch_speed)
            )
        if part.has_bottom:
            near = self._height_at(part.depth - proof.bottom_band(job))
            speeds.append(self.speed_down_to(near, job.touch_speed))
            press, datum = state.thresholds.press, job.findings.datum
            pressed = self._height_at(part.depth) - press * datum.compliance
            if datum.is_touched and state.setpoint[Z] < pressed:
                speeds.append(self.speed_to_push(press))  # Wait for the bottom to be felt.
        return min(speeds)

    def _speed_to_stop(self) -> float:
        part = self.job.task.part
        return (
            float("inf")
            if part.has_bottom
            else self.speed_down_to(self._height_at(part.target_depth))
        )

    def _height_at(self, depth: float) -> float:
        """The set-point's height for a depth. A real servo stands a little off its set-point."""
        findings = self.job.findings
        return findings.datum.tip_height(depth, self.state.setpoint[TILT]) - findings.servo_error
