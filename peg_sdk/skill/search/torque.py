"""The search that reads, from the torques, which side of the peg rests on the rim.

A stiff, level peg on a level rim says almost nothing: it is pushed through its centre. So the peg
is tilted by a fraction of a degree, in a direction that goes round. It then rests on the lowest
point of its outline that overhangs the rim, and torque over force tells where that point is. Each
such reading weighs a cloud of hypotheses about the hole; the peg slides to the likeliest.
"""

import math
from collections import deque
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from peg_sdk.geometry.outline import Outline
from peg_sdk.geometry.rotation import Array
from peg_sdk.settings.task import Task
from peg_sdk.skill.belief import Belief
from peg_sdk.skill.search.pattern import Felt, Pattern

Floats = NDArray[np.float32]

ROUND_S = 0.4
"""The time in which the tilt goes round once."""

READING_S = 0.032
SWING = 0.35
"""The share of the pressing force by which the tilt may change it."""

HOPELESS = 14.0
"""A hypothesis this far behind the best, in log-likelihood, is dropped."""

BATCH = 2000
CANDIDATES = 24
POSITION_ERROR = 0.00003


class TorqueSearch(Pattern):
    """Hypotheses are rows of x, y, yaw and the tilt about x and y, in the believed hole frame."""

    def __init__(
        self,
        task: Task,
        belief: Belief,
        *,
        speed: float,
        limit: float,
        force: float,
        period: float,
        duration: float,
        seed: int,
    ) -> None:
        """Search within `limit` of the axis, pressing with `force`, for up to `duration`."""
        self.speed, outline = speed, task.part.outline
        self._gap, self._radius = task.part.clearance / 2, outline.radius
        self._force, self._period, self._duration = force, period, duration
        self._tilt = min(SWING * force / (task.tool.stiffness[1] * outline.radius), 0.005)
        self._points, self._overhang_by_offset = _edge_model(outline)
        self._rng = np.random.default_rng(seed)
        self._hypotheses = self._draw(belief, limit, task.hole.uncertainty.tilt)
        self._scores: Floats = np.zeros(len(self._hypotheses), np.float32)
        self._readings: deque[Felt] = deque(maxlen=max(round(READING_S / period), 1))
        self._thinking = self._think()
        self._elapsed = 0.0
        self._target: Array | None = None

    def advance(self, felt: Felt) -> Array | None:
        self._elapsed += self._period
        if felt.load[2] > 0.4 * self._force:
            self._readings.append(felt)
        self._setpoint = felt.setpoint
        next(self._thinking)
        if self._elapsed > self._duration or not len(self._scores):
            return None
        x, y, yaw = felt.setpoint[[0, 1, 5]] if self._target is None else self._target
        angle = math.tau * self._elapsed / ROUND_S
        return np.array((x, y, 0, self._tilt * math.cos(angle), self._tilt * math.sin(angle), yaw))

    def middle_near(self, pose: Array) -> Array:
        # A peg drops as soon as it fits, which is where it still rubs a wall.
        offset = pose[[0, 1, 5]].astype(np.float32) - self._hypotheses[:, :3]
        fits = (offset @ self._overhang_by_offset).max(axis=1) < self._gap + POSITION_ERROR
        middle = pose.copy()
        if fits.any():
            weights = np.exp(self._scores[fits] - self._scores[fits].max())
            middle[[0, 1, 5]] -= 0.7 * np.average(offset[fits], axis=0, weights=weights)
        return middle

    def _draw(self, belief: Belief, limit: float, most_tilt: float) -> Floats:
        rng = self._rng
        if belief.covariance is not None:
            # Heavy tails, since being on the rim is itself a sign that the estimate is off.
            count = 2000
            spread = rng.multivariate_normal(np.zeros(4), belief.covariance, count)[:, [0, 1, 3]]
            poses = belief.pose[[0, 1, 5]] + spread * rng.choice((1, 1.5, 2.5, 5), (count, 1))
            poses[:, 2] = poses[:, 2].clip(-belief.stated_yaw, belief.stated_yaw)
            poses[:, :2] /= np.maximum(np.hypot(*poses[:, :2].T) / limit, 1)[:, None]
        else:
            fits = (1 + limit / self._gap) ** 2 * (1 + belief.yaw * self._radius / self._gap)
            count = int(np.clip(15 * fits, 1000, 16000))
            yaws = rng.uniform(-belief.yaw, belief.yaw, count)
            poses = np.column_stack((self._in_disc(limit, count), yaws))
        return np.column_stack((poses, self._in_disc(most_tilt, count))).astype(np.float32)

    def _in_disc(self, radius: float, count: int) -> Array:
        distance = radius * np.sqrt(self._rng.random(count))
        angle = self._rng.uniform(0, math.tau, count)
        return np.column_stack((distance * np.cos(angle), distance * np.sin(angle)))

    def _think(self) -> Iterator[None]:
        """Take in readings and choose targets, a little in each period so as to keep time."""
        while True:
            while len(self._readings) != self._readings.maxlen:
                yield
            pose = np.mean([reading.pose for reading in self._readings], axis=0)
            load = np.mean([reading.load for reading in self._readings], axis=0)
            self._readings.clear()
            verdicts = []
            for start in range(0, len(self._scores), BATCH):
                verdicts.append(self._weigh(self._hypotheses[start : start + BATCH], pose, load))
                yield
            penalty, should_have_dropped = map(np.concatenate, zip(*verdicts, strict=True))
            scores = self._scores - penalty - np.float32(3) * should_have_dropped
            keep = scores > scores.max() - HOPELESS
            keep &= not should_have_dropped[keep].all()
            self._hypotheses, self._scores = self._hypotheses[keep], scores[keep]
            if keep.any():
                self._target = self._choose(self._setpoint)
            yield

    def _weigh(
        self, hypotheses: Floats, pose: Array, load: Array
    ) -> tuple[Floats, NDArray[np.bool_]]:
        """Return each hypothesis's penalty, and whether under it the peg should have dropped."""
        offset = pose[[0, 1, 5, 3, 4]].astype(np.float32) - hypotheses
        overhang = self._overhang_by_offset.T @ offset[:, :3].T - np.float32(self._gap)
        downhill = np.column_stack((offset[:, 4], -offset[:, 3]))
        steepness = np.hypot(*downhill.T)
        downhill /= steepness[:, None] + np.float32(1e-9)

        # How far downhill the peg is pushed, against how far each hypothesis supports it: surely,
        # and possibly. The edge model is linear, so far from the hole it understates the support.
        pushed = downhill @ (np.array((-load[4], load[3]), np.float32) / np.float32(load[2]))
        reach = self._points @ downhill.T + np.float32(self._radius)
        doubt = np.float32(0.3 * self._gap + POSITION_ERROR)
        surely = (reach * (overhang > doubt)).max(axis=0) - self._radius
        possibly = (reach * (overhang > -doubt)).max(axis=0) - self._radius
        possibly += 0.7 * np.hypot(*offset[:, :2].T)
        noise = np.float32(0.001 + 0.08 * self._radius)
        # A push from where there is no support is impossible; missing support is only unlikely.
        penalty = np.minimum((np.maximum(pushed - possibly, 0) / noise) ** 2 / 2, 2.0)
        penalty += np.minimum((np.maximum(surely - pushed, 0) / noise) ** 2 / 2, 1.0)
        # A hypothesis that would explain anything earns less from explaining this.
        penalty += 0.2 * np.log1p((possibly - surely) / (2.5 * noise))
        penalty *= np.minimum(steepness / self._tilt, 1)
        return penalty, overhang.max(axis=0) < -0.2 * self._gap

    def _choose(self, setpoint: Array) -> Array:
        """Return the x, y and yaw that fit the most likelihood for the least travel."""
        weights = np.exp((self._scores - self._scores.max()).astype(float))
        cloud = self._hypotheses[self._rng.choice(len(weights), 400, p=weights / weights.sum()), :3]
        scale = np.array((1, 1, self._radius))
        candidates = np.vstack((cloud[:CANDIDATES], cloud.mean(axis=0)))
        if self._target is not None:
            candidates = np.vstack((candidates, self._target))
        apart: Array = np.add.reduce(
            [
                np.subtract.outer(candidates[:, i], cloud[:, i]) ** 2 * scale[i] ** 2
                for i in range(3)
            ]
        )
        width = max(self._gap, 0.3 * math.sqrt(apart[CANDIDATES].mean()))
        worth = np.exp(-apart / width**2).sum(axis=1)
        travel = np.linalg.norm((candidates - setpoint[[0, 1, 5]]) * scale, axis=1)
        worth[CANDIDATES + 1 :] *= 1.2  # Keep to a target unless another is clearly better.
        best: Array = candidates[np.argmax(worth / (travel + 6 * width))]
        return best


def _edge_model(outline: Outline) -> tuple[Floats, Floats]:
    """Return points on the outline, (n, 2), and how far out each moves per x, y and yaw, (3, n).

    Each edge gives both its ends, so that a corner overhangs if either of its edges does.
    """
    corners = outline.points if len(outline.points) <= 16 else outline.sample(24)
    ends = np.roll(corners, -1, axis=0)
    edges = ends - corners
    normals = np.column_stack((edges[:, 1], -edges[:, 0])) / np.hypot(*edges.T)[:, None]
    shares = np.linspace(0, 1, max(40 // len(corners), 2))[:, None, None]
    points = (corners + shares * edges).reshape(-1, 2)
    normals = np.tile(normals, (len(shares), 1))
    by_yaw = points[:, 0] * normals[:, 1] - points[:, 1] * normals[:, 0]
    return points.astype(np.float32), np.vstack((normals.T, by_yaw)).astype(np.float32)
