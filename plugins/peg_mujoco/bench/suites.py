"""The suites' fixed conditions, and each episode's draw, as overrides of a cell file.

Numbers here are in the cell file's units.
"""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, get_args

import numpy as np
from attrs import evolve, frozen

from peg_mujoco.bench import nist, pallet_layout, workshop
from peg_mujoco.bench.faults import FAULTS, WORKSHOP_FAULTS, draw_fault
from peg_mujoco.bench.outlines import NAMED_SHAPES, OWN_PART, draw_outline, width_of
from peg_mujoco.bench.own import TWIN, own_twins
from peg_mujoco.options import ArmName
from peg_sdk import CellSettings, Context, InputError, Pose, file_form, installed_plugins

MAX_SPEED_MM_S = 250
MAX_ACCELERATION_MM_S2 = 2000
TIME_LIMIT_S = 30

_HANDLING = ("gripper", "feeder", "pallet")
_STREAM = 2
"""Sets an episode's draw apart from what the world draws from the same seed."""


@frozen(kw_only=True)
class Suite:
    """What differs between suites. The errors are bounds, and the skill is told them.

    Attributes:
        flaws: The multiple of their size at which the workshop's flaws are drawn; 0 is none.
        cobot: The force sensor is noisy, and takes off the tool's weight.
        blind: The cell loses its camera.
        nist: The parts of NIST's task board take turns, in place of drawn ones.
        pallet: A pallet of pins is filled from a feeder.
        own: Only the devices are replaced, and the other fields do not count.
    """

    arm: str = "ec66"
    clearance_mm: float = 1.0
    lateral_mm: float = 10
    height_mm: float = 2
    yaw_deg: float = 3
    grip_error_mm: float = 0.5
    delay_ms: float = 16
    shifted: bool = False
    faults: tuple[str, ...] = ()
    flaws: float = 0.0
    cobot: bool = False
    blind: bool = False
    nist: bool = False
    pallet: bool = False
    own: bool = False


STANDARD = Suite()
SHOP = evolve(STANDARD, shifted=True, flaws=1.0)
SUITES = {
    "standard": STANDARD,
    "ec66": evolve(STANDARD, delay_ms=200),
    "shifted": evolve(STANDARD, shifted=True),
    "tight": evolve(STANDARD, clearance_mm=0.2),
    "taught": evolve(STANDARD, lateral_mm=0.7, height_mm=0.5, yaw_deg=0, grip_error_mm=0),
    "faults": evolve(STANDARD, faults=FAULTS),
    "shop": SHOP,
    "shop-ec66": evolve(SHOP, delay_ms=200),
    "shop-touch": evolve(SHOP, blind=True, lateral_mm=2, yaw_deg=1),
    "shop-cobot": evolve(SHOP, cobot=True),
    "shop-faults": evolve(SHOP, faults=WORKSHOP_FAULTS),
    "nist": evolve(SHOP, nist=True, lateral_mm=5),
    "pallet": evolve(SHOP, pallet=True, lateral_mm=5, yaw_deg=2),
    "own": Suite(own=True),
}


class Episode(NamedTuple):
    """One insertion: `peg-skill run` with this cell, seed and overrides does the same."""

    cell: str
    seed: int
    overrides: tuple[str, ...]
    fault: str | None
    part_name: str | None = None


def common_overrides(suite: Suite, cell: CellSettings) -> list[str]:
    """Swap a cell's devices for twins as the conditions have them, and cap its speed."""
    if suite.own:
        arm = {} if suite.arm == STANDARD.arm else {"world.arm": suite.arm}
        return as_overrides(own_twins(cell) | arm)
    values: dict[str, Any] = {
        "arm": TWIN,
        **dict.fromkeys(name for name in _HANDLING if getattr(cell, name)),
        "mounts.force_sensor.compensated": suite.cobot,
        "safety.max_speed_mm_s": min(MAX_SPEED_MM_S, round(1e3 * cell.safety.max_speed, 6)),
        "safety.max_acceleration_mm_s2": min(
            MAX_ACCELERATION_MM_S2, round(1e3 * cell.safety.max_acceleration, 6)
        ),
        "safety.time_limit_s": TIME_LIMIT_S,
    }
    if suite.blind:
        values |= {"camera": None, "locator": None}
        if cell.policy and installed_plugins().build("policy", cell.policy, Context()).uses_image:
            values["policy"] = {"type": "servo"}
    elif cell.camera is not None:
        values |= {
            "camera": TWIN,
            "mounts.camera.position_error_mm": 2,
            "mounts.camera.angle_error_deg": 1,
        }
    return as_overrides(values)


