"""Scenes and poses for the tests of the twin's camera."""

from contextlib import contextmanager

import numpy as np
import pytest

from peg_mujoco.arms import named_arm
from peg_mujoco.layout import draw_scene
from peg_mujoco.vision.camera import MujocoCamera
from peg_mujoco.world import MujocoWorld
from peg_sdk import Context, load_cell
from tests.needs import needs_opengl

L_SHAPE = (
    "part={shape: polygon, clearance_mm: 1, depth_mm: 20,"
    " points_mm: [[0, 0], [30, 0], [30, 12], [12, 12], [12, 30], [0, 30]]}"
)

WITH_CAMERA = [
    *("--set", "camera={type: mujoco}"),
    *("--set", "locator=null"),
    *("--set", "policy={type: servo}"),
]

RENDERERS = [pytest.param("opengl", marks=needs_opengl), "raycast"]


@contextmanager
def twin(*overrides):
    cell = load_cell("blind", ["camera={type: mujoco}", *overrides])
    with (
        MujocoWorld(cell.world.options, Context(settings=cell)) as world,
        MujocoCamera(cell.camera.options, Context(clock=world.clock, world=world)) as camera,
    ):
        yield world, camera


def make_scene(*overrides, seed=0):
    cell = load_cell("blind", overrides)
    return draw_scene(cell.task, cell.mounts, cell.world.options, np.random.default_rng(seed))


def joints_at(scene, tip_in_hole):
    flange = scene.hole_in_base @ tip_in_hole @ scene.peg_in_flange.inverse()
    return named_arm("ec66").kinematics.inverse(flange, scene.start_joints)


def qpos_of(model, joints):
    return np.append(joints, model.qpos0[6:])


def hole_in_camera(scene, joints):
    return (
        named_arm("ec66").kinematics.forward(joints) @ scene.camera_in_flange
    ).inverse() @ scene.hole_in_base
