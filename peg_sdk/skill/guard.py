"""The one gate between any wish to move and the arm."""

import math
from collections import deque

import numpy as np

from peg_sdk.coordinates import ANGULAR, LINEAR, Z, coordinates_of, offset_between, pose_at
from peg_sdk.errors import DeviceError, SafetyStop, UnreachableError
from peg_sdk.geometry.braking import BRAKING_SHARE, speed_to_stop_within
from peg_sdk.geometry.kinematics import Kinematics
from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import (
    Array,
    clip_norm,
    norm,
    rotation_from_vector,
)
from peg_sdk.geometry.wrench import Wrench
from peg_sdk.interfaces.arm import ArmState, ArmTiming
from peg_sdk.settings.limits import FORCE_SHARE, Limits
from peg_sdk.settings.safety import Safety
from peg_sdk.settings.task import Task
from peg_sdk.skill.zones import Zones

FOLLOWING_SLACK_S, FOLLOWING_SLACK = 0.15, 0.003
"""In s and m: how much further behind its set-point than its delay explains an arm may be."""

YIELDING, YIELDING_PACE = 0.5, 0.25
"""A motion whose cosine with the force is this or more gets this share of contact speed."""

STANDING_ERROR = 0.00015
"""In m: how far from its set-point a servo may settle."""

JOINT_LOAD = 0.7
"""The share of a joint's top speed above which the whole motion is slowed."""


