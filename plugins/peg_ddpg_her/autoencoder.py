"""The image encoder, its decoder, and the forward model on their latents (Eqs. 4 to 6)."""

from collections.abc import Sequence
from typing import TypeAlias, cast

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from peg_ddpg_her.layers import mlp
from peg_sdk import Image

Floats: TypeAlias = NDArray[np.float32]

WIDTH, HEIGHT = 320, 240
LATENT_SIZE = 256
PATCH = 8
"""The first layer's kernel and stride. At full resolution a CPU would spend all its time there."""
_CHANNELS = 32
_GRID = (_CHANNELS, 8, 10)
_GRID_SIZE = _CHANNELS * 8 * 10


def shrink(image: Image) -> Image:
    """Return the middle 4:3 of an image at the encoder's size."""
    height, width = image.shape[:2]
    if (width, height) == (WIDTH, HEIGHT):
        return image
    scale = min(width / WIDTH, height / HEIGHT)
    top, left = round((height - scale * HEIGHT) / 2), round((width - scale * WIDTH) / 2)
    middle = image[top : height - top, left : width - left]
    return cast(Image, cv2.resize(middle, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA))


def as_batch(images: Sequence[Image]) -> Floats:
    """Return images of any size as an `Augmentation` takes them: (n, 3, 240, 320), 0 to 1."""
    batch = np.empty((len(images), 3, HEIGHT, WIDTH), np.float32)
    for image, planes in zip(images, batch, strict=True):
        for channel, plane in zip(cv2.split(shrink(image)), planes, strict=True):
            np.multiply(channel, np.float32(1 / 255), out=plane)
    return batch


def to_patches(batch: Floats, dtype: torch.dtype = torch.float32) -> Tensor:
    """Centre images and cut them to (n, 30, 40, 192), so that outer layers are matrix products."""
    # Moving a patch's row as one item is several times quicker than moving its numbers.
    rows = np.ascontiguousarray(batch, np.float32).view(f"V{4 * PATCH}")
    cut = rows.reshape(-1, 3, HEIGHT // PATCH, PATCH, WIDTH // PATCH).transpose(0, 2, 4, 1, 3)
    patches = torch.empty((*cut.shape[:3], 3 * PATCH**2), dtype=dtype)
    for image, result in zip(cut, patches, strict=True):  # One at a time stays in the cache.
        result.copy_(torch.from_numpy(image.copy().view(np.float32)).flatten(2).sub_(0.5))
    return patches


def from_patches(patches: Tensor) -> Tensor:
    """Undo `to_patches`."""
    cut = torch.unflatten(patches, 3, (3, PATCH, PATCH))
    images: Tensor = cut.permute(0, 3, 1, 4, 2, 5).reshape(-1, 3, HEIGHT, WIDTH) + 0.5
    return images


def _flat_colors(deviation: float) -> Tensor:
    """Return patches of one random colour each. Begun from noise, the network learns only grey."""
    return deviation * torch.randn(_CHANNELS, 3).repeat_interleave(PATCH**2, dim=1)


class Encoder(nn.Module):
    """From an image's patches to 256 latents of zero mean and unit variance."""

    def __init__(self) -> None:
        super().__init__()
        self.patches = nn.Linear(3 * PATCH**2, _CHANNELS)
        self.patches.weight.data = _flat_colors(0.02) + self.patches.weight.data / 2
        self.layers = nn.Sequential(
            nn.LeakyReLU(0.2),
            nn.Conv2d(_CHANNELS, _CHANNELS, 3, stride=2, padding=1),
            nn.LeakyReLU(0.2),
            nn.Conv2d(_CHANNELS, _CHANNELS, 3, stride=2, padding=1),
            nn.LeakyReLU(0.2),
            nn.Flatten(),
            nn.Linear(_GRID_SIZE, LATENT_SIZE),
            # With a free scale, the forward model's loss could be lowered by shrinking the latents.
            nn.LayerNorm(LATENT_SIZE, elementwise_affine=False),
        )

    def forward(self, patches: Tensor) -> Tensor:
        latents: Tensor = self.layers(self.patches(patches).permute(0, 3, 1, 2))
        return latents.float()

    def encode(self, batch: Floats) -> Tensor:
        """Return the latents of what `as_batch` returned."""
        return self.forward(to_patches(batch).to(self.patches.weight.device))


class Decoder(nn.Module):
    """The encoder's mirror image, from latents to patches."""

    def __init__(self) -> None:
        super().__init__()
        self.grid = nn.Sequential(nn.Linear(LATENT_SIZE, _GRID_SIZE), nn.LeakyReLU(0.2))
        self.layers = nn.Sequential(
            nn.ConvTranspose2d(_CHANNELS, _CHANNELS, 3, stride=2, padding=1, output_padding=(0, 1)),
            nn.LeakyReLU(0.2),
            nn.ConvTranspose2d(_CHANNELS, _CHANNELS, 3, stride=2, padding=1, output_padding=1),
            nn.LeakyReLU(0.2),
        )
        self.patches = nn.Linear(_CHANNELS, 3 * PATCH**2, bias=False)
        self.patches.weight.data = _flat_colors(0.1).T.contiguous() + self.patches.weight.data / 10

    def forward(self, latents: Tensor) -> Tensor:
        patches: Tensor = self.patches(self._codes(latents))
        return patches

    def squared_error(self, latents: Tensor, patches: Tensor) -> Tensor:
        """Return Eq. 4 summed over a batch, without ever drawing the images.

        The last layer is linear, so for its weights W, its input h and a true patch x,
        |W h - x|² = h · (WᵀW h - 2 Wᵀx) + |x|², which is a sixth of the numbers to go through.
        """
        codes, weights = self._codes(latents).float(), self.patches.weight
        projected = (patches @ weights).float()
        with torch.autocast(latents.device.type, enabled=False):
            varying = (codes * (codes @ (weights.T @ weights) - 2 * projected)).sum()
            lengths: Tensor = torch.linalg.vector_norm(patches, dim=-1)
            return varying + lengths.float().square().sum()

    def _codes(self, latents: Tensor) -> Tensor:
        grid = self.grid(latents).view(-1, *_GRID[1:], _CHANNELS).permute(0, 3, 1, 2)
        codes: Tensor = self.layers(grid).permute(0, 2, 3, 1)
        return codes


class ForwardModel(nn.Module):
    """Predicts the next image's latents from this one's, the state and the action."""

    def __init__(self) -> None:
        super().__init__()
        self.proprioception = mlp(6, 32, 32)
        self.goal = mlp(3, 32, 32)
        self.change = mlp(LATENT_SIZE + 32 + 32 + 3, LATENT_SIZE, LATENT_SIZE)

    def forward(self, latents: Tensor, motion: Tensor) -> Tensor:
        """Take `motion` of shape (n, 12): position, velocity, goal and action, in SI."""
        proprioception, goal, action = torch.split(10 * motion, [6, 3, 3], dim=1)
        inputs = (latents, self.proprioception(proprioception), self.goal(goal), action)
        predicted: Tensor = latents + self.change(torch.cat(inputs, dim=1))
        return predicted
