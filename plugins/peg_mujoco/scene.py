"""The true layout of one insertion, drawn from a seed. The world frame is the arm's base frame."""

import itertools
import math
from typing import Literal

import numpy as np
import shapely
from attrs import evolve, frozen

from peg_mujoco.options import WorldOptions
from peg_mujoco.start import draw_start, jog_to
from peg_sdk import (
    Array,
    CameraMount,
    InputError,
    Joints,
    Mounts,
    Outline,
    Pose,
    Task,
    rotation_from_vector,
)

MIN_FLOOR = 0.005
"""The least material under a hole's bottom."""


@frozen(kw_only=True, eq=False)
class Scene:
    """What is really there, in SI units.

    Attributes:
        task: What the skill is told.
        mounts: Where the skill is told that the sensors are.
        hole_in_base: The true hole frame; its origin is on the block's top face.
        opening: The true cross-section, in that frame.
        hole_depth: To the true bottom; 0 is no hole, and `block_height` a through hole.
        obstruction: The thickness of what lies on that bottom.
        block_bounds: The block's xmin, ymin, xmax and ymax in the hole frame.
        block_height: The block spans z from minus this to 0 in the hole frame.
        table_height: The table's top; 0 unless the hole lies too low for that.
        peg_offset: The true tip in the nominal tip frame, shape (3,).
        peg_length: From the tip to the holder.
        camera_in_flange: The true optical frame, if the mounts have a camera.
        stiffness: Of the tip, in N/m in every direction.
        turn_stiffness: About the tip, in N·m/rad.
        friction: Between peg and block.
        look: Which family of appearances.
        look_seed: Draws the appearance within that family.
        decoy: A second hole as deep as the first, in the hole frame; only in the shifted look.
        start_joints: The arm's joints when the scene is staged.
    """

    task: Task
    mounts: Mounts
    hole_in_base: Pose
    opening: Outline
    hole_depth: float
    obstruction: float
    block_bounds: tuple[float, float, float, float]
    block_height: float
    table_height: float
    peg_offset: Array
    peg_length: float
    camera_in_flange: Pose | None
    stiffness: float
    turn_stiffness: float
    friction: float
    look: Literal["training", "shifted"]
    look_seed: int
    decoy: Outline | None
    start_joints: Joints

    @property
    def floor_depth(self) -> float:
        """How deep a peg can go: to the bottom, or to what lies on it."""
        return max(0.0, self.hole_depth - self.obstruction)

    @property
    def peg_in_flange(self) -> Pose:
        """The true tip frame of an unloaded tool."""
        return self.task.tool.tip_in_flange @ Pose(self.peg_offset)

    @property
    def holder_radius(self) -> float:
        """Of the round holder that runs from the peg's back to the flange."""
        return min(0.012, 0.45 * self.task.part.outline.radius)


def draw_scene(
    task: Task,
    mounts: Mounts,
    world_options: WorldOptions,
    rng: np.random.Generator,
    arm_at: Joints = (),
) -> Scene:
    """Draw whatever the options leave open. Setting one option changes no other draw.

    Given `arm_at`, the joints of an arm that is already somewhere, no start is drawn.

    Raises:
        InputError: The options leave no opening, or the arm cannot reach the hole.
    """
    options, part = world_options, task.part
    hole_rng, block_rng, tool_rng, camera_rng, start_rng = rng.spawn(5)
    hole_in_base = task.hole.pose_in_base @ _draw_hole_error(task, options, hole_rng)
    opening = _true_opening(task, options)
    depth = part.depth if options.hole_depth is None else options.hole_depth
    through = part.through and options.hole_depth is None

    margins = max(0.015, task.hole.uncertainty.lateral + 0.005) + block_rng.uniform(0, 0.045, 4)
    thickness = depth + block_rng.uniform(MIN_FLOOR, 0.03)
    friction, look_seed = block_rng.uniform(0.2, 0.5), int(block_rng.integers(2**31))
    decoy, openings = None, opening.points
    if options.look == "shifted":
        decoy = _draw_decoy(task, hole_in_base, opening, block_rng)
        openings = np.vstack((openings, decoy.points))
    low = np.append(openings.min(axis=0) - margins[:2], -thickness)
    high = np.append(openings.max(axis=0) + margins[2:], 0.0)
    lowest_bottom = hole_in_base.apply(np.array((0, 0, -max(depth, part.target_depth))))[2]
    table_height = min(0.0, float(lowest_bottom) - MIN_FLOOR, task.hole.position[2] - MIN_FLOOR)
    _stand_on_table(low, high, hole_in_base, table_height)

    lateral = _in_disc(task.tool.grip_error, tool_rng)
    axial = math.sqrt(task.tool.grip_error**2 - lateral @ lateral) * tool_rng.uniform(-1, 1)
    stiffness = tool_rng.uniform(*task.tool.stiffness)
    scene = Scene(
        task=task,
        mounts=mounts,
        hole_in_base=hole_in_base,
        opening=opening,
        hole_depth=float(-low[2]) if through else depth,
        obstruction=options.obstruction,
        block_bounds=(float(low[0]), float(low[1]), float(high[0]), float(high[1])),
        block_height=float(-low[2]),
        table_height=table_height,
        peg_offset=np.array(options.peg_offset or (*lateral, axial), dtype=float),
        peg_length=max(0.05, part.target_depth + 0.02),
        camera_in_flange=_draw_camera(mounts.camera, camera_rng) if mounts.camera else None,
        stiffness=options.stiffness or stiffness,
        turn_stiffness=tool_rng.uniform(400, 800),
        friction=options.friction or friction,
        look=options.look,
        look_seed=look_seed,
        decoy=decoy,
        start_joints=arm_at or options.start_joints or (),
    )
    if scene.start_joints:
        return scene
    if options.start_tip:
        return evolve(scene, start_joints=jog_to(scene, Pose(options.start_tip)))
    return evolve(scene, start_joints=draw_start(scene, options.start_in_view, start_rng))


