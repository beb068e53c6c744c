"""Things that lie around the hole. None of them collides, and none stands in the peg's way."""

import math

import mujoco
import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from peg_mujoco.scene import Scene
from peg_mujoco.section import mitred
from peg_mujoco.vision.palette import draw_color
from peg_mujoco.vision.wardrobe import add_shape, yaw_quaternion
from peg_sdk import Array

_GEOM = mujoco.mjtGeom


def add_distractors(table: mujoco.MjsBody, scene: Scene, rng: np.random.Generator) -> None:
    """For the training look: a few boxes, sheets and strips of tape on the table."""
    for number in range(rng.integers(7)):
        half_height = rng.uniform(0.002, 0.012) if rng.random() < 0.4 else 1e-4 * (number + 1)
        size = (rng.uniform(0.002, 0.025), rng.uniform(0.006, 0.05), half_height)
        _put_on_table(table, scene, _GEOM.mjGEOM_BOX, size, rng)


def add_workshop_clutter(
    table: mujoco.MjsBody, block: mujoco.MjsBody, scene: Scene, rng: np.random.Generator
) -> None:
    """For the shifted look: cans, balls and blocks on the table; bolts and labels on the block."""
    for _ in range(rng.integers(6, 12)):
        kind = (_GEOM.mjGEOM_CYLINDER, _GEOM.mjGEOM_ELLIPSOID, _GEOM.mjGEOM_BOX)[rng.integers(3)]
        radius, half_height = rng.uniform(0.006, 0.03), rng.uniform(0.004, 0.02)
        across = half_height if kind == _GEOM.mjGEOM_CYLINDER else rng.uniform(0.006, 0.03)
        _put_on_table(table, scene, kind, (radius, across, half_height), rng)

    swept = scene.opening.grown(scene.hole_chamfer).radius + 2 * scene.task.hole.uncertainty.lateral
    taken: BaseGeometry = shapely.Point(0, 0).buffer(swept)
    if scene.task.part.has_features:
        taken |= shapely.Point(0, 0).buffer(swept + scene.task.part.mating.radius)
    for hole in scene.other_holes:
        taken |= mitred(shapely.Polygon(hole.points), hole.chamfer)
    free = shapely.box(*scene.block_bounds) - taken
    for x, y in rng.uniform(scene.block_bounds[:2], scene.block_bounds[2:], (10, 2)):
        radius, is_bolt = rng.uniform(0.003, 0.007), rng.random() < 0.6
        footprint = shapely.Point(x, y).buffer(1.2 * radius)
        if free.contains(footprint):
            free -= footprint
            add_shape(
                block,
                type=_GEOM.mjGEOM_CYLINDER if is_bolt else _GEOM.mjGEOM_BOX,
                size=(radius, 0.002, 0) if is_bolt else (radius, 0.6 * radius, 1e-4),
                pos=(x, y, scene.block_top),
                quat=yaw_quaternion(rng.uniform(0, math.pi)),
                rgba=(*draw_color(rng), 1),
            )


def _put_on_table(
    table: mujoco.MjsBody,
    scene: Scene,
    kind: mujoco.mjtGeom,
    size: tuple[float, float, float],
    rng: np.random.Generator,
) -> None:
    """Stand a shape near the block, unless it would touch the block or rise above the opening."""
    hole, reach = scene.hole_in_base, math.hypot(*size[:2])
    position: Array = np.append(hole.position[:2] + rng.uniform(-0.2, 0.2, 2), size[2])
    x, y, height = hole.inverse().apply(position + np.array((0, 0, scene.table_height + size[2])))
    if height < 0 and shapely.box(*scene.block_bounds).distance(shapely.Point(x, y)) > reach:
        quaternion = yaw_quaternion(rng.uniform(0, math.pi))
        color = (*draw_color(rng), 1)
        add_shape(table, type=kind, size=size, pos=position, quat=quaternion, rgba=color)
