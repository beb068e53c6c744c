"""Ways through free space: where they may touch, and a smooth motion along the rest."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from peg_sdk.coordinates import ANGULAR, LINEAR, coordinates_of, offset_between, pose_at
from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import Array, norm, rotation_from_vector
from peg_sdk.skill.job import Job

MayTouch: TypeAlias = Callable[[Array], bool]
"""Whether the tool could touch anything with its tip at a point of the believed hole frame."""

BLEND = 0.01
"""In m: how far before and after a corner the way may leave its legs."""

ACCELERATION_SHARE = 0.7
"""Of the limit, for each of two legs at a right angle."""

JERK_S = 0.04
"""The time in which the acceleration builds up."""

_SPACING = 0.001
"""In m, between the points at which a leg is tested."""


class Leg(NamedTuple):
    """A straight move between two poses, turning about one axis."""

    start: Array
    end: Array
    is_clear: bool


def legs_through(corners: Sequence[Array], may_touch: MayTouch) -> Iterator[Leg]:
    """Split the way through some poses wherever it begins or ceases to be clear."""
    for start, end in itertools.pairwise(corners):
        if norm(offset := offset_between(start, end)) < 1e-9:
            continue
        shares = np.linspace(0, 1, 2 + int(norm(offset[LINEAR]) / _SPACING))
        touches = [may_touch(point) for point in start[LINEAR] + np.outer(shares, offset[LINEAR])]
        done, here = 0, start
        for is_clear, run in itertools.groupby(not any(it) for it in itertools.pairwise(touches)):
            done += len(list(run))
            there = _along(start, offset, shares[done])
            yield Leg(here, there, is_clear)
            here = there


def blended(legs: Sequence[Leg], job: Job, may_touch: MayTouch) -> list[tuple[int, Array]]:
    """Return a twist for each period along clear legs, with the leg that it mostly belongs to.

    Each leg goes from rest to rest, and the next begins while it brakes.
    """
    period, twists = job.timing.period_s, np.zeros((0, 6))
    owners: list[int] = []
    last: tuple[Leg, Array, int] | None = None
    for index, leg in enumerate(legs):
        own, ramp = _profile(offset_between(leg.start, leg.end), job)
        overlap = 0
        if last and _may_cut(last[0], leg, may_touch):
            within = [_periods_within_blend(it, period) for it in (last[1][::-1], own)]
            overlap = min(ramp, last[2], *within, len(own) // 2, len(last[1]) // 2)
        twists = np.vstack((twists, np.zeros((len(own) - overlap, 6))))
        twists[-len(own) :] += own
        owners[len(owners) - overlap // 2 :] = [index] * (len(own) - overlap + overlap // 2)
        last = leg, own, ramp
    return list(zip(owners, twists, strict=True))


def _profile(offset: Array, job: Job) -> tuple[Array, int]:
    """Return the twists, and for how many periods they speed up.

    Three moving averages of a step bound its speed, acceleration and jerk in turn.
    """
    limits, period = job.limits, job.timing.period_s
    length, angle = norm(offset[LINEAR]), norm(offset[ANGULAR])
    cruise_s = max(length / job.safety.max_speed, angle / limits.turn_speed)
    sluggishness = max(length / limits.acceleration, angle / limits.turn_acceleration)
    sluggishness /= ACCELERATION_SHARE
    cruise = math.ceil(max(cruise_s, math.sqrt(sluggishness)) / period)
    ramp, jerk = math.ceil(sluggishness / cruise / period**2), math.ceil(JERK_S / period)
    shares = np.ones(1)
    for count in (cruise, ramp, jerk):
        shares = np.convolve(shares, np.full(count, 1 / count))
    return np.outer(shares, offset / period), ramp + jerk - 2


def _may_cut(first: Leg, second: Leg, may_touch: MayTouch) -> bool:
    before, after = (offset_between(leg.start, leg.end) for leg in (first, second))
    if min(norm(before[ANGULAR]), norm(after[ANGULAR])) > 1e-6:
        return False  # Turns about two axes do not add.
    back, on = (it / max(norm(it), BLEND) * BLEND for it in (-before[LINEAR], after[LINEAR]))
    is_sharp = back @ on > 0.01 * norm(back) * norm(on)
    cut = [first.end[LINEAR] + share * back + (1 - share) * on for share in np.linspace(0, 1, 9)]
    return not (is_sharp or any(map(may_touch, cut)))


def _periods_within_blend(twists: Array, period: float) -> int:
    return int(np.searchsorted(np.linalg.norm(twists[:, LINEAR], axis=1).cumsum(), BLEND / period))


def _along(start: Array, offset: Array, share: float) -> Array:
    turned = rotation_from_vector(share * offset[ANGULAR]) @ pose_at(start).rotation
    return coordinates_of(Pose(start[LINEAR] + share * offset[LINEAR], turned))
