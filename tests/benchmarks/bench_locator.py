"""The seam locator alone, on scripted approaches in the twin: accuracy, honesty and speed.

python tests/benchmarks/bench_locator.py [--episodes N] [--seed N] [--weights FILE] [CASE ...]
"""

import argparse
import math
import time
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from attrs import evolve

from peg_mujoco.ec66 import KINEMATICS
from peg_mujoco.layout import draw_scene
from peg_mujoco.model import build_model
from peg_mujoco.options import WorldOptions
from peg_mujoco.vision.appearance import dress
from peg_mujoco.vision.view import WristView
from peg_sdk import (
    Estimate,
    Frame,
    InputError,
    Part,
    Pose,
    Trajectory,
    load_cell,
    norm,
    vector_from_rotation,
)
from peg_seam.locator import SeamLocator
from peg_seam.options import SeamOptions

SHAPES = ("circle", "square", "triangle", "hexagon", "semicircle", "polygon")
CASES = {
    "training": {},
    "shifted": {"look": "shifted"},
    "far_off": {"lateral": 0.03, "tilt": math.radians(1)},
    "no_hole": {"hole_depth": 0.0},
    "no_hole_shifted": {"hole_depth": 0.0, "look": "shifted"},
    "too_small": {"clearance": -0.002},
}
TO_MM_AND_DEGREES = np.array((1e3, 1e3, 1e3, 180 / math.pi))
RATE_HZ, SPEED, ACCELERATION = 15, 0.25, 1.5


class Score(NamedTuple):
    """One approach. Errors and sigmas are x, y, z in mm and yaw in degrees, per estimate."""

    shape: str
    ends_with_estimate: bool
    errors: np.ndarray
    sigmas: np.ndarray
    seconds: list[float]


def draw_part(shape, rng):
    if shape != "polygon":
        return Part(shape=shape, size=rng.uniform(0.02, 0.04), clearance=0.001, depth=0.02)
    corners = rng.integers(5, 11)
    angles = (np.arange(corners) + rng.uniform(-0.3, 0.3, corners)) * math.tau / corners
    points = rng.uniform(0.4, 1, (corners, 1)) * np.column_stack((np.cos(angles), np.sin(angles)))
    points *= rng.uniform(0.012, 0.05) / np.linalg.norm(points - points[:, None], axis=2).max()
    return Part(shape="polygon", points=points, clearance=0.001, depth=0.02)


def draw_case(case, seed):
    rng, cell, world = np.random.default_rng(seed), load_cell("blind"), dict(CASES[case])
    bounds = {"lateral": world.pop("lateral", 0.01), "tilt": world.pop("tilt", 0.0)}
    uncertainty = evolve(cell.hole.uncertainty, height=0.002, yaw=math.radians(3), **bounds)
    part = draw_part(SHAPES[seed % len(SHAPES)], rng)
    while True:
        position = rng.uniform((0.3, -0.2, 0.03), (0.7, 0.2, 0.1))
        rpy = (0, 0, rng.uniform(-math.pi, math.pi))
        hole = evolve(cell.hole, position=position, rpy=rpy, uncertainty=uncertainty)
        try:
            task = evolve(cell.task, part=part, hole=hole)
            return draw_scene(task, cell.mounts, WorldOptions(**world), rng)
        except InputError:
            continue


def straight_move(start, end):
    """Yield the poses, at the frame rate, of a move from rest to rest."""
    length = norm(end.position - start.position)
    turn, done = (start.inverse() @ end).rpy[2], 0.0
    while done < length:
        speed = min(SPEED, math.sqrt(2 * ACCELERATION * max(min(done, length - done), 0.002)))
        done = min(done + speed / RATE_HZ, length)
        share = done / length
        turned = start @ Pose.from_rpy((0, 0, 0), (0, 0, share * turn))
        yield Pose(start.position + share * (end.position - start.position), turned.rotation)


