"""Generic image augmentation: made-up surfaces, clutter and shadows, then a made-up camera."""

import math
from typing import cast

import cv2
import numpy as np

from peg_sdk import Array
from peg_seam.inputs import Planes, turned
from peg_seam.training.crops import SIDE, Crop


class Looks:
    """Changes how a crop looks and leaves every labelled edge where it is."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._patterns = [_pattern(rng) for _ in range(120)]
        self._noise = rng.standard_normal((2 * SIDE, 2 * SIDE, 3), dtype=np.float32)

    def apply(self, crop: Crop, rng: np.random.Generator) -> Planes:
        """Return the crop's image, redecorated and photographed again."""
        opening, peg, throat = cast(list[Planes], cv2.split(crop.masks))
        surroundings = np.maximum(1 - opening - peg, 0)
        image = crop.image
        for region in (peg, opening if rng.random() < 0.5 else throat):
            if rng.random() < 0.15:
                image = _blend(image, _camouflaged(image, region, surroundings, rng), region)
        regions = ((1 - peg, 0.45), (surroundings, 0.15), (1 - peg - throat, 0.1))
        for region, chance in (*regions, (opening, 0.07), (throat, 0.1), (peg, 0.4)):
            if rng.random() < chance:
                image = _blend(image, self._textured(image, rng), region)
        if rng.random() < 0.35:
            # Clutter keeps off the rim, where it would change the opening's true edge.
            clear = 1 - cv2.dilate(opening, np.ones((5, 5)))
            for _ in range(rng.integers(1, 4)):
                paint = cv2.transform(image, _colours(rng, rng.uniform(0, 0.4), rng.random(3)))
                image = _blend(image, cast(Planes, paint), _scribble(rng) * surroundings * clear)
        if rng.random() < 0.25:
            shadow = cv2.GaussianBlur(_scribble(rng), (0, 0), rng.uniform(0.4, 3))
            image = _blend(image, image * rng.uniform(0.35, 0.85), cast(Planes, shadow))
        return self._photographed(image, rng)

    def _textured(self, image: Planes, rng: np.random.Generator) -> Planes:
        linear = turned(rng.uniform(0, math.tau)) @ np.diag(np.exp(rng.uniform(-1.2, 0.5, 2)))
        pattern = cv2.warpAffine(
            self._patterns[rng.integers(len(self._patterns))],
            np.column_stack((linear, rng.uniform(0, SIDE, 2))),
            (SIDE, SIDE),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REFLECT,
        )
        contrast = rng.uniform(0.03, 0.45) * (1 + rng.normal(0, 0.35, 3))
        tint = np.exp(rng.normal(0, 0.15) + rng.normal(0, 0.12, 3))
        gains = [(1 + pattern * float(contrast[rgb])) * float(tint[rgb]) for rgb in range(3)]
        return image * cast(Planes, cv2.merge(gains))

    def _photographed(self, image: Planes, rng: np.random.Generator) -> Planes:
        photo = cv2.transform(image, _colours(rng, 1, np.zeros(3)))
        if rng.random() < 0.5:
            across, down = rng.uniform(0.4, 1.5) * np.exp(rng.normal(0, 0.2, 2))
            photo = cv2.GaussianBlur(photo, (0, 0), across, sigmaY=down)
        # After the blur, as in a camera, where it moves an edge's halfway point.
        photo = cv2.pow(np.maximum(photo, 1e-4), math.exp(rng.normal(0, 0.2)))
        x, y = rng.integers(SIDE, size=2)
        noise = self._noise[y : y + SIDE, x : x + SIDE]
        exposure = math.exp(rng.uniform(-1.2, 0.6)) if rng.random() < 0.5 else 1.0
        photo = cv2.addWeighted(photo, exposure, noise, 0.025 * rng.random() ** 2, 0)
        photo = cv2.convertScaleAbs(np.maximum(photo, 0), alpha=255)
        if rng.random() < 0.4:
            quality = cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(25, 90))
            jpeg = cv2.imencode(".jpg", photo, quality)[1]
            photo = cast(Planes, cv2.imdecode(jpeg, cv2.IMREAD_COLOR))
        return cast(Planes, photo * np.float32(1 / 255))


def _blend(below: Planes, above: Planes, share: Planes) -> Planes:
    return cast(Planes, cv2.blendLinear(above, below, share, 1 - share))


def _camouflaged(image: Planes, region: Planes, around: Planes, rng: np.random.Generator) -> Planes:
    """Tint the image so that `region` takes nearly the mean colour of what is `around` it."""
    own, other = (
        np.array(cv2.mean(image, (mask > 0.5).view(np.uint8))[:3]) + 0.03
        for mask in (region, around)
    )
    gains = (other / own) ** rng.uniform(0.5, 1) * rng.uniform(0.75, 1.1)
    return cast(Planes, cv2.transform(image, np.diag(gains)))


def _colours(rng: np.random.Generator, gain: float, offset: Array) -> Array:
    """Return a colour matrix that swaps channels, changes saturation and adds a cast."""
    saturation = rng.uniform(0.2, 1.3)
    mixing = saturation * np.eye(3)[rng.permutation(3)] + (1 - saturation) / 3
    return np.column_stack((gain * mixing * np.exp(rng.normal(0, 0.15, (3, 1))), offset * 0.7))


def _scribble(rng: np.random.Generator) -> Planes:
    """Return the mask of a random line, ellipse or polygon."""
    mask = np.zeros((SIDE, SIDE), np.uint8)
    centre, reach = rng.uniform(0, SIDE, 2), rng.uniform(5, 50)
    corners = (centre + rng.normal(0, reach, (rng.integers(3, 6), 2))).astype(np.int32)
    kind = rng.integers(3)
    if kind == 0:
        cv2.polylines(mask, [corners], False, (255,), int(rng.integers(1, 4)), cv2.LINE_AA)
    elif kind == 1:
        box = (centre.tolist(), (reach, reach * rng.uniform(0.4, 1)), rng.uniform(0, 180))
        cv2.ellipse(mask, box, (255,), -1, cv2.LINE_AA)
    else:
        cv2.fillConvexPoly(mask, cv2.convexHull(corners), (255,), cv2.LINE_AA)
    return mask * np.float32(1 / 255)


def _pattern(rng: np.random.Generator) -> Planes:
    """Return a texture from -1 to 1: clouds, blotches, cells, stripes, checks or scribbles."""
    cells = int(rng.integers(6, 64))
    coarse = rng.standard_normal((cells, cells), dtype=np.float32)
    clouds = cv2.resize(coarse, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
    wave = np.sin(np.arange(SIDE) * math.pi * cells / 2 / SIDE)
    sharpness = rng.uniform(1, 8)
    pattern = (
        clouds / 2,
        sharpness * (clouds - rng.uniform(0, 1.2)),
        cv2.resize(coarse, (SIDE, SIDE), interpolation=cv2.INTER_NEAREST) / 2,
        sharpness * (wave + clouds * rng.uniform(0, 0.3) - rng.uniform(0, 0.8)),
        sharpness * np.outer(wave, wave),
        sum(_scribble(rng) * rng.normal(0, 0.6) for _ in range(12)) + clouds / 8,
    )[rng.integers(6)]
    return cast(Planes, np.clip(pattern, -1, 1).astype(np.float32))
