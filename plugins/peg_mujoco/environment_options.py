"""The `environment` section of a recipe."""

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
