"""The peg's depth, measured from where it touched the rim."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from peg_sdk.coordinates import LATERAL, TILT, Z, rise_of
from peg_sdk.geometry.outline import Outline
from peg_sdk.geometry.rotation import Array
from peg_sdk.settings.task import Task
from peg_sdk.skill.zones import Zones

REPEATABILITY = 0.0001
"""In m: what backlash and noise leave unknown of the distance between two touches."""

_GRID = 41
"""The slopes tried on each axis when a plane is fitted to touches."""


class Datum(NamedTuple):
    """A point of the peg's end that was level with the rim, and where it then was.

    That point's travel since is its depth, however the peg has tilted, and no point can go deeper
    than the bottom. With z the reported height, C the compliance and F the push along the axis:

        depth = height - (z + C F + tilt x point)

    Both ends are measured under about the same push, so an error in C all but cancels.

    Attributes:
        height: Of that point, with the tool unloaded.
        point: As (x, y) from the tip.
        compliance: C, in m/N.
        error: The bound on the error of that point's depth.
        center_error: How much less deep the middle of the peg's end may be, if it is tilted.
        is_touched: False if it is only what the cell states.
    """

    height: float
    point: Array
    compliance: float
    error: float
    center_error: float = 0.0
    is_touched: bool = True

    @classmethod
    def stated(cls, task: Task, press: float) -> Self:
        """Go by the cell alone, for a peg that presses with `press` newtons."""
        softest, stiffest = task.tool.stiffness
        compliance, doubt = (1 / softest + 1 / stiffest) / 2, (1 / softest - 1 / stiffest) / 2
        error = Zones(task).contact_height + doubt * press
        return cls(0.0, np.zeros(2), compliance, error, is_touched=False)

    def unloaded(self, pose: Array, wrench: Array) -> float:
        """Return the tip's true height. The arm's report does not show how the tool bends."""
        return float(pose[Z] + self.compliance * wrench[Z])

    def depth(self, pose: Array, wrench: Array) -> float:
        """Return the point's depth, along the believed axis."""
        return self.height - self.unloaded(pose, wrench) - rise_of(pose[TILT], self.point)

    def tip_height(self, depth: float, tilt: Array) -> float:
        """Return the tip's height when the point is at `depth` and the tool is unloaded."""
        return self.height - depth - rise_of(tilt, self.point)


def fit_rim(outline: Outline, touches: Sequence[Array], most_tilt: float) -> tuple[float, Array]:
    """Find the rim's plane from touches with the peg tilted different ways.

    A peg whose tilt against the rim is t rests on the lowest point p of its outline, with its tip
    at rim - min(t x p). The rim's height and its unknown part of t are those that fit best.

    Args:
        outline: The peg's.
        touches: The unloaded tip's pose at each of three or more, spread evenly around the hole.
        most_tilt: The bound on the peg's lean against the rim.

    Returns:
        The rim's height at the middle of the touches, and the tilt that lays the peg flat on it.
    """
    slopes = np.linspace(-most_tilt, most_tilt, _GRID)
    flat = np.stack(np.meshgrid(slopes, slopes), axis=-1).reshape(-1, 2)
    x, y = outline.points.T
    lifts = np.array((y, -x))
    rims = np.array([touch[Z] + ((touch[TILT] - flat) @ lifts).min(axis=1) for touch in touches])
    best = int(rims.std(axis=0).argmin())
    # The touches lie beside the hole, where the rim's own slope adds to the peg's.
    spread = np.std([touch[LATERAL] for touch in touches], axis=0)
    share = outline.radius / (outline.radius + math.hypot(*spread))
    return float(rims[:, best].mean()), share * flat[best]
