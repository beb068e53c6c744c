"""Spectrum Random Masking (Huang et al., 2022; Eq. 11 of the paper)."""

import cv2
import numpy as np
from numpy.typing import NDArray

from peg_sdk import Augmentation, Context
from peg_srm.plugin import SrmOptions

NYQUIST = 0.5


class SpectrumMasking(Augmentation):
    """Erases one random ring of frequencies from a whole batch, or leaves the batch alone."""

    def __init__(self, options: SrmOptions, context: Context | None = None) -> None:
        self._options = options

    def apply(self, images: NDArray[np.float32], rng: np.random.Generator) -> NDArray[np.float32]:
        if rng.random() >= self._options.probability:
            return images
        if self._options.radii == "independent":
            inner, outer = np.sort(rng.uniform(0, NYQUIST, 2))
        else:
            inner = rng.uniform(0, NYQUIST)
            outer = inner + rng.uniform(0, self._options.max_width)
        return erase_ring(images, inner, outer)


def erase_ring(images: NDArray[np.float32], inner: float, outer: float) -> NDArray[np.float32]:
    """Return F⁻¹(M ⊙ F(image)), where M is 0 for inner <= |frequency| < outer and 1 elsewhere.

    Args:
        images: Shape (..., height, width).
        inner: In cycles per pixel.
        outer: In cycles per pixel.
    """
    height, width = images.shape[-2:]
    radius = _packed_radius(height, width)
    mask = ((radius < inner) | (radius >= outer)).astype(np.float32) / (height * width)
    planes = np.ascontiguousarray(images, dtype=np.float32).reshape(-1, height, width)
    masked = np.empty_like(planes)
    spectrum = np.empty_like(mask)
    # One plane at a time stays in the processor's cache.
    for plane, result in zip(planes, masked, strict=True):
        cv2.dft(plane, dst=spectrum)
        spectrum *= mask
        cv2.idft(spectrum, dst=result, flags=cv2.DFT_REAL_OUTPUT)
    return masked.reshape(images.shape)


def _packed_radius(height: int, width: int) -> NDArray[np.float64]:
    """Return each element's frequency in OpenCV's packed spectrum of a real image.

    Real and imaginary parts alternate along each row. The columns of zero and Nyquist
    horizontal frequency are themselves spectra of real signals, and are packed the same way.
    """
    rows = np.arange(height)
    across = (np.arange(width) + 1) // 2 / width
    down = np.minimum(rows, height - rows)[:, None] / height
    packed_down = ((rows + 1) // 2)[:, None] / height
    is_packed = (across == 0) | (across == NYQUIST)
    radius: NDArray[np.float64] = np.hypot(np.where(is_packed, packed_down, down), across)
    return radius
