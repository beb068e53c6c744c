"""How fast one may go and still stop in time."""

import math

from peg_sdk.geometry.rotation import Array, norm

BRAKING_SHARE = 0.85
"""Planned braking leaves this much in hand, so that the guard seldom has to step in."""


def speed_to_stop_within(
    distance: float, deceleration: float, reaction_s: float, final_speed: float = 0.0
) -> float:
    """Return the speed v that, held for `reaction_s` and then braked, covers `distance`.

    It solves v t + (v² - final²) / 2a = distance, and is never below `final_speed`.
    """
    lost = deceleration * reaction_s
    room = 2 * deceleration * max(distance, 0.0) + final_speed**2
    return max(math.sqrt(lost * lost + room) - lost, final_speed)


def velocity_toward(offset: Array, top_speed: float, deceleration: float, period: float) -> Array:
    """Return the quickest velocity along `offset` that can still stop at its end."""
    distance = norm(offset)
    if distance < 1e-9:
        return offset * 0.0
    braking = speed_to_stop_within(distance, deceleration, period / 2)
    return offset * (min(top_speed, braking, distance / period) / distance)
