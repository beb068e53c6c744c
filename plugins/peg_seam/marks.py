"""Runs the network on a window of a frame."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, cast

import cv2
import numpy as np
import torch

from peg_sdk import Array, Image
from peg_seam.inputs import (
    HINT_STRIDE,
    OPENING,
    PEG,
    THROAT,
    Planes,
    hint_planes,
    standardised,
    turned,
)
from peg_seam.network import SHIPPED_WEIGHTS, STRIDE, SeamNet, load_network

CLIPPED = -1
MARGIN_PX = 14
SMALLEST_SIDE = 96
RESOLVED_PX, MOUTH_SHARE = 1.5, 0.4
"""The network marks the edges of a narrower chamfer too far apart. On a sharp rim, they are two
readings of one edge, and mixing this share of the mouth into the throat cancels their errors."""


class Window(NamedTuple):
    """A turned and scaled part of a frame.

    Attributes:
        affine: Shape (2, 3), from the frame's pixels to the window's.
        size: Width and height.
        shrink: How many of the frame's pixels make one of the window's, along a line.
    """

    affine: Array
    size: tuple[int, int]
    shrink: float

    @classmethod
    def around(cls, pixels: Array, turn: float, shrink: float) -> "Window":
        """Return a window that holds `pixels`, shape (n, 2), with a margin."""
        linear = turned(turn) / shrink
        inside = pixels @ linear.T
        low, high = inside.min(axis=0), inside.max(axis=0)
        size = np.maximum(np.ceil((high - low + 2 * MARGIN_PX) / STRIDE) * STRIDE, SMALLEST_SIDE)
        shift = ((size - low - high) / 2).round()
        return cls(np.column_stack((linear, shift)), (int(size[0]), int(size[1])), shrink)

    def place(self, pixels: Array) -> Array:
        """Carry pixels, shape (..., 2), from the frame into the window."""
        return pixels @ self.affine[:, :2].T + self.affine[:, 2]

    def cut(self, image: Image) -> Image:
        """Return this part of a frame's image."""
        if self.shrink > 1.5:
            image = cast(Image, cv2.GaussianBlur(image, (0, 0), 0.4 * self.shrink))
        cut = cv2.warpAffine(image, self.affine, self.size, borderMode=cv2.BORDER_REPLICATE)
        return cast(Image, cut)


class Expected(NamedTuple):
    """What the network is told of a frame, in the frame's pixels.

    Attributes:
        opening_px: The opening's outline, if it is known to a few pixels.
        peg_px: Shape (2, n, 2): the peg's outline at its tip and higher up.
        chamfer_px: The width of the hole's chamfer.
    """

    opening_px: Array | None
    peg_px: Array
    chamfer_px: float


class Marks(NamedTuple):
    """What the network makes of a window.

    Attributes:
        window: Where it lies in the frame.
        planes: Shape (n, height, width): the logits of each channel, which are positive inside,
            and the share of the surrounding pixels that is `CLIPPED` by overexposure.
    """

    window: Window
    planes: Planes

    def at(self, channel: int, pixels: Array) -> Planes:
        """Return a plane at pixels of the frame, shape (m, n, 2); NaN beyond the window."""
        where = self.window.place(pixels).astype(np.float32)
        found = cv2.remap(
            self.planes[channel], where, None, cv2.INTER_LINEAR, borderValue=(np.nan,)
        )
        return cast(Planes, found)


class Marker:
    """Marks opening and peg with one set of weights. It pickles as the path to them.

    Attributes:
        marks_throat: Whether they tell the throat from a chamfer round it.
    """

    def __init__(self, weights: Path | None) -> None:
        """Load the weights, or the shipped ones, now: a bad file must fail before any motion."""
        self._path = (weights or SHIPPED_WEIGHTS).absolute()
        self._network = _network(self._path, _version(self._path))
        self.marks_throat = self._network.channels > THROAT

    def __reduce__(self) -> tuple[type["Marker"], tuple[Path]]:
        return Marker, (self._path,)

    def mark(self, cut: Image, window: Window, expected: Expected) -> Marks:
        """Run the network on what `window.cut` returned."""
        inputs = standardised(cut * np.float32(1 / 255)), _hints(window, expected)
        with torch.inference_mode():
            logits = self._network(*(torch.from_numpy(x)[None].permute(0, 3, 1, 2) for x in inputs))
        clipped = cv2.cvtColor((cut > 248).astype(np.float32), cv2.COLOR_RGB2GRAY)
        planes = np.array((*logits[0].numpy(), cv2.blur(clipped, (9, 9))))
        if self.marks_throat:
            sharpness = max(1 - expected.chamfer_px / window.shrink / RESOLVED_PX, 0)
            planes[THROAT] += MOUTH_SHARE * sharpness * (planes[OPENING] - planes[THROAT])
        return Marks(window, planes)


def _hints(window: Window, expected: Expected) -> Planes:
    (width, height), (opening_px, peg_px, chamfer_px) = window.size, expected
    masks = np.zeros((2, height, width), np.uint8)
    bottom, top = window.place(peg_px).round().astype(np.int32)
    cv2.fillPoly(masks[PEG], [bottom], (255,))
    for side in np.stack((bottom, np.roll(bottom, 1, 0), np.roll(top, 1, 0), top), axis=1):
        cv2.fillConvexPoly(masks[PEG], side, (255,))
    if opening_px is not None:
        cv2.fillPoly(masks[OPENING], [window.place(opening_px).round().astype(np.int32)], (255,))
        masks[OPENING] &= ~masks[PEG]
    size = width // HINT_STRIDE, height // HINT_STRIDE
    small = [cv2.resize(mask, size, interpolation=cv2.INTER_AREA) for mask in masks]
    return hint_planes(
        cast(Planes, cv2.merge(small) * np.float32(1 / 255)), chamfer_px / window.shrink
    )


def _version(path: Path) -> int:
    return path.stat().st_mtime_ns if path.is_file() else 0


@lru_cache(4)
def _network(path: Path, version: int) -> SeamNet:
    """Load once per process, and again if the file has been written since."""
    return load_network(path)
