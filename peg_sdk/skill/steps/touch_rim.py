"""Touching the flat rim beside the hole, so that depth is measured and not assumed."""

import math

from peg_sdk.coordinates import LATERAL, TILT, Z, rise_of
from peg_sdk.geometry.rotation import norm
from peg_sdk.interfaces.events import Phase
from peg_sdk.skill import aiming, identity
from peg_sdk.skill.estimators.depth import REPEATABILITY, Datum
from peg_sdk.skill.estimators.hole import HoleEstimate
from peg_sdk.skill.estimators.lateness import Lateness
from peg_sdk.skill.findings import Cause
from peg_sdk.skill.step import Ending, Moves
from peg_sdk.skill.steps.gauging import GaugingStep, Touch
from peg_sdk.skill.steps.lifting import JUST_CLEAR, WELL_CLEAR

CONFIRMING_STEP = 0.001
"""In m: between two touches that must agree."""

UNLIKELY_HURRY = 2.5
"""At the top of a seen rim's band, the descent is quicker by this many times a touch's speed."""

SEEN_HURRY = 1.5
"""A seen rim's band is crossed this much sooner, as far as a touch may be hurried at all."""

SLOPE = 0.28
"""A side force of this share of the push tells of a chamfer: (1 - u) / (1 + u) at friction u."""


