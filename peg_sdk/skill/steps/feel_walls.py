"""Making sure, without sight, that the peg is in a hole and not beside the part."""

import numpy as np

from peg_sdk.coordinates import LATERAL, Z
from peg_sdk.geometry.rotation import Array
from peg_sdk.interfaces.events import Phase
from peg_sdk.skill import aiming
from peg_sdk.skill.findings import Cause
from peg_sdk.skill.job import Job
from peg_sdk.skill.state import State
from peg_sdk.skill.step import Ending, Moves
from peg_sdk.skill.steps.contact import ContactStep
from peg_sdk.skill.steps.survey_rim import needs_survey

_LOST_MOTION = 0.0005
"""In m: backlash, and a hole a little larger than stated."""


def wall_travel(job: Job, state: State) -> float:
    """Return the farthest that a peg in its hole can go toward its longest side unopposed."""
    bend = 2 * state.thresholds.contact / job.task.tool.stiffness[0]
    return 2 * job.task.part.clearance + bend + _LOST_MOTION


class FeelWalls(ContactStep):
    """Pushes sideways both ways, and returns to the middle.

    A wall that the search has leant on need not be felt again.
    A peg that has slid off the part's edge could meet the fixture at just the bottom's depth.
    """

    phase = Phase.INSERT

    def moves(self) -> Moves[Ending]:
        job, findings = self.job, self.job.findings
        if not (findings.has_walls or findings.aim.is_seen):
            start, walls = self.state.setpoint, []
            sides = np.outer((1, -1), aiming.across(job, start))
            if findings.wall is not None:
                sides = findings.wall[None]
            for side in sides:
                if (wall := (yield from self._feel(start, side))) is None:
                    findings.depth, findings.cause = self.depth, Cause.NO_WALLS
                    return Ending.FAILED
                walls.append(wall)
            middle = self.state.setpoint.copy()
            middle[LATERAL] = np.mean(walls, axis=0)
            if len(walls) == 1:
                bend = findings.datum.compliance * self.state.thresholds.contact
                middle[LATERAL] -= sides[0] * (job.task.part.clearance / 2 + bend)
            while not self.is_at(middle):
                yield self.toward(middle)
            findings.has_walls, findings.entry = True, middle
        return Ending.UNMEASURED if needs_survey(job) else Ending.DONE

    def _feel(self, start: Array, side: Array) -> Moves[Array | None]:
        """Return the set-point's (x, y) at which a wall pushed back, or None."""
        job, target = self.job, start.copy()
        target[LATERAL] += side * wall_travel(job, self.state)
        target, speed = aiming.within_reach(job, target), aiming.sliding_speed(job)
        waited_s = 0.0
        while waited_s <= self.lag:
            target[Z] = self.state.setpoint[Z]
            yield self.toward(target, speed)
            state = self.state
            if -state.wrench[LATERAL].dot(side) > state.thresholds.contact:
                wall: Array = (state.setpoint - state.under_way)[LATERAL]
                return wall
            waited_s += self.period * self.is_at(target)
        return None
