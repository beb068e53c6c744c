"""The wrist camera."""

from abc import abstractmethod
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from peg_sdk.geometry.intrinsics import Intrinsics
from peg_sdk.interfaces.device import Device

Image: TypeAlias = NDArray[np.uint8]


class Frame(NamedTuple):
    """One colour image.

    Attributes:
        time_s: The best knowledge of when it was exposed, on the cell's clock. It rises with
            each new image, and only then.
        image: Shape (height, width, 3), red in channel 0. It owns its memory.
        intrinsics: Of this image.
    """

    time_s: float
    image: Image
    intrinsics: Intrinsics


class Camera(Device):
    """A colour camera fixed to the flange. `open` returns once exposure has settled."""

    @abstractmethod
    def read(self) -> Frame:
        """Return the newest frame without waiting."""
