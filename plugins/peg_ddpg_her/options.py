"""The options of the policy, its trainer and its pretrainer."""

from pathlib import Path
from typing import Literal, TypeAlias

from attrs import frozen

from peg_sdk import SettingError, setting

Modality: TypeAlias = Literal["full", "vision", "position"]
Scaling: TypeAlias = Literal["relative", "raw"]


@frozen(kw_only=True)
class PolicyOptions:
    """The `ddpg_her` policy in a cell."""

    weights: Path | None = setting(
        None, help="A file that `peg-skill train` wrote; left out, the shipped multimodal policy."
    )
    blank_image: bool = setting(False, help="Show the network black, to measure what images add.")


@frozen(kw_only=True)
class AutoencoderOptions:
    """The `autoencoder` pretrainer in a recipe."""

    passes: float = setting(1.0, between=(1e-4, 1000), help="Over the whole dataset.")
    batch_size: int = setting(16, between=(2, 4096), help="Images, taken in consecutive pairs.")
    learning_rate: float = setting(1e-3, between=(1e-7, 0.1), help="Adam's, at its peak.")
    alpha: float = setting(0.3, between=(0, 1e4), help="The forward model's share of the loss.")
    precision: Literal["bfloat16", "float32"] = setting(
        "bfloat16", help="Of the convolutions; float32 is quicker on a CPU without bfloat16."
    )


@frozen(kw_only=True)
class DdpgOptions:
    """The `ddpg_her` trainer in a recipe."""

    modality: Modality = setting("full", help="What the actor observes.")
    encoder: Literal["frozen", "fine_tuned"] = setting(
        "frozen", help="Whether the critic's loss also trains the image encoder."
    )
    scaling: Scaling = setting(
        "relative", help="Inputs and actions in units of the distance to go, or in metres."
    )
    steps: int = setting(10_000, between=(1, 1e9), help="Of the environment, one update each.")
    random_steps: int = setting(500, between=(1, 1e9), help="Taken before learning starts.")
    batch_size: int = setting(64, between=(1, 65536), help="Transitions in an update.")
    buffer_size: int = setting(30_000, between=(500, 1e7), help="States kept for replay.")
    hidden_size: int = setting(256, between=(4, 4096), help="Of each of the two hidden layers.")
    actor_rate: float = setting(1e-3, between=(1e-7, 0.1), help="The actor's learning rate.")
    critic_rate: float = setting(1e-3, between=(1e-7, 0.1), help="The critic's learning rate.")
    anneal: bool = setting(True, help="Lower both rates steadily to zero.")
    discount: float = setting(0.97, between=(0.1, 0.9999), help="For each step.")
    soft_update: float = setting(0.05, between=(1e-5, 1), help="Of the target networks.")
    relabel: float = setting(0.5, between=(0, 1), help="Share of a batch given hindsight goals.")
    exploration: float = setting(0.07, between=(0, 2), help="Noise on actions from -1 to 1.")
    action_penalty: float = setting(0.1, between=(0, 100), help="On outputs before the tanh.")

    def __attrs_post_init__(self) -> None:
        if self.random_steps >= self.steps:
            raise SettingError("random_steps", f"must be fewer than the {self.steps} steps")
