"""Where the arm starts: far from the hole, with a clear straight path to it."""

import itertools
import math
from typing import TYPE_CHECKING

import numpy as np

from peg_mujoco.ec66 import KINEMATICS, LINK_RADII, link_ends
from peg_sdk import InputError, Joints, Pose, UnreachableError, norm

if TYPE_CHECKING:
    from peg_mujoco.scene import Scene

DISTANCES = (0.2, 0.4)
MIN_HEIGHT = 0.1
MAX_YAW = math.radians(20)
HALF_VIEW = (320 / 381.87, 240 / 381.37)
"""Tangents of half the D455's colour field of view at 640 x 480, across and down."""

_DRAWS = 1000
_PATH_POINTS = 8


def hole_in_view(scene: "Scene", joints: Joints) -> bool:
    """Return whether the opening's centroid lies within the camera's field of view."""
    if scene.camera_in_flange is None:
        return False
    camera = KINEMATICS.forward(joints) @ scene.camera_in_flange
    x, y, z = camera.inverse().apply(scene.hole_in_base.position).tolist()
    return bool(abs(x) < HALF_VIEW[0] * z and abs(y) < HALF_VIEW[1] * z)


def draw_start(scene: "Scene", in_view: bool | None, rng: np.random.Generator) -> Joints:
    """Draw joints that put the tip 200 to 400 mm from the opening and 100 mm or more out of it.

    Raises:
        InputError: The arm cannot reach the hole, or no start is as `in_view` asks.
    """
    believed = scene.task.hole.pose_in_base
    above = believed @ Pose((0, 0, scene.task.hole.approach_height))
    at_hole = _joints_above_hole(scene, above)
    if in_view and scene.camera_in_flange is None:
        raise InputError("world.start_in_view needs a camera's place in mounts.camera")
    true_yaw = (believed.inverse() @ scene.hole_in_base).rpy[2]
    for _ in range(_DRAWS):
        direction = rng.normal(size=3)
        direction[2] = abs(direction[2])
        offset = direction * (rng.uniform(*DISTANCES) / norm(direction))
        yaw = true_yaw + rng.uniform(-MAX_YAW, MAX_YAW)
        if offset[2] < MIN_HEIGHT:
            continue
        start = above.inverse().apply(scene.hole_in_base.apply(offset))
        path = [
            above @ Pose.from_rpy(share * start, (0, 0, share * yaw))
            for share in np.linspace(0, 1, _PATH_POINTS + 1)[1:]
        ]
        joints = _follow(scene, path, at_hole)
        if joints is not None and in_view in (None, hole_in_view(scene, joints)):
            return joints
    wanted = {None: "", True: " with it in view", False: " with it out of view"}[in_view]
    raise InputError(
        f"the simulated arm has no start 200 to 400 mm from the hole{wanted}; check "
        "mounts.camera and hole.position_mm, or state world.start_joints_deg"
    )


def _joints_above_hole(scene: "Scene", above: Pose) -> Joints:
    """Return the first elbow-up posture from which the peg can go all the way in."""
    hole = scene.task.hole
    path = [above, hole.pose_in_base @ Pose((0, 0, -scene.task.part.target_depth))]
    heading, quarter = math.atan2(hole.position[1], hole.position[0]), math.pi / 2
    for wrist in (quarter, -quarter):
        near = (heading, -quarter, quarter, -quarter, wrist, 0.0)
        joints = _follow(scene, path[:1], near)
        if joints is not None and _follow(scene, path[1:], joints, mind_block=False) is not None:
            return joints
    position = ", ".join(f"{1e3 * value:.0f}" for value in hole.position)
    raise InputError(
        f"the simulated EC66 cannot put the peg into a hole at ({position}) mm: it is out of "
        "reach, at a singular pose, or too near the table for the wrist; change hole.position_mm "
        "or hole.rpy_deg (upright holes 300 to 700 mm from the base are in reach)"
    )


def _follow(
    scene: "Scene", tips: list[Pose], joints: Joints, mind_block: bool = True
) -> Joints | None:
    """Return the joints at the last tip pose, or None if the arm cannot pass through them all."""
    flange_in_tip = scene.task.tool.tip_in_flange.inverse()
    for tip in tips:
        try:
            joints = KINEMATICS.inverse(tip @ flange_in_tip, joints)
        except UnreachableError:
            return None
        if not _is_nimble(joints) or not _is_clear(scene, joints, tip, mind_block):
            return None
    return joints


def _is_nimble(joints: Joints) -> bool:
    """Return whether the arm is far enough from limits and singularities to move at full speed."""
    _, q2, q3, q4, q5, q6 = joints
    arm = KINEMATICS
    reach = arm.a2 * math.cos(q2) + arm.a3 * math.cos(q2 + q3) - arm.d5 * math.sin(q2 + q3 + q4)
    return (
        math.radians(20) < q3 < math.radians(152)
        and abs(math.sin(q5)) > 0.15
        and abs(q6) < math.radians(270)
        and reach > 0.15
    )


def _is_clear(scene: "Scene", joints: Joints, tip: Pose, mind_block: bool) -> bool:
    """Return whether the links stay off the table and the block, and the tool off the table."""
    ends = link_ends(joints)
    radii = np.array(LINK_RADII[1:])[:, None] + 0.005
    shares = np.linspace(0, 1, 6)[:, None]
    points = np.array([a + shares * (b - a) for a, b in itertools.pairwise(ends)])
    lowest = points[..., 2] - radii
    if lowest.min() < scene.table_height or tip.position[2] < scene.table_height:
        return False
    if scene.camera_in_flange is not None:
        camera = KINEMATICS.forward(joints).apply(scene.camera_in_flange.position)
        if camera[2] < scene.table_height + 0.03:
            return False
    x0, y0, x1, y1 = scene.block_bounds
    in_hole = scene.hole_in_base.inverse().apply(points)
    outside = in_hole - in_hole.clip((x0, y0, -scene.block_height), (x1, y1, 0))
    return not mind_block or bool((np.linalg.norm(outside, axis=-1) > radii).all())