class TouchRim(GaugingStep):
    """Comes down beside the aim, and takes the datum there.

    A touch can only be too low, as on a chamfer, and that makes the peg seem less deep than it is.
    On a bottom, a poor touch can so cost another attempt, but never passes a peg that is short.
    """

    phase = Phase.DESCEND
    _followed: HoleEstimate | None = None
    _lateness: Lateness | None = None
    _has_stepped_aside = False

    def moves(self) -> Moves[Ending]:
        job, findings = self.job, self.job.findings
        self.looks = findings.attempts == 1
        self._follow(self.state.hole if self.looks and self.state.hole.is_seen else findings.aim)
        if not findings.aim.is_seen:  # Even a touch could fall into a neighbour.
            identity.require_told_apart(job, self.state)
        if aiming.is_depth_stated(job):
            return self._ending()
        if self.looks:
            self._lateness = Lateness(self.state.time_s, self.state.setpoint, self.state.pose)
        else:
            yield from self.hop(self.place, self.state.setpoint[Z])
        touch = yield from self.touch(-job.zones.slow_height)
        self.looks = False
        if touch is None or self._is_on_slope(touch):
            touch = yield from self._touch_further_out(touch)
        if touch is None:
            findings.cause = Cause.NOTHING_TOUCHED
            return Ending.FAILED
        has_one_chance = not job.task.part.has_bottom or job.task.part.seating
        if has_one_chance and (touch := (yield from self._confirmed(touch))) is None:
            findings.cause = Cause.UNPROVED
            return Ending.FAILED
        self._take_datum(touch)
        return self._ending()

    def on_the_way(self) -> None:
        hole = self.state.hole
        if self._lateness:
            self._lateness.add(self.state.time_s, self.state.setpoint, self.state.pose)
            self.job.findings.lateness_s = self._lateness.seconds
        # So near, the peg hides the opening.
        self.looks &= self.state.setpoint[Z] > self.highest
        is_news = hole is not self._followed and (hole.is_seen or self.job.findings.aim.is_seen)
        if self.job.findings.attempts == 1 and is_news and not self._has_stepped_aside:
            self._follow(hole)

    def gentle_speed(self) -> float:
        job, hole = self.job, self.job.findings.aim
        if self._has_stepped_aside:
            return job.touch_speed
        if not hole.is_seen:
            return job.touch_speed_over(2 * hole.height)
        speed = job.touch_speed_over(SEEN_HURRY * 2 * hole.height)
        # A rim is seldom more than half its bound above where it was seen.
        unlikely = 1 - 2 * (self.highest - float(self.state.setpoint[Z])) / max(hole.height, 1e-6)
        return speed * (1 + UNLIKELY_HURRY * min(max(unlikely, 0.0), 1.0))

    def _follow(self, hole: HoleEstimate) -> None:
        job, findings = self.job, self.job.findings
        self._followed, findings.aim = self.state.hole, hole
        self.place = hole.pose.copy()
        self._offset = aiming.touching_offset(job, self.state, hole)
        if findings.entry is not None:
            self.place = findings.entry.copy()
            side = aiming.across(job, self.place) * (1 if findings.attempts % 2 else -1)
            self._offset = side * aiming.overlap(job, is_wide=job.task.part.has_bottom)
        self.place[LATERAL] += self._offset
        self.place = aiming.within_reach(job, self.place)
        lean = job.zones.contact_height - job.zones.height
        self.highest = hole.pose[Z] + hole.height + lean / 2

    def _is_on_slope(self, touch: Touch) -> bool:
        job, wrench = self.job, touch.firm.wrench
        # Friction on the flat can read the same, so this is asked only where a slope is likely.
        may_matter = norm(self._offset) < job.findings.aim.lateral
        return bool(may_matter and norm(wrench[LATERAL]) > SLOPE * wrench[Z])

    def _touch_further_out(self, sloping: Touch | None) -> Moves[Touch | None]:
        """The peg is in the opening or on its chamfer, unless there is nothing here at all."""
        job, findings = self.job, self.job.findings
        self._has_stepped_aside = True
        self.place = self.state.setpoint.copy()
        if sloping is None:
            findings.entry, side = self.place.copy(), aiming.across(job, self.place)
            self.highest, height = job.zones.contact_height, job.zones.slow_height
        else:
            side = -sloping.firm.wrench[LATERAL] / norm(sloping.firm.wrench[LATERAL])
            height = self.highest = sloping.unloaded[Z] + WELL_CLEAR
        self._offset = side * aiming.overlap(job, is_wide=job.task.part.has_bottom)
        self.place[LATERAL] += self._offset
        self.place = aiming.within_reach(job, self.place)
        yield from self.hop(self.place, height + JUST_CLEAR)
        return (yield from self.touch(-job.zones.slow_height)) or sloping

    def _confirmed(self, touch: Touch) -> Moves[Touch | None]:
        """Step outwards until two touches agree, as they do only on the flat.

        With no bottom to stop it, a peg whose datum is low on a chamfer would go too deep. And
        one that is seated by force would be rejected, with no further attempt.
        """
        job, outwards = self.job, self._offset / norm(self._offset)
        self._has_stepped_aside = True
        while True:
            self.place = self.state.setpoint.copy()
            self.place[LATERAL] += CONFIRMING_STEP * outwards
            if norm(aiming.within_reach(job, self.place) - self.place) > CONFIRMING_STEP / 2:
                return None
            self.place = aiming.within_reach(job, self.place)
            self._offset = self._offset + CONFIRMING_STEP * outwards
            self.highest = touch.unloaded[Z] + CONFIRMING_STEP
            yield from self.hop(self.place, self.highest + JUST_CLEAR)
            if (further := (yield from self.touch(touch.unloaded[Z] - WELL_CLEAR))) is None:
                return None
            rise = further.unloaded[Z] - touch.unloaded[Z]
            if abs(rise) < 1.5 * REPEATABILITY + 2 * CONFIRMING_STEP * job.zones.tilt:
                return further
            touch = further

    def _take_datum(self, touch: Touch) -> None:
        job, findings, pose = self.job, self.job.findings, touch.unloaded
        point, radius = touch.firm.point, job.task.part.outline.radius
        lean = job.zones.tilt + norm(pose[TILT])
        beside = norm(self._offset) + (findings.aim.lateral if findings.entry is None else 0.0)
        datum = Datum(
            height=float(pose[Z]) + rise_of(pose[TILT], point),
            point=point,
            compliance=touch.compliance,
            # The rim slopes between here and the hole.
            error=math.hypot(REPEATABILITY, beside * job.task.hole.uncertainty.tilt),
            center_error=min(norm(point) + touch.firm.point_error, radius) * lean,
        )
        findings.take_datum(datum, touch.firm.held)
        findings.inwards = -self._offset
        half = datum.center_error / 2
        findings.aim = findings.aim.given_rim(float(pose[Z]) - half, half + REPEATABILITY)

    def _ending(self) -> Ending:
        findings = self.job.findings
        identity.require_told_apart(self.job, self.state)
        is_first = findings.attempts == 1 or self.job.search is None
        if findings.entry is not None or (is_first and aiming.is_aimed(self.job, findings.aim)):
            return Ending.AIMED
        return Ending.UNSURE
