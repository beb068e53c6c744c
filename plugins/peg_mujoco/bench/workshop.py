"""The workshop's flaws, and what a cell is told of them. Numbers are in the cell file's units.

Each function takes `times`, the multiple of its size at which every flaw is drawn.
"""

from typing import Any

import numpy as np

from peg_mujoco.arms import named_arm
from peg_mujoco.gripper import GRIP_FORCE_N, PAD_STIFFNESS, TURN_STIFFNESS
from peg_mujoco.start import usual_posture
from peg_sdk import Pose, norm

JOINT_STIFFNESS_NM_RAD = (16e3, 20e3, 10e3, 3e3, 2.5e3, 1.5e3)
HOLE_TILT_DEG = 0.5

_JOINT_SPREAD = 0.2
_STIFFNESS_TOLD_WITHIN = 0.3
_CHAMFER_TOLD_WITHIN_MM = 0.2
_MARGIN = 0.01
"""Keeps the true stiffness within the told range although the hole is not where it is believed."""


def draw_arm(times: float, rng: np.random.Generator) -> dict[str, Any]:
    """Return the keys of `world` for the arm and the grip."""
    spread = 1 + _JOINT_SPREAD * rng.uniform(-1, 1, 6)
    direction = rng.normal(size=3)
    standing_error = times * rng.uniform(0, 0.05) * direction / norm(direction)
    return {
        "joint_stiffness_nm_rad": (spread * JOINT_STIFFNESS_NM_RAD / times).round().tolist(),
        "lag_ms": round(times * rng.uniform(10, 35), 1),
        "standing_error_mm": (np.trunc(1e3 * standing_error) / 1e3).tolist(),
        "backlash_mm": round(times * rng.uniform(0, 0.05), 3),
        "gripper": True,
    }


def draw_tool(
    times: float, world: dict[str, Any], hole: Pose, tip_in_flange: Pose, rng: np.random.Generator
) -> dict[str, Any]:
    """Return the keys of `tool`. The world draws the grip within them."""
    skeleton = named_arm(world.get("arm", "ec66"))
    joints = usual_posture(skeleton, hole, tip_in_flange)
    arm = skeleton.stiffness_along(joints, hole, world["joint_stiffness_nm_rad"])
    true_n_mm = 1e-3 / (1 / arm + 1 / PAD_STIFFNESS)
    within = times * _STIFFNESS_TOLD_WITHIN
    figure = true_n_mm / (1 + (within - _MARGIN) * rng.uniform(-1, 1))
    return {
        "mass_kg": round(0.9 * times, 3),
        "stiffness_n_mm": [round(figure * (1 + side * within), 2) for side in (-1, 1)],
        "rotational_stiffness_nm_rad": round(TURN_STIFFNESS[1] / times, 1),
        "grip_error_mm": round(0.5 * times, 3),
        "grip_axial_error_mm": times,
        "grip_angle_deg": times,
        "grip_force_n": round(GRIP_FORCE_N / times, 1),
    }


def draw_sensor(times: float, rng: np.random.Generator, *, cobot: bool) -> dict[str, Any]:
    """Return the keys of `force_sensor`."""
    flaws = {"cross_talk": 0.01, "filter_ms": 8, "cable_pull_n": rng.uniform(0, 3)}
    if cobot:
        flaws |= {"force_noise_n": 0.3, "torque_noise_nm": 0.015}
    return {key: round(times * size, 4) for key, size in flaws.items()}


def draw_fit(rng: np.random.Generator) -> dict[str, float]:
    """Return the keys of `part` for how the peg fits its hole."""
    return {
        "clearance_mm": round(rng.uniform(0.1, 0.3), 3),
        "depth_mm": round(rng.uniform(8, 25), 1),
    }


def draw_chamfers(
    times: float, size_mm: float, rng: np.random.Generator, *, sharp: bool
) -> tuple[dict[str, float], dict[str, float]]:
    """Return the true chamfers, as keys of `world`, and the told ones, as keys of `part`."""
    on_hole = 0.0 if sharp else round(rng.uniform(0.3, min(1, size_mm / 16)), 2)
    true = {"chamfer_mm": on_hole / 2, "hole_chamfer_mm": on_hole}
    return true, tell_chamfers(times, true, rng)


def tell_chamfers(
    times: float, true: dict[str, float], rng: np.random.Generator
) -> dict[str, float]:
    """Return what the cell is told of some true chamfers."""
    error = times * _CHAMFER_TOLD_WITHIN_MM
    return {key: max(0.0, round(mm + error * rng.uniform(-1, 1), 3)) for key, mm in true.items()}
