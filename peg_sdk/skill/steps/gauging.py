"""What steps that measure the rim have in common: one gentle touch."""

import math
from typing import NamedTuple

from peg_sdk.coordinates import LATERAL, LINEAR, TILT, Z
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.skill.estimators.coupling import is_coupled, walled_stiffness
from peg_sdk.skill.estimators.stiffness import axial_compliance, felt_stiffness
from peg_sdk.skill.findings import Firm
from peg_sdk.skill.state import State
from peg_sdk.skill.step import STILL, Ending, Moves
from peg_sdk.skill.steps.lifting import LiftingStep

SEEN_PACE, UNSEEN_PACE = 0.8, 0.55
"""Of the contact speed, above where the rim is expected. One that stands higher than stated is met
at that pace, and friction there can hold a tip that would slide, making it twice as stiff."""

_NEARLY_ACROSS = 0.0003
"""In m: with less than this to go sideways, the descent no longer waits for it."""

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
    _hardest, _deepest = STILL, math.inf
    """The wrench at the greatest push of the present touch, and the arm's least height."""

    def act(self, state: State) -> Array | Ending:
        if state.wrench[Z] > self._hardest[Z]:
            self._hardest = state.wrench
        self._deepest = min(self._deepest, float(state.pose[Z]))
        return super().act(state)

    def on_the_way(self) -> None:
        """Called in each period of the descent, to move `place` and `highest`."""

    def gentle_speed(self) -> float:
        """Return the speed for the present height, once under `highest`."""
        return self.job.touch_speed

    def touch(self, lowest: float) -> Moves[Touch | None]:
        """Come down, without yielding, until the peg rests; None if it passes `lowest`."""
        first, self._hardest, self._deepest = self.state, STILL, math.inf
        bend = first.thresholds.contact / self.job.task.tool.stiffness[0]
        while self.state.setpoint[Z] - self.state.under_way[Z] > lowest - bend:
            state, contact = self.state, self.state.thresholds.contact
            if min(state.wrench[Z], first.wrench[Z]) < _FIRST_FELT * contact:
                first = state
            if self.is_resisted:
                if firm := (yield from self.press(state.thresholds.press)):
                    return self._measured(first, firm)
            elif norm(state.wrench[LATERAL]) > 2 * contact + state.inertia_doubt:
                return None  # A wall.
            else:
                self.on_the_way()
                yield self._descent()
        return None

    def _descent(self) -> Array:
        job, state, target = self.job, self.state, self.place.copy()
        target[Z], headroom = state.setpoint[Z], state.setpoint[Z] - self.highest
        across = self.toward(target, math.inf if headroom > 0 else job.touch_speed / 2)
        speed = self.speed_down_to(self.highest, self.gentle_speed())
        offset = target - state.setpoint
        left = norm(offset[LATERAL]) + job.task.part.outline.radius * norm(offset[TILT])
        if left > _NEARLY_ACROSS and headroom > 0:  # The way across is done above the rim.
            speed = min(speed, norm(across[LATERAL]) * headroom / left + job.touch_speed)
        hint = max(state.thresholds.contact / 4, 4 * state.thresholds.noise.force)
        # Above a rim that has been seen, so light a force is the tool's inertia as it speeds up.
        if state.wrench[Z] > hint and not (job.findings.aim.is_seen and headroom > 0):
            speed = self.speed_to_push(state.thresholds.press)  # It may be the touch already.
        pace = SEEN_PACE if job.findings.aim.is_seen or headroom < 0 else UNSEEN_PACE
        top = max(pace * job.limits.contact_speed, job.touch_speed)
        return self.advance(min(speed, top), state.thresholds.press, (), across)

    def _measured(self, first: State, firm: Firm) -> Touch:
        job, findings, tool = self.job, self.job.findings, self.job.task.tool
        travel = float(first.pose[Z] - firm.pose[Z])
        # For the force limit, the force is taken to be a period late, as a filter makes it.
        unfelt = -float(first.under_way[Z]) * self.period / self.lag
        findings.stiffness = felt_stiffness(tool, travel + unfelt, first.wrench, firm.wrench)
        if is_coupled(self._hardest, first.thresholds.noise.force):
            ramp = float(first.pose[Z]) - self._deepest, (self._hardest - first.wrench)[LINEAR]
            walled = walled_stiffness(job.task, job.kinematics, self.state.arm.joints, *ramp)
            findings.stiffness, findings.is_coupled = max(findings.stiffness, walled), True
        job.memory.walled_stiffness = findings.stiffness
        compliance = axial_compliance(tool, travel, first.wrench, firm.wrench)
        return Touch(firm, compliance or findings.datum.compliance)
