"""Draw a scene from a seed."""

import itertools
import math

import numpy as np
import shapely
from attrs import evolve

from peg_mujoco.arms import arm_of
from peg_mujoco.gripper import FINGER_LENGTH, GRIPPED_LENGTH, back_level, draw_gripper
from peg_mujoco.options import WorldOptions
from peg_mujoco.resistance_options import ResistanceOptions
from peg_mujoco.scene import Scene
from peg_mujoco.section import mitred
from peg_mujoco.start import draw_start, jog_to
from peg_sdk import (
    Array,
    CameraMount,
    InputError,
    Joints,
    Mounts,
    Outline,
    Part,
    Pose,
    Task,
    Tool,
    norm,
    rotation_from_vector,
)

MIN_FLOOR = 0.005
"""The least material under a hole's bottom."""
RELIEF = 0.002
"""How far a hole, or a shaft, runs on past a tip that something else stops."""
_STIFFEST_TURN = 800.0
"""Of a tool on springs, in N·m/rad, unless the cell states less. The softest is half of it."""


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
        InputError: The part cannot be made or held, or the arm cannot reach the hole.
    """
    options, part = world_options, task.part
    hole_rng, block_rng, tool_rng, camera_rng, start_rng = rng.spawn(5)
    hole_in_base = task.hole.pose_in_base @ draw_hole_error(task, options, hole_rng)
    fixed = options.made_for or part
    male, female = (fixed, part) if part.hub else (part, fixed)
    if options.clearance is None and female.fit:
        drawn = hole_rng.uniform(female.clearance, female.max_clearance)
        options = evolve(options, clearance=drawn)
    opening = _true_opening(female, options)
    depth = _stated_depth(fixed) if options.hole_depth is None else options.hole_depth
    through = fixed.through and options.hole_depth is None and not part.hub

    margins = max(0.015, task.hole.uncertainty.lateral + 0.005) + block_rng.uniform(0, 0.045, 4)
    thickness = depth + block_rng.uniform(MIN_FLOOR, 0.03)
    friction, look_seed = block_rng.uniform(0.2, 0.5), int(block_rng.integers(2**31))
    decoy, openings = None, opening.points
    if part.has_features or fixed.has_features or task.hole.neighbours:
        openings = _all_corners(task, fixed)
    elif options.look == "shifted":
        decoy = _draw_decoy(task, hole_in_base, opening, block_rng)
        openings = np.vstack((openings, decoy.points))
    low = np.append(openings.min(axis=0) - margins[:2], -thickness)
    high = np.append(openings.max(axis=0) + margins[2:], 0.0)
    lowest_bottom = hole_in_base.apply(np.array((0, 0, -max(depth, part.target_depth))))[2]
    table_height = min(0.0, float(lowest_bottom) - MIN_FLOOR, task.hole.position[2] - MIN_FLOOR)
    _stand_on_table(low, high, hole_in_base, table_height)

    skew_rng, gripper_rng = tool_rng.spawn(2)
    drawn_offset = _draw_peg_offset(task.tool, tool_rng)
    peg_offset = np.array(options.peg_offset or drawn_offset, dtype=float)
    skew = (
        *in_disc(task.tool.grip_angle, skew_rng),
        task.tool.grip_angle * skew_rng.uniform(-1, 1),
    )
    gripper, peg_length = None, max(0.05, max(part.target_depth, back_level(part)) + 0.02)
    if options.gripper:
        gripper = draw_gripper(task, peg_offset, options, gripper_rng)
        peg_length = part.hub.length if part.hub else gripper.bare_length + GRIPPED_LENGTH
    stiffness = tool_rng.uniform(*task.tool.stiffness)
    stiffest_turn = min(_STIFFEST_TURN, task.tool.rotational_stiffness)
    scene = Scene(
        arm=arm_of(options),
        task=task,
        mounts=mounts,
        fixed_part=fixed,
        hole_in_base=hole_in_base,
        opening=opening,
        clearance=female.clearance if options.clearance is None else options.clearance,
        hole_chamfer=female.hole_chamfer if options.hole_chamfer is None else options.hole_chamfer,
        hole_depth=float(-low[2]) if through else depth,
        obstruction=options.obstruction,
        resistance=_draw_resistance(part, options, block_rng),
        block_bounds=(float(low[0]), float(low[1]), float(high[0]), float(high[1])),
        block_height=float(-low[2]),
        table_height=table_height,
        peg_offset=peg_offset,
        peg_skew=np.array(options.peg_skew or skew, dtype=float),
        peg_chamfer=male.chamfer if options.chamfer is None else options.chamfer,
        peg_length=peg_length,
        gripper=gripper,
        camera_in_flange=_draw_camera(mounts.camera, camera_rng) if mounts.camera else None,
        stiffness=options.stiffness or stiffness,
        turn_stiffness=tool_rng.uniform(stiffest_turn / 2, stiffest_turn),
        joint_stiffness=options.joint_stiffness,
        link_mass=options.link_mass,
        friction=options.friction or friction,
        look=options.look,
        look_seed=look_seed,
        decoy=decoy,
        start_joints=arm_at or options.start_joints or (),
    )
    _require_sound_peg(scene)
    if scene.start_joints:
        return scene
    if options.start_tip:
        return evolve(scene, start_joints=jog_to(scene, Pose(options.start_tip)))
    return evolve(scene, start_joints=draw_start(scene, options.start_in_view, start_rng))


def _require_sound_peg(scene: Scene) -> None:
    task, gripper = scene.task, scene.gripper
    depth, to_flange = task.part.target_depth, norm(task.tool.tip_in_flange.position)
    longest = to_flange - FINGER_LENGTH
    if gripper and gripper.bare_length <= depth and not task.part.hub:
        raise InputError(
            f"the fingers leave {1e3 * gripper.bare_length:g} mm of the peg bare, and it has to go "
            f"{1e3 * depth:g} mm deep; raise world.bare_length_mm or lower part.depth_mm"
        )
    if gripper and depth >= longest:
        raise InputError(
            f"the peg has to go {1e3 * depth:g} mm deep, but at most {1e3 * longest:.0f} mm of it "
            f"can be bare with its end {1e3 * to_flange:.0f} mm from the flange; lower "
            "part.depth_mm or lengthen tool.tip_mm"
        )
    if scene.peg_chamfer and not scene.male.peg_outline.survives_inset(scene.peg_chamfer):
        raise InputError(
            f"a chamfer of {1e3 * scene.peg_chamfer:g} mm leaves the peg no end face; lower "
            "world.chamfer_mm"
        )


def in_disc(radius: float, rng: np.random.Generator) -> Array:
    """Draw a point uniformly."""
    distance, angle = radius * math.sqrt(rng.random()), rng.uniform(0, math.tau)
    return np.array((distance * math.cos(angle), distance * math.sin(angle)))


def _draw_peg_offset(tool: Tool, rng: np.random.Generator) -> tuple[float, ...]:
    """Draw within a ball, or within a cylinder if the tool states an axial error of its own."""
    lateral, axial = in_disc(tool.grip_error, rng), tool.grip_axial_error
    if axial is None:
        axial = math.sqrt(tool.grip_error**2 - lateral @ lateral)
    return (*lateral, axial * rng.uniform(-1, 1))


def draw_hole_error(task: Task, options: WorldOptions, rng: np.random.Generator) -> Pose:
    """Return the true hole frame in the believed one."""
    bound = task.hole.uncertainty
    offset = (*in_disc(bound.lateral, rng), bound.height * rng.uniform(-1, 1))
    yaw, tilt = bound.yaw * rng.uniform(-1, 1), in_disc(bound.tilt, rng)
    tilted = rotation_from_vector(np.array((*(options.hole_tilt or tilt), 0.0)))
    turned = Pose.from_rpy((0, 0, 0), (0, 0, yaw if options.hole_yaw is None else options.hole_yaw))
    return Pose(options.hole_offset or offset, tilted) @ turned


def _draw_resistance(
    part: Part, options: WorldOptions, rng: np.random.Generator
) -> ResistanceOptions | None:
    if options.resistance:
        return options.resistance.drawn(rng.spawn(1)[0])
    return ResistanceOptions.expected_by(part.seating) if part.seating else None


def _stated_depth(part: Part) -> float:
    """Return the hole's depth, or the shaft's height."""
    has_relief = part.mating.seats_on_shoulder or (part.hub and part.through)
    return part.depth + RELIEF if has_relief else part.depth


def _all_corners(task: Task, fixed: Part) -> Array:
    """Return those of all that the block's top must hold or carry, in the hole frame."""
    mating = fixed.mating
    others = mating.beside(task.hole.neighbours)
    reach = task.part.mating.radius * np.array(((-1, -1), (1, 1)))
    return np.vstack([reach, *(prism.outline.points for prism in (*mating.openings, *others))])


def _true_opening(part: Part, options: WorldOptions) -> Outline:
    if options.clearance is None:
        return part.hole_outline
    peg, gap = part.peg_outline, options.clearance / 2
    if part.has_own_hole:
        peg, gap = part.hole_outline, gap - part.clearance / 2
    left = mitred(shapely.Polygon(peg.points), gap)
    if not isinstance(left, shapely.Polygon) or left.is_empty:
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
