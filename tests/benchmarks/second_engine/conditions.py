"""One episode of the workshop by touch: what is drawn, and what the cell is told of it."""

import math

import numpy as np
from attrs import evolve, frozen

from peg_sdk import (
    Array,
    ForceSensorMount,
    Hole,
    Part,
    Pose,
    Task,
    Tool,
    Uncertainty,
    rotation_from_vector,
)
from tests.benchmarks.second_engine.mechanism import (
    CENTER_OF_MASS_HEIGHT_M,
    GRIP_FORCE_N,
    JOINT_STIFFNESS_NM_RAD,
    TOOL_KG,
    Mechanism,
)

SHAPES = ("circle", "square", "triangle", "hexagon", "semicircle")
DEGREE = math.radians(1)
UNCERTAINTY = Uncertainty(lateral=0.002, height=0.002, yaw=DEGREE, tilt=DEGREE / 2)
TOOL_LENGTH_M = 0.15
TOOL = Tool(
    tip=(0, 0, TOOL_LENGTH_M),
    mass=TOOL_KG,
    center_of_mass=(0, 0, TOOL_LENGTH_M - CENTER_OF_MASS_HEIGHT_M),
    stiffness=(1e4, 1e5),  # Each episode's own replaces it.
    rotational_stiffness=150,
    grip_error=0.0005,
    grip_axial_error=0.001,
    grip_angle=DEGREE,
    grip_force=GRIP_FORCE_N,
)
START_HEIGHT_M = 0.1
STIFFNESS_ERROR = 0.3
CHAMFER_ERROR_M = 0.0002


@frozen(kw_only=True)
class Conditions:
    """An episode, in SI. Of all this, the cell sees `task`, `mount` and the sum of the delays.

    Attributes:
        standing_error: Where the reported pose settles, less the set-point.
        cable_pull: By how much the cable's force changes between the start and the hole.
        cross_talk: Shape (6, 6): the error on each axis for a unit of load on each.
    """

    seed: int
    task: Task
    mount: ForceSensorMount
    mechanism: Mechanism
    start_flange_in_base: Pose
    delay_s: float
    lag_s: float
    standing_error: Array
    backlash: float
    cable_pull: Array
    cross_talk: Array
    bias: Array
    drift_per_s: Array
    noise: Array


def draw(
    seed: int, *, delay_s: float = 0.016, cobot: bool = False, obstructed: bool = False
) -> Conditions:
    """Draw an episode. Any 15 seeds in a row hold each shape twice with chamfers, once without."""
    rng = np.random.default_rng(seed)
    uniform = rng.uniform

    def disc(radius: float) -> Array:
        angle = uniform(0, math.tau)
        return radius * math.sqrt(uniform()) * np.array((math.cos(angle), math.sin(angle)))

    def any_way(longest: float) -> Array:
        direction = rng.normal(size=3)
        return uniform(0, longest) * direction / np.linalg.norm(direction)

    def error(across: float, along: float, tilt: float, yaw: float) -> Pose:
        turn = np.array((*disc(tilt), uniform(-yaw, yaw)))
        return Pose((*disc(across), uniform(-along, along)), rotation_from_vector(turn))

    def as_told(chamfer: float) -> float:
        return max(0.0, chamfer + uniform(-1, 1) * CHAMFER_ERROR_M)

    size = uniform(0.008, 0.04)
    chamfer = uniform(0.0003, min(0.001, size / 16)) if seed % 3 else 0.0
    part = Part(
        shape=SHAPES[seed % len(SHAPES)],
        size=size,
        clearance=uniform(0.0001, 0.0003),
        depth=uniform(0.008, 0.025),
        chamfer=chamfer / 2,
        hole_chamfer=chamfer,
    )
    hole = Hole(
        position=(uniform(0.35, 0.75), uniform(-0.2, 0.2), uniform(0.03, 0.1)),
        rpy=(0, 0, uniform(-math.pi, math.pi)),
        uncertainty=UNCERTAINTY,
    )
    off = error(UNCERTAINTY.lateral, UNCERTAINTY.height, UNCERTAINTY.tilt, UNCERTAINTY.yaw)
    askew = error(TOOL.grip_error, TOOL.axial_error, TOOL.grip_angle, TOOL.grip_angle)
    mechanism = Mechanism(
        part=part,
        hole_in_base=hole.pose_in_base @ off,
        tip_in_flange=TOOL.tip_in_flange @ askew,
        bare_length=part.depth + uniform(0.005, 0.015),
        friction=uniform(0.2, 0.5),
        joint_stiffness=JOINT_STIFFNESS_NM_RAD * uniform(0.8, 1.2, 6),
        grip_stiffness=uniform(60, 150),
        obstruction=obstructed * uniform(0.001, min(0.01, part.depth - 0.001)),
    )
    axial = 1 / float(mechanism.compliance(0)[2, 2])
    measured = axial / uniform(1 - STIFFNESS_ERROR, 1 + STIFFNESS_ERROR)
    bounds = (measured * (1 - STIFFNESS_ERROR), measured * (1 + STIFFNESS_ERROR))
    told_part = evolve(part, chamfer=as_told(part.chamfer), hole_chamfer=as_told(chamfer))
    above = hole.pose_in_base @ Pose((0, 0, START_HEIGHT_M))
    lever_40_mm, lever_20_mm = np.repeat((1, 0.04), 3), np.repeat((1, 0.02), 3)
    leaks = uniform(-0.01, 0.01, (6, 6)) * (1 - np.eye(6))
    return Conditions(
        seed=seed,
        task=Task(part=told_part, hole=hole, tool=evolve(TOOL, stiffness=bounds)),
        mount=ForceSensorMount(position=(0, 0, 0.025), compensated=cobot),
        mechanism=mechanism,
        start_flange_in_base=above @ TOOL.tip_in_flange.inverse(),
        delay_s=delay_s,
        lag_s=uniform(0.01, 0.035),
        standing_error=any_way(5e-5),
        backlash=uniform(0, 5e-5),
        cable_pull=any_way(3.0),
        cross_talk=leaks * np.outer(lever_40_mm, 1 / lever_40_mm),
        bias=uniform(-5, 5, 6) * lever_20_mm,
        drift_per_s=uniform(-0.3, 0.3, 6) * lever_20_mm / 60,
        noise=np.repeat((0.3, 0.015) if cobot else (0.06, 0.002), 3),
    )
