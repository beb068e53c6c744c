"""Everything in the model that is there to be seen, but for the arm."""

import math
from typing import Any

import mujoco
import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from peg_mujoco.model import CAMERA_HALF_SIZE
from peg_mujoco.scene import Scene
from peg_mujoco.section import mitred
from peg_mujoco.solids import Solid, by_level
from peg_mujoco.vision import meshes
from peg_mujoco.vision.clutter import add_distractors, add_workshop_clutter
from peg_mujoco.vision.lens import CAMERA, FAR, NEAR, PINHOLE
from peg_mujoco.vision.lights import add_lights
from peg_mujoco.vision.palette import draw_color, draw_color_beside, draw_texture
from peg_mujoco.vision.wardrobe import add_mesh, add_paint, add_shape, tiled, yaw_quaternion
from peg_sdk import Array, Image, Pose

PEG = "peg_surface"
HOLE_CHAMFERS = "hole_chamfers"
HOLE_WALLS = "hole_walls"
HOLE_FLOOR = "hole_floor"
DECOY_WALLS = "decoy_walls"

_CASE_GROUP = 4
_GEOM = mujoco.mjtGeom


def dress(spec: mujoco.MjSpec, scene: Scene) -> None:
    """Add the tool, block, table, lights and wrist camera, as `scene.look_seed` draws them.

    `build_model` calls this last, and says what bodies the spec has.
    """
    rng = np.random.default_rng(scene.look_seed)
    block_color = draw_color(rng)
    _add_tool(spec, scene, draw_color_beside(block_color, rng), rng)
    _add_block(spec, scene, block_color, rng)
    # In the last body, so that it is drawn last and its hidden pixels are never shaded.
    table = spec.worldbody.add_body(name="table_top", pos=(0, 0, scene.table_height))
    if scene.look == "shifted":
        add_workshop_clutter(table, spec.body("block"), scene, rng)
    else:
        add_distractors(table, scene, rng)
    _add_table(spec, table, draw_color_beside(block_color, rng), rng)
    add_lights(spec, scene.hole_in_base, rng)
    if scene.camera_in_flange is not None:
        _add_camera(spec.body("flange"), scene.camera_in_flange)
    spec.visual.map.znear, spec.visual.map.zfar = NEAR, FAR
    quality = spec.visual.quality
    quality.numslices, quality.numstacks, quality.numquads = 20, 4, 1


def holder_ends(scene: Scene) -> Array:
    """Return the ends of the holder's axis in the flange frame, shape (2, 3)."""
    return np.array((scene.peg_in_flange.apply(np.array((0, 0, scene.peg_length))), (0, 0, 0)))


def _add_tool(spec: mujoco.MjSpec, scene: Scene, color: Array, rng: np.random.Generator) -> None:
    add_paint(spec, "peg", color, draw_texture(0.5 * rng.random() ** 2, rng), rng.random() ** 2)
    if scene.hub:
        peg = meshes.hub(scene.hub.points, scene.openings[0], scene.peg_length)
    else:
        peg = meshes.stepped(scene.pegs, scene.peg_length)
    add_mesh(spec, spec.body("peg"), PEG, tiled(peg, rng.uniform(0.03, 0.12), rng), "peg")
    for index in range(len(scene.standing)):
        body = spec.body(f"standing{index}")
        add_shape(body, type=_GEOM.mjGEOM_MESH, meshname=PEG, material="peg")
    add_paint(spec, "holder", draw_color(rng), gloss=rng.random())
    tool = spec.body("tool")
    if scene.gripper is None:
        holder: dict[str, Any] = {
            "fromto": holder_ends(scene).ravel(),
            "size": (scene.holder_radius, 0, 0),
        }
        add_shape(tool, type=_GEOM.mjGEOM_CYLINDER, material="holder", **holder)
        return
    add_paint(spec, "fingers", draw_color_beside(color, rng), gloss=rng.random())
    for box, paint in zip(scene.gripper.boxes, ("fingers", "fingers", "holder"), strict=True):
        pose = box.pose_in_flange
        placed: dict[str, Any] = {"pos": pose.position, "xyaxes": pose.rotation.T[:2].ravel()}
        add_shape(tool, type=_GEOM.mjGEOM_BOX, size=box.half_size, material=paint, **placed)


