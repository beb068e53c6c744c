"""What a cell must be able to do to seat a part by force."""

import math
from collections.abc import Iterator

from peg_sdk.settings.safety import Safety
from peg_sdk.settings.task import Task

GRIP_MARGIN = 0.9
"""The share of what the grip holds that a push or pull may take: a hold overshoots a little."""


def seating_faults(task: Task, safety: Safety, force_margin: float) -> Iterator[tuple[str, str]]:
    """Yield each key whose limit the part's seating would pass, with the value that it needs."""
    seating, tool = task.part.seating, task.tool
    if seating is None:
        return
    force, key = max((seating.force, "force_n"), (seating.pull or 0.0, "pull_n"))
    asked = f"part.seating.{key}, {force:g} N,"
    if force > force_margin * safety.max_force:
        yield (
            "safety.max_force_n",
            f"{asked} is over {force_margin:.0%} of this; raise it to "
            f"{math.ceil(force / force_margin)}, or lower that",
        )
    if (torque := force * task.part.mating.seat_radius) > force_margin * safety.max_torque:
        yield (
            "safety.max_torque_nm",
            f"{asked} makes {torque:.2g} N·m on the part's edge; raise this to "
            f"{math.ceil(10 * torque / force_margin) / 10:g}, or lower that",
        )
    if tool.grip_force and force > GRIP_MARGIN * tool.grip_force:
        yield (
            "tool.grip_force_n",
            f"{asked} could slide the part in the grip; grip it to hold "
            f"{math.ceil(force / GRIP_MARGIN)} N, or lower that",
        )
    for window in seating.windows:
        # As the part jumps ahead, the push falls only as fast as the tool unbends.
        needed = (window.click or 0.0) / (window.depth[1] - window.depth[0])
        if needed > tool.stiffness[0]:
            yield (
                "tool.stiffness_n_mm",
                f"a tool this soft cannot feel a click of {window.click:g} N within {window}; that "
                f"takes {needed / 1e3:.3g} N/mm; stiffen it, widen the window or lower click_n",
            )
