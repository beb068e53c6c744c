"""The seam locator alone, on scripted approaches in the twin: accuracy, honesty and speed.

python tests/benchmarks/bench_locator.py [--episodes N] [--seed N] [--weights FILE]
    [--workers N] [CASE ...]
"""

import argparse
import math
import time
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from attrs import evolve

from peg_mujoco.arms import named_arm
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
    Task,
    Trajectory,
    clip_norm,
    load_cell,
    parallel_map,
    vector_from_rotation,
)
from peg_seam.locator import SeamLocator
from peg_seam.options import SeamOptions

SHAPES = ("circle", "square", "triangle", "hexagon", "semicircle", "polygon")
SHOP = {"look": "shifted", "shop": "stated"}
CASES = {
    "training": {},
    "shifted": {"look": "shifted"},
    "shop": SHOP,
    "shop_unstated": SHOP | {"shop": "unstated"},
    "far_off": {"lateral": 0.03, "tilt": math.radians(1)},
    "no_hole": {"hole_depth": 0.0},
    "no_hole_shifted": {"hole_depth": 0.0, "look": "shifted"},
    "too_small": {"clearance": -0.002},
}
TO_MM_AND_DEGREES = np.array((1e3, 1e3, 1e3, 180 / math.pi))
RATE_HZ, SPEED, DESCENT_SPEED, ACCELERATION = 15, 0.25, 0.025, 1.5
HOVER_HEIGHT, HOVER_OFFSET, LAST_HEIGHT = 0.005, 0.0025, 0.0015
BACKLASH = 0.05e-3


class Score(NamedTuple):
    """One approach. Errors are x, y, z in mm and yaw in degrees, for each estimate."""

    shape: str
    ends_with_estimate: bool
    errors: np.ndarray
    covariances: np.ndarray
    seconds: list[float]

    @property
    def sigmas(self):
        return np.sqrt(self.covariances.diagonal(axis1=1, axis2=2))

    def once_touched(self):
        """Return the last lateral error once the true height is known, and that in its sigmas."""
        error, covariance = self.errors[-1], self.covariances[-1]
        gain = covariance[:2, 2] / covariance[2, 2]
        left = error[:2] - gain * error[2]
        return left, left / np.sqrt(covariance.diagonal()[:2] - gain * covariance[:2, 2])


def draw_part(shape, sizes, rng):
    if shape != "polygon":
        return Part(shape=shape, size=rng.uniform(*sizes), clearance=0.001, depth=0.02)
    corners = rng.integers(5, 11)
    angles = (np.arange(corners) + rng.uniform(-0.3, 0.3, corners)) * math.tau / corners
    points = rng.uniform(0.4, 1, (corners, 1)) * np.column_stack((np.cos(angles), np.sin(angles)))
    points *= rng.uniform(0.012, 0.05) / np.linalg.norm(points - points[:, None], axis=2).max()
    return Part(shape="polygon", points=points, clearance=0.001, depth=0.02)


def draw_shop_part(shape, is_stated, rng):
    """Return the part as the cell states it, and the true chamfers."""
    part = draw_part(shape, (0.008, 0.04), rng)
    on_hole = rng.uniform(0.0003, min(0.001, part.size / 16)) * (rng.random() < 2 / 3)
    true = {"hole_chamfer": on_hole, "chamfer": on_hole / 2}
    stated = {
        key: max(0.0, width + rng.uniform(-0.0002, 0.0002)) * is_stated
        for key, width in true.items()
    }
    sizes = {"clearance": rng.uniform(0.0001, 0.0003), "depth": rng.uniform(0.008, 0.025)}
    return evolve(part, **sizes, **stated), true


def draw_case(case, seed):
    rng, cell, world = np.random.default_rng(seed), load_cell("blind"), dict(CASES[case])
    bounds = {"lateral": world.pop("lateral", 0.01), "tilt": world.pop("tilt", 0.0)}
    tool = cell.tool
    if shop := world.pop("shop", None):
        part, chamfers = draw_shop_part(SHAPES[seed % (len(SHAPES) - 1)], shop == "stated", rng)
        tool = evolve(tool, grip_axial_error=0.001, grip_angle=math.radians(1))
        world |= chamfers | {"gripper": True}
        bounds["tilt"] = math.radians(0.5)
    else:
        part = draw_part(SHAPES[seed % len(SHAPES)], (0.02, 0.04), rng)
    uncertainty = evolve(cell.hole.uncertainty, height=0.002, yaw=math.radians(3), **bounds)
    while True:
        position = rng.uniform((0.3, -0.2, 0.03), (0.7, 0.2, 0.1))
        rpy = (0, 0, rng.uniform(-math.pi, math.pi))
        hole = evolve(cell.hole, position=position, rpy=rpy, uncertainty=uncertainty)
        try:
            task = Task(part=part, hole=hole, tool=tool)
            return draw_scene(task, cell.mounts, WorldOptions(**world), rng)
        except InputError:
            continue


