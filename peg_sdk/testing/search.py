"""The conformance check for searches."""

import math
from collections import deque

import numpy as np

from peg_sdk.coordinates import LATERAL, TILT, YAW, Z, tilt_lowering
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.interfaces.search import Feel, Search, SearchBrief, SearchEnd
from peg_sdk.testing.requirements import Measurements, require, require_array, require_instance
from peg_sdk.testing.specimens import BRIEF

LONGEST_S = 120.0
"""A real arm's default time limit."""

BEYOND = 0.004
"""In m: how far past the hole's bound, the clearance and the chamfers the guard lets a peg go."""

MOST_PACE = 3.0
"""Times `brief.speed`: where it expects no wall, a search may slide this much quicker."""

UPRIGHT = math.radians(0.1)

FALL_AFTER_S, FALL_SPEED = 0.1, 0.02
"""In s and m/s: when the rim gives way in the first pass, and how fast the peg then sinks."""


def check_search(search: Search, *, brief: SearchBrief = BRIEF) -> Measurements:
    """Check that a search keeps in bounds, gives up on a bare rim, and notices a peg that drops.

    How often it finds a hole is for the twin to show.

    Args:
        search: The search.
        brief: What it is told; by default, of a 30 mm square within 2 mm of its hole.
    """
    require_instance(search, Search, "the search")
    setback = search.setback(brief)
    require_array(setback, (2,), "what setback() returns")
    _require_in_reach(brief, brief.aim[LATERAL] + setback, "setback()")
    first = _search_bare_rim(search, brief)
    _catch_a_fall(search, brief)
    again = _search_bare_rim(search, brief)
    require(
        np.array_equal(first, again),
        "the same search took another path the second time; forget all state in reset()",
    )
    return {"bare_rim_s": len(first) * brief.period_s}


class _Rim:
    """A level, smooth rim under a peg that follows its set-points one lag late.

    Attributes:
        path: The set-points so far, in every pass.
    """

    def __init__(self, search: Search, brief: SearchBrief, fall_after_s: float = math.inf) -> None:
        self._search, self._brief, self._fall_after_s = search, brief, fall_after_s
        self.path = [brief.aim.copy()]
        search.reset(brief)

    def make_pass(self) -> SearchEnd | None:
        """Return how the next pass ended, or None if there is none."""
        brief = self._brief
        if (start := self._search.next_pass(self.path[-1].copy())) is None:
            return None
        require_array(start, (6,), "what next_pass() returns")
        queue = deque([start] * round(brief.lag_s / brief.period_s))
        self._go_to(start.copy(), "next_pass()")
        while not isinstance(answer := self._step(queue.popleft()), SearchEnd):
            require_array(answer, (6,), "what step() returns, unless it is a SearchEnd,")
            speed = norm(answer[LATERAL])
            require(
                speed <= MOST_PACE * brief.speed,
                f"step() asks for {speed:.3g} m/s; give metres a second, and keep near brief.speed",
            )
            self._go_to(self.path[-1] + brief.period_s * answer, "step()")
            queue.append(self.path[-1])
        require(
            answer == SearchEnd.MISSED or norm((self.path[-1] - brief.aim)[TILT]) < UPRIGHT,
            "it answered CAUGHT with the peg tilted, which would wedge it; straighten up first",
        )
        return answer

    def _go_to(self, setpoint: Array, who: str) -> None:
        brief = self._brief
        setpoint[Z] = 0.0
        self.path.append(setpoint)
        _require_in_reach(brief, setpoint[LATERAL], who)
        require(
            abs(setpoint[YAW]) < brief.most_yaw + UPRIGHT,
            f"{who} turns the peg by {math.degrees(setpoint[YAW]):.1f}°; keep to brief.most_yaw",
        )
        require(
            len(self.path) * brief.period_s < LONGEST_S,
            f"it goes on for over {LONGEST_S:g} s; step() must end each pass, and next_pass() "
            "must return None when none is left",
        )

    def _step(self, pose: Array) -> Array | SearchEnd:
        brief, wrench = self._brief, np.zeros(6)
        points = brief.part.outline.points
        rises = points @ tilt_lowering(pose[TILT])
        depth = float(rises.min())
        if (fallen_s := len(self.path) * brief.period_s - self._fall_after_s) > 0:
            depth = min(depth + FALL_SPEED * fallen_s, 0.6 * brief.part.target_depth)
        else:
            x, y = points[rises < depth + 1e-9].mean(axis=0)
            wrench[Z], wrench[TILT] = brief.force, (y * brief.force, -x * brief.force)
        given = self.path[-1].copy(), pose.copy(), wrench.copy()
        answer = self._search.step(Feel(given[0], given[1], depth, given[2]))
        require(
            np.array_equal(given, (self.path[-1], pose, wrench)),
            "step() changed what it was told; work on copies",
        )
        return answer


def _search_bare_rim(search: Search, brief: SearchBrief) -> Array:
    rim = _Rim(search, brief)
    require(rim.make_pass(), "next_pass() gave no pass at all; plan at least one in reset()")
    while rim.make_pass():
        pass
    return np.array(rim.path)


def _catch_a_fall(search: Search, brief: SearchBrief) -> None:
    require(
        _Rim(search, brief, FALL_AFTER_S).make_pass() == SearchEnd.CAUGHT,
        "the peg dropped into the hole, and the pass did not end as CAUGHT; watch feel.depth, "
        "which grows downwards, or the push in feel.wrench",
    )


def _require_in_reach(brief: SearchBrief, place: Array, who: str) -> None:
    part, distance = brief.part, norm(place - brief.aim[LATERAL])
    require(
        distance <= brief.lateral + part.clearance + part.chamfer + part.hole_chamfer + BEYOND,
        f"{who} leads {1e3 * distance:.1f} mm from the aim, where the guard would not follow; "
        "give metres, and keep near brief.lateral",
    )
