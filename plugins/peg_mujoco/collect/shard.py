"""One worker's share of a collection."""

from contextlib import closing

import numpy as np

from peg_mujoco.collect.explore import explore
from peg_mujoco.collect.labels import Labeller
from peg_mujoco.collect.scenes import Source
from peg_mujoco.model import build_model
from peg_mujoco.scene import Scene
from peg_mujoco.vision.appearance import dress
from peg_mujoco.vision.view import WristView
from peg_sdk import Joints, Policy, clip_norm
from peg_sdk.records import Sample, encode_image, pack_shard

FRAMES_PER_TRAJECTORY = 16
TRAJECTORIES_PER_SHARD = 15
FRAMES_PER_SHARD = FRAMES_PER_TRAJECTORY * TRAJECTORIES_PER_SHARD

_TOP_SPEED = 0.25


def collect_shard(source: Source, seed: int, number_and_frames: tuple[int, int]) -> bytes:
    """Return a shard's file, which depends on nothing but the arguments."""
    number, frames = number_and_frames
    samples: list[Sample] = []
    for index, start in enumerate(range(0, frames, FRAMES_PER_TRAJECTORY)):
        rng = np.random.default_rng((seed, number, index))
        scene = source.draw(index, rng)
        path = explore(scene, min(FRAMES_PER_TRAJECTORY, frames - start), rng)
        samples += record(scene, path, rng)
    return pack_shard(samples)


def record(scene: Scene, path: list[Joints], rng: np.random.Generator) -> list[Sample]:
    """Return a sample for each place on the path."""
    model = build_model(scene, dress)
    with closing(WristView(model, scene, "opengl")) as view:
        at_rest = model.qpos0[len(path[0]) :]
        images = [view.image(np.append(joints, at_rest), n) for n, joints in enumerate(path)]

    labeller = Labeller(scene, view.camera_in_flange)
    base_in_believed = scene.task.hole.pose_in_base.inverse()
    true_goal = base_in_believed.apply(scene.hole_in_base.position)
    # Half are the cell's own belief; the others, a locator's on its way from that to the truth.
    goal = true_goal * max(0.0, rng.uniform(-1, 1))
    flanges = [scene.arm.kinematics.forward(joints) for joints in path]
    tip = scene.task.tool.tip_in_flange.position
    positions = [base_in_believed.apply(flange.apply(tip)) for flange in flanges]
    samples = []
    for index, (flange, position) in enumerate(zip(flanges, positions, strict=True)):
        before = max(index - 1, 0)
        after = index + 1 if index + 1 < len(path) else before
        hole_in_camera = (flange @ view.camera_in_flange).inverse() @ scene.hole_in_base
        opening_px, throat_px = labeller.opening_and_throat_px(hole_in_camera)
        samples.append(
            Sample(
                jpeg=encode_image(images[index]),
                intrinsics=view.intrinsics,
                position=position,
                velocity=clip_norm((position - positions[before]) * Policy.rate_hz, _TOP_SPEED),
                goal=goal,
                action=positions[after] - position,
                next_offset=after - index,
                shape=scene.task.part.shape,
                true_goal=true_goal,
                has_hole=scene.floor_depth > 0,
                hole_in_camera=hole_in_camera,
                tip_in_camera=labeller.tip_in_camera,
                peg_px=labeller.peg_px,
                opening_px=opening_px,
                hole_chamfer=scene.hole_chamfer,
                throat_px=throat_px,
            )
        )
    return samples
