"""The scenes that a dataset is drawn from."""

import math

import numpy as np
from attrs import evolve, frozen

from peg_mujoco.collect.labels import Labeller
from peg_mujoco.layout import draw_scene
from peg_mujoco.options import WorldOptions
from peg_mujoco.scene import Scene
from peg_sdk import (
    CameraMount,
    InputError,
    Mounts,
    Part,
    Pose,
    Task,
    Uncertainty,
    cross,
    norm,
    rotation_from_rpy,
)

SHAPES = ("circle", "square", "triangle")
"""No others, so that the benchmark's hexagon and semicircle stay unseen."""

_NO_HOLE_SHARE = 0.04
_USUAL_MOUNT_SHARE = 0.3
_GRIPPER_SHARE = 0.6
_CHAMFER_SHARE = 0.6
_SIZES, _CHAMFERS = (0.006, 0.05), (0.0002, 0.0015)
_GRIP_ANGLE = math.radians(1)
_GOAL_NOISE = Uncertainty(lateral=0.01, height=0.002, yaw=math.radians(3), tilt=math.radians(0.5))
_TRIES = 50


@frozen(kw_only=True)
class Source:
    """What scenes are drawn around.

    Attributes:
        task: A cell's. Its hole is moved about the table.
        mounts: That cell's.
        varied: Whether part, camera mount, grip angle and uncertainty are drawn, not the cell's.
    """

    task: Task
    mounts: Mounts
    varied: bool

    def draw(self, number: int, rng: np.random.Generator) -> Scene:
        """Return a scene; successive numbers take the shapes in turn.

        Raises:
            InputError: The simulated arm cannot bring this tool to a hole on its table.
        """
        task, mounts, world = (
            self.task,
            self.mounts,
            WorldOptions(gripper=rng.random() < _GRIPPER_SHARE),
        )
        if self.varied:
            hole = evolve(task.hole, uncertainty=_GOAL_NOISE)
            tool = evolve(task.tool, grip_angle=_GRIP_ANGLE)
            task = Task(part=_draw_part(number, rng), hole=hole, tool=tool)
            if rng.random() >= _USUAL_MOUNT_SHARE:
                mounts = evolve(mounts, camera=_draw_mount(task.tool.tip_in_flange, rng))
        if rng.random() < _NO_HOLE_SHARE:
            world = evolve(world, hole_depth=0.0)
        for _ in range(_TRIES):
            top = task.part.depth + rng.uniform(0.01, 0.08)
            position = (rng.uniform(0.3, 0.7), rng.uniform(-0.25, 0.25), top)
            hole = evolve(task.hole, position=position, rpy=(0, 0, rng.uniform(-math.pi, math.pi)))
            try:
                scene = draw_scene(evolve(task, hole=hole), mounts, world, rng)
            except InputError as error:
                problem = error
            else:
                return _with_tip_in_view(scene)
        raise problem


def _with_tip_in_view(scene: Scene) -> Scene:
    """Swap a gripper that hides the tip for the round holder: nobody would mount a camera so."""
    camera = scene.camera_in_flange
    is_hidden = scene.gripper and camera and Labeller(scene, camera).hides_tip
    return evolve(scene, gripper=None) if is_hidden else scene


def _draw_part(number: int, rng: np.random.Generator) -> Part:
    """Draw evenly in the size's logarithm, as small parts are the hard ones."""
    size = math.exp(rng.uniform(*np.log(_SIZES)))
    widest = min(_CHAMFERS[1], size / 10)
    hole_chamfer = rng.uniform(_CHAMFERS[0], widest) * (rng.random() < _CHAMFER_SHARE)
    chamfer = rng.uniform(0, 0.6 * widest) * (rng.random() < _CHAMFER_SHARE)
    return Part(
        shape=SHAPES[number % len(SHAPES)],  # type: ignore[arg-type]
        size=size,
        clearance=rng.uniform(0.0001, min(0.002, size / 15)),
        depth=rng.uniform(0.008, 0.03),
        chamfer=chamfer,
        hole_chamfer=hole_chamfer,
    )


def _draw_mount(tip_in_flange: Pose, rng: np.random.Generator) -> CameraMount:
    """Put the camera on any side of the tool, aimed roughly at the tip, any way up."""
    out, azimuth = rng.uniform(0.05, 0.11), rng.uniform(0, math.tau)
    position = np.array((out * math.cos(azimuth), out * math.sin(azimuth), rng.uniform(0.06, 0.14)))
    forward = rng.uniform((-0.012, -0.012, -0.04), (0.012, 0.012, 0.01)) - position
    forward /= norm(forward)
    right = cross(forward, np.array((0.0, 0.0, 1.0)))
    right /= norm(right)
    square = rng.choice((0, math.pi)) + rng.normal(0, 0.05)
    roll = rotation_from_rpy(0, 0, square if rng.random() < 0.7 else rng.uniform(0, math.tau))
    axes = np.column_stack((right, cross(forward, right), forward))
    camera = tip_in_flange @ Pose(position, axes @ roll)
    return CameraMount(position=tuple(camera.position.tolist()), rpy=camera.rpy)