def move(corners, top_speed):
    """Yield the poses, at the frame rate, of a move from rest to rest through these poses."""
    start, positions = corners[0], np.array([corner.position for corner in corners])
    along = np.append(0, np.linalg.norm(np.diff(positions, axis=0), axis=1).cumsum())
    turns, done = [(start.inverse() @ corner).rpy[2] for corner in corners], 0.0
    while done < along[-1]:
        speed = math.sqrt(2 * ACCELERATION * max(min(done, along[-1] - done), 0.002))
        done += min(speed, top_speed) / RATE_HZ
        *position, turn = (np.interp(done, along, values) for values in (*positions.T, turns))
        yield Pose(position, (start @ Pose.from_rpy((0, 0, 0), (0, 0, turn))).rotation)


def path_of(scene):
    """Return the tip's poses: over the hole, to a hover beside its axis, then down to the rim."""
    believed = scene.task.hole.pose_in_base
    start = named_arm("ec66").kinematics.forward(scene.start_joints) @ scene.task.tool.tip_in_flange
    x, y, z = believed.inverse().apply(scene.hole_in_base.position) - scene.peg_offset
    side = np.random.default_rng(scene.look_seed).uniform(0, math.tau)
    x, y = x + HOVER_OFFSET * math.cos(side), y + HOVER_OFFSET * math.sin(side)
    heights = scene.task.hole.approach_height, HOVER_HEIGHT, z + LAST_HEIGHT
    over, hover, last = (believed @ Pose((x, y, height)) for height in heights)
    return (*move((start, over, hover), SPEED), hover, *move((hover, last), DESCENT_SPEED))


def film(scene):
    """Return frames, and flange poses as an arm reports them: with a gripper, one with backlash."""
    flange_in_tip, rng = scene.task.tool.tip_in_flange.inverse(), np.random.default_rng(0)
    model, joints, frames = build_model(scene, dress), scene.start_joints, []
    with closing(WristView(model, scene)) as view:
        for number, tip in enumerate(path_of(scene)):
            joints = named_arm("ec66").kinematics.inverse(tip @ flange_in_tip, joints)
            image = view.image(np.append(joints, model.qpos0[6:]), number)
            slack = clip_norm(rng.normal(0, BACKLASH, 3), BACKLASH) * (scene.gripper is not None)
            reported = Pose(slack) @ tip @ flange_in_tip
            frames.append((Frame(number / RATE_HZ, image, view.intrinsics), reported))
    return frames


def error_of(estimate, scene):
    """Return where the actual peg would be in the actual hole, along the believed hole's axes."""
    believed, peg = scene.task.hole.pose_in_base, estimate.hole_in_base @ scene.peg_in_tip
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
    covariances = np.reshape([estimate.covariance for estimate in estimates], (-1, 4, 4))
    return Score(
        scene.task.part.shape,
        isinstance(answers[-1], Estimate),
        errors * TO_MM_AND_DEGREES,
        covariances * np.outer(TO_MM_AND_DEGREES, TO_MM_AND_DEGREES),
        seconds,
    )


def print_table(case, scores):
    print(f"\n{case}: final error as median / 95th percentile / largest")
    print("| Shape | Located | Lateral, mm | Once touched, mm | Height, mm | Yaw, degrees |")
    print("|---|---|---|---|---|---|")
    for shape in (*SHAPES, "all"):
        some = [s for s in scores if shape in (s.shape, "all")]
        rows = [
            (math.hypot(*s.errors[-1, :2]), math.hypot(*s.once_touched()[0]), *s.errors[-1, 2:])
            for s in some
            if s.ends_with_estimate
        ]
        columns = np.abs(rows).T
        cells = [" / ".join(f"{v:.2f}" for v in np.percentile(c, (50, 95, 100))) for c in columns]
        if some:
            print(f"| {shape} | {len(rows)} of {len(some)} | {' | '.join(cells)} |")
    if located := [s for s in scores if s.ends_with_estimate]:
        sigmas = np.array([s.sigmas[-1] for s in located])
        final = np.abs([s.errors[-1] for s in located]) / sigmas
        every = np.abs(np.vstack([s.errors / s.sigmas for s in scores]))
        print("x, y, z, yaw: median final sigma", np.median(sigmas, axis=0).round(3))
        touched = np.abs([s.once_touched()[1] for s in located])
        for name, ratios in (("final", final), ("touched", touched), ("all", every)):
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


def run_episode(case, weights, seed):
    scene = draw_case(case, seed)
    return score(SeamLocator(SeamOptions(weights=weights)), scene, film(scene))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES)[:4], help=", ".join(CASES))
    parser.add_argument("--episodes", type=int, default=120)
    parser.add_argument("--seed", type=int, default=300_000)
    parser.add_argument("--weights", type=Path)
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()
    seeds = range(arguments.seed, arguments.seed + arguments.episodes)
    for case in arguments.cases:
        run = partial(run_episode, case, arguments.weights)
        print_table(case, list(parallel_map(run, seeds, arguments.workers)))


if __name__ == "__main__":
    main()
