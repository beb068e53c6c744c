"""One episode's scene, and what the camera sees in it."""

import math
from contextlib import suppress
from functools import cache
from typing import cast

import cv2
import numpy as np
from attrs import evolve

from peg_mujoco.collect.scenes import SHAPES, Source
from peg_mujoco.ec66 import KINEMATICS
from peg_mujoco.environment_options import EnvironmentOptions
from peg_mujoco.model import build_model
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
    """A drawn part, hole and look around the twin's default tool and camera.

    Attributes:
        start: Of the tip, in the believed hole frame.
        safety: The twin's limits.
    """

    def __init__(self, options: EnvironmentOptions, rng: np.random.Generator) -> None:
        cell = _twin_cell()
        part = evolve(cell.part, shape=rng.choice(SHAPES).item(), size=rng.uniform(*_SIZES))
        noise = Uncertainty(lateral=options.goal_noise, height=min(options.goal_noise, 0.002))
        task = evolve(cell.task, part=part, hole=evolve(cell.hole, uncertainty=noise))
        source = Source(task=task, mounts=cast(Mounts, cell.mounts), varied=False)
        scene = source.draw(0, rng)
        self._joints = tuple(scene.start_joints + options.joint_noise * rng.uniform(-1, 1, 6))
        self._hole, tip_in_flange = scene.task.hole.pose_in_base, task.tool.tip_in_flange
        self._flange_in_tip = tip_in_flange.inverse()
        tip = self._hole.inverse() @ KINEMATICS.forward(self._joints) @ tip_in_flange
        self.start, self._turn = tip.position, vector_from_rotation(tip.rotation)
        self.safety = cell.safety
        self._view = (
            WristView(build_model(scene, dress), scene, "opengl") if options.images else None
        )

    def image(self, position: Array, number: int) -> Image:
        """Return the camera's image with the tip at a position."""
        view = cast(WristView, self._view)
        unturned = max(0.0, 1 - math.dist(position, self.start) / _TURNED_BY)
        tip = Pose(position, rotation_from_vector(unturned * self._turn))
        with suppress(UnreachableError):  # The camera then stays where it last was.
            self._joints = KINEMATICS.inverse(self._hole @ tip @ self._flange_in_tip, self._joints)
        image = view.image(np.append(self._joints, view.model.qpos0[len(self._joints) :]), number)
        return cast(Image, cv2.resize(image, IMAGE_SHAPE[1::-1], interpolation=cv2.INTER_AREA))

    def close(self) -> None:
        """Free the renderer."""
        if self._view is not None:
            self._view.close()


@cache
def _twin_cell() -> CellSettings:
    return load_cell("blind")
