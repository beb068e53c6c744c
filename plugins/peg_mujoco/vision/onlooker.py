"""The view from outside that films and the viewer's window show."""

import copy
import math

import mujoco
import numpy as np

from peg_mujoco.scene import Scene
from peg_sdk import Pose, cross, norm

_ELEVATION = math.radians(27)
_CLOSEST = 0.33


def for_onlookers(model: mujoco.MjModel) -> mujoco.MjModel:
    """Return a copy with the smooth curves and shadows that the wrist camera cannot afford."""
    model = copy.copy(model)
    quality = model.vis.quality
    quality.numslices, quality.numstacks, quality.numquads, quality.shadowsize = 48, 16, 32, 2048
    model.vis.map.shadowclip, model.light_castshadow[0] = 0.8, True
    model.light_pos[0] -= model.light_dir[0]  # Back, so that the whole arm is in front of it.
    model.vis.headlight.diffuse += 0.25
    return model


def onlooker_in_base(scene: Scene, data: mujoco.MjData) -> Pose:
    """Return an optical frame that keeps peg and hole in view, and closes in as they meet."""
    hole, tip = scene.hole_in_base, data.body("peg").xpos
    outward = math.atan2(hole.position[1], hole.position[0])
    # From beyond the hole, so that the arm stands behind it; but never from behind the block.
    headings = outward + np.radians((-50, 50, -130, 130))
    level = np.column_stack((np.cos(headings), np.sin(headings))) * math.cos(_ELEVATION)
    sides = np.insert(level, 2, math.sin(_ELEVATION), axis=1)
    side = sides[np.argmax(sides @ hole.rotation[:, 2] > 0.2)]
    gap = math.hypot(norm(tip - hole.position), 0.02)
    target = (tip + hole.position) / 2 + (0.04 + 0.2 * gap) * hole.rotation[:, 2]
    right = cross(-side, np.array((0.0, 0.0, 1.0))) / math.cos(_ELEVATION)
    axes = np.column_stack((right, cross(-side, right), -side))
    return Pose(target + (_CLOSEST + 2.2 * gap) * side, axes)
