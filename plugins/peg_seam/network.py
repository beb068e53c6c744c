"""The network that marks peg and opening."""

import math
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from peg_sdk.records import load_weights
from peg_seam.inputs import CHANNELS, OPENING, THROAT

KIND = "seam"
SHIPPED_WEIGHTS = Path(__file__).with_name("weights.safetensors")
STRIDE = 16
"""An input's sides are multiples of this."""


class Conv(nn.Module):
    """A convolution whose kernel is kept as a matrix, which is the form that Muon optimises."""

    def __init__(
        self, inputs: int, outputs: int, size: int = 3, stride: int = 1, dilation: int = 1
    ) -> None:
        super().__init__()
        self.size, self.stride, self.dilation = size, stride, dilation
        self.weight = nn.Parameter(torch.zeros(outputs, size * size * inputs))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, features: Tensor) -> Tensor:
        kernel = self.weight.view(len(self.weight), self.size, self.size, -1).permute(0, 3, 1, 2)
        padding = self.dilation * (self.size - 1) // 2
        return functional.conv2d(features, kernel, self.bias, self.stride, padding, self.dilation)


class SeamNet(nn.Module):
    """A small U-Net whose logits cross zero, to a fraction of a pixel, at each region's edge.

    It works at half resolution and below; a pixel shuffle restores the full one.

    Attributes:
        channels: How many of `CHANNELS` it marks. Weights need not mark the throat.
    """

    def __init__(self, channels: int = len(CHANNELS)) -> None:
        super().__init__()
        self.channels = channels
        self.stem = Conv(3, 16, size=4, stride=2)
        self.hint = Conv(channels, 32, size=1)
        self.down = nn.ModuleList(
            (Conv(16, 32, stride=2), Conv(32, 48, stride=2), Conv(48, 64, stride=2))
        )
        self.encode = nn.ModuleList((Conv(32, 32), Conv(48, 48), Conv(64, 64)))
        self.context = nn.ModuleList((Conv(64, 64, dilation=2), Conv(64, 64)))
        self.narrow = nn.ModuleList(
            (Conv(64, 48, size=1), Conv(48, 32, size=1), Conv(32, 16, size=1))
        )
        self.decode = nn.ModuleList((Conv(48, 48), Conv(32, 32), Conv(16, 16)))
        self.head = Conv(16, 4 * channels)

    def randomise(self, seed: int) -> None:
        """Draw weights to start training from, leaving torch's global generator alone."""
        generator = torch.Generator().manual_seed(seed)
        for layer in self.modules():
            if isinstance(layer, Conv):
                spread = 1 / math.sqrt(layer.weight.shape[1])
                nn.init.normal_(layer.weight, std=spread, generator=generator)

    def with_throat(self) -> "SeamNet":
        """Return a network that marks the throat: at first as the opening, if this one does not."""
        if self.channels > THROAT:
            return self
        grown, state = SeamNet(), self.state_dict()
        for name in ("head.weight", "head.bias"):
            state[name] = torch.cat((state[name], state[name].chunk(self.channels)[OPENING]))
        state["hint.weight"] = functional.pad(state["hint.weight"], (0, 1))
        grown.load_state_dict(state)
        return grown

    def forward(self, images: Tensor, hints: Tensor) -> Tensor:
        """Return the logits, shape (batch, channels, height, width).

        Args:
            images: Shape (batch, 3, height, width), from `inputs.standardised`.
            hints: Shape (batch, 3, height / 4, width / 4), from `inputs.hint_planes`.
        """
        features = self.stem(images).relu_()
        skips = []
        for down, encode in zip(self.down, self.encode, strict=True):
            skips.append(features)
            features = down(features)
            if len(skips) == 1:
                features = features + self.hint(hints[:, : self.channels])
            features = encode(features.relu_()).relu_()
        for context in self.context:
            features = features + context(features).relu_()
        for narrow, decode in zip(self.narrow, self.decode, strict=True):
            coarse = functional.interpolate(narrow(features), scale_factor=2.0)
            features = decode(coarse + skips.pop()).relu_()
        return functional.pixel_shuffle(self.head(features), 2)


def load_network(path: Path) -> SeamNet:
    """Read a weights file.

    Raises:
        InputError: It is missing, damaged or made for another network.
    """
    weights = load_weights(path, KIND)
    network = SeamNet(len(weights.spec.get("channels", CHANNELS)))
    weights.require_shapes({name: tuple(t.shape) for name, t in network.state_dict().items()})
    network.load_state_dict({name: torch.tensor(array) for name, array in weights.arrays.items()})
    return network
