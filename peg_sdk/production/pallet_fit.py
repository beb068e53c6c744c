"""The pallet's true pose, from the holes that have been found."""

import math

import numpy as np
from attrs import evolve

from peg_sdk.coordinates import LATERAL, YAW, Z
from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.settings.cell import CellSettings
from peg_sdk.settings.pallet import Pallet
from peg_sdk.settings.task import Hole
from peg_sdk.skill.estimators.depth import REPEATABILITY
from peg_sdk.skill.estimators.hole import CERTAIN
from peg_sdk.skill.zones import Zones

_IN_DISC, _IN_INTERVAL = 1 / 2, 1 / math.sqrt(3)
"""The standard deviation on one axis of what is uniform within a bound, as a share of that."""


class PalletFit:
    """A Kalman filter on the pallet's small displacement d, six numbers in its stated frame.

    A hole at p is displaced by H d, with H = [I, -[p]x]. Each one found measures that, to within
    the grip's error, the fit's play and its own error on the pallet.
    """

    def __init__(self, settings: CellSettings, pallet: Pallet) -> None:
        self._settings, self._pallet = settings, pallet
        stated, tool, part = settings.hole.uncertainty, settings.task.tool, settings.part
        lateral, tilt, lean = stated.lateral, stated.tilt, Zones(settings.task).tilt
        bounds = np.array((lateral, lateral, stated.height, tilt, tilt, stated.yaw))
        self._mean = np.zeros(6)
        self._covariance = np.diag((bounds * np.tile((_IN_DISC, _IN_DISC, _IN_INTERVAL), 2)) ** 2)
        across = (tool.grip_error, part.max_clearance, pallet.hole_error, part.depth * stated.tilt)
        along = (tool.axial_error, part.outline.radius * lean)
        deviations = [_IN_DISC * math.hypot(*across)] * 2 + [_IN_INTERVAL * math.hypot(*along)]
        self._noise = np.diag(np.square(deviations) + REPEATABILITY**2)

    def add(self, index: int, found_in_base: Array) -> None:
        """Take in where a hole's opening was found."""
        slope, covariance = self._slope(index), self._covariance
        found = self._settings.hole.pose_in_base.inverse().apply(found_in_base)
        surprise = found - np.append(self._pallet.offsets[index], 0.0) - slope @ self._mean
        gain = np.linalg.solve(slope @ covariance @ slope.T + self._noise, slope @ covariance).T
        self._mean = self._mean + gain @ surprise
        self._covariance = covariance - gain @ slope @ covariance

    def stated(self, index: int) -> Hole:
        """Return a hole as the cell alone has it."""
        return self._pallet.hole(index, self._settings.hole, self._settings.part)

    def hole(self, index: int) -> Hole:
        """Return it moved and narrowed on each axis on which the fit is the surer."""
        hole, slope = self.stated(index), self._slope(index)
        stated, shift = hole.uncertainty, slope @ self._mean
        doubts = CERTAIN * np.sqrt(np.diag(slope @ self._covariance @ slope.T))
        curving = norm(self._pallet.offsets[index]) * stated.yaw**2 / 2
        lateral = float(doubts[LATERAL].max()) + self._pallet.hole_error + curving
        # Never so well that the rim would go untouched: `seated` must not rest on a fit.
        height = max(float(doubts[Z]), self._settings.skill.depth_tolerance + REPEATABILITY)
        yaw = CERTAIN * math.sqrt(self._covariance[YAW, YAW])
        shift *= (lateral < stated.lateral, lateral < stated.lateral, height < stated.height)
        turn = self._mean[YAW] * (yaw < stated.yaw)
        if not (shift.any() or turn):
            return hole
        pose = hole.pose_in_base @ Pose.from_rpy(shift, (0, 0, turn))
        narrowed = evolve(
            stated,
            lateral=min(lateral, stated.lateral),
            height=min(height, stated.height),
            yaw=min(yaw, stated.yaw),
        )
        x, y, z = pose.position.tolist()
        return evolve(hole, position=(x, y, z), rpy=pose.rpy, uncertainty=narrowed)

    def _slope(self, index: int) -> Array:
        x, y = self._pallet.offsets[index]
        return np.array(((1, 0, 0, 0, 0, -y), (0, 1, 0, 0, 0, x), (0, 0, 1, y, -x, 0)))