def _add_block(spec: mujoco.MjSpec, scene: Scene, color: Array, rng: np.random.Generator) -> None:
    block, depth = spec.body("block"), scene.floor_depth
    add_paint(spec, "block", color, draw_texture(0.6 * rng.random() ** 1.5, rng))
    tile = rng.uniform(0.05, 0.2)
    has_holes = depth > 0 and not scene.hub
    levels = by_level([*scene.openings, *scene.other_holes]) if has_holes else {0.0: []}
    border = np.array(shapely.box(*scene.block_bounds).exterior.coords[:-1])
    above: BaseGeometry = shapely.Polygon(border)
    faces, slopes = [], []
    for level, holes in levels.items():
        throats, mouths = _throats_and_mouths(holes)
        faces.append(meshes.face(above - mouths, scene.block_top - level))
        if chamfer := max((hole.chamfer for hole in holes), default=0.0):
            slopes.append(meshes.slope(mouths, throats, -level, -level - chamfer, up=True))
        above = throats
    if scene.block_top:
        faces.append(meshes.hanging(meshes.stepped(scene.pegs, scene.block_height)))
    add_mesh(spec, block, "block_top", tiled(meshes.join(*faces), tile, rng), "block")
    sides = meshes.walls(border, -scene.block_height, scene.block_top)
    add_mesh(spec, block, "block_sides", tiled(sides, tile, rng), "block")
    if not has_holes:
        return

    if slopes:
        # A chamfer has the block's own finish, or is freshly cut, or has gathered dirt.
        add_paint(spec, "cut", np.minimum(color * rng.uniform(0.6, 1.2), 1), gloss=rng.random())
        cut = tiled(meshes.join(*slopes), tile, rng)
        add_mesh(spec, block, HOLE_CHAMFERS, cut, "block" if rng.random() < 0.5 else "cut")

    # OpenGL does not dim the light that reaches into a hole, so that is painted on.
    at_rim = rng.uniform(0.45, 0.95)
    at_floor = at_rim * rng.uniform(0.3, 0.9)
    add_paint(spec, "hole", color * at_rim, _fading(at_floor / at_rim))
    for name, holes in (HOLE_WALLS, scene.openings), (DECOY_WALLS, scene.other_holes):
        if holes:
            add_mesh(spec, block, name, _inside(holes, depth), "hole")
    if depth < scene.block_height:
        floor_color = draw_color(rng) if scene.obstruction else color
        add_paint(spec, "floor", floor_color * at_floor * rng.uniform(0.5, 1.0))
        floor = meshes.face(mouths.buffer(0.001, join_style="bevel"), -depth)
        add_mesh(spec, block, HOLE_FLOOR, floor, "floor")


def _throats_and_mouths(holes: list[Solid]) -> tuple[BaseGeometry, BaseGeometry]:
    """Return the area of some holes under their chamfers, and over them."""
    throats = shapely.MultiPolygon([shapely.Polygon(hole.points) for hole in holes])
    if len(chamfers := {hole.chamfer for hole in holes}) > 1:
        each = zip(throats.geoms, holes, strict=True)
        return throats, shapely.union_all([mitred(throat, hole.chamfer) for throat, hole in each])
    return throats, throats.buffer(max(chamfers, default=0), join_style="mitre", mitre_limit=1e3)


def _inside(holes: list[Solid], depth: float) -> meshes.Mesh:
    """Return the holes' walls. A counterbore's run on behind those of the hole within it."""
    walls = []
    for points, _, chamfer, level in holes:
        walls.append(meshes.walls(points[::-1], -max(depth, level + 2 * chamfer), -level - chamfer))
    inside = meshes.join(*walls)
    return inside._replace(flat=0.1 - 0.8 * inside.corners[:, (2, 2)] / depth)


def _fading(end: float) -> Image:
    """Return a texture that darkens from white to `end` down its rows."""
    return np.linspace(np.full((4, 3), 255), 255 * end, 16).astype(np.uint8)


def _add_table(
    spec: mujoco.MjSpec, table: mujoco.MjsBody, color: Array, rng: np.random.Generator
) -> None:
    paint = add_paint(spec, "table", color, draw_texture(0.9 * rng.random(), rng))
    half_width = FAR / 2
    paint.texrepeat = np.full(2, half_width / rng.uniform(0.06, 0.3))
    add_shape(
        table,
        type=_GEOM.mjGEOM_PLANE,
        size=(half_width, half_width, 1),
        quat=yaw_quaternion(rng.uniform(0, math.tau)),
        material="table",
    )


def _add_camera(flange: mujoco.MjsBody, camera_in_flange: Pose) -> None:
    lens, (right, down, forward) = PINHOLE, camera_in_flange.rotation.T
    size = np.array((lens.width, lens.height))
    axes = (*right, *-down)
    flange.add_camera(
        name=CAMERA,
        pos=camera_in_flange.position,
        xyaxes=axes,
        resolution=size,
        sensor_size=size * 1e-5,
        focal_pixel=(lens.fx, lens.fy),
        principal_pixel=(size - 1) / 2 - (lens.cx, lens.cy),
    )
    center = camera_in_flange.position - CAMERA_HALF_SIZE[2] * forward
    case: dict[str, Any] = {"group": _CASE_GROUP, "rgba": (0.7, 0.72, 0.75, 1)}
    add_shape(flange, type=_GEOM.mjGEOM_BOX, size=CAMERA_HALF_SIZE, pos=center, xyaxes=axes, **case)
    add_shape(
        flange, type=_GEOM.mjGEOM_CAPSULE, size=(0.006, 0, 0), fromto=(0, 0, 0, *center), **case
    )
