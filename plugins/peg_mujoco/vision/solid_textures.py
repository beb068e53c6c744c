"""The ray-caster's textures. They have nothing in common with those that are trained on."""

from typing import cast

import cv2
import numpy as np

from peg_mujoco.vision.renderer import Pixels
from peg_sdk import Image

TEXELS = 256


def draw_atlas(count: int, rng: np.random.Generator) -> Image:
    """Return a white tile and `count` grey ones, one above the other."""
    kinds = (_wood, _granite, _tread_plate, _milled)
    tiles: list[Pixels] = [np.full((TEXELS, TEXELS), 255, np.uint8)]
    for _ in range(count):
        pattern = kinds[rng.integers(len(kinds))](rng).astype(np.float32)
        darkest = 255 * (1 - rng.uniform(0.1, 0.45))
        tiles.append(cv2.normalize(pattern, None, darkest, 255, cv2.NORM_MINMAX, cv2.CV_8U))
    return cast(Image, np.vstack(tiles))


def _grid() -> tuple[Pixels, Pixels]:
    across = np.linspace(0, 1, TEXELS, dtype=np.float32)
    return (across, across[:, None])


def _wood(rng: np.random.Generator) -> Pixels:
    x, y = _grid()
    bend = cv2.resize(rng.random((3, 5), np.float32), (TEXELS,) * 2, interpolation=cv2.INTER_CUBIC)
    rings = (x + 0.2 * y + 0.15 * bend) * rng.uniform(6, 20)
    return (rings - np.floor(rings)) ** 2


def _granite(rng: np.random.Generator) -> Pixels:
    grains = rng.random((TEXELS // 2,) * 2, np.float32) ** 3
    return -cv2.medianBlur(cv2.resize(grains, (TEXELS,) * 2), 3)


def _tread_plate(rng: np.random.Generator) -> Pixels:
    x, y = _grid()
    turns = np.pi * int(rng.integers(8, 24))
    studs: Pixels = np.sin(turns * (x + y)) * np.sin(turns * (x - y) / 2)
    return studs.clip(0.3, 0.7)


def _milled(rng: np.random.Generator) -> Pixels:
    x, y = _grid()
    lanes = int(rng.integers(3, 8))
    across = (x * lanes) % 1 - 0.5
    arcs: Pixels = np.sin(rng.uniform(150, 350) * (y + across**2 / lanes))
    return arcs
