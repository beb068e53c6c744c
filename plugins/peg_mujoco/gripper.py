"""The shape of a parallel gripper that holds the peg."""

from typing import NamedTuple, Self

import numpy as np
from attrs import evolve, frozen

from peg_mujoco.options import WorldOptions
from peg_sdk import Array, Part, Pose, Task

SPARE_LENGTH = (0.005, 0.015)
"""How much more of the peg is bare than goes into the hole."""
FINGER_LENGTH = 0.05
GRIPPED_LENGTH = 0.02
"""How much of the peg lies between the fingers."""
TURN_STIFFNESS = (60.0, 150.0)
"""Of the peg in the fingers, in N·m/rad."""
GRIP_FORCE_N = 40.0
FINGER_TRAVEL = 0.003
"""How far each finger opens."""
PAD_STIFFNESS = 1e6
"""Along the peg, in N/m, before it slides: the shear that gives pads of this size that turning."""

_FINGER_THICKNESS = (0.005, 0.01)
_FINGER_WIDTH = (0.012, 0.022)
_BODY_HALF_WIDTHS = (0.04, 0.022)
"""A small cobot gripper's, along and across the way it closes. The wrist camera sees past it."""
_SHORTEST_BODY = 0.01


class Box(NamedTuple):
    """A box by its centre's frame and its half sizes, shape (3,), along that frame's axes."""

    pose_in_flange: Pose
    half_size: Array


@frozen(kw_only=True, eq=False)
class Gripper:
    """Two fingers that close along the tip frame's x, and the body that carries them.

    Attributes:
        fingers: On the peg's -x side, then on its +x side.
        body: From the fingers to the flange.
        bare_length: From the peg's end to the fingers' ends.
        turn_stiffness: Of the peg in the fingers, about every axis, in N·m/rad.
        force: The peg slides along its axis above this many newtons.
    """

    fingers: tuple[Box, Box]
    body: Box
    bare_length: float
    turn_stiffness: float
    force: float

    @property
    def boxes(self) -> tuple[Box, Box, Box]:
        """The fingers and the body."""
        return (*self.fingers, self.body)

    def opened(self) -> Self:
        """Return it with the fingers apart."""
        left, right = (
            box._replace(pose_in_flange=box.pose_in_flange @ Pose((side * FINGER_TRAVEL, 0, 0)))
            for side, box in zip((-1, 1), self.fingers, strict=True)
        )
        return evolve(self, fingers=(left, right))


def back_level(part: Part) -> float:
    """Return how far behind the tip the held part takes its last cross-section."""
    return 0.0 if part.hub else part.mating.pegs[-1].level


def draw_gripper(
    task: Task, peg_offset: Array, options: WorldOptions, rng: np.random.Generator
) -> Gripper:
    """Close fingers of a drawn size on a peg that sits at `peg_offset` in the nominal tip frame."""
    spare = rng.uniform(*SPARE_LENGTH)
    thickness, width = rng.uniform(*_FINGER_THICKNESS), rng.uniform(*_FINGER_WIDTH)
    stiffest = min(TURN_STIFFNESS[1], task.tool.rotational_stiffness)
    turn_stiffness = rng.uniform(*TURN_STIFFNESS) * stiffest / TURN_STIFFNESS[1]
    part = task.part
    inserted = max(part.target_depth, back_level(part))
    drawn = min(spare, part.hub.length / 2) if part.hub else inserted + spare
    bare_length = options.bare_length or drawn
    tip_in_flange = task.tool.tip_in_flange

    def box(x: tuple[float, float], half_width: float, z: tuple[float, float]) -> Box:
        low, high = np.array((x, (-half_width, half_width), z)).T
        return Box(tip_in_flange @ Pose((low + high) / 2), (high - low) / 2)

    back = [part.mating.hub] if part.mating.hub else [peg.outline for peg in part.mating.pegs]
    across = np.concatenate([outline.points[:, 0] for outline in back]) + peg_offset[0]
    left, right = float(across.min()), float(across.max())
    ends = float(peg_offset[2]) + bare_length
    roots = ends + FINGER_LENGTH
    flange = max(float(tip_in_flange.inverse().position[2]), roots + _SHORTEST_BODY)
    reach = max(_BODY_HALF_WIDTHS[0], thickness - left, thickness + right)
    return Gripper(
        fingers=(
            box((left - thickness, left), width / 2, (ends, roots)),
            box((right, right + thickness), width / 2, (ends, roots)),
        ),
        body=box((-reach, reach), _BODY_HALF_WIDTHS[1], (roots, flange)),
        bare_length=bare_length,
        turn_stiffness=options.grip_stiffness or turn_stiffness,
        force=options.grip_force or task.tool.grip_force or GRIP_FORCE_N,
    )