def draw_overrides(
    suite: Suite, cell: CellSettings, seed: int, shapes: Sequence[str] = NAMED_SHAPES
) -> tuple[list[str], str | None]:
    """Return one episode's overrides and its fault. The world draws the rest from the seed.

    Args:
        suite: The conditions.
        cell: With the common overrides applied.
        seed: The episode's.
        shapes: Those that take turns.
    """
    if suite.own:
        return [], None
    rng = np.random.default_rng((seed, _STREAM))
    turn, index = divmod(seed, len(shapes))
    # The true top, which differs by up to height_mm, is 30 to 100 mm above the table.
    low, high = (300, -200, 30 + suite.height_mm), (700, 200, 100 - suite.height_mm)
    position, yaw = rng.uniform(low, high).round(1).tolist(), round(rng.uniform(-180, 180), 1)
    if suite.nist:
        position[2] = nist.height_mm(shapes[index])
    if suite.pallet:
        position = pallet_layout.into_area(position)
    bounds = {
        "lateral_mm": suite.lateral_mm,
        "height_mm": suite.height_mm,
        "yaw_deg": suite.yaw_deg,
        "tilt_deg": suite.flaws * workshop.HOLE_TILT_DEG,
    }
    world: dict[str, Any] = TWIN | {"delay_ms": suite.delay_ms}
    if suite.arm != STANDARD.arm:
        world["arm"] = suite.arm
    if seed % 4 == 0:
        world["start_in_view"] = False
    if suite.shifted:
        world |= {"look": "shifted", "renderer": "raycast"}
    part, true_chamfers = _draw_part(suite, cell, shapes[index], seed, rng)
    sections = {"part": part, "world": world | true_chamfers, "force_sensor": dict(TWIN)}
    hole = Pose.from_rpy(np.divide(position, 1e3), (0, 0, math.radians(yaw)))
    if suite.flaws:
        sections["world"] |= workshop.draw_arm(suite.flaws, rng)
        sections["force_sensor"] |= workshop.draw_sensor(suite.flaws, rng, cobot=suite.cobot)
        tip_in_flange = cell.task.tool.tip_in_flange
        tool = workshop.draw_tool(suite.flaws, sections["world"], hole, tip_in_flange, rng)
    else:
        tool = _tool_on_springs(suite)
    fault = suite.faults[turn % len(suite.faults)] if suite.faults else None
    if fault:
        section, keys = draw_fault(fault, bounds, part["depth_mm"], rng)
        sections[section] |= keys
    hole_keys = {"position_mm": position, "rpy_deg": [0, 0, yaw], "uncertainty": bounds}
    if suite.nist:
        hole_keys["neighbours"] = nist.neighbours(shapes[index])
    elif cell.hole.neighbours and shapes[index] != OWN_PART:
        hole_keys["neighbours"] = []
    values = sections | _within("hole", hole_keys) | _within("tool", tool)
    return as_overrides(values | (pallet_layout.layout(hole) if suite.pallet else {})), fault


def suite_named(name: str, flaws: float = 1.0, arm: str = STANDARD.arm) -> Suite:
    """Return a suite on an arm, with the workshop's flaws at a multiple of their size.

    Raises:
        InputError: There is no such suite, or arm, or the suite has no such flaws.
    """
    if name not in SUITES:
        raise InputError(f"there is no suite {name!r}; choose from {', '.join(SUITES)}")
    if flaws != 1 and not SUITES[name].flaws:
        raise InputError(f"--flaws: suite {name} draws no workshop flaws; choose a shop suite")
    if arm not in get_args(ArmName):
        raise InputError(f"--arm: there is no {arm!r}; choose from {', '.join(get_args(ArmName))}")
    return evolve(SUITES[name], arm=arm, flaws=flaws * SUITES[name].flaws)


def _draw_part(
    suite: Suite, cell: CellSettings, shape: str, seed: int, rng: np.random.Generator
) -> tuple[dict[str, Any], dict[str, float]]:
    """Return the keys of `part`, and those of `world` in which the true part differs."""
    if shape == OWN_PART:
        return file_form(cell.part) | {"read_from": None}, {}  # The note would need quotes.
    if suite.nist:
        part = nist.part_keys(shape)
        true = {key: part[key] for key in ("chamfer_mm", "hole_chamfer_mm")}
        return part | workshop.tell_chamfers(suite.flaws, true, rng), true
    if not suite.flaws:
        return draw_outline(shape, rng) | {"clearance_mm": suite.clearance_mm, "depth_mm": 20}, {}
    part = draw_outline(shape, rng, (8, 40)) | workshop.draw_fit(rng)
    if suite.pallet:
        part = dict(pallet_layout.PIN)
    size_mm = part.get("size_mm") or width_of(np.array(part["points_mm"]))
    true, told = workshop.draw_chamfers(suite.flaws, size_mm, rng, sharp=seed % 3 == 0)
    return part | told, true


def _tool_on_springs(suite: Suite) -> dict[str, Any]:
    return {
        "stiffness_n_mm": [14, 26],
        "rotational_stiffness_nm_rad": 1000,
        "grip_error_mm": suite.grip_error_mm,
        "grip_axial_error_mm": None,
        "grip_angle_deg": 0,
    }


def _within(section: str, keys: Mapping[str, Any]) -> dict[str, Any]:
    return {f"{section}.{key}": value for key, value in keys.items()}


def as_overrides(values: Mapping[str, Any]) -> list[str]:
    """JSON is YAML, and these values need none of its quotes."""
    return [f"{key}={json.dumps(value)}".replace('"', "") for key, value in values.items()]
