"""What must hold between a pallet, its feeder and the rest of the cell."""

from collections.abc import Iterator

import numpy as np
from attrs import evolve

from peg_sdk.cell.mating_checks import mating_faults
from peg_sdk.errors import SettingError
from peg_sdk.geometry.pose import Pose
from peg_sdk.settings.cell import CellSettings
from peg_sdk.settings.pallet import Pallet

_OUTSIDE = "is outside safety.workspace_mm"


def pallet_faults(settings: CellSettings) -> Iterator[tuple[str, str]]:
    """Yield a dotted key and the problem, wherever a job could not be finished."""
    feeder, pallet, safety = settings.feeder, settings.pallet, settings.safety
    if feeder:
        above = feeder.pose_in_base @ Pose((0, 0, feeder.approach_height))
        if not (safety.holds(feeder.pose_in_base.position) and safety.holds(above.position)):
            yield "feeder.position_mm", f"it, or the approach height over it, {_OUTSIDE}"
    if pallet is None:
        return
    if feeder is None:
        yield "feeder", "is missing, and the pallet needs one; state where the parts wait"
    if settings.hole.neighbours:
        yield "hole.neighbours", "a pallet's holes are one another's neighbours; remove these"
    if not safety.holds(np.array(pallet.reject)):
        yield "pallet.reject_mm", _OUTSIDE
    for index, offset in enumerate(pallet.offsets):
        ends = np.array(
            [(*offset, z) for z in (settings.hole.approach_height, -settings.part.depth)]
        )
        if not all(map(safety.holds, settings.hole.pose_in_base.apply(ends))):
            yield "pallet", f"hole {index + 1}, or the approach height over it, {_OUTSIDE}"
            return
    if settings.tool and (problem := next(_hole_problems(settings, pallet), None)):
        yield "pallet", problem


def _hole_problems(settings: CellSettings, pallet: Pallet) -> Iterator[str]:
    """The worst holes are the farthest, and the one that is least sure for its spacing."""
    levers = np.hypot(*pallet.offsets.T)
    room = pallet.spacings / 2 - levers * settings.hole.uncertainty.yaw
    for index in dict.fromkeys((int(room.argmin()), int(levers.argmax()))):
        prefix = f"at hole {index + 1}, where the pallet's yaw and tilt add to the uncertainty,"
        try:
            task = evolve(settings.task, hole=pallet.hole(index, settings.hole, settings.part))
        except SettingError as error:
            yield f"{prefix} {error}; lower hole.uncertainty"
            return
        for _, problem in mating_faults(task, has_locator=bool(settings.locator)):
            yield f"{prefix} {problem}"
        if not settings.locator and (too_shallow := task.why_too_shallow()):
            yield f"{prefix} {too_shallow}"
