"""Straight to the goal."""

from peg_sdk import Array, Context, NoOptions, Observation, Policy


class ServoPolicy(Policy):
    """Asks for the whole remaining offset, and leaves speed and braking to the skill."""

    rate_hz = 125.0
    """It costs nothing to ask, and a stale answer would stop the arm at each corner."""

    def __init__(self, options: NoOptions | None = None, context: Context | None = None) -> None:
        pass

    def act(self, observation: Observation) -> Array:
        return observation.goal - observation.position
