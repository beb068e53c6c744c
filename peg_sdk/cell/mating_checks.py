"""What must hold between a part, its hole's uncertainty and the holes nearby."""

import math
from collections.abc import Iterator

from peg_sdk.errors import SettingError
from peg_sdk.settings.feature_checks import require_apart
from peg_sdk.settings.neighbours import rivals_of
from peg_sdk.settings.task import Task

MOST_YAW = math.radians(20)
"""The most by which a hole's walls can turn a peg that has a corner dipped in."""


def mating_faults(task: Task, *, has_locator: bool) -> Iterator[tuple[str, str]]:
    """Yield a dotted key and the problem, wherever the skill could not be sure of the mating."""
    part, hole = task.part, task.hole
    if hole.uncertainty.yaw > MOST_YAW + 1e-9 and not (
        part.outline.is_round and part.entry.opening.is_round
    ):
        yield (
            "hole.uncertainty.yaw_deg",
            "may be over 20 only for a round tip in a round hole, which can turn there until "
            "part.keys go in; lower it",
        )
    if hole.neighbours:
        yield from (("hole.neighbours", it) for it in _neighbour_problems(task, has_locator))


def _neighbour_problems(task: Task, has_locator: bool) -> Iterator[str]:
    part, hole = task.part, task.hole
    if part.hub:
        yield "are holes in the face around a hole, and a hub goes over a shaft; remove them"
        return
    openings = [*part.mating.openings, *part.mating.beside(hole.neighbours)]
    mouths = [opening for opening in openings if not opening.level]
    try:
        require_apart([mouth.outline for mouth in mouths], mouths[0].chamfer, "neighbours")
    except SettingError as error:
        yield error.problem
        return
    rivals = sorted(rivals_of(part, hole.neighbours), key=lambda rival: rival.doubt)
    for rival in rivals:
        allowed = rival.doubt - task.tool.grip_error
        if hole.uncertainty.lateral > allowed and not (has_locator and rival.looks_different):
            x, y = 1e3 * rival.offset
            mends = [f"lower hole.uncertainty.lateral_mm to {math.floor(1e4 * allowed) / 10:g}"]
            if allowed < 0:
                mends = ["lower tool.grip_error_mm and hole.uncertainty.lateral_mm"]
            if rival.looks_different:
                mends.append("add a camera, which can tell them apart")
            yield (
                f"the part also goes in at ({x:.1f}, {y:.1f}) mm, which the stated uncertainty "
                f"cannot tell from its own place; {', or '.join(mends)}"
            )
            return
