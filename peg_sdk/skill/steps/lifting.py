"""What steps that lift the peg have in common: backing out, and hopping over the rim."""

import math

from peg_sdk.coordinates import LATERAL, LINEAR, TILT, Z
from peg_sdk.errors import SafetyStop
from peg_sdk.geometry.braking import BRAKING_SHARE, speed_to_stop_within
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.skill.aiming import is_close_fit, within_reach
from peg_sdk.skill.proof import opening_depth
from peg_sdk.skill.step import ARRIVED, Moves
from peg_sdk.skill.steps.contact import ContactStep

JUST_CLEAR = 0.00015
"""In m: how far to lift off a rim that has just been touched."""

WELL_CLEAR = 0.0015
"""In m: the same, if that touch may have been low on a chamfer."""

FREEING_LEEWAY = 0.07
"""In rad: a peg that wedged at the end of its allowed tilt must turn further to come free."""

BINDING_PACE = 0.8
"""Of the contact speed, out of a hole in which the tool is stiffer than stated."""

STUCK_LAGS = 25
"""For how many lags a peg that holds back its hardest is given to work free."""


class LiftingStep(ContactStep):
    """A step that takes the peg off the part."""

    def clear_height(self, margin: float) -> float:
        """Return a height for the upright tip that is `margin` above the rim."""
        job, datum = self.job, self.job.findings.datum
        if not datum.is_touched:
            return job.zones.slow_height
        return min(datum.height + margin, job.zones.slow_height + margin)

    def lift(self, height: float) -> Moves[None]:
        """Rise along the axis, yielding to whatever holds the peg.

        Raises:
            SafetyStop: The peg is stuck.
        """
        job, best, stuck_s = self.job, -math.inf, 0.0
        braking = BRAKING_SHARE * job.limits.acceleration
        low_speed = self._lifting_speed()
        while (remaining := height - self.state.setpoint[Z]) > ARRIVED:
            state = self.state
            is_low = state.setpoint[Z] < job.zones.floor(norm(state.setpoint[TILT]))
            pull = -state.wrench[Z] if is_low else 0.0
            is_held = pull > state.thresholds.contact + state.inertia_doubt
            # While the peg still presses, friction and the lever would only drag it about.
            axes = () if self.is_resisted or not is_low else self.across + (TILT,) * bool(is_held)
            self.expects_contact = bool(is_low)
            self.yielding.leeway = FREEING_LEEWAY * bool(is_held)
            twist = self.yielding.twist(state, float(state.wrench[Z]), axes)
            twist[Z] = speed_to_stop_within(remaining, braking, self.period)
            if is_low:
                twist[Z] = min(twist[Z], low_speed)
            if is_held:
                room = (job.hardest_press - pull) / job.findings.stiffness
                twist[Z] = min(twist[Z], max(room - state.under_way[Z], 0.0) / (2 * self.period))
            stuck_s = stuck_s + self.period if pull > 0.7 * job.hardest_press else 0.0
            if state.setpoint[Z] > best + 0.0005:
                best, stuck_s = state.setpoint[Z], 0.0
            if stuck_s > STUCK_LAGS * self.lag:
                raise SafetyStop(f"the peg is stuck: it holds back {pull:.0f} N; free it by hand")
            yield twist
        self.expects_contact = True

    def _lifting_speed(self) -> float:
        job, speed = self.job, self.job.contact_speed
        is_walled = self.depth > opening_depth(job) or not job.findings.datum.is_touched
        if is_walled and job.findings.stiffness > job.task.tool.stiffness[1]:
            # A peg that binds is only stopped, not sent back, and by then has its sag to lose too.
            speed *= BINDING_PACE * job.reaction_s / self.lag
        # A close fit binds as the arm's sag lets go, sooner than a quick pull could be stopped.
        return min(speed, 2 * job.touch_speed) if is_close_fit(job) else speed

    def hop(self, pose: Array, height: float) -> Moves[None]:
        """Lift to `height`, and go over to a pose there. If something is in the way, lift further.

        Raises:
            SafetyStop: Something is in the way even above the highest place for the rim.
        """
        target = within_reach(self.job, pose)
        while True:
            yield from self.lift(min(height, self.job.zones.hop_height - JUST_CLEAR))
            target[Z] = min(self.state.setpoint[Z], self.job.zones.hop_height - JUST_CLEAR)
            if (force := (yield from self._cross(target))) is None:
                return
            if height > self.job.zones.slow_height:
                raise SafetyStop(
                    f"{force:.1f} N above the highest place where the rim may be; check "
                    "hole.position_mm and hole.uncertainty.height_mm"
                )
            height = min(height + WELL_CLEAR, self.job.zones.slow_height + JUST_CLEAR)

    def _cross(self, target: Array) -> Moves[float | None]:
        """Return the force of any new contact, having backed away from it."""
        state = self.state
        leaving, felt_by_s = norm(state.wrench[LINEAR]), state.time_s + self.lag
        pending = self.job.skill.touch_overshoot
        while not self.is_at(target) or (self.is_resisted and state.time_s < felt_by_s):
            yield self.toward(target)
            state = self.state
            force = norm(state.wrench[LINEAR])
            leaving = min(leaving, force)
            allowed = state.thresholds.contact + state.inertia_doubt + leaving
            if force > allowed + pending * (state.time_s < felt_by_s):
                back = state.setpoint.copy()
                back[LATERAL] -= state.under_way[LATERAL]
                while not self.is_at(back):
                    yield self.toward(back)
                return force
        return None
