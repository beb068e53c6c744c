"""The renderer that needs no OpenGL: rays on a coarse grid, and more only where it changes."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, cast

import cv2
import mujoco
import numpy as np
from numpy.typing import NDArray

from peg_mujoco.scene import Scene
from peg_mujoco.vision.lens import FAR
from peg_mujoco.vision.renderer import Pixels, Renderer, Window
from peg_mujoco.vision.shading import Shader
from peg_sdk import Image, Intrinsics, Pose

_STEPS = (8, 4, 2, 1)
"""Pixels from one ray to the next, pass by pass."""
_MARGIN = _STEPS[0]
"""Drawn around the image and cut off, as interpolation has nothing to go on at a border."""
_GEOM_SPACING = 1024
_EDGE = 10
"""A change of brightness, out of 255, that is not interpolated across."""
_SUBPIXELS = np.array(((-3, -1), (1, -3), (3, 1), (-1, 3)), np.float32) / 8
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class _Layers(NamedTuple):
    """What rays found, as a list or as images.

    Attributes:
        color: Lit RGB, padded to four bytes so that a pixel is one word.
        place: In the atlas.
        surface: The geom and its brightness in one number, which jumps at every edge.
    """

    color: Pixels
    place: Pixels
    surface: Pixels


class RaycastRenderer(Renderer):
    """Draws by `mj_multiRay`, through any lens. Edges within `smooth` are anti-aliased."""

    def __init__(
        self,
        model: mujoco.MjModel,
        scene: Scene,
        intrinsics: Intrinsics,
        groups: Sequence[int],
        smooth: Window | None = None,
    ) -> None:
        self.intrinsics = intrinsics
        self._model, self._smooth = model, smooth
        self._groups = np.array(groups, np.uint8)
        self._shader = Shader(model, scene)

    def render(self, data: mujoco.MjData, camera_in_base: Pose) -> Image:
        coarse = _directions(self.intrinsics, _STEPS[0])
        found = self._cast(data, camera_in_base, coarse.reshape(-1, 2))
        layers = _Layers(*(each.reshape(*coarse.shape[:2], *each.shape[1:]) for each in found))
        for step in _STEPS[1:]:
            # The first passes look around each edge too, or they would lose corners and slits.
            layers, unsure = _enlarge(layers, wide=step == _STEPS[1])
            directions = _directions(self.intrinsics, step).reshape(-1, 2).take(unsure, axis=0)
            for layer, new in zip(
                layers, self._cast(data, camera_in_base, directions), strict=True
            ):
                _put(layer, unsure, new)
        if self._smooth is not None:
            self._anti_alias(data, camera_in_base, layers, self._smooth)
        color, place = (layer[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN] for layer in layers[:2])
        texture = cv2.remap(self._shader.atlas, place, None, cv2.INTER_LINEAR)
        color, texture = cv2.cvtColor(color, cv2.COLOR_RGBA2RGB), cv2.merge([texture] * 3)
        return cast(Image, cv2.multiply(color, texture, scale=1 / 255))

    def _anti_alias(self, data: mujoco.MjData, eye: Pose, layers: _Layers, window: Window) -> None:
        left, top = window.left + _MARGIN, window.top + _MARGIN
        surface = layers.surface[top : top + window.height, left : left + window.width]
        cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
        rows, columns = np.nonzero(cv2.morphologyEx(surface, cv2.MORPH_GRADIENT, cross) > _EDGE)
        rows, columns = rows + top, columns + left
        offsets = _SUBPIXELS / np.array((self.intrinsics.fx, self.intrinsics.fy), np.float32)
        directions = _directions(self.intrinsics, 1)[rows, columns] + offsets[:, None]
        colors = self._cast(data, eye, directions.reshape(-1, 2)).color
        layers.color[rows, columns] = colors.reshape(len(offsets), -1, 4).mean(axis=0) + 0.5

    def _cast(self, data: mujoco.MjData, eye: Pose, directions: Pixels) -> _Layers:
        """Follow rays given as x and y over z in the optical frame, shape (n, 2)."""
        count = len(directions)
        rays = eye.rotation[:, :2] @ directions.T + eye.rotation[:, 2:]
        geoms, distances, normals = np.empty(count, np.int32), np.empty(count), np.empty(3 * count)
        inputs = (eye.position, rays.T.ravel(), self._groups, True, -1)
        mujoco.mj_multiRay(self._model, data, *inputs, geoms, distances, normals, count, FAR)
        hits = (rays * distances).astype(np.float32)
        facing = normals.reshape(-1, 3).T.astype(np.float32, order="C")
        colors, places = self._shader.shade(data, eye.position, geoms, hits, facing)
        colors = (255 * colors).clip(0, 255) * (geoms >= 0)
        color = np.zeros((count, 4), np.uint8)
        color[:, :3] = colors.T + 0.5
        surface = (_GEOM_SPACING * geoms).astype(np.float32) + colors.mean(axis=0)
        return _Layers(color, np.ascontiguousarray(places.T), surface)


def _enlarge(layers: _Layers, *, wide: bool) -> tuple[_Layers, NDArray[np.intp]]:
    """Double the layers by interpolation; return them and the flat indices where that is unsafe."""
    height, width = layers.surface.shape
    size = (2 * width, 2 * height)
    larger = _Layers(*(cv2.resize(layer, size) for layer in layers))
    if wide:
        change = cv2.morphologyEx(layers.surface, cv2.MORPH_GRADIENT, _NEIGHBOURS)
        change = cv2.resize(change, size, interpolation=cv2.INTER_NEAREST)
        return larger, np.flatnonzero(change > _EDGE)
    nearest = cv2.resize(layers.surface, size, interpolation=cv2.INTER_NEAREST)
    return larger, np.flatnonzero(cv2.absdiff(nearest, larger.surface) > _EDGE / 4)


def _put(layer: Pixels, where: NDArray[np.intp], values: Pixels) -> None:
    """Set pixels, each moved as one word rather than channel by channel."""
    word = f"u{layer[0, 0].nbytes}"
    layer.reshape(-1).view(word)[where] = values.reshape(-1).view(word)


@cache
def _directions(lens: Intrinsics, step: int) -> Pixels:
    """Return x and y over z for the middle of each block of `step` pixels, shape (h, w, 2)."""
    sizes = (lens.width, lens.height)
    axes = (np.arange(-_MARGIN, size + _MARGIN, step) + (step - 1) / 2 for size in sizes)
    pixels = np.dstack(np.meshgrid(*axes)).astype(np.float32)
    directions = cv2.undistortPoints(
        pixels.reshape(-1, 1, 2), lens.matrix, np.array(lens.distortion)
    )
    return directions.reshape(pixels.shape)
