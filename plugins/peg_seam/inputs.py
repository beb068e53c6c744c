"""What the network is given, the same in training and on a cell."""

import math
from typing import TypeAlias, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from peg_sdk import Array, Intrinsics, Pose

Planes: TypeAlias = NDArray[np.float32]
"""Shape (height, width, channels)."""

OPENING, PEG = 0, 1
"""The two bodies, and their channels in hints, labels and logits."""
THROAT = 2
"""A further channel: the opening less its chamfer. Its hint is the chamfer's width."""
CHANNELS = ("opening", "peg", "throat")

HINT_STRIDE = 4
LABEL_BLUR_PX = 0.7
"""Labels this soft make a logit nearly proportional to the distance from the edge."""

SPEC = {
    "image": "RGB crop, upright, standardised",
    "channels": list(CHANNELS),
    "hint_stride": HINT_STRIDE,
}


def standardised(image: Planes) -> Planes:
    """Remove the exposure and colour cast of an image that runs from 0 to 1."""
    mean, spread = cv2.meanStdDev(image)
    gain = 1 / (float(spread.mean()) + 0.02)
    return cast(Planes, cv2.transform(image, gain * np.hstack((np.eye(3), -mean))))


def hint_planes(masks: Planes, chamfer_px: float) -> Planes:
    """Return where opening and peg are expected, and how wide the hole's chamfer is said to be.

    The masks are blurred until they say which is which but hold no edge. Without the width, the
    network would give a faint chamfer and a sharp rim alike the mean width of its training.
    """
    blurred = 2 * cv2.GaussianBlur(masks, (0, 0), 1.5)
    return np.dstack((blurred, np.full(masks.shape[:2], math.sqrt(chamfer_px), np.float32)))


def upright_turn(tip_in_camera: Pose, intrinsics: Intrinsics) -> float:
    """Return the multiple of 45 degrees, in radians, that best turns the peg's tip downwards."""
    tip, higher = intrinsics.project(tip_in_camera.apply(np.array(((0, 0, 0), (0, 0, 0.001)))))
    right, down = (higher - tip).tolist()
    return round(math.atan2(-right, -down) / (math.pi / 4)) * math.pi / 4


def turned(angle: float) -> Array:
    """Return the 2 x 2 rotation from +x towards +y."""
    cosine, sine = math.cos(angle), math.sin(angle)
    return np.array(((cosine, -sine), (sine, cosine)))
