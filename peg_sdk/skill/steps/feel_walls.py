"""Making sure, without sight, that the peg is in a hole and not beside the part."""

import numpy as np

from peg_sdk.coordinates import LATERAL, Z, tilt_lowering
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
    return 2 * job.task.part.entry.max_clearance + bend + _LOST_MOTION


class WallStep(ContactStep):
    """A step that pushes the peg sideways to meet a wall."""

    def feel(self, start: Array, side: Array) -> Moves[Array | None]:
        """Return the set-point's (x, y) at which a wall pushed back, or None."""
        job, target = self.job, start.copy()
        target[LATERAL] += side * wall_travel(job, self.state)
        target, speed = aiming.within_reach(job, target), aiming.sliding_speed(job)
        waited_s = 0.0
        while waited_s <= self.lag:
            target[Z] = self.state.setpoint[Z]
            yield self.toward(target, speed)
            state = self.state
            if -state.wrench[LATERAL].dot(side) > state.thresholds.contact + self.rub():
                wall: Array = (state.setpoint - state.under_way)[LATERAL]
                return wall
            waited_s += self.period * self.is_at(target)
        return None


class FeelWalls(WallStep):
    """Pushes sideways both ways, and returns to the middle.

    A wall that the search has leant on need not be felt again.
    A peg that has slid off the part's edge could meet the fixture at just the bottom's depth.
    """

    phase = Phase.INSERT

    def moves(self) -> Moves[Ending]:
        job, findings = self.job, self.job.findings
        if not (findings.has_walls or findings.aim.is_seen):
            across = aiming.across(job, self.state.setpoint)
            if job.task.part.mating.held_from:
                # In a counterbore, the middle both ways is where the tip's own hole lies.
                axes = [np.outer((1, -1), axis) for axis in (across, tilt_lowering(across))]
            else:
                axes = [np.outer((1, -1), across) if findings.wall is None else findings.wall[None]]
            for sides in axes:
                if (middle := (yield from self._centre(sides))) is None:
                    findings.depth, findings.cause = self.depth, Cause.NO_WALLS
                    return Ending.FAILED
            findings.has_walls, findings.entry = True, middle
        return Ending.UNMEASURED if needs_survey(job) else Ending.DONE

    def _centre(self, sides: Array) -> Moves[Array | None]:
        """Feel toward one side or two, and return the set-point in the middle; None if open."""
        job, start, walls = self.job, self.state.setpoint, []
        for side in sides:
            if (wall := (yield from self.feel(start, side))) is None:
                return None
            walls.append(wall)
        middle = self.state.setpoint.copy()
        middle[LATERAL] = np.mean(walls, axis=0)
        if len(walls) == 1:
            bend = job.findings.datum.compliance * self.state.thresholds.contact
            middle[LATERAL] -= sides[0] * (job.task.part.clearance / 2 + bend)
        while not self.is_at(middle):
            yield self.toward(middle)
        return middle
