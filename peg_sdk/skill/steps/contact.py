"""What steps in contact have in common: pressing, judging a contact firm, turning and lifting."""

import math
from collections import deque
from functools import cached_property

import numpy as np

from peg_sdk.coordinates import LATERAL, TILT, X, Y, Z, center_of_pressure, rise_of
from peg_sdk.errors import SafetyStop
from peg_sdk.geometry.braking import BRAKING_SHARE, speed_to_stop_within, velocity_toward
from peg_sdk.geometry.rotation import Array, clip_norm, norm
from peg_sdk.skill.aiming import lever_error, most_turn
from peg_sdk.skill.findings import Firm
from peg_sdk.skill.state import State
from peg_sdk.skill.step import STILL, Ending, Moves, Step
from peg_sdk.skill.yielding import TURN, Yielding, turn_speed

FRICTION = 0.6
"""The most sliding friction that is expected, as a share of the normal force."""

FIRM_S = 0.04
"""For this long a firm contact holds the push without moving."""

FIRM_SHARE = 0.8
"""Of the push asked for, which a firm contact must reach."""

FIRM_CREEP = 0.00002
"""In m: how far a firm contact may seem to yield meanwhile."""

GAVE_WAY = 0.0003
"""In m: a contact that has yielded this far was not the end."""

WEDGE_LEEWAY = 0.035
"""In rad: a bottom, or walls with less play than this, are followed so far past the tilt bound."""

RECOIL_FROM = 1.5
"""The multiple of the push asked for beyond which a touch is taken back at once."""

REBOUND_S = 0.06
"""A hard-pressed peg that drops in springs forward, which reads as a pull for about this long."""


