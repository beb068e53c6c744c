"""Training batches, each a function of the seed and the step alone."""

import cv2
import numpy as np
import torch
from torch import Tensor

from peg_sdk import Augmentation
from peg_sdk.records import Dataset
from peg_seam.inputs import LABEL_BLUR_PX, standardised
from peg_seam.training.crops import DecodedFrame
from peg_seam.training.looks import Looks

CROPS_PER_FRAME = 4
"""Decoding a frame costs as much as a few crops do."""


class Batches(torch.utils.data.Dataset[tuple[Tensor, ...]]):
    """Makes the network's inputs and labels."""

    def __init__(
        self, dataset: Dataset, size: int, seed: int, augmentation: Augmentation | None
    ) -> None:
        self._dataset, self._size, self._seed = dataset, size, seed
        self._augmentation = augmentation
        self._looks = Looks(np.random.default_rng(seed))

    def __getitem__(self, step: int) -> tuple[Tensor, ...]:
        """Return images, hints and labels, each of shape (batch, height, width, channels).

        They are 16-bit numbers, which halves what goes from one process to another.
        """
        rng = np.random.default_rng((self._seed, step))
        crops = []
        for number in range(self._size):
            if number % CROPS_PER_FRAME == 0:
                frame = DecodedFrame(self._dataset[int(rng.integers(len(self._dataset)))])
            crops.append(frame.crop(rng))
        images = np.stack([self._looks.apply(crop, rng) for crop in crops])
        if self._augmentation is not None:
            planar = self._augmentation.apply(images.transpose(0, 3, 1, 2), rng)
            images = np.ascontiguousarray(planar.transpose(0, 2, 3, 1))
        parts = (
            [standardised(image) for image in images],
            [crop.hints for crop in crops],
            [cv2.GaussianBlur(crop.masks, (5, 5), LABEL_BLUR_PX) for crop in crops],
        )
        return tuple(torch.stack([torch.from_numpy(x).half() for x in part]) for part in parts)
