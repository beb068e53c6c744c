"""The options of the goal environments. The first are the `environment` section of a recipe."""

from attrs import frozen

from peg_sdk import setting


@frozen(kw_only=True)
class EnvironmentOptions:
    """The reward and the domain randomisation of the twin's goal environment."""

    images: bool = setting(True, help="Whether to render. A trainer sets it for itself.")
    tolerance: float = setting(
        0.001, unit="mm", between=(0.001, 100), help="Rewarded error, summed over the axes."
    )
    max_steps: int = setting(50, between=(1, 10_000), help="In an episode, at 15 a second.")
    near_start_share: float = setting(
        0.7, between=(0, 1), help="Of episodes that start 0.3 to 200 mm away, not 200 to 400."
    )
    joint_noise: float = setting(
        0.05, unit="deg", between=(0, 20), help="Uniform, either way, on the starting joints."
    )
    action_noise: float = setting(
        0.0, unit="mm", between=(0, 100), help="Standard deviation added to each axis of a step."
    )
    relative_action_noise: float = setting(
        0.01, between=(0, 1), help="The same as a share of the step's length."
    )
    goal_noise: float = setting(
        0.002, unit="mm", between=(0, 50), help="How far the believed hole is from the true one."
    )
    goal_height: tuple[float, float] = setting(
        (0.002, 0.03), unit="mm", between=(0, 300), help="Least and most, above the opening."
    )
    dynamics_noise: float = setting(
        0.1, between=(0, 0.9), help="Share, either way, of the arm's speed and acceleration."
    )
    delay: tuple[float, float] = setting(
        (0.016, 0.2), unit="ms", between=(0, 1000), help="The arm's least and most; images show it."
    )


@frozen(kw_only=True)
class ContactOptions:
    """The cells that the contact environment draws, and what kind of policy the agent is."""

    images: bool = setting(False, help="Whether the agent is shown the camera's images.")
    turns_peg: bool = setting(False, help="Whether an action has a fourth number, the turn.")
    rate: float = setting(15.0, unit="hz", between=(1, 125), help="Of the agent's steps.")
    goal_error: float = setting(
        0.003, unit="mm", between=(0, 20), help="How far the true hole may be from the told one."
    )
    yaw_error: float = setting(0.0, unit="deg", between=(0, 10), help="The same for its yaw.")
    clearance: float = setting(
        0.001, unit="mm", between=(0.02, 3), help="Of the fit, unless flaws draw the workshop's."
    )
    flaws: float = setting(
        0.0, between=(0, 2), help="The multiple of their size at which the workshop's are drawn."
    )
    delay: float = setting(0.016, unit="ms", between=(0, 500), help="The arm's.")
