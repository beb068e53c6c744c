"""Easing a peg that has stopped short."""

import numpy as np

from peg_sdk.coordinates import LATERAL
from peg_sdk.geometry.rotation import Array, clip_norm, norm
from peg_sdk.interfaces.events import Phase
from peg_sdk.skill import aiming, proof
from peg_sdk.skill.aiming import most_turn
from peg_sdk.skill.findings import Cause
from peg_sdk.skill.step import Ending, Moves
from peg_sdk.skill.steps.contact import GAVE_WAY
from peg_sdk.skill.steps.rocking import RockingStep

PUSHES = (1.0, 1.5, 2.2, 3.0, 3.0)
"""The push in each try at one depth, as a multiple of the pressing force."""

TRIES_AT_OPENING = 2

NUDGE = 0.0008
"""In m: how far a peg that sticks on a rough chamfer is pushed off it at a time."""

MOST_LEAN = 0.1
"""In rad: a peg with more play than this is not thought to be wedged."""

STRAIGHTENING = 0.7
"""The share of a wedge's lean to take out at once. Its direction is only roughly known."""


class Relieve(RockingStep):
    """Turns the peg the way that the torque points, and presses harder each time that fails.

    A peg with clearance c wedges at the depth l where it leans by c / l. So the depth tells how far
    to turn, and the torque which way.
    """

    phase = Phase.INSERT

    def moves(self) -> Moves[Ending]:
        job, findings, part = self.job, self.job.findings, self.job.task.part
        firm, has_levelled, press = findings.stop, False, self.state.thresholds.press
        if firm and self.may_be_locked() and (yield from self.rock()):
            return Ending.GAVE_WAY
        while firm:
            if self.depth > findings.jam_depth + GAVE_WAY:
                findings.jam_depth, findings.reliefs = self.depth, 0
            if part.has_bottom and self.depth > part.depth - 0.8 * proof.window(job):
                return Ending.GAVE_WAY
            engaged = aiming.engaged(job, self.depth)
            is_in = engaged > part.outline.radius * job.zones.tilt
            if findings.reliefs >= (len(PUSHES) if is_in else TRIES_AT_OPENING):
                break
            push = max(min(PUSHES[findings.reliefs] * press, job.hardest_relief), press)
            findings.reliefs += 1
            is_off_center = job.compliance and norm(firm.point) > firm.point_error
            inwards = -part.mating.sense * firm.point if is_off_center else findings.inwards
            is_at_opening = self.depth < proof.opening_depth(job)
            if job.compliance and is_at_opening and findings.reliefs % 2 and inwards.any():
                yield from self._nudge(inwards / norm(inwards))
            elif is_off_center and is_in:
                lean = min(part.clearance / engaged, most_turn(job.zones.tilt))
                has_levelled |= yield from self.turn_with(
                    firm, STRAIGHTENING * lean, press, in_wedge=True
                )
            firm = yield from self.press(push, self.across)
        if firm is None:
            return Ending.GAVE_WAY
        findings.depth = self.depth
        if findings.depth < proof.opening_depth(job):
            return Ending.ON_RIM
        # On something flat, turning soon moves the push to the face's other side.
        is_twisted = norm(firm.point) > firm.point_error and not has_levelled
        can_wedge = part.clearance / findings.depth < MOST_LEAN
        findings.cause = Cause.TILT if is_twisted and can_wedge else Cause.OBSTRUCTION
        return Ending.FAILED

    def _nudge(self, direction: Array) -> Moves[None]:
        """Lean toward the opening, yielding to any wall."""
        press, speed = self.state.thresholds.press, aiming.sliding_speed(self.job)
        extra = np.zeros(6)
        for _ in self.periods(NUDGE / speed):
            extra[LATERAL] = speed * clip_norm(direction + self.state.wrench[LATERAL] / press, 1.0)
            yield self.advance(self.job.touch_speed, press, (), extra)
