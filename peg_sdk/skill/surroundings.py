"""What a free move has to keep clear of, and the way round it."""

import math

import numpy as np

from peg_sdk.coordinates import LATERAL, LINEAR, Z, coordinates_of, pose_at
from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.skill.job import Job
from peg_sdk.skill.ways import BLEND, legs_through
from peg_sdk.skill.zones import Zones

_ON_AXIS = 0.0001
"""In m."""


class Surroundings:
    """The job's hole, the one before it, and the stated fixtures, in the job's hole frame.

    With no fixtures stated, anything may stand under either hole's approach height, however far
    from it. Open fingers can always go straight back up from what they have let go.
    """

    def __init__(self, job: Job, start: Array, end: Array) -> None:
        self._job, self._start, self._end = job, start, end
        last = job.previous or job.task
        self._last_zones = Zones(last)
        self._own_in_last = last.hole.pose_in_base.inverse() @ job.task.hole.pose_in_base
        self._start_in_last = self._own_in_last.apply(start[LINEAR])
        is_low = self._start_in_last[Z] < self._last_zones.travel_height
        self._is_leaving = job.memory.fingers_are_open and is_low
        upright = min(pose_at(pose).rotation[Z, Z] for pose in (start, end))
        self._tilt = math.acos(min(max(upright, -1.0), 1.0))

    def may_touch(self, point: Array) -> bool:
        """Whether the tool could touch anything with its tip at a point."""
        job, in_last = self._job, self._own_in_last.apply(point)
        risen = in_last - self._start_in_last
        if self._is_leaving and norm(risen[LATERAL]) < _ON_AXIS and risen[Z] > -1e-9:
            return False
        places = (job.zones, point.tolist()), (self._last_zones, in_last.tolist())
        if job.safety.fixtures is not None:
            return job.safety.is_in_fixture(job.task.hole.pose_in_base.apply(point)) or any(
                math.hypot(x, y) <= zones.reach and z < zones.floor(self._tilt)
                for zones, (x, y, z) in places
            )
        over = [(zones, it) for zones, it in places if math.hypot(*it[LATERAL]) <= zones.corridor]
        return any(zones.may_touch(it, it, self._tilt) for zones, it in over[:1] or places)

    def corners(self) -> list[Array]:
        """Return the way's poses after its start: up, across and down, unless straight is clear."""
        start, end = self._start, self._end
        has_fixtures = self._job.safety.fixtures is not None
        if has_fixtures and all(it.is_clear for it in legs_through([start, end], self.may_touch)):
            return [end]
        is_far = norm((end - start)[LATERAL]) > 2 * BLEND
        ways = (
            [self._raised(start, room), self._raised(end, room)] for room in (BLEND * is_far, 0)
        )
        for way in ways:
            if all(map(self._is_in_workspace, way)):
                break
        return [*way, end]

    def _raised(self, pose: Array, room: float) -> Array:
        """Lift a low pose along the nearer hole's axis, until it is over what stands at both."""
        up_last = self._own_in_last.rotation[Z]
        in_last = self._own_in_last.apply(pose[LINEAR])
        up = up_last if norm(in_last) < norm(pose[LINEAR]) else np.array((0.0, 0.0, 1.0))
        lacking = (
            (self._job.zones.travel_height - pose[Z], up[Z]),
            (self._last_zones.travel_height - in_last[Z], up @ up_last),
        )
        # Going along one hole's axis gets no higher over a hole that faces another way.
        rise = max(height / slope for height, slope in lacking if slope > 0.5)
        if rise <= 1e-9:
            return pose
        return coordinates_of(Pose((rise + room) * up) @ pose_at(pose))

    def _is_in_workspace(self, pose: Array) -> bool:
        job = self._job
        return job.safety.holds(job.task.hole.pose_in_base.apply(pose[LINEAR]))
