"""The ray-caster's shading: what colour a ray finds, before texture."""

from collections.abc import Sequence

import mujoco
import numpy as np
from numpy.typing import NDArray

from peg_mujoco.scene import Scene
from peg_mujoco.vision.appearance import DECOY_WALLS, HOLE_WALLS, PEG
from peg_mujoco.vision.renderer import Pixels
from peg_mujoco.vision.solid_textures import TEXELS, draw_atlas
from peg_sdk import Array

_TILES = ("table", "block", "peg")
_HIGHLIGHT_SHARPNESS = 24
_UNFOLD = np.array(((1.0, 0.0, 0.6), (0.0, 1.0, 0.8)))
"""From a body's frame to its tile, slantwise, so that the pattern runs on round every edge."""


class Shader:
    """A near lamp with highlights, the peg's soft shadow, and light that fades down a hole.

    Attributes:
        atlas: The tiles that `shade` points into. The first is plain.
    """

    def __init__(self, model: mujoco.MjModel, scene: Scene) -> None:
        rng = np.random.default_rng((scene.look_seed, 2))
        self._model, self._scene = model, scene
        self.atlas = draw_atlas(len(_TILES), rng)
        self._period = rng.uniform(0.12, 0.3)
        painted = model.geom_matid >= 0
        colors = np.where(painted[:, None], model.mat_rgba[model.geom_matid], model.geom_rgba)
        self._colors = colors[:, :3]
        self._gloss = np.where(painted, model.mat_specular[model.geom_matid], 0.3)
        self._tile = np.full(model.ngeom, -1)
        for tile, name in enumerate(_TILES):
            self._tile[model.geom_matid == model.material(name).id] = tile
        self._gloss[self._tile == _TILES.index("block")] = rng.uniform(0, 0.25)
        self._fade = self._flags(HOLE_WALLS, DECOY_WALLS) * np.float32(rng.uniform(10, 50))
        self._shaded = 1 - self._flags(PEG)
        self._shadow = rng.uniform(0.4, 1.0)
        self._lamp = scene.hole_in_base.position - rng.uniform(0.5, 1.2) * model.light_dir[0]
        self._ambient = model.vis.headlight.ambient + model.vis.headlight.diffuse / 2

    def shade(
        self,
        data: mujoco.MjData,
        eye: Array,
        geoms: NDArray[np.int32],
        rays: Pixels,
        normals: Pixels,
    ) -> tuple[Pixels, Pixels]:
        """Return the colours, shape (3, n), and places on the tiles, shape (2, n), of n hits.

        Args:
            data: Where the geoms are.
            eye: Where the rays start.
            geoms: What each hits.
            rays: From the eye to each hit, shape (3, n).
            normals: There, shape (3, n).
        """
        model, hole = self._model, self._scene.hole_in_base
        to_lamp = _unit(_column(self._lamp - eye) - rays)
        key = np.maximum(_dot(normals, to_lamp), 0)
        fill = np.maximum(np.float32(-model.light_dir[1]) @ normals, 0)
        highlight = np.maximum(_dot(normals, _unit(to_lamp - _unit(rays))), 0.1)
        highlight = self._gloss[geoms] * highlight**_HIGHLIGHT_SHARPNESS
        lit = 1 - self._shadow * self._shaded[geoms] * self._hidden(data, eye, rays, to_lamp)
        up = hole.rotation[:, 2]
        height = np.float32(up) @ rays + float(up @ (eye - hole.position))
        key_color, fill_color = map(_column, model.light_diffuse[:2])
        light = _column(self._ambient) + key_color * (lit * key) + fill_color * fill
        colors = self._colors.T.take(geoms, axis=1) * light * np.exp(self._fade[geoms] * height)
        colors += key_color * (lit * highlight)

        places = np.zeros((2, len(geoms)), np.float32)
        tiles = self._tile[geoms]
        for tile in range(len(_TILES)):
            body = data.body(model.geom_bodyid[np.argmax(self._tile == tile)])
            to_tile = _UNFOLD @ body.xmat.reshape(3, 3).T / self._period
            place = np.float32(to_tile) @ rays + _column(to_tile @ (eye - body.xpos))
            np.copyto(places, place, where=tiles == tile)
        # Mirrored at each border, as a jump there could not be interpolated across.
        places = 0.5 + (TEXELS - 2) * 2 * np.abs(places - np.rint(places))
        places[1] += TEXELS * (tiles + 1).astype(np.float32)
        return colors, places

    def _hidden(self, data: mujoco.MjData, eye: Array, rays: Pixels, to_lamp: Pixels) -> Pixels:
        """Return how much of the lamp the peg hides, taking the peg for a capsule."""
        peg, radius = data.body("peg"), 0.8 * self._scene.task.part.outline.radius
        axis = peg.xmat[2::3].astype(np.float32)
        to_peg = _column(peg.xpos + radius * axis - eye) - rays
        slant, ahead = axis @ to_lamp, _dot(to_peg, to_lamp)
        along = (slant * ahead - axis @ to_peg) / (1.0001 - slant**2)
        nearest = to_peg + axis[:, None] * along.clip(0, self._scene.peg_length)
        distance = np.maximum(_dot(nearest, to_lamp), 0)
        miss = nearest - distance * to_lamp
        blur = 0.002 + 0.1 * distance
        hidden: Pixels = (0.5 + (radius - np.sqrt(_dot(miss, miss))) / blur).clip(0, 1)
        return hidden

    def _flags(self, *names: str) -> Pixels:
        ids = [mujoco.mj_name2id(self._model, mujoco.mjtObj.mjOBJ_GEOM, name) for name in names]
        return np.isin(np.arange(self._model.ngeom), ids).astype(np.float32)


def _column(vector: Sequence[float] | Array) -> Pixels:
    return np.asarray(vector, np.float32)[:, None]


def _dot(left: Pixels, right: Pixels) -> Pixels:
    products: Pixels = np.einsum("in,in->n", left, right)
    return products


def _unit(vectors: Pixels) -> Pixels:
    return vectors / np.sqrt(_dot(vectors, vectors))
