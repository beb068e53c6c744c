"""What steps that measure the rim have in common: one gentle touch."""

import math
from typing import NamedTuple

from peg_sdk.coordinates import LATERAL, LINEAR, TILT, Z
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.skill.findings import Firm
from peg_sdk.skill.state import State
from peg_sdk.skill.step import Moves
from peg_sdk.skill.steps.lifting import LiftingStep

UNMEASURED_PACE = 0.8
"""Of the contact speed, until a touch has shown how stiff a tip is that friction holds."""

COUPLED = 0.12
"""A touch with a side force of this share of its push shows such a tip."""

WALLED, HELD_BY_FRICTION = 2.15, 1.9
"""Between walls it is stiffer than on a rim of friction u by WALLED - HELD_BY_FRICTION u, as
follows from a tip that pushes sideways with about half of its push when it is held."""

LEAST_WALLED = 1.35
"""It is taken to be at least this many times as stiff as stated."""

_FIRST_FELT = 0.5
"""The share of the contact threshold at which a touch's first sample is taken."""


class Touch(NamedTuple):
    """A firm contact, and the tool's compliance in m/N as measured while it built up."""

    firm: Firm
    compliance: float

    @property
    def unloaded(self) -> Array:
        """The tip's true pose."""
        pose = self.firm.pose.copy()
        pose[Z] += self.compliance * self.firm.wrench[Z]
        return pose


class GaugingStep(LiftingStep):
    """A step that puts the peg down on the rim.

    Attributes:
        place: The pose at which to come down; its height is ignored.
        highest: The tip's height from which a touch is expected, and so the descent gentle.
    """

    place: Array
    highest: float

    def on_the_way(self) -> None:
        """Called in each period of the descent, to move `place` and `highest`."""

    def gentle_speed(self) -> float:
        """Return the speed for the present height, once under `highest`."""
        return self.job.touch_speed

    def touch(self, lowest: float) -> Moves[Touch | None]:
        """Come down, without yielding, until the peg rests; None if it passes `lowest`."""
        job, first = self.job, self.state
        while self.state.setpoint[Z] - self.state.under_way[Z] > lowest - self._bend:
            state = self.state
            if min(state.wrench[Z], first.wrench[Z]) < _FIRST_FELT * state.thresholds.contact:
                first = state
            if self.is_resisted:
                if firm := (yield from self.press(state.thresholds.press)):
                    self._note_stiffness(first, firm)
                    return Touch(firm, self._compliance_between(first, firm))
                continue
            if norm(state.wrench[LATERAL]) > 2 * state.thresholds.contact + state.inertia_doubt:
                return None  # A wall.
            self.on_the_way()
            target = self.place.copy()
            target[Z] = state.setpoint[Z]
            is_above = state.setpoint[Z] > self.highest
            across = self.toward(target, math.inf if is_above else job.touch_speed / 2)
            # The way across is done above the rim.
            left = norm((target - state.setpoint)[LATERAL]) + self._radius * norm(
                (target - state.setpoint)[TILT]
            )
            speed = self.speed_down_to(self.highest, self.gentle_speed())
            if left > 0.0003 and is_above:
                headroom = state.setpoint[Z] - self.highest
                speed = min(speed, norm(across[LATERAL]) * headroom / left + job.touch_speed)
            if state.wrench[Z] > max(
                state.thresholds.contact / 4, 4 * state.thresholds.noise.force
            ):
                speed = self.speed_to_push(state.thresholds.press)  # It may be the touch already.
            yield self.advance(
                min(speed, max(UNMEASURED_PACE * job.limits.contact_speed, job.touch_speed)),
                state.thresholds.press,
                (),
                across,
            )
        return None

    @property
    def _radius(self) -> float:
        return self.job.task.part.outline.radius

    @property
    def _bend(self) -> float:
        return self.state.thresholds.contact / self.job.task.tool.stiffness[0]

    def _note_stiffness(self, first: State, firm: Firm) -> None:
        """An arm that yields at its joints slides sideways as it presses, which friction shows.

        Held by the hole's walls it cannot, and is then about twice as stiff as on the rim.
        """
        gained = norm(firm.wrench[LINEAR]) - norm(first.wrench[LINEAR])
        # The force is taken to be a period late, as a sensor's filter makes it.
        travel = first.pose[Z] - firm.pose[Z] - first.under_way[Z] * self.period / self.lag
        stated = self.job.task.tool.stiffness[1]
        felt = gained / float(travel) if gained > 0.3 * firm.wrench[Z] and travel > 0 else stated
        if (friction := norm(firm.wrench[LATERAL]) / firm.wrench[Z]) > COUPLED:
            felt = max(
                felt * (WALLED - HELD_BY_FRICTION * min(friction, 0.5)), LEAST_WALLED * stated
            )
        elif felt < LEAST_WALLED * stated:
            felt = stated  # Within what the measurement can tell.
        self.job.findings.stiffness = min(felt, 4 * stated)

    def _compliance_between(self, first: State, firm: Firm) -> float:
        softest, stiffest = self.job.task.tool.stiffness
        gained = firm.wrench[Z] - first.wrench[Z]
        if gained < 0.3 * firm.wrench[Z]:
            return self.job.findings.datum.compliance
        measured = float((first.pose[Z] - firm.pose[Z]) / gained)
        return min(max(measured, 1 / stiffest), 1 / softest)
