"""The peg against the block, the hole's bottom and the table."""

import math
from collections.abc import Sequence
from operator import mul

import numpy as np

from peg_mujoco.contact.detection import LOOKAHEAD_M, Contacts, Detector
from peg_mujoco.contact.rims import Rim
from peg_mujoco.contact.wire import sharp_corners, whole_wire
from peg_mujoco.scene import Scene
from peg_mujoco.section import Section, as_points
from peg_sdk import Array

_MIRROR = np.array((1.0, 1.0, -1.0, 1.0))
"""Turns the tip frame into one that has the peg's material below its end face."""


class Mating:
    """Finds a scene's contacts, in the true hole frame."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        peg, block = Rim(scene.peg_section, scene.peg_chamfer, is_hole=False), _block_rims(scene)
        corners = sharp_corners(block)
        self._peg_on_block = Detector(whole_wire(peg), scene.peg_length, block)
        self._block_on_peg = Detector(corners, scene.block_height, [peg])
        self._corners = as_points(corners.points[:2].T)
        self._radius = scene.task.part.outline.radius
        self._bottom = np.array((0, 0, 1, scene.floor_depth))
        hole = scene.hole_in_base
        self._table = [*hole.rotation[2].tolist(), float(hole.position[2] - scene.table_height)]

    def is_near(self, tip: Sequence[float], travel: float) -> bool:
        """Return whether a peg whose tip is there may touch anything within `travel` metres."""
        reach = self._radius + travel + LOOKAHEAD_M
        return tip[2] < reach or sum(map(mul, self._table, (*tip, 1))) < reach

    def contacts(self, tips: Array) -> Contacts | None:
        """Return what pushes the peg, given its frame now and after its motion, shape (2, 3, 4)."""
        poses = tips * _MIRROR
        (*_, x), (*_, y), (slope_x, slope_y, _, z) = tips[1].tolist()
        lowest = min(z, tips[0, 2, 3]) - self._radius * math.hypot(slope_x, slope_y) - LOOKAHEAD_M
        floor = self._floor(x, y, lowest)
        if floor is None and lowest > 0:
            return None
        found = self._peg_on_block.find(poses, floor)
        # A leaning peg reaches farther at the height of the block's top than at its tip.
        reach = self._radius + LOOKAHEAD_M + abs(z) * math.hypot(slope_x, slope_y)
        if lowest > 0 or abs(self._corners - complex(x, y)).min() > reach:
            return found
        turned = poses[:, :, :3].transpose(0, 2, 1)
        inverses = np.concatenate((turned, -turned @ poses[:, :, 3:]), axis=2)
        if (reverse := self._block_on_peg.find(inverses)) is None:
            return found
        points, normals = reverse.points @ turned[0] + poses[0, :, 3], -reverse.normals @ turned[0]
        reverse = Contacts(points, normals, reverse.gaps)
        if found is None:
            return reverse
        return Contacts(*map(np.concatenate, zip(found, reverse, strict=True)))

    def _floor(self, x: float, y: float, lowest: float) -> Array | None:
        """Return the plane under the peg's end, other than the block's top, if it may be near."""
        scene = self._scene
        x0, y0, x1, y1 = scene.block_bounds
        if not (x0 < x < x1 and y0 < y < y1):
            return np.array(self._table)
        if scene.floor_depth == 0 or lowest > -scene.floor_depth:
            return None
        return self._bottom if scene.floor_depth < scene.block_height else np.array(self._table)


def _block_rims(scene: Scene) -> list[Rim]:
    x0, y0, x1, y1 = scene.block_bounds
    border = Section(as_points(np.array(((x0, y0), (x1, y0), (x1, y1), (x0, y1)))))
    holes = [scene.opening_section] if scene.floor_depth > 0 else []
    if holes and scene.decoy is not None:
        holes.append(holes[0].moved(complex(*(scene.decoy.points[0] - scene.opening.points[0]))))
    return [Rim(border, 0.0, is_hole=False), *(Rim(it, scene.hole_chamfer, True) for it in holes)]
