"""Measure the tool, the force sensor's mounting, the arm's delay and the contact stiffness."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from attrs import evolve, frozen

from peg_sdk.cell.cell import Cell
from peg_sdk.commissioning.editing import rounded
from peg_sdk.commissioning.probing import (
    REACH,
    TILT,
    Press,
    Return,
    Weigh,
    at_height,
    fit_stiffness,
    tilted_setpoints,
)
from peg_sdk.commissioning.weighing import Weight, fit_no_weight, fit_weight
from peg_sdk.coordinates import LINEAR, Z
from peg_sdk.errors import DeviceError, InputError, SettingError, StateError
from peg_sdk.geometry.pose import Pose
from peg_sdk.interfaces.events import Listener, Outcome, Result
from peg_sdk.settings.cell import CellSettings
from peg_sdk.settings.mounts import ForceSensorMount, Mounts
from peg_sdk.settings.task import Hole, Task, Tool, Triple, Uncertainty
from peg_sdk.skill.call import announce, perform
from peg_sdk.skill.executor import Executor
from peg_sdk.skill.job import Job
from peg_sdk.skill.sensing import Rig
from peg_sdk.skill.station import claim
from peg_sdk.skill.steps.tare import Tare
from peg_sdk.skill.zones import Zones

SPEED, TURN_SPEED = 0.01, math.radians(5)
PRESS_N = 10.0
ASSUMED_STIFFNESS = 500e3
"""In N/m. Until it is measured, the guard takes every contact to be this stiff."""

_STIFFNESS_MARGIN = 0.3
_ACCELERATION = 0.1
_TIME_LIMIT_S = 900.0
_CLEAR_OF_START = 0.001
_NO_MASS = 0.005


@frozen(kw_only=True)
class Calibration:
    """What was measured.

    Attributes:
        tool: The stated tip, with the measured mass, centre of mass and range of stiffness.
        force_sensor: The stated position, with the measured rotation and sign.
        delay_s: From sending a set-point until the arm acts on it.
        stiffness: In N/m; None if nothing was touched.
        misfit_n: The force that the weight leaves unexplained.
    """

    tool: Tool
    force_sensor: ForceSensorMount
    delay_s: float = 0.0
    stiffness: float | None = None
    misfit_n: float = 0.0

    def changes(self, settings: CellSettings) -> dict[str, Any]:
        """Return what to write into the file of the cell with these settings, for `update_cell`."""
        tool = {"tip_mm": 3, "mass_kg": 3, "center_of_mass_mm": 1, "stiffness_n_mm": 1}
        mount = {"position_mm": 3, "rpy_deg": 1, "sign": 0}
        changes = rounded("tool", self.tool, tool)
        changes |= rounded("mounts.force_sensor", self.force_sensor, mount)
        for key in ("rotation", "quaternion"):
            if settings.mounts and getattr(settings.mounts.force_sensor, key) is not None:
                changes[f"mounts.force_sensor.{key}"] = None
        if settings.arm and hasattr(settings.arm.options, "measured_delay"):
            changes["arm.measured_delay_ms"] = math.ceil(round(1e3 * self.delay_s, 1))
        return changes


class Calibrator:
    """Backs away along the peg, tilts the tool to weigh it, returns, and presses on what is ahead.

    It trusts nothing that the cell says of what it measures.

    Attributes:
        lift: How far the tip backs away, in metres.
        press_n: How hard it presses.
        unmeasured: The stated geometry, with stand-ins for the rest.
    """

    def __init__(
        self,
        cell: Cell,
        listeners: Iterable[Listener] = (),
        *,
        tip: Triple | None = None,
        sensor_position: Triple | None = None,
        touch: bool = True,
    ) -> None:
        """Check that a calibration is possible. The cell need not be open yet.

        Args:
            cell: With the peg's end 2 to 5 mm from a rigid surface, square to it.
            listeners: As for `InsertionSkill`.
            tip: The peg's end in the flange frame, in metres; by default the cell's.
            sensor_position: The force sensor's origin there; by default the cell's.
            touch: If false, no surface is needed, and the cell's stiffness is kept.

        Raises:
            InputError: Something that cannot be measured is not stated.
        """
        settings = cell.settings
        self._cell, self._listeners, self._touch = cell, list(listeners), touch
        self._cancelled = False
        if settings.tool is None and not touch:
            raise InputError("the cell states no stiffness, so the peg must touch a surface")
        tool = _stated_tool(settings.tool, tip)
        self._mounts = _stated_mounts(settings.mounts, sensor_position)
        if settings.tool is None and self._mounts.force_sensor.compensated:
            raise InputError(
                "a sensor that takes off the tool's weight cannot weigh it; state the tool, "
                "with the mass and centre of mass that the sensor was given"
            )
        evolve(cell, settings=evolve(settings, tool=tool, mounts=self._mounts)).require_movable()

        self.unmeasured = Calibration(tool=tool, force_sensor=self._mounts.force_sensor)
        self.press_n = min(PRESS_N, 0.4 * settings.safety.max_force)
        clear = max(settings.hole.approach_height, settings.part.depth + REACH, 0.03)
        self.lift = clear + settings.part.outline.radius * TILT

    def cancel(self) -> None:
        """Stop within one period. Safe from any thread or signal handler."""
        self._cancelled = True

    def run(self) -> tuple[Result, Calibration | None]:
        """Move and measure. The calibration is None unless the result is a success.

        Raises:
            StateError: The cell is closed or in use, or the peg is in the hole.
        """
        found: Calibration | None = None

        def work(executor: Executor) -> tuple[Outcome, str]:
            nonlocal found
            found = self._measure(executor)
            return Outcome.DONE, "the tool is back where it started"

        cell = self._cell
        with claim(cell, self.cancel):
            rig, job = Rig(cell.arm, cell.force_sensor, cell.clock), self._cautious_job()
            result = perform(
                rig,
                job,
                self._listeners,
                lambda: self._cancelled,
                call="calibrate",
                work=work,
                back_out=Return,
            )
        self._cancelled = False
        return announce(result, self._listeners), found if result.success else None

    def _cautious_job(self) -> Job:
        """Slow, and with limits on how far the raw force and torque change, in any direction."""
        cell, safety = self._cell, self._cell.settings.safety
        slow = evolve(
            safety,
            max_speed=min(safety.max_speed, SPEED),
            max_turn_speed=min(safety.max_turn_speed, TURN_SPEED),
            max_acceleration=min(safety.max_acceleration, _ACCELERATION),
            time_limit=_TIME_LIMIT_S,
        )
        at_tip = evolve(self._mounts, force_sensor=ForceSensorMount(position=self._tool.tip))
        task, timing = self._cautious_task(), cell.arm.timing
        return Job(task=task, mounts=at_tip, safety=slow, timing=timing, skill=cell.settings.skill)

    def _cautious_task(self) -> Task:
        """A hole at the tip, so that the guard expects the stiffest contact anywhere ahead."""
        settings, tool = self._cell.settings, self._tool
        start = self._cell.arm.read().flange_in_base @ tool.tip_in_flange
        stated = Task(part=settings.part, hole=settings.hole, tool=tool)
        in_hole = settings.hole.pose_in_base.inverse().apply(start.position)
        if Zones(stated).holds(in_hole.tolist()) and in_hole[2] < -settings.hole.uncertainty.height:
            raise StateError("the peg is in the hole; start it above a flat surface instead")
        here = Hole(
            position=tuple(start.position.tolist()),
            rpy=start.rpy,
            uncertainty=Uncertainty(height=_CLEAR_OF_START, tilt=0.0),
        )
        stiffest = max(ASSUMED_STIFFNESS, tool.stiffness[1])
        unknown = evolve(
            tool,
            mass=_NO_MASS,
            stiffness=(stiffest, stiffest),
            grip_error=0.0,
            grip_axial_error=None,
            grip_angle=0.0,
        )
        return Task(part=settings.part, hole=here, tool=unknown)

    @property
    def _tool(self) -> Tool:
        return self.unmeasured.tool

    def _measure(self, executor: Executor) -> Calibration:
        job = executor.job
        gravity = self._mounts.gravity_in_base @ job.task.hole.pose_in_base.rotation
        stops = tilted_setpoints(self.lift, gravity)
        executor.guard.rehearse([*stops, at_height(-REACH * self._touch)])
        executor.run(Tare(job))
        executor.run(weigh := Weigh(job, stops))
        weighings = [np.array(column) for column in zip(*weigh.weighings, strict=True)]
        if self._mounts.force_sensor.compensated:
            stated = self._mounts.force_sensor
            mount = stated.turned_to(stated.pose_in_flange.rpy)
            found = evolve(self.unmeasured, force_sensor=mount, misfit_n=fit_no_weight(*weighings))
        else:
            found = self._from_weight(fit_weight(*weighings))
        found = evolve(found, delay_s=weigh.measured_delay_s)
        if not self._touch:
            return found

        executor.run(press := Press(job, weigh.delay_s, self.press_n))
        heights, changes = map(np.array, zip(*press.points, strict=True))
        mount = found.force_sensor
        sensor_in_tip = found.tool.tip_in_flange.inverse() @ mount.pose_in_flange
        forces = mount.sign * changes[:, LINEAR] @ sensor_in_tip.rotation.T
        if mount.compensated and forces[0, Z] < 0:  # With no weight, only a push shows the sign.
            found, forces = evolve(found, force_sensor=evolve(mount, sign=-mount.sign)), -forces
        stiffness = fit_stiffness(heights, forces)
        low, high = stiffness * (1 - _STIFFNESS_MARGIN), stiffness * (1 + _STIFFNESS_MARGIN)
        try:
            tool = evolve(found.tool, stiffness=(low, high))
        except SettingError as error:
            raise DeviceError("force_sensor", f"it measured an implausible {error}") from None
        return evolve(found, tool=tool, stiffness=stiffness)

    def _from_weight(self, weight: Weight) -> Calibration:
        position = self._mounts.force_sensor.position
        sensor_in_flange = Pose(position, weight.sensor_rotation)
        center = tuple(sensor_in_flange.apply(weight.center_in_sensor).tolist())
        try:
            tool = evolve(self._tool, mass=weight.mass, center_of_mass=center)
        except SettingError as error:
            problem = f"it measured an implausible {error}; check its units"
            raise DeviceError("force_sensor", problem) from None
        mount = evolve(self._mounts.force_sensor.turned_to(sensor_in_flange.rpy), sign=weight.sign)
        return Calibration(tool=tool, force_sensor=mount, misfit_n=weight.misfit_n)


def _stated_tool(tool: Tool | None, tip: Triple | None) -> Tool:
    if tool is not None:
        return tool if tip is None else evolve(tool, tip=tip)
    if tip is None:
        raise InputError("the cell has no tool; give the peg's end in the flange frame, --tip-mm")
    return Tool(tip=tip, mass=_NO_MASS, center_of_mass=tip, stiffness=(20e3, 20e3))


def _stated_mounts(mounts: Mounts | None, position: Triple | None) -> Mounts:
    if position is not None:
        if mounts is None:
            return Mounts(force_sensor=ForceSensorMount(position=position))
        return evolve(mounts, force_sensor=evolve(mounts.force_sensor, position=position))
    if mounts is None:
        raise InputError(
            "the cell has no mounts; give the force sensor's origin in the flange frame, "
            "--sensor-mm"
        )
    return mounts
