"""Colours, and the textures of the training look."""

import colorsys
from typing import SupportsIndex, cast

import cv2
import numpy as np

from peg_mujoco.vision.renderer import Pixels
from peg_sdk import Array, Image

TEXELS = 128


def draw_color(rng: np.random.Generator) -> Array:
    """Return RGB in 0 to 1. Four in ten are greys, as metals and plastics are."""
    saturation = rng.uniform(0, 0.12) if rng.random() < 0.4 else rng.uniform(0.1, 0.95)
    value = rng.uniform(0.15, 0.4) if rng.random() < 0.15 else rng.uniform(0.4, 1.0)
    return np.array(colorsys.hsv_to_rgb(rng.random(), saturation, value))


def draw_color_beside(other: Array, rng: np.random.Generator) -> Array:
    """Return a colour that, one time in four, is close to `other`."""
    if rng.random() < 0.75:
        return draw_color(rng)
    return np.clip(other * rng.uniform(0.75, 1.25) + rng.normal(0, 0.03, 3), 0.08, 1.0)


def draw_texture(contrast: float, rng: np.random.Generator) -> Image:
    """Return a tile that darkens a colour by up to `contrast`, and repeats without a seam."""
    kinds = (_clouds, _clouds, _streaks, _patches, _checks, _scratches)
    pattern = kinds[rng.integers(len(kinds))](rng) + rng.uniform(0, 0.8) * _clouds(rng)
    pattern = (pattern - pattern.min()) / (np.ptp(pattern) + 1e-6)
    tint = rng.uniform(1 - rng.random() ** 2, 1, 3)
    channels = [cv2.convertScaleAbs(pattern, None, -255 * contrast * part, 255) for part in tint]
    return cast(Image, cv2.merge(channels))


def _noise(rng: np.random.Generator, rows: SupportsIndex, columns: SupportsIndex) -> Pixels:
    """Return smooth noise with that many random values down and across."""
    values = rng.random((int(rows), int(columns)), np.float32)
    scale = np.eye(2, 3) * (*values.shape[::-1], 0) / TEXELS
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(values, scale, (TEXELS, TEXELS), None, flags, cv2.BORDER_WRAP)


def _clouds(rng: np.random.Generator) -> Pixels:
    coarse, fine = rng.integers(2, 9), rng.integers(9, TEXELS)
    share = rng.random()
    return share * _noise(rng, coarse, coarse) + (1 - share) * _noise(rng, fine, fine)


def _streaks(rng: np.random.Generator) -> Pixels:
    return _noise(rng, rng.integers(1, 6), rng.integers(8, TEXELS))


def _patches(rng: np.random.Generator) -> Pixels:
    count = rng.integers(4, 40)
    return np.clip(10 * (_noise(rng, count, count) - rng.uniform(0.4, 0.8)), 0, 1)


def _checks(rng: np.random.Generator) -> Pixels:
    period = 2 ** int(rng.integers(3, 7))
    band = np.arange(TEXELS) % period < rng.integers(1, period // 2 + 1)
    combine = (np.logical_xor, np.logical_or)[rng.integers(2)]
    return np.array(combine(band[:, None], band), np.float32)


def _scratches(rng: np.random.Generator) -> Pixels:
    tile = np.zeros((TEXELS, TEXELS), np.uint8)
    for x0, y0, x1, y1 in rng.integers(TEXELS, size=(rng.integers(3, 30), 4)).tolist():
        cv2.line(tile, (x0, y0), (x1, y1), int(rng.integers(60, 256)), 1, cv2.LINE_AA)
    return tile.astype(np.float32) / 255