class Guard:
    """Owns the set-point, and moves it only in ways from which it can still stop safely.

    Each period it takes a wanted velocity, limits it, and checks that braking in a straight line
    from there would keep every limit. If not, it brakes: the previous period proved that safe.

    Attributes:
        setpoint: The tip in the believed hole frame, shape (6,): position, then rotation vector.
        velocity: The set-point's rate of change, shape (6,).
        limits: Of speed and acceleration.
        zones: Where contact is possible.
        keeps_to_corridor: Whether the tip must stay over the hole under the approach height.
        expects_contact: Whether to keep to contact speed everywhere.
        is_in_the_clear: Whether nothing can be touched; None leaves that to the zones.
    """

    def __init__(
        self,
        task: Task,
        safety: Safety,
        timing: ArmTiming,
        kinematics: Kinematics | None,
        start: ArmState,
    ) -> None:
        self.zones = Zones(task)
        self.limits = Limits.of(task.tool, safety, timing.lag_s)
        self.keeps_to_corridor, self.expects_contact = True, False
        self.is_in_the_clear: bool | None = None
        self._safety, self._timing = safety, timing
        self._hole_in_base = task.hole.pose_in_base
        self._flange_in_tip = task.tool.tip_in_flange.inverse()
        self._radius, self._stiffness = task.part.outline.radius, task.tool.stiffness[1]
        self._kinematics = kinematics if start.joints else None
        self._joints = start.joints
        self._joint_slowdown, self._behind = 1.0, 0.0

        tip = self._hole_in_base.inverse() @ start.flange_in_base @ task.tool.tip_in_flange
        self.setpoint, self._rotation = coordinates_of(tip), tip.rotation
        self.velocity = np.zeros(6)
        if not self.in_workspace(tip.position):
            raise SafetyStop("the tip is outside safety.workspace_mm; jog it inside")

        period = timing.period_s
        # The period that is about to be sent makes up the lag.
        self._queued_periods = math.ceil(timing.lag_s / period - 1e-6) - 1
        # Running totals of travel: all of it, and the part where contact was possible.
        memory = self._queued_periods + round((safety.max_reading_age + FOLLOWING_SLACK_S) / period)
        self._travel = deque([0.0] * (memory + 2), maxlen=memory + 2)
        self._contact_travel = self._travel.copy()

    def check(self, wrench: Wrench, tip_position: Array) -> None:
        """Raise if the load is over its limits or the arm is not following its set-points."""
        safety = self._safety
        if (force := norm(wrench.force)) > safety.max_force:
            raise SafetyStop(f"{force:.1f} N is over safety.max_force_n, {safety.max_force:g}")
        if (torque := norm(wrench.torque)) > safety.max_torque:
            raise SafetyStop(
                f"{torque:.2f} N·m is over safety.max_torque_nm, {safety.max_torque:g}"
            )
        self._behind = behind = norm(self.setpoint[LINEAR] - tip_position)
        if behind > self._travel[-1] - self._travel[0] + FOLLOWING_SLACK:
            raise DeviceError(
                "arm",
                f"it is {behind * 1e3:.1f} mm from its set-point, more than its delay explains; "
                "check the pendant, and measure the delay with `peg-skill calibrate`",
            )

    def step(self, wanted: Array, force: Array, force_age_s: float) -> Pose:
        """Advance the set-point by one period, and return it as the flange's pose in the base.

        Args:
            wanted: A twist for the set-point, in the hole's axes.
            force: The contact force in the hole frame.
            force_age_s: How old that is. Travel since then counts as if into the stiffest contact.

        Raises:
            SafetyStop: `wanted` is not finite, or a joint would pass its limits.
        """
        if not math.isfinite(sum(wanted.tolist())):
            raise SafetyStop("a policy or controller asked for a motion that is not finite")
        safety, limits, period = self._safety, self.limits, self._timing.period_s
        x, y, z = here = self.setpoint[LINEAR].tolist()
        tilt = math.acos(min(max(self._rotation[Z, Z], -1.0), 1.0))
        may_touch = self.expects_contact or self._may_touch(here, here, tilt)

        linear = clip_norm(wanted[LINEAR], safety.max_speed * self._joint_slowdown)
        angular = clip_norm(wanted[ANGULAR], limits.turn_speed * self._joint_slowdown)
        if may_touch:
            pace = norm(linear) + self._radius * norm(angular)
            allowed = self._speed_in_contact(linear, force, force_age_s)
            if pace > allowed:
                linear, angular = linear * (allowed / pace), angular * (allowed / pace)
        elif linear[Z] < -1e-9 and not self.is_in_the_clear:
            floor = self.zones.floor(tilt)
            if not self.keeps_to_corridor and math.hypot(x, y) > self.zones.corridor:
                floor = max(floor, self.zones.approach_height)  # Anything may stand down there.
            to_floor = (z - floor) * norm(linear) / -linear[Z]
            braking = BRAKING_SHARE * limits.acceleration
            arrival = speed_to_stop_within(to_floor, braking, period, limits.contact_speed)
            linear = clip_norm(linear, arrival)

        moving, turning = self.velocity[LINEAR], self.velocity[ANGULAR]
        most_change = limits.acceleration * period
        linear = moving + clip_norm(linear - moving, most_change)
        if not self._can_stop(here, linear, tilt):
            linear = moving - clip_norm(moving, most_change)
        angular = turning + clip_norm(angular - turning, limits.turn_acceleration * period)

        self.velocity = np.concatenate((linear, angular))
        if angular.any():
            self._rotation = rotation_from_vector(angular * period).dot(self._rotation)
        tip = Pose(self.setpoint[LINEAR] + linear * period, self._rotation)
        self.setpoint = coordinates_of(tip)
        travel = (norm(linear) + self._radius * norm(angular)) * period
        self._travel.append(self._travel[-1] + travel)
        self._contact_travel.append(self._contact_travel[-1] + travel * may_touch)

        flange_in_base = self._flange_in_base(tip)
        self._check_joints(flange_in_base)
        return flange_in_base

    def in_workspace(self, position: Array) -> bool:
        """Whether a point of the hole frame lies in the workspace."""
        return self._safety.holds(self._hole_in_base.apply(position))

    def rehearse(self, waypoints: list[Array]) -> None:
        """Check, with nothing moving, that straight moves through set-points are possible.

        Raises:
            SafetyStop: They leave the workspace, the arm's reach or a joint's range.
        """
        joints, start = self._joints, self.setpoint
        for end in waypoints:
            if not self.in_workspace(end[LINEAR]):
                raise SafetyStop("the path would leave safety.workspace_mm")
            offset, first = offset_between(start, end), pose_at(start)
            for share in np.linspace(0.125, 1, 8):
                turn = rotation_from_vector(share * offset[ANGULAR])
                tip = Pose(first.position + share * offset[LINEAR], turn @ first.rotation)
                joints = self._joints_at(self._flange_in_base(tip), joints)
            start = end

    def _flange_in_base(self, tip: Pose) -> Pose:
        return self._hole_in_base @ tip @ self._flange_in_tip

    def _speed_in_contact(self, linear: Array, force: Array, force_age_s: float) -> float:
        """The speed at which queued travel plus braking cannot take the force past its share."""
        if linear[Z] > 0.9 * norm(linear) and force[Z] > 0:
            return self.limits.contact_speed  # Lifting off whatever pushes up.
        safety, period = self._safety, self._timing.period_s
        spare = 1 - norm(force) / (FORCE_SHARE * safety.max_force)
        unfelt_periods = self._queued_periods + round(force_age_s / period)
        unfelt_periods = min(unfelt_periods, len(self._contact_travel) - 1)
        unfelt = self._contact_travel[-1] - self._contact_travel[-1 - unfelt_periods]
        # An arm that is later than it says, as when its clock drifts, shows it by trailing.
        remembered = self._contact_travel[-1] - self._contact_travel[0]
        unfelt = max(unfelt, min(self._behind - STANDING_ERROR, remembered))
        room = spare * FORCE_SHARE * safety.max_force / self._stiffness - unfelt
        stoppable = speed_to_stop_within(room, self.limits.acceleration, period)
        speed = min(self.limits.contact_speed * max(min(spare + 0.05, 1), 0), stoppable)
        is_yielding = linear.dot(force) > YIELDING * norm(linear) * norm(force)
        if is_yielding and spare < 0.5 and force_age_s <= 2 * period:
            # Going with a great force lessens it; but a wall may be just behind.
            return max(speed, YIELDING_PACE * self.limits.contact_speed)
        return speed

    def _can_stop(self, here: list[float], linear: Array, tilt: float) -> bool:
        speed = norm(linear)
        if speed == 0:
            return True
        twice_braking, period = 2 * self.limits.acceleration, self._timing.period_s
        stop = self.setpoint[LINEAR] + linear * (period + speed / twice_braking)
        if not self.in_workspace(stop):
            return False
        if self.keeps_to_corridor and not self.zones.allows(here, stop.tolist()):
            return False
        if speed <= self.limits.contact_speed * (1 + 1e-9):
            return True
        slowing = (speed**2 - self.limits.contact_speed**2) / twice_braking
        slowed = self.setpoint[LINEAR] + linear * (period + slowing / speed)
        return not self._may_touch(here, slowed.tolist(), tilt)

    def _may_touch(self, start: list[float], end: list[float], tilt: float) -> bool:
        if self.is_in_the_clear is None:
            return self.zones.may_touch(start, end, tilt)
        return not self.is_in_the_clear

    def _check_joints(self, flange_in_base: Pose) -> None:
        if self._kinematics is None:
            return
        joints = self._joints_at(flange_in_base, self._joints)
        speeds = zip(joints, self._joints, self._kinematics.joint_speeds, strict=True)
        load = max([abs(new - old) / top for new, old, top in speeds]) / self._timing.period_s
        if load > 1:
            raise SafetyStop("a joint would pass its top speed: the path is near a singularity")
        if load > JOINT_LOAD:
            pace = max(
                norm(self.velocity[LINEAR]) / self._safety.max_speed,
                norm(self.velocity[ANGULAR]) / self.limits.turn_speed,
            )
            self._joint_slowdown = pace * JOINT_LOAD / load
        else:
            self._joint_slowdown = min(self._joint_slowdown * 1.02, 1.0)
        self._joints = joints

    def _joints_at(self, flange_in_base: Pose, near: tuple[float, ...]) -> tuple[float, ...]:
        if self._kinematics is None:
            return near
        try:
            joints = self._kinematics.inverse(flange_in_base, near)
        except UnreachableError as error:
            raise SafetyStop(f"the path cannot be followed: the flange at {error}") from None
        for index, (low, high) in enumerate(self._kinematics.joint_ranges):
            if not low <= joints[index] <= high:
                raise SafetyStop(f"joint {index + 1} would leave its range; start elsewhere")
        return joints
