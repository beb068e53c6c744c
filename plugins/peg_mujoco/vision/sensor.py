"""What a lens and an image sensor do to a perfect picture."""

from functools import cache
from typing import cast

import cv2
import numpy as np

from peg_sdk import Image

_BANK_SIZE = 2**21
_BANK_DEVIATION = 24


class ImageSensor:
    """Slight blur and pixel noise. When `poor`: more of both, colour cast, bad exposure and JPEG.

    How much of each is drawn once from `seed`.
    """

    def __init__(self, seed: int, *, poor: bool) -> None:
        rng = np.random.default_rng((seed, 1))
        self._seed, self._poor = seed, poor
        self._blur = rng.uniform(0.6, 1.4) if poor else rng.uniform(0.3, 0.6)
        self._noise = rng.uniform(2, 5) if poor else rng.uniform(1, 2.5)
        exposure = 2 ** (rng.choice((-1, 0.6)) * rng.uniform(0.3, 1))
        cast_gain, gamma = rng.uniform(0.8, 1.2, 3), rng.uniform(0.8, 1.25)
        response = exposure * cast_gain * np.linspace(0, 1, 256)[:, None, None] ** gamma
        self._response = np.rint(255 * response.clip(0, 1)).astype(np.uint8)
        self._jpeg = (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 81)))

    def develop(self, picture: Image, number: int) -> Image:
        """Return a new image, whose noise depends only on the seed and the frame's `number`."""
        kernel = 7 if self._poor else 3
        image = cv2.GaussianBlur(picture, (kernel, kernel), self._blur)
        if self._poor:
            image = cv2.LUT(image, self._response)
        start = np.random.default_rng((self._seed, number % 2**32)).integers(
            _BANK_SIZE - image.size
        )
        noise = _noise_bank()[start : start + image.size].reshape(image.shape)
        gain = self._noise / _BANK_DEVIATION
        cv2.addWeighted(image, 1, noise, gain, -128 * gain, dst=image)
        if self._poor:
            _, jpeg = cv2.imencode(".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR), self._jpeg)
            return cast(Image, cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB))
        return cast(Image, image)


@cache
def _noise_bank() -> Image:
    """Return noise to cut frames from: drawing it afresh would take longer than rendering."""
    noise = np.random.default_rng(0).standard_normal(_BANK_SIZE, np.float32)
    return np.rint(128 + _BANK_DEVIATION * noise).clip(0, 255).astype(np.uint8)
