"""Moves through free space."""

from itertools import groupby

import numpy as np

from peg_sdk.coordinates import LATERAL, LINEAR, Z
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.interfaces.events import Phase
from peg_sdk.skill.job import Job
from peg_sdk.skill.step import ARRIVED, Moves
from peg_sdk.skill.steps.free import FreeStep, lifted
from peg_sdk.skill.surroundings import Surroundings
from peg_sdk.skill.ways import blended, legs_through


def way_out(job: Job, start: Array) -> list[Array]:
    """Return the corners of the way to where the policy may take over."""
    clear, above_hole = lifted(job.zones, start), lifted(job.zones, np.zeros(6))
    corners = [] if norm(start[LATERAL]) <= job.zones.lateral else [clear]
    if last := job.previous:
        end = (last.hole.pose_in_base.inverse() @ job.task.hole.pose_in_base).apply(
            above_hole[LINEAR]
        )
        # The straight way would cut through what stands around the last, higher hole.
        if end[Z] < last.hole.approach_height:
            corners.append(np.concatenate((np.zeros(2), clear[Z:])))
    return corners


class Move(FreeStep):
    """Goes to a pose, at full speed and through its corners wherever nothing can be touched."""

    phase = Phase.MOVE
    keeps_to_corridor = False

    def __init__(self, job: Job, target: Array, *, comes_to_rest: bool = True) -> None:
        super().__init__(job)
        self._target, self._comes_to_rest = target, comes_to_rest

    def moves(self) -> Moves[None]:
        start = self.state.setpoint
        around = Surroundings(self.job, start, self._target)
        legs = legs_through([start, *around.corners()], around.may_touch)
        for is_clear, group in groupby(legs, key=lambda leg: leg.is_clear):
            stretch, reached, self.is_in_the_clear = list(group), 0, is_clear
            if is_clear:
                reached = yield from self._follow(blended(stretch, self.job, around.may_touch))
            for leg in stretch[reached:]:
                yield from self.move_freely(leg.end)
        if self._comes_to_rest:
            yield from self.arrive()

    def _follow(self, plan: list[tuple[int, Array]]) -> Moves[int]:
        """Return the leg on which the plan ended, or the guard slowed it for a joint's sake."""
        yield from self.hold(0)
        for leg, twist in plan:
            self.expect_no_contact()
            yield twist
            if norm(self.state.velocity - twist) > ARRIVED:
                return leg
        return plan[-1][0]


class Depart(FreeStep):
    """Gets clear of whatever stands around the start."""

    phase = Phase.APPROACH

    def moves(self) -> Moves[None]:
        for corner in way_out(self.job, self.state.setpoint):
            yield from self.move_freely(corner)
