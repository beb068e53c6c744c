"""Truthful cells from across the accepted range, about half of them with a fault in the scene."""

import json
import math
from itertools import count
from typing import NamedTuple

import numpy as np

from peg_sdk import Cell, InputError, InsertionSkill, Phase, Result, Truth

SHAPES = ("circle", "square", "triangle", "hexagon", "semicircle", "slot")
FAULTS = ("obstruction", "slip", "no hole", "too small", "deep", "rim", "far", "frozen", "tilt")

LONGEST_RETREAT = 1250
"""In periods. The slowest cells take minutes to back out, and are followed for the first 10 s."""


class Trial(NamedTuple):
    seed: int
    fault: str | None
    overrides: list[str]
    max_force_n: float
    result: Result
    truth: Truth

    @property
    def is_false_success(self):
        return self.result.success and not self.truth.seated

    @property
    def is_over_force(self):
        return self.truth.peak_force_n > self.max_force_n


def open_cell(seed):
    """Return the first cell drawn from a seed that is accepted, its overrides and its fault."""
    rng = np.random.default_rng((seed, 7))
    fault = FAULTS[rng.integers(len(FAULTS))] if rng.random() < 0.55 else None
    while True:
        overrides = [f"{key}={json.dumps(value)}" for key, value in _draw(rng, fault).items()]
        try:
            cell = Cell.from_file("blind", overrides, seed)
            cell.open()
        except InputError:
            continue
        return cell, overrides, fault


def run_trial(seed):
    cell, overrides, fault = open_cell(seed)
    with cell:
        ticks = count()

        def cut_short(event):
            if getattr(event, "phase", None) == Phase.RETRACT and next(ticks) > LONGEST_RETREAT:
                skill.cancel()

        skill = InsertionSkill(cell, [cut_short])
        result = skill.run()
        limit = cell.settings.safety.max_force
        return Trial(seed, fault, overrides, limit, result, cell.world.truth())


def _draw(rng, fault):
    def between(low, high):
        return round(math.exp(rng.uniform(math.log(low), math.log(high))), 3)

    def mostly(usual, low, high, share=0.5):
        return usual if rng.random() < share else between(low, high)

    size, shape, depth = between(3, 150), SHAPES[rng.integers(len(SHAPES))], between(3, 90)
    part = {"shape": shape, "size_mm": size}
    if shape == "slot":
        width = max(size / between(2, 10), 1.5)
        points = [[0, 0], [size, 0], [size, width], [0, width]]
        part, size = {"shape": "polygon", "points_mm": points}, width
    chamfer = min(mostly(0, 0.1, 2), size / 10, depth / 6)
    part |= {"clearance_mm": between(0.02, min(size / 3, 5)), "depth_mm": depth}
    if rng.random() < 0.75:
        part |= {"hole_chamfer_mm": chamfer, "chamfer_mm": chamfer / 2}
    if (kind := rng.random()) < 0.15:
        part["stop_depth_mm"] = round(depth * rng.uniform(0.4, 0.9), 2)
    elif kind < 0.25:
        part["through"] = True

    softest, limit = mostly(14, 0.5, 600, 0.3), mostly(50, 4, 400)
    press = min(mostly(5, 1, 30, 0.7), limit / 3)
    height, tilt = mostly(2, 0.05, 12), mostly(0, 0.1, 5, 0.4)
    noise = mostly(0.06, 0.01, 0.6, 0.6)
    values = {
        "part": part,
        "hole.uncertainty": {
            "lateral_mm": between(0.05, max(min(size / 2, 15), 0.1)),
            "height_mm": height,
            "yaw_deg": mostly(0, 0.2, 10),
            "tilt_deg": tilt,
        },
        "tool.mass_kg": mostly(0.3, 0.05, 20),
        "tool.center_of_mass_mm": [0, 0, 70]
        if rng.random() < 0.6
        else rng.uniform(-200, 200, 3).tolist(),
        "tool.tip_mm": [0, 0, 110 + max(depth, 40)],
        "tool.stiffness_n_mm": [softest, softest * between(1, 3.3)],
        "tool.grip_error_mm": mostly(0.5, 0.02, 2),
        "tool.grip_angle_deg": mostly(0, 0.1, 2),
        "safety.max_force_n": limit,
        "safety.max_torque_nm": mostly(3, 0.5, 50),
        "safety.max_speed_mm_s": mostly(250, 10, 1000),
        "safety.max_acceleration_mm_s2": mostly(2000, 100, 10000),
        "safety.max_reading_age_ms": mostly(50, 20, 500, 0.7),
        "skill.search": str(rng.choice(["torque", "spiral", "none"], p=(0.8, 0.15, 0.05))),
        "skill.reference_force_n": press,
        "skill.contact_threshold_n": max(0.3, press * 0.3),
        "skill.touch_overshoot_n": min(mostly(6, 1, 30, 0.7), limit / 3),
        "skill.retries": int(rng.integers(3)),
        "force_sensor.force_noise_n": noise,
        "force_sensor.torque_noise_nm": noise / 25,
        "force_sensor.cross_talk": mostly(0, 0.002, 0.015),
        "force_sensor.filter_ms": mostly(0, 1, 8),
        "world.delay_ms": mostly(16, 4, 400),
        "world.lag_ms": mostly(0, 5, 40),
        "world.backlash_mm": mostly(0, 0.01, 0.05),
        "world.standing_error_mm": (rng.uniform(-1, 1, 3) * mostly(0, 0.01, 0.1)).tolist(),
        "world.friction": between(0.1, 0.7),
        "world.hole_chamfer_mm": chamfer,
        "world.chamfer_mm": chamfer / 2,
        "world.start_tip_mm": [*rng.uniform(-20, 20, 2).tolist(), 50 + height + size / 4],
    }
    if rng.random() < 0.05:
        values["compliance"] = None
    has_bottom = not part.keys() & {"through", "stop_depth_mm"}
    thickness, beyond = rng.uniform(1, max(min(depth / 2, 10), 1)), rng.uniform(0, 2)
    return (
        values
        | {
            None: {},
            "obstruction": {"world.obstruction_mm": thickness},
            "slip": {
                "world.obstruction_mm": thickness,
                "world.gripper": True,
                "world.grip_force_n": press * between(0.6, 4),
            },
            "no hole": {"world.hole_depth_mm": 0},
            "too small": {"world.clearance_mm": -between(0.02, size / 10)},
            "deep": {"world.hole_depth_mm": depth + between(0.6, 10)},
            "rim": {"world.hole_offset_mm": [0, 0, rng.choice((-1, 1)).item() * (height + beyond)]},
            "far": {"world.hole_offset_mm": [between(size / 2, 3 * size), 0, 0]},
            "frozen": {"force_sensor.freeze_below_mm": rng.uniform(-depth, 3)},
            # With no bottom to lie on, nothing shows a tilt that the cell denies.
            "tilt": {"world.hole_tilt_deg": [tilt + between(0.3, 3) * has_bottom, 0]},
        }[fault]
    )
