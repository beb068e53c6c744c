"""Finding out whether a part that has stopped in its fit is wedged, and turning it free."""

import math

import numpy as np

from peg_sdk.coordinates import TILT
from peg_sdk.geometry.rotation import Array, clip_norm, norm
from peg_sdk.skill import aiming
from peg_sdk.skill.step import Moves
from peg_sdk.skill.steps.contact import GAVE_WAY
from peg_sdk.skill.steps.forcing import ForcingStep
from peg_sdk.skill.steps.relieve import STRAIGHTENING
from peg_sdk.skill.yielding import DEAD_BAND, turn_speed

WOBBLE_TORQUE = 4.0
"""What the first wobble may cause, as a multiple of a light push on the part's edge."""

FELT = 0.15
"""The share of that torque that shows a wall. Until one does, the wobble widens."""

ONE_SIDED = 0.3
"""The mean torque over its mean size: 1 for a wall on one side, and 0 for walls all round."""

WOBBLE_S = 0.25
"""For once round."""

WIDEST_WOBBLE = 0.45
"""Of the lean at which the part would wedge. A wall that is further off did not stop it."""


class UnwedgingStep(ForcingStep):
    """Goes by a wobble of the unloaded part, which only a wedged one resists on one side.

    The torque under the push would mislead: a latch may be off-centre, and a loaded arm tilts.
    """

    def unwedge(self) -> Moves[bool]:
        """Let off, and turn the part if it is wedged; return whether it was."""
        job, part = self.job, self.job.task.part
        yield from self.let_off(0.0)
        engaged = max(aiming.engaged(job, self.depth), GAVE_WAY)
        lean = min(part.clearance / engaged, aiming.most_turn(job.zones.tilt))
        most_torque = min(
            WOBBLE_TORQUE * self.state.thresholds.press * part.outline.radius,
            job.safety.max_torque / 8,
        )
        middle, radius = self.state.setpoint[TILT], most_torque / job.task.tool.rotational_stiffness
        while True:
            torques = yield from self._wobble(middle, radius)
            sizes, total, radius = np.hypot(*torques.T), torques.sum(axis=0), 2 * radius
            is_wedged = bool(
                sizes.max() > FELT * most_torque and norm(total) > ONE_SIDED * sizes.sum()
            )
            # A wedge that has locked resists all round, until a wider wobble breaks it loose.
            if is_wedged or sizes.max() > most_torque or radius > WIDEST_WOBBLE * lean:
                break
        target = middle + (STRAIGHTENING * lean * total / norm(total) if is_wedged else 0.0)
        while norm(target - self.state.setpoint[TILT]) > lean / 100:
            yield self._turning_to(target)
        yield from self.calm(0.0)
        return is_wedged

    def _wobble(self, middle: Array, radius: float) -> Moves[Array]:
        """Tilt once round a circle, and return the torques that answer it, beyond noise."""
        rounding_s = max(WOBBLE_S, 2 * math.tau * radius / turn_speed(self.job))
        count, unfelt, torques = len(self.periods(rounding_s)), len(self.periods(self.lag)), []
        dead_band = DEAD_BAND * self.state.thresholds.noise.tilt_torque
        for angle in math.tau / count * np.arange(count + unfelt):
            yield self._turning_to(middle + radius * np.array((math.cos(angle), math.sin(angle))))
            torque = self.state.wrench[TILT]
            torques.append(torque - clip_norm(torque, dead_band))
        return np.array(torques[unfelt:])

    def _turning_to(self, tilt: Array) -> Array:
        target = self.state.setpoint.copy()
        target[TILT] = tilt
        twist = self.toward_push(0.0)
        twist[TILT] = clip_norm(self.toward(target)[TILT], turn_speed(self.job) / 2)
        return twist
