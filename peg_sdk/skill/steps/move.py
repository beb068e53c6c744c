"""Straight moves through free space."""

import numpy as np

from peg_sdk.coordinates import LATERAL, LINEAR, Z, coordinates_of
from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.interfaces.events import Phase
from peg_sdk.skill.job import Job
from peg_sdk.skill.step import Moves
from peg_sdk.skill.steps.free import FreeStep, lifted


def way_to(job: Job, start: Array, tip_in_base: Pose) -> list[Array]:
    """Return the corners of the way to a pose: under the travelling height, only along the axis."""
    target = coordinates_of(job.task.hole.pose_in_base.inverse() @ tip_in_base)
    return [lifted(job.zones, start), lifted(job.zones, target), target]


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
    """Goes to a pose and comes to rest."""

    phase = Phase.MOVE
    keeps_to_corridor = False

    def __init__(self, job: Job, tip_in_base: Pose) -> None:
        super().__init__(job)
        self._tip_in_base = tip_in_base

    def moves(self) -> Moves[None]:
        for corner in way_to(self.job, self.state.setpoint, self._tip_in_base):
            yield from self.move_freely(corner)
        yield from self.arrive()


class Depart(FreeStep):
    """Gets clear of whatever stands around the start."""

    phase = Phase.APPROACH

    def moves(self) -> Moves[None]:
        for corner in way_out(self.job, self.state.setpoint):
            yield from self.move_freely(corner)
