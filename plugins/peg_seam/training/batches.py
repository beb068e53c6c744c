"""Training batches, each a function of the seed and the step alone."""

from functools import lru_cache
from typing import cast

import cv2
import numpy as np

from peg_sdk import Augmentation
from peg_sdk.records import Dataset
from peg_seam.inputs import LABEL_BLUR_PX, Planes, standardised
from peg_seam.training.crops import DecodedFrame
from peg_seam.training.looks import Looks

POOL = 256
"""Crops come from this many decoded frames, a window that slides over the shuffled dataset."""
CROPS_PER_FRAME = 12


class Batches:
    """Makes the network's inputs and labels."""

    def __init__(
        self, dataset: Dataset, size: int, seed: int, augmentation: Augmentation | None
    ) -> None:
        self._size, self._seed, self._augmentation = size, seed, augmentation
        rng = np.random.default_rng(seed)
        self._order = rng.permutation(len(dataset))
        self._looks = Looks(rng)
        self._frame = lru_cache(2 * POOL)(lambda index: DecodedFrame(dataset[index]))

    def at(self, step: int) -> tuple[Planes, Planes, Planes]:
        """Return images, hints and labels, each of shape (batch, height, width, channels)."""
        rng = np.random.default_rng((self._seed, step))
        places = step * self._size // CROPS_PER_FRAME + rng.integers(POOL, size=self._size)
        indices = self._order[places % len(self._order)].tolist()
        crops = [self._frame(index).crop(rng) for index in indices]
        images = np.stack([self._looks.apply(crop, rng) for crop in crops])
        if self._augmentation is not None:
            planar = self._augmentation.apply(images.transpose(0, 3, 1, 2), rng)
            images = np.ascontiguousarray(planar.transpose(0, 2, 3, 1))
        labels = [cv2.GaussianBlur(crop.masks, (5, 5), LABEL_BLUR_PX) for crop in crops]
        return (
            np.stack([standardised(image) for image in images]),
            np.stack([crop.hints for crop in crops]),
            cast(Planes, np.stack(labels)),
        )
