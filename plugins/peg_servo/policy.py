"""Straight to the goal."""

from peg_sdk import Array, Context, NoOptions, Observation, Policy


class ServoPolicy(Policy):
    """Asks for the whole remaining offset, and leaves speed and braking to the skill."""

    def __init__(self, options: NoOptions | None = None, context: Context | None = None) -> None:
        pass

    def act(self, observation: Observation) -> Array:
        return observation.goal - observation.position
