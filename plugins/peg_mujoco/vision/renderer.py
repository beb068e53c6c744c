"""What the two renderers share."""

from abc import ABC, abstractmethod
from typing import Any, Literal, NamedTuple, TypeAlias

import mujoco
from numpy.typing import NDArray

from peg_sdk import Image, Intrinsics, Pose

Pixels: TypeAlias = NDArray[Any]
"""An image or a list of pixels, of whatever type and depth is quickest."""

RendererName: TypeAlias = Literal["opengl", "raycast"]


class Window(NamedTuple):
    """A rectangle of pixels."""

    left: int
    top: int
    width: int
    height: int


class Renderer(ABC):
    """Draws one model through one lens.

    Attributes:
        intrinsics: Which `Intrinsics.project` turns into exactly the pixels drawn.
    """

    intrinsics: Intrinsics

    @abstractmethod
    def render(self, data: mujoco.MjData, camera_in_base: Pose) -> Image:
        """Return a new RGB image of the geoms and lights as `data` has them placed."""

    def close(self) -> None:  # noqa: B027
        """Free what it holds."""
