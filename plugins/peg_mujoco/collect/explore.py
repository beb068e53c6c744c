"""Random paths of the peg. They are kinematic and stay above the block, so nothing is touched."""

import contextlib
import math

import numpy as np

from peg_mujoco.scene import Scene
from peg_sdk import Array, Joints, Pose, UnreachableError, clip_norm

NEAR_SHARE = 0.75
JOINT_NOISE = 0.05
"""In radians, either way, on each joint at the start of a far path: the paper's Table I."""

_NEAR_HEIGHT, _NEAR_RADIUS = 0.07, 0.025
_FAR_STEP = 0.02
_FAR_LOWEST = 0.04


def explore(scene: Scene, steps: int, rng: np.random.Generator) -> list[Joints]:
    """Return the arm's joints at each of `steps` frames: near the opening, or anywhere."""
    tips = (_near_path if rng.random() < NEAR_SHARE else _far_path)(scene, steps, rng)
    flange_in_tip = scene.peg_in_flange.inverse()
    joints, path = scene.start_joints, []
    for tip_in_hole in tips:
        with contextlib.suppress(UnreachableError):  # The arm then stays where it is.
            joints = scene.arm.kinematics.inverse(
                scene.hole_in_base @ tip_in_hole @ flange_in_tip, joints
            )
        path.append(joints)
    return path


def _near_path(scene: Scene, steps: int, rng: np.random.Generator) -> list[Pose]:
    """Step toward places drawn anew each time, most of them low and nearly centred."""
    tilt = rng.uniform(-1, 1, 2) * math.radians(1) * rng.random()
    yaw_bound = math.radians(5 if rng.random() < 0.85 else 20)
    lowest = 1e-4 + math.hypot(*tilt) * scene.task.part.outline.radius

    def draw_place() -> Array:
        radius, angle = _NEAR_RADIUS * rng.random() ** 1.5, rng.uniform(0, math.tau)
        height = lowest + (_NEAR_HEIGHT - lowest) * rng.random() ** 1.6
        return np.array((radius * math.cos(angle), radius * math.sin(angle), height))

    position, path = draw_place(), []
    for _ in range(steps):
        path.append(Pose.from_rpy(position, (*tilt, yaw_bound * rng.uniform(-1, 1))))
        position = position + clip_norm(draw_place() - position, rng.uniform(0.005, 0.05))
    return path


def _far_path(scene: Scene, steps: int, rng: np.random.Generator) -> list[Pose]:
    """Wander from a place between a run's start and the hole."""
    joints = scene.start_joints + rng.uniform(-JOINT_NOISE, JOINT_NOISE, len(scene.start_joints))
    start = (
        scene.hole_in_base.inverse() @ scene.arm.kinematics.forward(joints) @ scene.peg_in_flange
    )
    share = rng.uniform(0, 1)
    position = share * start.position + (1 - share) * np.array((0, 0, _NEAR_HEIGHT))
    path = []
    for _ in range(steps):
        position[2] = _FAR_LOWEST + abs(position[2] - _FAR_LOWEST)
        path.append(Pose.from_rpy(position, share * np.array(start.rpy)))
        position = position + rng.normal(0, _FAR_STEP, 3)
    return path
