"""Image augmentation for training."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray


class Augmentation(ABC):
    """Perturbs training images without moving anything in them. It never runs on a cell."""

    @abstractmethod
    def apply(self, images: NDArray[np.float32], rng: "np.random.Generator") -> NDArray[np.float32]:
        """Return a batch of the same shape and type, leaving the input as it is.

        Args:
            images: Shape (batch, 3, height, width), RGB, nominally from 0 to 1.
            rng: The only source of randomness.
        """
