"""Working a close-fitting peg past the mouth of its hole."""

import math

import numpy as np

from peg_sdk.coordinates import TILT
from peg_sdk.geometry.rotation import Array, clip_norm, norm
from peg_sdk.skill import aiming, proof
from peg_sdk.skill.step import Moves
from peg_sdk.skill.steps.contact import GAVE_WAY, ContactStep
from peg_sdk.skill.yielding import turn_speed

FIRST_CONE = 0.007
"""In rad: enough to feel a wall through a soft wrist and the arm's backlash."""

BETWEEN_WALLS = 0.0007
"""In m past the stated chamfers. Short of this the peg may still rest on them."""

HALVING_S = 0.5
"""Between walls, a cone that brings no gain halves in this time: it may itself wedge the peg."""

ROUND_S = 0.3
"""For once round."""

WIDENING = 0.008
"""In rad/s: how fast the cone widens while the peg rests on the chamfers."""

PATIENCE_S = 4.0
"""A peg that has not gone on for this long is not merely wedged."""

ROCKING_PUSH = 1.5
"""As a multiple of the pressing force."""

GIVE_SHARE = 0.4
"""Of the turn that would relax a torque on the stiffest tool: what is given in each lag."""

UNLOCKED = 0.8
"""Of the peg's radius: this far in, friction no longer locks a wedge, and its torque shows."""


class RockingStep(ContactStep):
    """A wedge at the mouth locks: the walls' forces are in line, and give no torque to follow.

    So the peg is rocked round a small cone. That meets a wall on the side to which it leans, and
    the cone's axis gives way. Each time that the peg stands straighter, the push takes it deeper.
    """

    def may_be_locked(self) -> bool:
        """Whether the fit is close, and the peg has stopped just inside its mouth."""
        job, part = self.job, self.job.task.part
        is_at_mouth = self._engaged < UNLOCKED * part.outline.radius
        is_at_mouth &= self.depth < part.target_depth - 2 * proof.window(job)
        return aiming.is_close_fit(job) and job.compliance is not None and is_at_mouth

    def rock(self) -> Moves[bool]:
        """Rock while the peg goes on, until it is past the mouth; return whether it went on."""
        job, first = self.job, self.depth
        press = self.state.thresholds.press
        push = max(min(ROCKING_PUSH * press, job.hardest_relief), press)
        angle, radius, deepest, went_on_s = 0.0, FIRST_CONE, first, self.state.time_s
        offset, extra = np.zeros(2), np.zeros(6)
        while True:
            if self.depth > deepest + GAVE_WAY / 2:
                deepest, went_on_s = self.depth, self.state.time_s
                # Where a wide cone let it in is the best guess at upright.
                offset, radius = clip_norm(offset, FIRST_CONE), min(1.3 * radius, FIRST_CONE)
            stalled_s = self.state.time_s - went_on_s
            if self._engaged < BETWEEN_WALLS:
                radius = min(radius + WIDENING * self.period, FIRST_CONE + job.zones.tilt / 2)
            elif stalled_s > ROUND_S:
                radius *= 0.5 ** (self.period / HALVING_S)
            is_done = not self.may_be_locked() or stalled_s > PATIENCE_S or radius < FIRST_CONE / 16
            if is_done and not offset.any():
                return self.depth > first + GAVE_WAY
            angle += min(math.tau / ROUND_S, turn_speed(job) / 2 / radius) * self.period
            wanted = radius * (not is_done) * np.array((math.cos(angle), math.sin(angle)))
            turn = clip_norm(wanted - offset, 0.6 * turn_speed(job) * self.period)
            offset = offset + turn
            extra[TILT] = turn / self.period + self._giving_way()
            yield self.advance(job.touch_speed, push, self.across, extra)

    @property
    def _engaged(self) -> float:
        return aiming.engaged(self.job, self.depth)

    def _giving_way(self) -> Array:
        job, state = self.job, self.state
        torque = state.wrench[TILT]
        torque = torque - clip_norm(torque, 2 * state.thresholds.noise.tilt_torque)
        tilt = state.setpoint[TILT]
        if norm(tilt) > aiming.most_turn(job.zones.tilt) and tilt.dot(torque) > 0:
            return np.zeros(2)
        speed = GIVE_SHARE * torque / (job.task.tool.rotational_stiffness * self.lag)
        return clip_norm(speed, 0.4 * turn_speed(job))
