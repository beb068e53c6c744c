"""A fixture of many holes that are all alike."""

import math
from functools import cached_property

import numpy as np
from attrs import evolve, frozen

from peg_sdk.errors import SettingError
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.settings.features import MOST_NEIGHBOURS, Neighbour
from peg_sdk.settings.fields import setting
from peg_sdk.settings.part import Part
from peg_sdk.settings.task import Hole, Triple

MOST_HOLES = 1000
NEAREST = 8
"""So many other holes count as each one's neighbours."""


@frozen(kw_only=True)
class Grid:
    """Rows along x, which are filled one after another."""

    count: tuple[int, int] = setting(between=(1, MOST_HOLES), help="Of holes along x and y.")
    pitch: tuple[float, float] = setting(
        unit="mm", between=(-500, 500), help="From one hole to the next along x and y."
    )


@frozen(kw_only=True)
class Pallet:
    """The cell's `hole` gives the pallet's frame, and how far off the whole pallet may be."""

    grid: Grid | None = setting(None, help="The holes, starting at hole.position_mm.")
    holes: tuple[tuple[float, float], ...] = setting(
        (), unit="mm", between=(-2000, 2000), help="In its place: each [x, y] in the hole frame."
    )
    hole_error: float = setting(
        0.0002, unit="mm", between=(0, 5), help="How far each may be from its place on the pallet."
    )
    reject: Triple = setting(
        unit="mm", between=(-5000, 5000), help="Where a bad part is let go, in the base frame."
    )
    parts_per_hole: int = setting(
        2, between=(1, 10), help="A hole that refuses so many parts is set aside."
    )
    most_failures: int = setting(
        6, between=(1, 1000), help="The job stops after so many bad parts in a row."
    )

    def __attrs_post_init__(self) -> None:
        if (self.grid is None) == (not self.holes):
            raise SettingError("grid", "state the holes either here or in holes_mm")
        key = "grid" if self.grid else "holes"
        if (count := math.prod(self.grid.count) if self.grid else len(self.holes)) > MOST_HOLES:
            raise SettingError(key, f"has {count} holes, and a pallet takes {MOST_HOLES}; split it")
        if (spacing := self.spacings.min()) < 0.002:
            raise SettingError(
                key,
                f"two holes are {1e3 * spacing:g} mm apart; list each once, in millimetres in a "
                "file and metres in Python",
            )

    @cached_property
    def offsets(self) -> Array:
        """Of each hole in the pallet's frame, in the order of filling, shape (n, 2)."""
        if self.grid is None:
            return np.array(self.holes)
        columns, rows = self.grid.count
        along, across = self.grid.pitch
        return np.array([(x * along, y * across) for y in range(rows) for x in range(columns)])

    @cached_property
    def spacings(self) -> Array:
        """From each hole to the nearest other."""
        distances = np.linalg.norm(self.offsets[:, None] - self.offsets, axis=2)
        np.fill_diagonal(distances, np.inf)
        nearest: Array = distances.min(axis=1)
        return nearest

    def nearest_to(self, point_in_pallet: Array) -> int:
        """Return the index of the hole whose axis is nearest a point."""
        return int(np.hypot(*(self.offsets - point_in_pallet[:2]).T).argmin())

    def hole(self, index: int, frame: Hole, part: Part) -> Hole:
        """Return one hole as it is stated, named by its number from 1."""
        offset, stated = self.offsets[index], frame.uncertainty
        x, y, z = frame.pose_in_base.apply(np.append(offset, 0.0)).tolist()
        others = self.offsets - offset
        nearest = others[np.argsort(np.hypot(*others.T), kind="stable")[1 : 1 + NEAREST]]
        centers = (nearest[:, None] + part.pin_centers).reshape(-1, 2)[:MOST_NEIGHBOURS]
        return evolve(
            frame,
            position=(x, y, z),
            uncertainty=evolve(
                stated,
                lateral=stated.lateral + norm(offset) * stated.yaw + self.hole_error,
                height=stated.height + norm(offset) * stated.tilt,
            ),
            neighbours=() if part.hub else tuple(Neighbour(offset=it) for it in centers),
            name=str(index + 1),
        )
