"""Choosing, of the yaws at which a part fits, the one that takes the least turning."""

import cmath
import math

from attrs import evolve

from peg_sdk.geometry.pose import Pose
from peg_sdk.settings.task import Task

AS_STATED = math.radians(25)
"""A tool that is this near the stated yaw goes to it, whatever else would fit."""


def at_nearest_yaw(task: Task, tip_in_base: Pose) -> Task:
    """Return the same insertion, with the hole frame turned toward the tool as symmetry allows."""
    hole = task.hole
    (xx, xy, _), (yx, yy, _), _ = (hole.pose_in_base.inverse() @ tip_in_base).rotation.tolist()
    yaw = math.atan2(yx - xy, xx + yy)  # The twist about the hole's axis, however the tool leans.
    if hole.keep_yaw or not abs(yaw) > AS_STATED:
        return task
    pitch = math.tau / task.part.mating.symmetry
    # Where the yaw is wholly unknown, or does not matter, one is as good as another.
    is_free = task.part.outline.is_round and hole.uncertainty.yaw >= pitch / 2 - 1e-9
    if not (turn := yaw if is_free else pitch * round(yaw / pitch)):
        return task
    offsets = [complex(*it.offset) * cmath.exp(-1j * turn) for it in hole.neighbours]
    neighbours = tuple(
        evolve(it, offset=(offset.real, offset.imag))
        for it, offset in zip(hole.neighbours, offsets, strict=True)
    )
    turned = hole.pose_in_base @ Pose.from_rpy((0, 0, 0), (0, 0, turn))
    return evolve(task, hole=evolve(hole, rpy=turned.rpy, neighbours=neighbours))
