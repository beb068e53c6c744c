"""One episode's scene, and what the camera sees in it."""

import math
from contextlib import suppress
from functools import cache, cached_property
from typing import cast

import cv2
import numpy as np
from attrs import evolve

from peg_mujoco.collect.scenes import SHAPES, Source
from peg_mujoco.environment_options import EnvironmentOptions
from peg_mujoco.model import build_model
from peg_mujoco.scene import Scene
from peg_mujoco.vision.appearance import dress
from peg_mujoco.vision.view import WristView
from peg_sdk import (
    Array,
    CellSettings,
    Image,
    Mounts,
    Pose,
    Uncertainty,
    UnreachableError,
    load_cell,
    rotation_from_vector,
    vector_from_rotation,
)

IMAGE_SHAPE = (240, 320, 3)
_SIZES = (0.02, 0.04)
_TURNED_BY = 0.2
"""The skill has turned the peg to the hole by the time that the tip has come this far."""


class Stage:
    """A part, hole and look around the twin's default tool and camera, drawn when first needed.

    Attributes:
        safety: The twin's limits.
    """

    def __init__(self, options: EnvironmentOptions, rng: np.random.Generator) -> None:
        self._options, self._rng = options, rng
        self._view: WristView | None = None
        self.safety = _twin_cell().safety

    @property
    def start(self) -> Array:
        """A place for the tip 200 to 400 mm from the hole, in the believed hole frame."""
        return self._first_tip.position

    def image(self, position: Array, number: int) -> Image:
        """Return the camera's image with the tip at a position."""
        scene, task = self._scene, self._scene.task
        if self._view is None:
            self._view = WristView(build_model(scene, dress), scene, "opengl")
            self._joints = scene.start_joints
        unturned = max(0.0, 1 - math.dist(position, self.start) / _TURNED_BY)
        turn = rotation_from_vector(unturned * vector_from_rotation(self._first_tip.rotation))
        flange = task.hole.pose_in_base @ Pose(position, turn) @ task.tool.tip_in_flange.inverse()
        with suppress(UnreachableError):  # The camera then stays where it last was.
            self._joints = self._scene.arm.kinematics.inverse(flange, self._joints)
        at_rest = self._view.model.qpos0[len(self._joints) :]
        image = self._view.image(np.append(self._joints, at_rest), number)
        return cast(Image, cv2.resize(image, IMAGE_SHAPE[1::-1], interpolation=cv2.INTER_AREA))

    def close(self) -> None:
        """Free the renderer."""
        if self._view is not None:
            self._view.close()

    @cached_property
    def _scene(self) -> Scene:
        cell, options, rng = _twin_cell(), self._options, self._rng
        part = evolve(cell.part, shape=rng.choice(SHAPES).item(), size=rng.uniform(*_SIZES))
        noise = Uncertainty(lateral=options.goal_noise, height=min(options.goal_noise, 0.002))
        task = evolve(cell.task, part=part, hole=evolve(cell.hole, uncertainty=noise))
        scene = Source(task=task, mounts=cast(Mounts, cell.mounts), varied=False).draw(0, rng)
        joints = scene.start_joints + options.joint_noise * rng.uniform(-1, 1, 6)
        return evolve(scene, start_joints=tuple(joints))

    @cached_property
    def _first_tip(self) -> Pose:
        task, flange = (
            self._scene.task,
            self._scene.arm.kinematics.forward(self._scene.start_joints),
        )
        return task.hole.pose_in_base.inverse() @ flange @ task.tool.tip_in_flange


@cache
def _twin_cell() -> CellSettings:
    return load_cell("blind")
