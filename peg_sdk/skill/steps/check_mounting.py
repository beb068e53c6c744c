"""Checking the force sensor against its stated mounting."""

import math
from contextlib import suppress

import numpy as np

from peg_sdk.coordinates import LINEAR, X, Y, Z, coordinates_of, pose_at
from peg_sdk.errors import SafetyStop, UnreachableError
from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import Array, norm, rotation_from_vector
from peg_sdk.interfaces.events import Phase
from peg_sdk.skill.estimators.wrench_meter import WrenchMeter
from peg_sdk.skill.step import Moves
from peg_sdk.skill.steps.free import FreeStep
from peg_sdk.skill.steps.tare import rest

TEST_TILT = math.radians(8)

MOST_JOINT_TURN = 2.5 * TEST_TILT
"""A joint that turns further for that tilt is near a singularity."""

MOST_UNEXPLAINED = 0.7
"""As a share of the weight's shift. A sensor that is turned by 40° leaves this much."""

LEAST_TELLING_FORCE = 0.25
"""In N: a cable or drift may explain less."""


class CheckMounting(FreeStep):
    """Tilts the tool two ways, and sees that the sensor feels its weight shift as it should.

    A wrong sign or rotation is hidden by the tare, and would turn yielding into pushing.
    """

    phase = Phase.CHECK
    keeps_to_corridor = False

    def moves(self) -> Moves[None]:
        job, start = self.job, self.state.setpoint
        if job.memory.is_mounting_checked:
            return
        home = start.copy()  # High enough for the peg's edge, which dips as it tilts.
        home[Z] = max(start[Z], job.zones.travel_height + job.task.part.outline.radius * TEST_TILT)
        yield from self.move_freely(home)
        yield from self.arrive()
        self.follows_zero = False
        upright, upright_weight = (yield from rest(self)), self._weight()
        # Were the mounting wrong, the weight's shift would read as up to twice itself.
        allowance = 2 * job.task.tool.mass * norm(job.mounts.gravity_in_base) * TEST_TILT
        for axis in (X, Y):
            yield from self._tilt_to(self._within_reach(home, axis), allowance)
            tilted = yield from rest(self)
            unexplained, shift = (
                (tilted.load - upright.load)[LINEAR],
                self._weight() - upright_weight,
            )
            noise = 4 * math.hypot(tilted.error, upright.error)
            if norm(unexplained) > max(MOST_UNEXPLAINED * norm(shift), LEAST_TELLING_FORCE + noise):
                raise SafetyStop(self._disagreement(shift, unexplained))
        yield from self._tilt_to(home, allowance)
        job.memory.is_mounting_checked = True

    def _within_reach(self, home: Array, axis: int) -> Array:
        """Tilt the other way if this one would stretch the arm toward a singularity."""
        job, joints, pose = self.job, self.state.arm.joints, self._tilted(home, axis, TEST_TILT)
        if job.kinematics is None or not joints:
            return pose
        tip_in_base = job.task.hole.pose_in_base @ pose_at(pose)
        with suppress(UnreachableError):
            flange_in_base = tip_in_base @ job.task.tool.tip_in_flange.inverse()
            tilted = job.kinematics.inverse(flange_in_base, joints)
            if np.abs(np.subtract(tilted, joints)).max() < MOST_JOINT_TURN:
                return pose
        return self._tilted(home, axis, -TEST_TILT)

    def _tilted(self, home: Array, axis: int, angle: float) -> Array:
        """About the flange, so that no cable is stretched, and with the tip no lower."""
        tip = pose_at(home)
        flange = (tip @ self.job.task.tool.tip_in_flange.inverse()).position
        turn = rotation_from_vector(angle * np.eye(3)[axis])
        pose = coordinates_of(Pose(flange + turn @ (tip.position - flange), turn @ tip.rotation))
        pose[Z] = max(pose[Z], home[Z])
        return pose

    def _tilt_to(self, target: Array, allowance: float) -> Moves[None]:
        while not self.is_at(target):
            self.expect_no_contact(allowance)
            self.follows_zero = False
            yield self.toward(target)
        yield from self.settle()

    def _weight(self) -> Array:
        tool = self.job.task.tool
        rotation = (self.state.arm.flange_in_base @ tool.tip_in_flange).rotation
        return WrenchMeter(tool, self.job.mounts).weight(rotation)[LINEAR]

    def _disagreement(self, shift: Array, unexplained: Array) -> str:
        is_compensated = self.job.mounts.force_sensor.compensated
        expected = 0 * shift if is_compensated else shift
        read = expected + unexplained
        mend = "run `peg-skill calibrate`"
        if is_compensated:
            mend = "set its payload, or mounts.force_sensor.compensated to false"
        elif norm(read) < (1 - MOST_UNEXPLAINED) * norm(shift):
            mend += ", or set mounts.force_sensor.compensated if it takes off the weight itself"
        return (
            "force_sensor: it disagrees with mounts.force_sensor or tool.mass_kg: a tilt should "
            f"have changed its force by {expected.round(2).tolist()} N, and it read "
            f"{read.round(2).tolist()}; {mend}"
        )
