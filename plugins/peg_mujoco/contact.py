"""Hard contact with Coulomb friction, at a time step that MuJoCo's own model cannot hold.

Two corrections are made to each contact between MuJoCo's collision stage and its solver. Both
shift the distance at which the contact's normal spring is at rest.

- MuJoCo's convex friction model lifts a sliding contact in proportion to its speed, so a peg on a
  hard surface hops and its force chatters. De Saxcé's correction takes that lift away.
- A pressed peg that loses contact for one step would plunge a tenth of a millimetre into the
  block. So contacts are found ahead of time, and push only as hard as it takes to land on the
  surface at the end of the step.
"""

import mujoco
import numpy as np

from peg_sdk import Array

STEP_S = 0.004
TIME_CONSTANT_S = 0.004
IMPEDANCE = 0.98
LOOKAHEAD = 0.00025
"""The gap at which rim and bottom are found: one step's travel at about 60 mm/s."""
WALL_LOOKAHEAD = 0.00004
"""The same for a peg in the hole. A longer one would find every wall at once, which is slow."""

_DAMPING = 2 / (IMPEDANCE * TIME_CONSTANT_S)
_SPRING = 1 / (IMPEDANCE * TIME_CONSTANT_S**2)
_LIFT_S = _DAMPING * (1 / _SPRING + STEP_S**2 / (1 + STEP_S * _DAMPING))
"""The lift for each m/s of friction x speed, from the `discrete` integrator's reference."""
_EARLY_BRAKING = _DAMPING / (STEP_S * _SPRING)
"""The normal's damper would start to push this many steps before the landing one."""
_FACING = 0.9995
"""Within 2 degrees. Seen from afar, a corner that will be missed has a slanted normal."""
_SUNK = 1e-5
"""Deeper than a pressed peg sinks into the rim, so truly against a wall."""
_IGNORE = 1e6


def correct_contacts(data: mujoco.MjData, friction: float, rim: tuple[Array, float] | None) -> None:
    """Apply both corrections. Call it between `mj_step1` and `mj_step2`.

    Args:
        data: All its constraints are contacts of three rows: the normal, then two tangents.
        friction: The coefficient of every contact.
        rim: While the peg is outside the hole, the rim's normal in the base frame and its height
            along that normal. A contact ahead that neither faces that way nor lies under the rim
            is with an edge that the peg may well miss, and counts only once it touches.
    """
    velocity = data.efc_vel
    lift = friction * _LIFT_S * np.hypot(velocity[1::3], velocity[2::3])
    widening: float | Array = _EARLY_BRAKING
    if rim is not None:
        (normal, height), contacts = rim, data.contact
        facing = abs(contacts.frame[:, :3].dot(normal)) > _FACING
        sunk = contacts.pos.dot(normal) < height - _SUNK
        widening = np.where(facing | sunk, _EARLY_BRAKING, _IGNORE)[data.efc_id[::3]]
    data.efc_margin[::3] = -lift - widening * np.maximum(data.efc_pos[::3], 0.0)
