"""The held part against the fixed one, the hole's bottom and the table."""

from collections.abc import Iterator, Sequence
from operator import mul

import numpy as np

from peg_mujoco.contact.detection import LOOKAHEAD_M, Contacts
from peg_mujoco.contact.pair import Pair, Side, lowest_point
from peg_mujoco.contact.rims import Rim
from peg_mujoco.contact.wire import sharp_corners, whole_wire
from peg_mujoco.scene import Scene
from peg_mujoco.section import Section, as_points
from peg_mujoco.solids import Solid, by_level
from peg_sdk import Array


class Mating:
    """Finds a scene's contacts, in the true hole frame."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._pairs = list(_hub_pairs(scene, scene.hub) if scene.hub else _peg_pairs(scene))
        self._radius = scene.task.part.mating.radius
        self._bottom = np.array((0, 0, 1, scene.floor_depth))
        hole = scene.hole_in_base
        self._table = [*hole.rotation[2].tolist(), float(hole.position[2] - scene.table_height)]

    def is_near(self, tip: Sequence[float], travel: float) -> bool:
        """Return whether a peg whose tip is there may touch anything within `travel` metres."""
        reach = self._radius + travel + LOOKAHEAD_M
        return tip[2] < reach or sum(map(mul, self._table, (*tip, 1))) < reach

    def contacts(self, tips: Array) -> Contacts | None:
        """Return what pushes the peg, given its frame now and after its motion, shape (2, 3, 4)."""
        x, y = tips[1, :2, 3].tolist()
        floor = self._floor(x, y, lowest_point(tips, self._radius))
        found = [
            contacts
            for pair, meets_floor in self._pairs
            for contacts in pair.contacts(tips, floor if meets_floor else None)
        ]
        if len(found) < 2:
            return found[0] if found else None
        return Contacts(*map(np.concatenate, zip(*found, strict=True)))

    def _floor(self, x: float, y: float, lowest: float) -> Array | None:
        """Return the plane under the peg's end, other than the block's top, if it may be near."""
        scene = self._scene
        x0, y0, x1, y1 = scene.block_bounds
        if not (x0 < x < x1 and y0 < y < y1):
            return np.array(self._table)
        if scene.floor_depth == 0 or lowest > -scene.floor_depth:
            return None
        return self._bottom if scene.floor_depth < scene.block_height else np.array(self._table)


def _peg_pairs(scene: Scene) -> Iterator[tuple[Pair, bool]]:
    """Yield each held prism with each of the block's faces, and whether it can meet the floor."""
    levels = by_level([*scene.openings, *scene.other_holes]) if scene.floor_depth > 0 else {0.0: []}
    for level, holes in levels.items():
        face = _face(_border(scene), holes, level, scene.block_height - level)
        for peg in scene.pegs:
            pair = Pair(_prism(peg, scene.peg_length), face, peg.radius)
            yield pair, level == peg.level == 0


def _hub_pairs(scene: Scene, hub: Solid) -> Iterator[tuple[Pair, bool]]:
    """Yield the held face with each of the shaft's prisms, and its outside with the block."""
    face = _face(hub.section, scene.openings, 0.0, scene.peg_length)
    for shaft in scene.pegs if scene.floor_depth > 0 else ():
        yield Pair(face, _prism(shaft, scene.block_height), hub.radius), False
    block = _face(_border(scene), [], -scene.block_top, scene.block_height + scene.block_top)
    yield Pair(_prism(hub, scene.peg_length), block, hub.radius), False


def _prism(solid: Solid, length: float) -> Side:
    rim = Rim(solid.section, solid.chamfer, is_hole=False)
    return Side([rim], whole_wire(rim), solid.level, length - solid.level)


def _face(outside: Section, holes: Sequence[Solid], level: float, length: float) -> Side:
    rims = [Rim(outside, 0.0, is_hole=False), *(Rim(it.section, it.chamfer, True) for it in holes)]
    return Side(rims, sharp_corners(rims), level, length)


def _border(scene: Scene) -> Section:
    x0, y0, x1, y1 = scene.block_bounds
    return Section(as_points(np.array(((x0, y0), (x1, y0), (x1, y1), (x0, y1)))))
