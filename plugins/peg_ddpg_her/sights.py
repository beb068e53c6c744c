"""What was seen in each row of the replay buffer, kept as latents or as images."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from peg_ddpg_her.autoencoder import LATENT_SIZE, Encoder, Floats, as_batch
from peg_ddpg_her.replay import Rows
from peg_sdk import Arrays, Augmentation, Image


class Latents(NamedTuple):
    """A batch's latents, or None where no images are used.

    Attributes:
        augmented: Of each first image after augmentation, for the critic's loss (Eq. 12).
        clean: Of each first image as it was.
        following: Of each second image as it was.
    """

    augmented: Tensor | None = None
    clean: Tensor | None = None
    following: Tensor | None = None


class Sights:
    """Keeps nothing, as suits a position-only policy."""

    def add(self, rows: Rows, images: Sequence[Image], rng: np.random.Generator) -> None:
        """Remember an episode's images."""

    def latents(self, rows: Rows, next_rows: Rows, rng: np.random.Generator) -> Latents:
        """Return what the networks see in the transitions between these rows."""
        return Latents()

    def state(self) -> Arrays:
        """Return the contents, for a checkpoint."""
        return {}

    def restore(self, arrays: Arrays) -> None:
        """Undo `state`."""


class _Encoded(Sights):
    def __init__(self, encoder: Encoder, augmentation: Augmentation | None) -> None:
        self._encoder, self._augmentation = encoder, augmentation

    def _encode(self, images: Floats, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        """Return the latents with augmentation and without."""
        shown = self._augmentation.apply(images, rng) if self._augmentation else images
        augmented = self._encoder.encode(shown)
        if shown is images:
            return augmented, augmented.detach()
        with torch.no_grad():
            return augmented, self._encoder.encode(images)


class FrozenSights(_Encoded):
    """Encodes each image once as it is and once augmented, and keeps only the latents."""

    def __init__(self, capacity: int, encoder: Encoder, augmentation: Augmentation | None) -> None:
        super().__init__(encoder, augmentation)
        self._latents = np.zeros((capacity, 2, LATENT_SIZE), np.float32)

    @torch.no_grad()
    def add(self, rows: Rows, images: Sequence[Image], rng: np.random.Generator) -> None:
        for row, image in zip(rows, images, strict=True):
            self._latents[row] = torch.cat(self._encode(as_batch([image]), rng)).cpu().numpy()

    def latents(self, rows: Rows, next_rows: Rows, rng: np.random.Generator) -> Latents:
        picks = (rows, 0), (rows, 1), (next_rows, 1)
        device = self._encoder.patches.weight.device
        return Latents(*(torch.as_tensor(self._latents[pick], device=device) for pick in picks))

    def state(self) -> Arrays:
        return {"latents": self._latents}

    def restore(self, arrays: Arrays) -> None:
        self._latents[:] = arrays["latents"]


class FineTunedSights(_Encoded):
    """Keeps compressed images, and encodes each batch afresh so that the encoder can learn."""

    def __init__(self, capacity: int, encoder: Encoder, augmentation: Augmentation | None) -> None:
        super().__init__(encoder, augmentation)
        self._jpegs = [np.zeros(0, np.uint8)] * capacity

    def add(self, rows: Rows, images: Sequence[Image], rng: np.random.Generator) -> None:
        for row, image in zip(rows, images, strict=True):
            self._jpegs[row] = cv2.imencode(".jpg", image)[1]

    def latents(self, rows: Rows, next_rows: Rows, rng: np.random.Generator) -> Latents:
        with torch.no_grad():
            following = self._encoder.encode(self._images(next_rows))
        return Latents(*self._encode(self._images(rows), rng), following)

    def state(self) -> Arrays:
        ends = np.cumsum([len(jpeg) for jpeg in self._jpegs])
        return {"jpegs": np.concatenate(self._jpegs), "jpeg_ends": ends}

    def restore(self, arrays: Arrays) -> None:
        self._jpegs = np.split(arrays["jpegs"], arrays["jpeg_ends"][:-1])

    def _images(self, rows: Rows) -> Floats:
        decoded = (cv2.imdecode(self._jpegs[row], cv2.IMREAD_COLOR) for row in rows)
        return as_batch([np.asarray(image, np.uint8) for image in decoded])