class ContactStep(Step):
    """A step in which the peg may touch the part."""

    expects_contact = True
    _pulled_s = 0.0

    def act(self, state: State) -> Array | Ending:
        answer, findings = super().act(state), self.job.findings
        if not isinstance(answer, Ending):
            height = findings.datum.unloaded(state.pose, state.wrench)
            findings.slip.add(state.wrench[Z], height, -state.under_way[Z])
        return answer

    @cached_property
    def yielding(self) -> Yielding:
        """Started afresh for each step."""
        return Yielding(self.job, self.state)

    @property
    def across(self) -> tuple[slice, ...]:
        """The axes that line the peg up with the opening."""
        return (LATERAL, TURN) if self.job.task.part.mating.has_yaw else (LATERAL,)

    @property
    def depth(self) -> float:
        """Of the peg under the rim."""
        return self.job.findings.datum.depth(self.state.pose, self.state.wrench)

    @property
    def is_resisted(self) -> bool:
        """Whether something pushes back along the axis."""
        return bool(self.state.wrench[Z] > self.state.thresholds.contact)

    def rub(self) -> float:
        """Return the side force, in N, that is not yielded to."""
        return 0.0

    def speed_down_to(self, height: float, final_speed: float = 0.0) -> float:
        """Return the quickest descent that can slow to `final_speed` by a height.

        It brakes so gently that the tool's inertia does not read as a contact.
        """
        distance = self.state.setpoint[Z] - height
        return speed_to_stop_within(distance, self._gentle_acceleration, self.period, final_speed)

    def advance(
        self, speed: float, push: float, axes: tuple[slice, ...] = (), extra: Array = STILL
    ) -> Array:
        """Return the twist that goes down at `speed` until resisted, and then presses with `push`.

        Args:
            speed: In m/s.
            push: In N.
            axes: On which to yield.
            extra: Added to the twist. The peg rises as its tilt would drive the contact in.
        """
        state = self.state
        self._expect_no_pull()
        twist = self.yielding.twist(state, push, axes, self.rub())
        if not self.is_resisted:
            gaining = self._gentle_acceleration * self.period - min(state.velocity[Z], 0.0)
            twist[Z] = -min(speed, gaining)
            return twist + extra
        if closing := self.speed_to_push(push):
            twist[Z] = min(twist[Z], -closing)
        if recoil := self._recoil(push):
            twist[Z] = max(twist[Z], recoil)
        twist += extra
        point = clip_norm(center_of_pressure(state.wrench), self.job.task.part.mating.radius)
        twist[Z] -= min(rise_of(state.velocity[TILT], point), 0.0)
        return twist

    def speed_to_push(self, push: float) -> float:
        """Return the descent that would just bring the stiffest contact to `push`.

        Travel that has yet to be felt is counted, as in a Smith predictor, so nothing overshoots.
        """
        state, stiffest = self.state, self.job.task.tool.stiffness[1]
        room = (push - state.wrench[Z]) / stiffest + min(state.under_way[Z], 0.0)
        return min(max(float(room), 0.0) / (2 * self.period), self.job.touch_speed)

    def press(self, push: float, axes: tuple[slice, ...] = ()) -> Moves[Firm | None]:
        """Press until the contact proves firm, or return None once it gives way."""
        job, met_at = self.job, self.depth
        softest, stiffest = job.task.tool.stiffness
        compliance_error = 1 / softest - 1 / stiffest
        window: deque[State] = deque(maxlen=self._samples(push))
        first_push, slack_s = self.state.wrench[Z], 0.0
        yield_until_s = self.state.time_s + 0.2 + 4 * self.lag
        while slack_s < FIRM_S:
            yield self.advance(job.touch_speed, push, axes)
            state = self.state
            pushed = state.wrench[Z]
            slack_s = 0.0 if pushed > state.thresholds.contact / 2 else slack_s + self.period
            if self.depth > met_at + GAVE_WAY + compliance_error * abs(pushed - first_push) / 2:
                return None
            is_yielding = self.yielding.is_loaded and state.time_s < yield_until_s
            is_too_hard = job.compliance is not None and pushed > 2 * push
            if pushed < FIRM_SHARE * push or is_too_hard or is_yielding:
                window.clear()
            else:
                window.append(state)
            if len(window) == window.maxlen and (firm := self._firm(window, compliance_error)):
                return firm
        return None

    def turn_with(self, firm: Firm, angle: float, push: float, *, in_wedge: bool) -> Moves[bool]:
        """Tilt the way that a contact's torque points, by up to `angle`, while pressing.

        A face that comes to lie flat shows by its torque letting go. A wedge's lets go at once, so
        there the turn goes on unless the torque reverses.

        Returns:
            Whether it was cut short by that.
        """
        job, lever = self.job, norm(firm.point)
        axes, least = (self.across, -firm.point_error if in_wedge else 0.3 * lever)
        most = most_turn(job.zones.tilt) + WEDGE_LEEWAY * (not in_wedge or angle < WEDGE_LEEWAY)
        direction = np.array((firm.point[Y], -firm.point[X])) / lever
        extra = np.zeros(6)
        extra[TILT] = turn_speed(job) * direction
        for _ in self.periods(angle / turn_speed(job)):
            tilt = self.state.setpoint[TILT]
            if norm(tilt) > most and tilt.dot(direction) > 0:
                return False
            yield self.advance(job.touch_speed, push, axes, extra)
            if self._has_reversed(direction, least, push):
                break
        else:
            for _ in self.periods(self.lag if angle < turn_speed(job) * self.lag else 0):
                yield self.advance(job.touch_speed, push, axes)
            return self._has_reversed(direction, least, push)
        # By now the set-point has turned on for one lag.
        was = self.state.setpoint - self.state.under_way
        while norm(back := (was - self.state.setpoint)[TILT]) > turn_speed(job) * self.period:
            braking = BRAKING_SHARE * job.limits.turn_acceleration
            extra[TILT] = velocity_toward(back, turn_speed(job), braking, self.period)
            yield self.advance(job.touch_speed, push, axes, extra)
        return True

    @cached_property
    def _gentle_acceleration(self) -> float:
        unfelt = 0.4 * self.state.thresholds.contact / self.job.task.tool.mass
        return min(unfelt, BRAKING_SHARE * self.job.limits.acceleration)

    def _recoil(self, push: float) -> float:
        """Return the rise that takes back travel which would press far too hard.

        Queued set-points run regardless, but a servo that trails them is spared the rest.
        """
        state, stiffest = self.state, self.job.findings.stiffness
        excess = (state.wrench[Z] - RECOIL_FROM * push) / stiffest - state.under_way[Z]
        return min(max(float(excess), 0.0) / self.period, self.job.limits.contact_speed)

    def _has_reversed(self, direction: Array, least_lever: float, push: float) -> bool:
        wrench, noise = self.state.wrench, self.state.thresholds.noise.tilt_torque
        along = wrench[TILT].dot(direction) + 2 * noise
        return bool(wrench[Z] > push / 2 and along < least_lever * wrench[Z])

    def _samples(self, push: float) -> int:
        """Enough for the centre of pressure to be known to a fifth of the peg's radius."""
        thresholds, radius = self.state.thresholds, self.job.task.part.outline.radius
        scatter = thresholds.noise.tilt_torque / push / (0.2 * max(radius, 0.01))
        for_noise = scatter**2 * (2 / thresholds.smoothing - 1)
        return min(max(math.ceil(FIRM_S / self.period), math.ceil(for_noise), 3), 40)

    def _firm(self, window: deque[State], compliance_error: float) -> Firm | None:
        datum, thresholds = self.job.findings.datum, self.state.thresholds
        first, last = window[0], window[-1]
        creep = datum.unloaded(first.pose, first.wrench) - datum.unloaded(last.pose, last.wrench)
        doubt = compliance_error * abs(last.wrench[Z] - first.wrench[Z]) / 2
        if creep > FIRM_CREEP + doubt + 2 * datum.compliance * thresholds.noise.force:
            return None
        wrenches = np.array([state.wrench for state in window])
        wrench = wrenches.mean(axis=0)
        independent = max(len(window) * thresholds.smoothing / (2 - thresholds.smoothing), 1)
        scatter = thresholds.noise.tilt_torque / wrench[Z] / math.sqrt(independent)
        return Firm(
            pose=np.mean([state.pose for state in window], axis=0),
            wrench=wrench,
            held=float(wrenches[:, Z].min()),
            point=clip_norm(center_of_pressure(wrench), self.job.task.part.mating.radius),
            point_error=math.hypot(lever_error(self.job, self.state), 2 * scatter),
        )

    def _expect_no_pull(self) -> None:
        state = self.state
        allowed = state.thresholds.contact + state.inertia_doubt + norm(state.wrench[LATERAL])
        is_pulled = -state.wrench[Z] > allowed and state.under_way[Z] <= 0
        self._pulled_s = self._pulled_s + self.period if is_pulled else 0.0
        if self._pulled_s > REBOUND_S:
            raise SafetyStop(
                f"force_sensor: it reads a pull of {-state.wrench[Z]:.1f} N on a peg that is going "
                "down; check mounts.force_sensor with `peg-skill calibrate`"
            )
