"""Easing a peg that has stopped short."""

from peg_sdk.coordinates import TILT
from peg_sdk.geometry.rotation import norm
from peg_sdk.interfaces.events import Phase
from peg_sdk.skill import aiming, proof
from peg_sdk.skill.aiming import most_turn
from peg_sdk.skill.findings import Cause, Firm
from peg_sdk.skill.step import Ending, Moves
from peg_sdk.skill.steps.contact import GAVE_WAY, ContactStep

PUSHES = (1.0, 1.5, 2.2, 3.0, 3.0)
"""The push in each try at one depth, as a multiple of the pressing force."""

STRAIGHTENING = 0.7
"""The share of a wedge's lean to take out at once. Its direction is only roughly known."""


class Relieve(ContactStep):
    """Turns the peg the way that the torque points, and presses harder each time that fails.

    A peg with clearance c wedges at the depth l where it leans by c / l. So the depth tells how far
    to turn, and the torque which way.
    """

    phase = Phase.INSERT

    def moves(self) -> Moves[Ending]:
        job, findings = self.job, self.job.findings
        firm = findings.stop
        if self.depth > findings.jam_depth + GAVE_WAY:
            findings.jam_depth, findings.reliefs = self.depth, 0
        while firm and findings.reliefs < len(PUSHES):
            press = self.state.thresholds.press
            push = max(min(PUSHES[findings.reliefs] * press, job.hardest_press), press)
            findings.reliefs += 1
            engaged = self.depth - aiming.chamfers(job)
            is_in = engaged > job.task.part.outline.radius * job.zones.tilt
            if job.compliance and is_in and norm(firm.point) > firm.point_error:
                lean = min(job.task.part.clearance / engaged, most_turn(job.zones.tilt))
                yield from self.turn_with(firm, STRAIGHTENING * lean, push, self.across)
            elif not is_in and findings.reliefs > 2:
                break
            firm = yield from self.press(push, self.across)
        if firm is None:
            return Ending.GAVE_WAY
        findings.depth, findings.cause = self.depth, self._cause(firm)
        return Ending.ON_RIM if findings.depth < proof.opening_depth(job) else Ending.FAILED

    def _cause(self, firm: Firm) -> Cause:
        job, setpoint = self.job, self.state.setpoint
        # A flat face on something flat is pushed within its outline; walls give any torque.
        is_at_bound = norm(setpoint[TILT]) > 0.9 * most_turn(job.zones.tilt)
        is_twisted = norm(firm.point) > firm.point_error
        can_wedge = job.task.part.clearance / self.depth < 4 * most_turn(job.zones.tilt)
        if is_twisted and can_wedge and (is_at_bound or job.compliance is None):
            return Cause.TILT
        return Cause.OBSTRUCTION
