"""One prism against one face that has openings in it. Either may be the held one."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from peg_mujoco.contact.detection import LOOKAHEAD_M, Contacts, Detector
from peg_mujoco.contact.rims import Rim
from peg_mujoco.contact.wire import Wire
from peg_mujoco.section import as_points
from peg_sdk import Array

_MIRROR = np.array((1.0, 1.0, -1.0, 1.0))
"""Turns the tip frame into one that has the held part's material below its end face."""


class Side(NamedTuple):
    """An end face with what lies behind it.

    Attributes:
        rims: The outer one first.
        wire: With which it can touch the other side, if it has anything that juts out.
        level: How far the face lies behind the tip, or under the hole frame's origin.
        length: From the face to the part's back.
    """

    rims: Sequence[Rim]
    wire: Wire | None
    level: float
    length: float


class Pair:
    """Finds the contacts between a side of the held part and one of the fixed part."""

    def __init__(self, held: Side, fixed: Side, radius: float) -> None:
        """Take the two sides, and how far the held one reaches from the tip's axis."""
        self._held_level, self._fixed_level, self._radius = held.level, fixed.level, radius
        self._held_on_fixed = held.wire and Detector(held.wire, held.length, fixed.rims)
        self._fixed_on_held = fixed.wire and Detector(fixed.wire, fixed.length, held.rims)
        self._corners = as_points(fixed.wire.points[:2].T) if fixed.wire else None

    def contacts(self, tips: Array, floor: Array | None) -> list[Contacts]:
        """Return what pushes the held part, in the hole frame.

        Args:
            tips: The tip frame now and after its motion, shape (2, 3, 4).
            floor: A further plane for the held side's vertices, in the fixed side's frame.
        """
        poses = tips * _MIRROR
        if self._held_level or self._fixed_level:
            poses[:, :, 3] += self._held_level * tips[:, :, 2] + (0.0, 0.0, self._fixed_level)
        found = [it for it in self._between(poses, floor) if it is not None]
        for contacts in found if self._fixed_level else ():
            contacts.points[:, 2] -= self._fixed_level
        return found

    def _between(self, poses: Array, floor: Array | None) -> tuple[Contacts | None, ...]:
        is_clear = lowest_point(poses, self._radius) > 0
        if floor is None and is_clear:
            return ()
        found = self._held_on_fixed.find(poses, floor) if self._held_on_fixed else None
        if is_clear or self._fixed_on_held is None or self._corners is None:
            return (found,)
        (*_, x), (*_, y), (slope_x, slope_y, _, z) = poses[1].tolist()
        # A leaning peg reaches farther at the height of the block's top than at its tip.
        reach = self._radius + LOOKAHEAD_M + abs(z) * math.hypot(slope_x, slope_y)
        if abs(self._corners - complex(x, y)).min() > reach:
            return (found,)
        turned = poses[:, :, :3].transpose(0, 2, 1)
        inverses = np.concatenate((turned, -turned @ poses[:, :, 3:]), axis=2)
        if (reverse := self._fixed_on_held.find(inverses)) is None:
            return (found,)
        points, normals = reverse.points @ turned[0] + poses[0, :, 3], -reverse.normals @ turned[0]
        return found, Contacts(points, normals, reverse.gaps)


def lowest_point(poses: Array, radius: float) -> float:
    """Return the lowest height to watch for an end face, given its frame now and after a motion."""
    slope_x, slope_y, _, z = poses[1, 2].tolist()
    return float(min(z, poses[0, 2, 3]) - radius * math.hypot(slope_x, slope_y) - LOOKAHEAD_M)