def film(scene):
    """Return frames and flange poses from the start to 30 mm over the belief, then to the rim."""
    tip = scene.task.tool.tip_in_flange
    start = KINEMATICS.forward(scene.start_joints) @ tip
    above = scene.task.hole.pose_in_base @ Pose((0, 0, 0.03))
    at_rim = Pose(scene.hole_in_base.apply(np.array((0, 0, 0.0015))), above.rotation)
    model, joints, frames = build_model(scene, dress), scene.start_joints, []
    with closing(WristView(model, scene)) as view:
        for number, pose in enumerate(
            (*straight_move(start, above), *straight_move(above, at_rim))
        ):
            flange = pose @ tip.inverse()
            joints = KINEMATICS.inverse(flange, joints)
            image = view.image(np.append(joints, model.qpos0[6:]), number)
            frames.append((Frame(number / RATE_HZ, image, view.intrinsics), flange))
    return frames


def error_of(estimate, scene):
    """Return where the actual peg would be in the actual hole, along the believed hole's axes."""
    believed, peg = scene.task.hole.pose_in_base, estimate.hole_in_base @ Pose(scene.peg_offset)
    yaw = vector_from_rotation((scene.hole_in_base.inverse() @ peg).rotation)[2]
    offset = (peg.position - scene.hole_in_base.position) @ believed.rotation
    return np.append(offset, 0 if scene.opening.is_round else yaw)


def score(locator, scene, frames):
    locator.reset(scene.task, scene.mounts.camera)
    answers, seconds = [], []
    flange = Trajectory([frame.time_s for frame, _ in frames], [pose for _, pose in frames])
    for frame, _ in frames:
        began = time.process_time()
        answers.append(locator.update(frame, flange))
        seconds.append(time.process_time() - began)
    estimates = [answer for answer in answers if isinstance(answer, Estimate)]
    errors = np.reshape([error_of(estimate, scene) for estimate in estimates], (-1, 4))
    sigmas = np.reshape([np.diag(estimate.covariance) for estimate in estimates], (-1, 4)) ** 0.5
    return Score(
        scene.task.part.shape,
        isinstance(answers[-1], Estimate),
        errors * TO_MM_AND_DEGREES,
        sigmas * TO_MM_AND_DEGREES,
        seconds,
    )


def print_table(case, scores):
    print(f"\n{case}: final error as median / 95th percentile / largest")
    print("| Shape | Located | Lateral, mm | Height, mm | Yaw, degrees |\n|---|---|---|---|---|")
    for shape in (*SHAPES, "all"):
        some = [s for s in scores if shape in (s.shape, "all")]
        last = np.abs([s.errors[-1] for s in some if s.ends_with_estimate]).reshape(-1, 4)
        columns = (np.hypot(*last.T[:2]), *last.T[2:]) if len(last) else ()
        cells = [" / ".join(f"{v:.2f}" for v in np.percentile(c, (50, 95, 100))) for c in columns]
        print(f"| {shape} | {len(last)} of {len(some)} | {' | '.join(cells)} |")
    if located := [s for s in scores if s.ends_with_estimate]:
        sigmas = np.array([s.sigmas[-1] for s in located])
        final = np.abs([s.errors[-1] for s in located]) / sigmas
        every = np.abs(np.vstack([s.errors / s.sigmas for s in scores]))
        print("x, y, z, yaw: median final sigma", np.median(sigmas, axis=0).round(3))
        for name, ratios in (("final", final), ("all", every)):
            rms, beyond = np.sqrt((ratios**2).mean(axis=0)), (ratios > 3).any(axis=1).sum()
            print(
                f"{name} estimates: error / sigma has RMS {rms.round(2)} and at most "
                f"{ratios.max():.1f}; {beyond} of {len(ratios)} pass 3 sigma on some axis"
            )
    print(f"approaches with an estimate at any time: {sum(len(s.errors) > 0 for s in scores)}")
    times = 1e3 * np.concatenate([s.seconds for s in scores])
    print(
        f"CPU ms per update: mean {times.mean():.1f}, 95th percentile "
        f"{np.percentile(times, 95):.1f}, largest {times.max():.1f}; "
        f"{times.sum() / len(scores):.0f} per approach"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=["training", "shifted"], help=", ".join(CASES))
    parser.add_argument("--episodes", type=int, default=120)
    parser.add_argument("--seed", type=int, default=200_000)
    parser.add_argument("--weights", type=Path)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    locator = SeamLocator(SeamOptions(weights=arguments.weights))
    for case in arguments.cases:
        scenes = (draw_case(case, arguments.seed + n) for n in range(arguments.episodes))
        print_table(case, [score(locator, scene, film(scene)) for scene in scenes])


if __name__ == "__main__":
    main()
