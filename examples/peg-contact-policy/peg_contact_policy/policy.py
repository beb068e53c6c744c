"""The trained actor as a cell's policy. It needs neither torch nor Stable-Baselines3."""

from itertools import pairwise
from pathlib import Path

import numpy as np

from peg_contact_policy import Options
from peg_contact_policy.features import FEATURE_COUNT, Features, displacement_of
from peg_sdk import Array, Context, Observation, Policy
from peg_sdk.records import load_weights

KIND = "by_touch"
SHIPPED_WEIGHTS = Path(__file__).with_name("weights.safetensors")
SIZES = (FEATURE_COUNT, 64, 64, 2)


class TouchPolicy(Policy):
    """Heads for the goal in free space, and lets the network steer on the rim."""

    acts_in_contact = True

    def __init__(self, options: Options, context: Context | None = None) -> None:
        weights, shapes = load_weights(options.weights or SHIPPED_WEIGHTS, KIND), {}
        for index, (inputs, outputs) in enumerate(pairwise(SIZES)):
            shapes |= {f"{index}.weight": (outputs, inputs), f"{index}.bias": (outputs,)}
        weights.require_shapes(shapes)
        arrays = [weights.arrays[name] for name in shapes]
        self._layers = list(zip(arrays[::2], arrays[1::2], strict=True))
        self.reset()

    def reset(self) -> None:
        self._features = Features()

    def act(self, observation: Observation) -> Array:
        if not observation.on_rim:
            return observation.goal - observation.position
        values = self._features(observation)
        *hidden, (last_weight, last_bias) = self._layers
        for weight, bias in hidden:
            values = np.maximum(weight @ values + bias, 0)
        return displacement_of(np.tanh(last_weight @ values + last_bias))
