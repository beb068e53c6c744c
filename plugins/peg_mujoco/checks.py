"""What a cell must be like for the twin to build it. Checked at load, without MuJoCo."""

import numpy as np
from attrs import evolve

from peg_mujoco.arms import arm_of
from peg_mujoco.layout import draw_scene
from peg_mujoco.options import WorldOptions
from peg_mujoco.start import require_reach
from peg_sdk import CellSettings, Hole


def check_world(options: WorldOptions, cell: CellSettings) -> None:
    """Raise `InputError` unless the part can be made and held, and the arm reaches its hole."""
    if cell.tool is None or cell.mounts is None:
        return
    anywhere, rng = (0.0,) * len(arm_of(options).radii), np.random.default_rng(0)
    options = evolve(options, gripper=options.gripper or bool(cell.gripper))
    for hole in _farthest_holes(cell):
        scene = draw_scene(evolve(cell.task, hole=hole), cell.mounts, options, rng, anywhere)
        if cell.arm and cell.arm.type == "mujoco":
            require_reach(scene, options.start_joints)


def _farthest_holes(cell: CellSettings) -> list[Hole]:
    """Return the cell's hole, or its pallet's nearest to the arm's base and farthest from it."""
    if cell.pallet is None:
        return [cell.hole]
    places = cell.hole.pose_in_base.apply(np.insert(cell.pallet.offsets, 2, 0, axis=1))
    reaches = np.hypot(*places[:, :2].T)
    ends = int(reaches.argmin()), int(reaches.argmax())
    return [cell.pallet.hole(index, cell.hole, cell.part) for index in ends]