def _in_disc(radius: float, rng: np.random.Generator) -> Array:
    distance, angle = radius * math.sqrt(rng.random()), rng.uniform(0, math.tau)
    return np.array((distance * math.cos(angle), distance * math.sin(angle)))


def _draw_hole_error(task: Task, options: WorldOptions, rng: np.random.Generator) -> Pose:
    """Return the true hole frame in the believed one."""
    bound = task.hole.uncertainty
    offset = (*_in_disc(bound.lateral, rng), bound.height * rng.uniform(-1, 1))
    yaw, tilt = bound.yaw * rng.uniform(-1, 1), _in_disc(bound.tilt, rng)
    tilted = rotation_from_vector(np.array((*(options.hole_tilt or tilt), 0.0)))
    turned = Pose.from_rpy((0, 0, 0), (0, 0, yaw if options.hole_yaw is None else options.hole_yaw))
    return Pose(options.hole_offset or offset, tilted) @ turned


def _true_opening(task: Task, options: WorldOptions) -> Outline:
    if options.clearance is None:
        return task.part.opening
    peg, gap = task.part.outline, options.clearance / 2
    left = shapely.Polygon(peg.points).buffer(gap, join_style="mitre", mitre_limit=1e3)
    if left.is_empty or left.geom_type != "Polygon":
        raise InputError(
            f"world.clearance_mm: {1e3 * options.clearance:g} closes part of the hole; "
            "raise it, or set world.hole_depth_mm to 0 for no hole at all"
        )
    return peg.grown(gap)


def _draw_decoy(task: Task, hole: Pose, opening: Outline, rng: np.random.Generator) -> Outline:
    """Return a copy of the opening that no peg within the stated uncertainty can overlap."""
    believed = hole.inverse().apply(task.hole.pose_in_base.position)[:2]
    lateral = max(task.hole.uncertainty.lateral, math.hypot(*believed))
    distance = lateral + 2 * opening.radius + rng.uniform(0.003, 0.015)
    angle = rng.uniform(0, math.tau)
    center = believed + distance * np.array((math.cos(angle), math.sin(angle)))
    return Outline(opening.points + center, is_round=opening.is_round)


def _stand_on_table(low: Array, high: Array, hole: Pose, table_height: float) -> None:
    """Move the block's lowest face, in place, until all of it is at or under the table's top."""
    up = hole.rotation[2]
    axis = int(np.argmax((abs(up[0]), abs(up[1]), up[2])))
    if max(abs(up[0]), abs(up[1]), up[2]) < 0.5:
        return  # The hole opens downward, so its block hangs from something else.
    side = low if up[axis] > 0 else high
    corners = np.array(list(itertools.product(*zip(low, high, strict=True))))
    gap = hole.apply(corners[corners[:, axis] == side[axis]])[:, 2].max() - table_height
    if gap > 0 or axis == 2:
        side[axis] -= gap / up[axis]


def _draw_camera(mount: CameraMount, rng: np.random.Generator) -> Pose:
    shift = mount.position_error * rng.uniform(-1, 1, 3)
    turn = rotation_from_vector(mount.angle_error * rng.uniform(-1, 1, 3))
    return Pose(mount.pose_in_flange.position + shift, mount.pose_in_flange.rotation @ turn)
