"""Putting the peg down where the search's next pass begins."""

from peg_sdk.coordinates import LATERAL, TILT, Z
from peg_sdk.geometry.rotation import norm
from peg_sdk.interfaces.events import Phase
from peg_sdk.skill import aiming, proof
from peg_sdk.skill.findings import Cause
from peg_sdk.skill.step import Ending, Moves
from peg_sdk.skill.steps.lifting import JUST_CLEAR, LiftingStep

AT_YAW_BOUND = 0.7
"""Walls that turn the peg this share of the way to its bound, on average, want it further."""


class Land(LiftingStep):
    """Asks the search for a pass, and hops to its start."""

    phase = Phase.SEARCH

    def moves(self) -> Moves[Ending]:
        job, findings, here = self.job, self.job.findings, self.state.setpoint
        findings.cause = self._cause()
        if job.search is None:
            return Ending.FAILED
        if not findings.is_searching:
            job.search.reset(aiming.brief(job, self.state, findings.aim))
            findings.is_searching, findings.entry, findings.has_walls = True, None, False
        if (start := job.search.next_pass(here)) is None:
            return Ending.FAILED
        if norm((start - here)[LATERAL]) + norm((start - here)[TILT]) > 0:
            radius = job.task.part.outline.radius
            lean = radius * (norm(here[TILT]) + job.zones.tilt / 2)
            rim = self.clear_height(JUST_CLEAR) if findings.datum.is_touched else here[Z] + 0.001
            yield from self.hop(start, rim + lean)
            while not self.is_resisted and self.depth < findings.datum.error + JUST_CLEAR:
                speed = self.speed_down_to(rim + radius * job.zones.tilt / 2, job.touch_speed)
                yield self.advance(speed, self.state.thresholds.press)
        return Ending.DONE

    def _cause(self) -> Cause:
        """Why the peg is still on the rim, should no pass be left."""
        findings = self.job.findings
        if findings.catches and abs(sum(findings.catches)) > AT_YAW_BOUND * len(findings.catches):
            return Cause.YAW
        # One that has sunk into a chamfer has found the opening as well.
        has_sunk = findings.jam_depth > proof.rim_depth(self.job)
        return Cause.TOO_SMALL if findings.catches or has_sunk else Cause.NO_OPENING
