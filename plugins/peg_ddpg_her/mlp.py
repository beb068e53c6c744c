"""A plain network that can also work out its own gradients."""

from itertools import pairwise
from typing import TypeAlias

import torch
from torch import Tensor, nn

Trace: TypeAlias = list[Tensor]
"""A network's inputs, then each layer's outputs."""


class Mlp(nn.Sequential):
    """Linear layers of these sizes with ReLUs between them.

    At a batch of 64, autograd's bookkeeping is a fifth of a pass, so DDPG goes without it.
    """

    def __init__(self, *sizes: int) -> None:
        linears = [nn.Linear(*pair) for pair in pairwise(sizes)]
        super().__init__(*[layer for linear in linears for layer in (linear, nn.ReLU())][:-1])
        self._layers = [(linear.weight, linear.bias) for linear in linears]

    def forward(self, inputs: Tensor) -> Tensor:
        return self.trace(inputs)[-1]

    def trace(self, inputs: Tensor) -> Trace:
        """Run the network, keeping what its gradients need."""
        trace = [inputs]
        for layer in self._layers[:-1]:
            trace.append(nn.functional.linear(trace[-1], *layer).relu_())
        return [*trace, nn.functional.linear(trace[-1], *self._layers[-1])]

    def backward(self, trace: Trace, by_outputs: Tensor) -> list[Tensor]:
        """Return a loss's gradient at each layer before its ReLU, given that at the last."""
        by_layers = [by_outputs]
        for (weight, _), outputs in zip(self._layers[:0:-1], trace[-2:0:-1], strict=True):
            by_layers.insert(0, _through_relu(by_layers[0] @ weight, outputs, 0))
        return by_layers

    def by_parameters(self, trace: Trace, by_layers: list[Tensor]) -> list[Tensor]:
        """Return the gradient at each of `parameters()`, given what `backward` returned."""
        pairs = zip(by_layers, trace[:-1], strict=True)
        return [each for by, inputs in pairs for each in (by.T @ inputs, by.sum(dim=0))]

    def by_inputs(self, by_layers: list[Tensor], columns: slice = slice(None)) -> Tensor:
        """Return the gradient at some of the inputs, given what `backward` returned."""
        return by_layers[0] @ self._layers[0][0][:, columns]


_through_relu = torch.ops.aten.threshold_backward.default
