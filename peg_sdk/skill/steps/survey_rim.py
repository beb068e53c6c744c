"""Measuring the rim's whole plane, where tilt leaves one touch too uncertain."""

import math

import numpy as np

from peg_sdk.coordinates import LATERAL, TILT, Z, rise_of, tilt_lowering
from peg_sdk.interfaces.events import Phase
from peg_sdk.skill import aiming
from peg_sdk.skill.estimators.depth import REPEATABILITY, Datum, fit_rim
from peg_sdk.skill.findings import Cause
from peg_sdk.skill.job import Job
from peg_sdk.skill.step import Ending, Moves
from peg_sdk.skill.steps.gauging import GaugingStep
from peg_sdk.skill.steps.lifting import JUST_CLEAR, WELL_CLEAR

TOUCHES = 3
LEAN = 1.5
"""The peg is tilted by this many times the unknown tilt, so that its outer side touches first."""


def needs_survey(job: Job) -> bool:
    """Whether the datum is too poor for a verdict. A bottom, if yielded to, takes out the tilt."""
    datum = job.findings.datum
    is_levelled = job.task.part.has_bottom and job.compliance is not None
    error = datum.error + (0.0 if is_levelled else datum.center_error / 2)
    return datum.is_touched and error > max(0.8 * job.skill.depth_tolerance, 2 * REPEATABILITY)


class SurveyRim(GaugingStep):
    """Comes out of the hole and touches the rim on three sides, leaning outwards each time."""

    phase = Phase.DESCEND

    def moves(self) -> Moves[Ending]:
        job, findings, outline = self.job, self.job.findings, self.job.task.part.outline
        entry = self.state.setpoint.copy() if findings.entry is None else findings.entry.copy()
        lean, distance = LEAN * job.zones.tilt, aiming.overlap(job, is_wide=True)
        swing = outline.radius * job.zones.tilt + distance * job.task.hole.uncertainty.tilt
        known = findings.datum.height
        self.highest = known + outline.radius * lean + swing
        touches, sense = [], job.task.part.mating.sense
        for angle in np.arange(TOUCHES) * math.tau / TOUCHES:
            side = np.array((math.cos(angle), math.sin(angle)))
            self.place = entry.copy()
            self.place[LATERAL] += sense * distance * side
            self.place[TILT] = tilt_lowering(lean * side)
            self.place = aiming.within_reach(job, self.place)
            upright = self.state.setpoint.copy()
            upright[TILT] = 0.0
            yield from self.hop(upright, self.highest + JUST_CLEAR)
            yield from self.hop(self.place, self.highest + JUST_CLEAR)
            if (touch := (yield from self.touch(known - 2 * swing - WELL_CLEAR))) is None:
                findings.cause = Cause.UNPROVED
                return Ending.FAILED
            touches.append(touch)
        upright = self.state.setpoint.copy()
        upright[TILT] = 0.0
        yield from self.hop(upright, self.highest + JUST_CLEAR)
        poses = [touch.unloaded for touch in touches]
        for pose in poses if sense < 0 else ():  # The outline that touches is around the shaft.
            pose[Z] += rise_of(pose[TILT], (entry - pose)[LATERAL])
        height, entry[TILT] = fit_rim(outline, poses, job.zones.tilt)
        if height < known - 2 * swing - 2 * REPEATABILITY:  # These touches were on a chamfer.
            findings.cause = Cause.UNPROVED
            return Ending.FAILED
        compliance = float(np.median([touch.compliance for touch in touches]))
        datum = Datum(height, np.zeros(2), compliance, error=1.5 * REPEATABILITY)
        findings.take_datum(datum, min(touch.firm.held for touch in touches))
        findings.entry = entry
        return Ending.DONE
