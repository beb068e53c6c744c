"""Building networks, and moving their state to and from plain arrays."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from numpy.typing import DTypeLike, NDArray
from torch import nn

from peg_sdk import Arrays, InputError
from peg_sdk.records import Weights


def mlp(*sizes: int) -> nn.Sequential:
    """Return linear layers of these sizes with ReLUs between them."""
    layers = [(nn.Linear(*pair), nn.ReLU(inplace=True)) for pair in pairwise(sizes)]
    return nn.Sequential(*[layer for pair in layers for layer in pair][:-1])


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed the initial weights of networks built inside, leaving torch's generator as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


def usable_device(name: str) -> torch.device:
    """Return a torch device, or raise `InputError` if this machine has no such thing."""
    try:
        torch.zeros(1, device=name).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"device {name!r} cannot be used ({reason}); try --device cpu") from None
    return torch.device(name)


def arrays_of(module: nn.Module, dtype: DTypeLike = np.float32) -> dict[str, NDArray[Any]]:
    """Return copies of a network's parameters by name."""
    return {name: value.cpu().numpy().astype(dtype) for name, value in module.state_dict().items()}


def load_into(module: nn.Module, weights: Weights) -> None:
    """Set a network's parameters, or raise `InputError` if the arrays do not fit it."""
    weights.require_shapes({name: tuple(p.shape) for name, p in module.state_dict().items()})
    module.load_state_dict({name: torch.tensor(a) for name, a in weights.arrays.items()})


def training_state(module: nn.Module, **optimizers: torch.optim.Optimizer) -> Arrays:
    """Return a network's parameters and its optimizers' moments, for a checkpoint."""
    arrays = arrays_of(module)
    for name, optimizer in optimizers.items():
        for index, moments in optimizer.state_dict()["state"].items():
            arrays |= {f"{name}/{index}/{key}": t.cpu().numpy() for key, t in moments.items()}
    return arrays


def restore(arrays: Arrays, module: nn.Module, **optimizers: torch.optim.Optimizer) -> None:
    """Undo `training_state`."""
    module.load_state_dict({name: torch.tensor(arrays[name]) for name in module.state_dict()})
    for name, optimizer in optimizers.items():
        state: dict[int, dict[str, torch.Tensor]] = {}
        for path, array in arrays.items():
            if path.startswith(f"{name}/"):
                _, index, key = path.split("/")
                state.setdefault(int(index), {})[key] = torch.tensor(array)
        optimizer.load_state_dict({**optimizer.state_dict(), "state": state})
