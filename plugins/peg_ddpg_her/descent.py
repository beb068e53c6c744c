"""Stepping torch's Adam, and keeping its moments in a checkpoint."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.optim import Adam

from peg_sdk import Arrays

_MOMENTS = ("exp_avg", "exp_avg_sq")


def descend(adam: Adam, loss: Tensor, rate: float) -> None:
    """Take one step down a loss. No gradient is worked out for what `adam` does not train."""
    (group,) = adam.param_groups
    group["lr"] = rate
    adam.zero_grad()
    torch.autograd.backward(loss, inputs=group["params"])
    adam.step()


def moments_of(adam: Adam, name: str) -> Arrays:
    """Return the step count, then each parameter's mean, then each one's mean square, numbered."""
    states = [state for _, state in sorted(adam.state_dict()["state"].items())]
    if not states:
        return {}
    values = [states[0]["step"], *(state[moment] for moment in _MOMENTS for state in states)]
    return {f"{name}.{index}": np.array(value.cpu().numpy()) for index, value in enumerate(values)}


def restore_moments(adam: Adam, name: str, arrays: Arrays) -> None:
    """Undo `moments_of`, from a checkpoint that may hold other arrays too."""
    if f"{name}.0" not in arrays:  # It had yet to take a step.
        return
    count = len(adam.param_groups[0]["params"])
    states: dict[int, Any] = {}
    for index in range(count):
        numbers = zip(("step", *_MOMENTS), (0, 1 + index, 1 + count + index), strict=True)
        states[index] = {key: torch.tensor(arrays[f"{name}.{number}"]) for key, number in numbers}
    adam.load_state_dict(adam.state_dict() | {"state": states})
