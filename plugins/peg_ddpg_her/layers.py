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
    linears = [nn.Linear(*pair) for pair in pairwise(sizes)]
    return nn.Sequential(*[layer for linear in linears for layer in (linear, nn.ReLU())][:-1])


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed the initial weights of networks built inside, leaving torch's generator as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """Have torch compute on this many threads inside, and on as many as before afterwards."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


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
    restore(module, weights.arrays)


def restore(module: nn.Module, arrays: Arrays) -> None:
    """Undo `arrays_of`, from a checkpoint that may hold other arrays too."""
    module.load_state_dict({name: torch.tensor(arrays[name]) for name in module.state_dict()})
