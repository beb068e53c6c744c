"""Where the arm starts: far from the hole, with a clear straight path to it."""

import itertools
import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from peg_mujoco.arms import Skeleton
from peg_mujoco.scene import Scene
from peg_sdk import Hole, InputError, Joints, Pose, UnreachableError, norm

DISTANCES = (0.2, 0.4)
MIN_HEIGHT = 0.1
MAX_YAW = math.radians(20)
HALF_VIEW = (320 / 381.87, 240 / 381.37)
"""Tangents of half the D455's colour field of view at 640 x 480, across and down."""

_DRAWS = 500
_PATH_POINTS = 8


def hole_in_view(scene: Scene, joints: Joints) -> bool:
    """Return whether the opening's centroid lies within the camera's field of view."""
    if scene.camera_in_flange is None:
        return False
    camera = scene.arm.kinematics.forward(joints) @ scene.camera_in_flange
    x, y, z = camera.inverse().apply(scene.hole_in_base.position).tolist()
    return bool(abs(x) < HALF_VIEW[0] * z and abs(y) < HALF_VIEW[1] * z)


def draw_start(scene: Scene, in_view: bool | None, rng: np.random.Generator) -> Joints:
    """Draw joints that put the tip 200 to 400 mm from the opening and 100 mm or more out of it.

    Raises:
        InputError: The arm cannot reach the hole, or no start is as `in_view` asks.
    """
    if in_view and scene.camera_in_flange is None:
        raise InputError("world.start_in_view needs a camera's place in mounts.camera")
    hole = scene.task.hole
    above = hole.pose_in_base @ Pose((0, 0, hole.approach_height))
    problem = _out_of_reach(scene)
    for at_hole in _postures_above_hole(scene, above):
        for _ in range(_DRAWS):
            joints = _follow(scene, _draw_path(scene, above, rng), at_hole)
            if joints is not None and in_view in (None, hole_in_view(scene, joints)):
                return joints
        wanted = {None: "", True: " with it in view", False: " with it out of view"}[in_view]
        problem = (
            f"the simulated {scene.arm.name} has no start 200 to 400 mm from the hole at "
            f"{_place_of(hole)}{wanted}; "
            "change hole.position_mm or mounts.camera, or state world.start_joints_deg"
        )
    raise InputError(problem)


def require_reach(scene: Scene, start: Joints | None) -> None:
    """Raise `InputError` unless the arm can seat the peg, from `start` if that is stated."""
    task = scene.task
    hole = task.hole.pose_in_base
    if start is None:
        if any(_postures_above_hole(scene, hole @ Pose((0, 0, task.hole.approach_height)))):
            return
    else:
        with suppress(UnreachableError):
            scene.arm.kinematics.inverse(hole @ task.tool.tip_in_flange.inverse(), start)
            return
    raise InputError(_out_of_reach(scene))


def usual_posture(arm: Skeleton, tip_in_base: Pose, tip_in_flange: Pose) -> Joints:
    """Return the joints with which the arm comes to a tip pose, unless something is in its way."""
    flange_in_base = tip_in_base @ tip_in_flange.inverse()
    return arm.kinematics.inverse(flange_in_base, next(arm.postures(tip_in_base)))


def jog_to(scene: Scene, tip_in_hole: Pose) -> Joints:
    """Return the joints that put the actual peg's end at a pose in the true hole's frame.

    Raises:
        InputError: The arm cannot reach it.
    """
    hole = scene.task.hole
    tip = scene.hole_in_base @ tip_in_hole @ scene.peg_in_tip.inverse()
    for above in _postures_above_hole(
        scene, hole.pose_in_base @ Pose((0, 0, hole.approach_height))
    ):
        if joints := _follow(scene, [tip], above):
            return joints
    raise InputError("the simulated arm cannot reach world.start_tip_mm; change it or the hole")


def _postures_above_hole(scene: Scene, above: Pose) -> Iterator[Joints]:
    """Yield the postures from which the peg can go all the way in, the usual one first."""
    hole = scene.task.hole
    seated = hole.pose_in_base @ Pose((0, 0, -scene.task.part.target_depth))
    for near in scene.arm.postures(hole.pose_in_base):
        joints = _follow(scene, [above], near)
        if joints is not None and _follow(scene, [seated], joints, mind_block=False) is not None:
            yield joints


def _out_of_reach(scene: Scene) -> str:
    return (
        f"the simulated {scene.arm.name} cannot put the peg into a hole at "
        f"{_place_of(scene.task.hole)}: it is out of reach, at a singular pose, or too near the "
        "table for the wrist or camera; change hole.position_mm or hole.rpy_deg (an EC66 reaches "
        "upright holes 300 to 700 mm from its base)"
    )


def _place_of(hole: Hole) -> str:
    return f"({', '.join(f'{1e3 * value:.0f}' for value in hole.position)}) mm"


def _draw_path(scene: Scene, above: Pose, rng: np.random.Generator) -> list[Pose]:
    """Return tip poses along the straight line from above the hole out to a drawn start."""
    hole = above.inverse() @ scene.hole_in_base
    offset = np.zeros(3)
    while offset[2] < MIN_HEIGHT:
        direction = rng.normal(size=3)
        direction[2] = abs(direction[2])
        offset = direction * (rng.uniform(*DISTANCES) / norm(direction))
        turn = rng.uniform(-MAX_YAW, MAX_YAW)
    # Where the hole's yaw is unknown, the start must not give it away.
    is_unknown = scene.task.hole.uncertainty.yaw > MAX_YAW + 1e-9
    start, yaw = hole.apply(offset), turn if is_unknown else hole.rpy[2] + turn
    shares = np.linspace(0, 1, _PATH_POINTS + 1)[1:]
    return [above @ Pose.from_rpy(share * start, (0, 0, share * yaw)) for share in shares]


def _follow(
    scene: Scene, tips: list[Pose], joints: Joints, mind_block: bool = True
) -> Joints | None:
    """Return the joints at the last tip pose, or None if the arm cannot pass through them all."""
    flange_in_tip = scene.task.tool.tip_in_flange.inverse()
    for tip in tips:
        try:
            joints = scene.arm.kinematics.inverse(tip @ flange_in_tip, joints)
        except UnreachableError:
            return None
        if not scene.arm.is_nimble(joints) or not _is_clear(scene, joints, tip, mind_block):
            return None
    return joints


def _is_clear(scene: Scene, joints: Joints, tip: Pose, mind_block: bool) -> bool:
    """Return whether the links stay off the table and the block, and the tool off the table."""
    ends = scene.arm.link_ends(joints)
    radii = np.array(scene.arm.radii[1:])[:, None] + 0.005
    shares = np.linspace(0, 1, 6)[:, None]
    points = np.array([a + shares * (b - a) for a, b in itertools.pairwise(ends)])
    lowest = points[..., 2] - radii
    if lowest.min() < scene.table_height or tip.position[2] < scene.table_height:
        return False
    if scene.camera_in_flange is not None:
        camera = scene.arm.kinematics.forward(joints).apply(scene.camera_in_flange.position)
        if camera[2] < scene.table_height + 0.03:
            return False
    x0, y0, x1, y1 = scene.block_bounds
    in_hole = scene.hole_in_base.inverse().apply(points)
    outside = in_hole - in_hole.clip((x0, y0, -scene.block_height), (x1, y1, 0))
    return not mind_block or bool((np.linalg.norm(outside, axis=-1) > radii).all())
