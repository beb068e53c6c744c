"""Take the hole's pose from where the peg is."""

from attrs import evolve

from peg_sdk.cell.cell import Cell
from peg_sdk.errors import DeviceError, InputError
from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import norm, vector_from_rotation
from peg_sdk.settings.task import Hole
from peg_sdk.skill.steps.tare import STEADY_POSITION

_WATCH_S = 0.2
_STEADY_ANGLE = 0.001


def hole_at_tip(cell: Cell, depth: float = 0.0) -> Hole:
    """Return the cell's hole, moved to the peg. Nothing moves.

    Args:
        cell: Open, with the peg lined up with the hole.
        depth: How far the peg's end is below the opening, in metres.

    Raises:
        InputError: The cell has no tool, or the depth is more than the hole has.
        DeviceError: The arm is moving, or its pose is stale.
    """
    task, clock = cell.settings.task, cell.clock
    if not -0.3 <= depth <= task.part.depth + 1e-9:
        raise InputError(
            f"a depth of {1e3 * depth:g} mm is outside -300 mm to the hole's "
            f"{1e3 * task.part.depth:g} mm"
        )
    before = cell.arm.read().flange_in_base @ task.tool.tip_in_flange
    clock.sleep_until(clock.now() + _WATCH_S)
    state = cell.arm.read()
    if not abs(age_s := clock.now() - state.time_s) < _WATCH_S:
        raise DeviceError("arm", f"its pose is {1e3 * age_s:.0f} ms old; check its connection")
    tip = state.flange_in_base @ task.tool.tip_in_flange
    moved = before.inverse() @ tip
    turned = norm(vector_from_rotation(moved.rotation))
    if not (norm(moved.position) < STEADY_POSITION and turned < _STEADY_ANGLE):
        raise DeviceError("arm", "it is moving; let it come to rest, then teach again")
    x, y, z = (tip @ Pose((0, 0, depth))).position.tolist()
    return evolve(task.hole, position=(x, y, z), rpy=tip.rpy)
