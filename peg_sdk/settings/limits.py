"""How fast a tool may move, so that the true force stays under the cell's limit."""

import math
from typing import NamedTuple, Self

from peg_sdk.geometry.braking import speed_to_stop_within
from peg_sdk.settings.safety import Safety
from peg_sdk.settings.task import Tool

FORCE_SHARE = 0.85
"""The part of the force limit that a spring or an impact may take; the rest is for damping."""

INERTIA_SHARE = 0.1
"""The part of the force and torque limits that accelerating the tool may take."""

MOST_SWAY = 0.00025
"""In m: how far its own inertia may bend a soft tool, whose tip would otherwise run ahead."""

SURFACE_STIFFNESS = 1.3e6
"""In N/m, of the peg's edge on the part. It stops the tool's mass before the sensor feels it."""

TURN_RAMP_S = 0.1
"""The least time in which the tool reaches its top turning speed."""

SLOWEST_CONTACT = 0.0001
"""In m/s. Slower than this, a period's travel is under a micron, which no arm can follow."""

FREE_DROP = 0.001
"""In m: a peg that comes free drops this far before it can wedge."""

GLANCING = 0.35
"""A wedge's blow as a share of a square one's. On the twin it reached 0.25."""


def blow_after(push: float, stiffness: float) -> float:
    """Return the force with which a peg wedges once it has come free under a push."""
    is_thrown = push / stiffness >= FREE_DROP
    return push * _blow_per_push(stiffness) if is_thrown else push


def push_before_blow(stiffness: float, safety: Safety) -> float:
    """Return the hardest push whose blow stays within the force limit."""
    return max(safety.max_force / _blow_per_push(stiffness), stiffness * FREE_DROP)


def _blow_per_push(stiffness: float) -> float:
    """The bent tool's energy F² / 2k goes into the surface, so the blow is F sqrt(surface / k)."""
    return GLANCING * math.sqrt(SURFACE_STIFFNESS / stiffness)


def spring_travel(stiffness: float, safety: Safety) -> float:
    """Return how far an arm may run into a contact before it takes its share of the limit."""
    return 0.95 * (FORCE_SHARE * safety.max_force) / stiffness


class Limits(NamedTuple):
    """The `safety` section, tightened for one tool on one arm.

    Attributes:
        acceleration: Of the tip, in m/s².
        turn_speed: In rad/s.
        turn_acceleration: In rad/s².
        contact_speed: The top speed wherever contact is possible, in m/s.
        impact_impedance: An impact's peak force for each m/s, in N·s/m.
    """

    acceleration: float
    turn_speed: float
    turn_acceleration: float
    contact_speed: float
    impact_impedance: float

    @classmethod
    def of(cls, tool: Tool, safety: Safety, lag_s: float) -> Self:
        """Work them out.

        With m the tool's mass, k its stiffest contact, a the acceleration and F the force's
        share of its limit, the contact speed v keeps both peaks of a collision under F:

            v sqrt(SURFACE_STIFFNESS m)     as the tool's own momentum is stopped
            k (v lag + v² / 2a)             as the arm then runs on behind it
        """
        softest, stiffest = tool.stiffness
        lever = max(math.dist(tool.tip, tool.center_of_mass), 0.01)
        inertial_force = min(
            softest * MOST_SWAY,
            INERTIA_SHARE * safety.max_force,
            INERTIA_SHARE * safety.max_torque / lever,
        )
        acceleration = min(safety.max_acceleration, inertial_force / tool.mass)
        swing = inertial_force / tool.mass / lever
        impedance, force = math.sqrt(SURFACE_STIFFNESS * tool.mass), FORCE_SHARE * safety.max_force
        stoppable = speed_to_stop_within(spring_travel(stiffest, safety), acceleration, lag_s)
        return cls(
            acceleration=acceleration,
            turn_speed=min(safety.max_turn_speed, math.sqrt(swing)),
            turn_acceleration=min(safety.max_turn_speed / TURN_RAMP_S, swing),
            contact_speed=min(safety.max_speed, stoppable, force / impedance),
            impact_impedance=impedance,
        )
