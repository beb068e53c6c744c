"""One frame of a dataset."""

from typing import cast

import cv2
import numpy as np
from attrs import Factory, field, frozen
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from peg_sdk.errors import InputError
from peg_sdk.geometry.intrinsics import Intrinsics
from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import Array
from peg_sdk.interfaces.camera import Image
from peg_sdk.records.coverage import coverage

JPEG_QUALITY = 92


@frozen(kw_only=True, eq=False)
class Sample:
    """An image, what the policy knew and did, and the true labels.

    Vectors have shape (3,), are SI, and are in the believed hole frame, as in `Observation`.

    Attributes:
        jpeg: The image as stored; see `image`.
        intrinsics: Of the full-size image.
        position: Of the tool's nominal tip.
        velocity: Of that position.
        goal: Where the opening is thought to be.
        action: The displacement that leads to the next image.
        next_offset: The next image is in the sample this far on: 1, or -1 at the end of a
            trajectory, whose last action steps back; 0 if it has but one frame.
        shape: The part's, by name.
        true_goal: Label: where the opening is, or would be if there were a hole.
        has_hole: Label: whether there is one.
        hole_in_camera: Label: the actual hole frame in the actual optical frame.
        tip_in_camera: Label: the actual peg's tip frame there.
        peg_px: Label: the visible part of the peg, as polygons in pixels of the full-size image.
        opening_px: Label: the same for the opening, chamfer included. Empty if none is in view.
        hole_chamfer: Label: the chamfer's width.
        throat_px: Label: what shows of the opening within the chamfer; by default all of it.
    """

    jpeg: bytes = field(repr=False)
    intrinsics: Intrinsics
    position: Array
    velocity: Array
    goal: Array
    action: Array
    next_offset: int
    shape: str
    true_goal: Array
    has_hole: bool
    hole_in_camera: Pose
    tip_in_camera: Pose
    peg_px: BaseGeometry
    opening_px: BaseGeometry
    hole_chamfer: float = 0.0
    throat_px: BaseGeometry = Factory(lambda sample: sample.opening_px, takes_self=True)

    def image(self, *, half: bool = False) -> Image:
        """Decode the image, red in channel 0. At `half` size that is about twice as quick."""
        return decode_image(self.jpeg, half=half)

    def masks(
        self, size: tuple[int, int] | None = None, affine: Array | None = None
    ) -> NDArray[np.float32]:
        """Return how much of each pixel is peg and opening, shape (2, height, width).

        Args:
            size: Width and height; by default the image's.
            affine: Shape (2, 3). The masks then match `cv2.warpAffine(image, affine, size)`.
        """
        size = size or (self.intrinsics.width, self.intrinsics.height)
        return np.stack([coverage(part, size, affine) for part in (self.peg_px, self.opening_px)])


def encode_image(image: Image) -> bytes:
    """Compress an RGB image for `Sample.jpeg`."""
    bgr = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))[1].tobytes()


def decode_image(jpeg: bytes, *, half: bool = False) -> Image:
    """Undo `encode_image`."""
    flags = cv2.IMREAD_COLOR_RGB | (cv2.IMREAD_REDUCED_GRAYSCALE_2 if half else 0)
    image = cv2.imdecode(np.frombuffer(jpeg, np.uint8), flags)
    if image is None:
        raise InputError("a stored image is damaged; collect it again")
    return cast(Image, image)
