"""What a cell must be like for the twin to build it. Checked at load, without MuJoCo."""

import numpy as np

from peg_mujoco.arms import arm_of
from peg_mujoco.layout import draw_scene
from peg_mujoco.options import WorldOptions
from peg_mujoco.start import require_reach
from peg_sdk import CellSettings


def check_world(options: WorldOptions, cell: CellSettings) -> None:
    """Raise `InputError` unless the part can be made and held, and the arm reaches its hole."""
    if cell.tool is None or cell.mounts is None:
        return
    anywhere = (0.0,) * len(arm_of(options).radii)
    scene = draw_scene(cell.task, cell.mounts, options, np.random.default_rng(0), anywhere)
    if cell.arm and cell.arm.type == "mujoco":
        require_reach(scene, options.start_joints)
