"""The insertion skill, as programs call it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import attrs
import numpy as np

from peg_sdk.cell.cell import Cell
from peg_sdk.cell.checks import spring_faults, task_faults
from peg_sdk.cell.mating_checks import mating_faults
from peg_sdk.errors import DeviceError, InputError, StateError
from peg_sdk.geometry.pose import Pose
from peg_sdk.interfaces.events import Event, Listener, Outcome, Phase, PhaseChanged, Result
from peg_sdk.interfaces.gripper import Gripper
from peg_sdk.settings.feeder import Feeder
from peg_sdk.settings.task import Hole, Part, Task, Tool
from peg_sdk.skill import plans
from peg_sdk.skill.call import Work, announce, perform
from peg_sdk.skill.job import Job
from peg_sdk.skill.proof import depth_error, hole_as_found
from peg_sdk.skill.running import Running, is_halted
from peg_sdk.skill.sensing import Rig
from peg_sdk.skill.shaft_search import ShaftSearch
from peg_sdk.skill.station import Station, claim
from peg_sdk.skill.steps.extract import withdrawal
from peg_sdk.skill.steps.withdraw import Halt, Withdraw
from peg_sdk.skill.symmetry import at_nearest_yaw
from peg_sdk.skill.zones import Zones

GRASPING_ERROR = 0.003
"""In m: open fingers are taken to clear a part by this much."""

FINGER_OVERLAP = 0.03
"""In m: and to reach at most this far down over one that is seated."""


class InsertionSkill:
    """Puts pegs in holes with an open cell, any number of times.

    A call blocks until the arm has stopped. Bad input and calls in the wrong state raise before
    anything moves; whatever goes wrong after that comes back as a `Result`.
    """

    def __init__(
        self,
        cell: Cell,
        listeners: Iterable[Listener] = (),
        *,
        on_phase: Callable[[Phase], object] | None = None,
    ) -> None:
        """Take listeners for every event, or `on_phase` for just the phases.

        Both are called on the control thread, and must return within a millisecond or two.
        """
        self._cell = cell
        self._listeners = list(listeners)
        self._cancelled = False
        if on_phase:
            self._listeners.append(_phase_listener(on_phase))

    def run(
        self, hole: Hole | None = None, part: Part | None = None, tool: Tool | None = None
    ) -> Result:
        """Insert the peg. What is left out is as in the cell.

        On success the arm is holding the seated peg: release it, then call `retract`. If the
        skill gives up, it has backed out. After a fault or `cancel` the arm stays where it stopped.

        Raises:
            InputError: The cell may not move, or the task is ambiguous.
            StateError: The cell is closed or in use, or the peg is still in a hole.
        """
        with self._station() as station:
            cell, task = self._cell, self._task(hole, part, tool)
            if cell.locator is None and (problem := task.why_too_shallow()):
                raise InputError(problem)
            if cell.policy.acts_in_contact and cell.compliance is None:
                raise InputError(
                    "the policy acts in contact, where a compliance controller has to hold the "
                    "pressing force; remove `compliance: null`, or choose another policy"
                )
            for key, problem in mating_faults(task, has_locator=cell.locator is not None):
                raise InputError(f"{key}: {problem}")
            staged = task
            if tip := self._tip_in_base(task):
                task = at_nearest_yaw(task, tip)
            job = self._job(station, task)
            faults = task_faults(task, job.safety, job.timing)
            for key, problem in (*faults, *spring_faults(task.tool, job.safety, job.skill)):
                raise InputError(f"{key}: {problem}")
            self._require_out_of_hole(station.task or task)
            job.holds_part = True
            cell.stage(staged)
            station.task = task
            prepare = partial(station.prepare_vision, cell, task)
            result = self._perform(job, call="run", work=plans.insert, prepare=prepare)
            if result.outcome == Outcome.PLUGIN_FAULT:
                station.end_inference()  # A worker that has hung or died is replaced.
            if (findings := job.findings).attempts:
                result = attrs.evolve(
                    result,
                    depth_m=findings.depth,
                    depth_uncertainty_m=depth_error(job),
                    attempts=findings.attempts,
                )
            if result.success:
                station.seated = attrs.evolve(task, hole=hole_as_found(job))
                result = attrs.evolve(result, hole_in_base=station.seated.hole.pose_in_base)
        return announce(result, self._listeners)

    def retract(self, hole: Hole | None = None) -> Result:
        """Withdraw along a hole's axis, by default the last one's, to its approach height.

        On a newly opened cell the peg may be in any hole. Unless it is in this one or the cell's
        own, it is withdrawn along its own axis, by the part's depth and the approach height. Either
        way the tool then feels whether it is free.
        """
        with self._station() as station:
            if hole is not None:
                last = station.task or self._cell.settings.task
                station.task = self._task(hole, last.part, last.tool)
            task = station.task or self._cell.settings.task
            if not (station.memory.was_free or self._is_in_hole(task)):
                task = self._seated_here(task)
            result = self._move(station, task, "retract", plans.retract)
        return announce(result, self._listeners)

    def move_to(self, tip_in_base: Pose) -> Result:
        """Move the tip frame, whose z points back up the peg, to a pose under the same guard.

        The path is straight, except that under the last hole's approach height it goes only
        parallel to that hole's axis, and at contact speed. Where `safety.fixtures` are stated, it
        is slow only in those. Any new contact stops it.

        Raises:
            InputError: The pose is not finite, or is outside the workspace.
            StateError: As for `run`.
        """
        with self._station() as station:
            target = self._checked(tip_in_base)
            task = station.task or self._cell.settings.task
            if self._is_in_hole(task):
                raise StateError("the peg is still in the hole; call retract() before move_to()")
            result = self._move(station, task, "move_to", partial(plans.move, tip_in_base=target))
        return announce(result, self._listeners)

    def pick(
        self, feeder: Feeder | None = None, part: Part | None = None, tool: Tool | None = None
    ) -> Result:
        """Fetch a part from a feeder, and lift it to that feeder's approach height.

        Straight after `release`, it first withdraws from the part that it has let go.

        Raises:
            InputError: The cell has no gripper, or there is no feeder.
            StateError: As for `run`, or the gripper already holds a part.
        """
        with self._station() as station:
            if (feeder := feeder or self._cell.settings.feeder) is None:
                raise InputError("the cell has no feeder section; state one, or pass a Feeder")
            _require_instance(feeder, Feeder)
            work = partial(plans.take, depth=feeder.contact_height, slow_from=0.0, pull=Withdraw)
            result = self._take(station, self._task(feeder.nest, part, tool), "pick", work)
        return announce(result, self._listeners)

    def release(self) -> Result:
        """Open the gripper, with the arm still.

        Raises:
            InputError: The cell has no gripper.
        """
        with self._station() as station:
            gripper, task = self._gripper(), station.task or self._cell.settings.task
            result = self._move(station, task, "release", plans.release, gripper.start)
        return announce(result, self._listeners)

    def extract(
        self, hole: Hole | None = None, part: Part | None = None, tool: Tool | None = None
    ) -> Result:
        """Grasp a seated part, by default the last one seated, and pull it out of its hole.

        One that the gripper still holds is just pulled.

        Raises:
            InputError: The cell has no gripper, or the hole is too uncertain to grasp at.
            StateError: As for `pick`.
        """
        with self._station() as station:
            last = station.seated or self._cell.settings.task
            task = self._task(hole or last.hole, part or last.part, tool or last.tool)
            self._gripper()
            if self._is_holding() and self._is_in_hole(task):
                station.task = task
                result = self._move(station, task, "extract", plans.retract)
            elif task.hole.uncertainty.lateral > GRASPING_ERROR:
                raise InputError(
                    "the fingers cannot find a part whose hole is uncertain by over "
                    f"{1e3 * GRASPING_ERROR:g} mm; give the hole as `Result.hole_in_base` had it"
                )
            else:
                depth = task.part.target_depth
                slow_from = FINGER_OVERLAP + task.hole.uncertainty.height - depth
                work = partial(plans.take, depth=depth, slow_from=slow_from, pull=withdrawal)
                result = self._take(station, task, "extract", work)
        return announce(result, self._listeners)

    def start(
        self, hole: Hole | None = None, part: Part | None = None, tool: Tool | None = None
    ) -> Running[Result]:
        """Begin `run` on a thread and return at once, as `Running` does for any call."""
        return Running(self.run, hole, part, tool)

    async def run_async(
        self, hole: Hole | None = None, part: Part | None = None, tool: Tool | None = None
    ) -> Result:
        """Await `run`. Cancelling the awaiting task stops the arm before it propagates."""
        return await self.start(hole, part, tool)

    def cancel(self) -> None:
        """Stop the present call, or the next if none is under way, within one period.

        It only sets a flag, so it is safe from any thread or signal handler.
        """
        self._cancelled = True

    @contextmanager
    def _station(self) -> Iterator[Station]:
        """A call that is refused uses up no `cancel`; one that is made uses up any."""
        self._cell.require_movable()
        with claim(self._cell, self.cancel) as station:
            yield station
            self._cancelled = False

    def _is_cancelled(self) -> bool:
        return self._cancelled or is_halted()

    @property
    def _rig(self) -> Rig:
        cell = self._cell
        return Rig(cell.arm, cell.force_sensor, cell.clock, cell.gripper)

    def _task(self, hole: Hole | None, part: Part | None, tool: Tool | None) -> Task:
        for given, kind in (hole, Hole), (part, Part), (tool, Tool):
            if given is not None:
                _require_instance(given, kind)
        usual = self._cell.settings.task
        return Task(hole=hole or usual.hole, part=part or usual.part, tool=tool or usual.tool)

    def _gripper(self) -> Gripper:
        if self._cell.gripper is None:
            raise InputError("the cell has no gripper; add a gripper section")
        return self._cell.gripper

    def _is_holding(self) -> bool:
        try:
            return self._cell.gripper is not None and self._cell.gripper.read().is_holding
        except DeviceError:
            return False  # The call itself will meet the fault, and report it as a result.

    def _job(self, station: Station, task: Task) -> Job:
        cell, settings = self._cell, self._cell.settings
        if settings.mounts is None:
            raise InputError("the cell has no mounts section")
        search = cell.search if cell.compliance else None
        return Job(
            task=task,
            mounts=settings.mounts,
            safety=settings.safety,
            timing=cell.arm.timing,
            kinematics=cell.arm.kinematics,
            skill=settings.skill,
            policy=cell.policy,
            compliance=cell.compliance,
            search=ShaftSearch(search) if search and task.part.hub else search,
            has_locator=cell.locator is not None,
            previous=station.task,
            memory=station.memory,
        )

    def _move(
        self,
        station: Station,
        task: Task,
        call: str,
        work: Work,
        prepare: Callable[[], None] = lambda: None,
    ) -> Result:
        job = self._job(station, task)
        job.previous, job.holds_part = station.task and task, self._is_holding()
        job.findings.stiffness = max(job.findings.stiffness, station.memory.walled_stiffness)
        return self._perform(job, call=call, work=work, prepare=prepare, back_out=Halt)

    def _take(self, station: Station, task: Task, call: str, work: Work) -> Result:
        gripper, job = self._gripper(), self._job(station, task)
        job.previous = station.task or self._cell.settings.task
        if self._is_holding():
            raise StateError(f"the gripper holds a part; release() it before {call}()")
        if not station.memory.fingers_are_open:
            self._require_out_of_hole(job.previous)
            self._require_out_of_hole(task)
        for key, problem in task_faults(task, job.safety, job.timing):
            raise InputError(f"{key}: {problem}")
        station.task = task
        return self._perform(job, call=call, work=work, prepare=gripper.start, back_out=Withdraw)

    def _perform(self, job: Job, **how: Any) -> Result:
        return perform(self._rig, job, self._listeners, self._is_cancelled, **how)

    def _require_out_of_hole(self, task: Task) -> None:
        if self._is_in_hole(task):
            raise StateError(
                "the peg is still in the hole or on its rim; release the part and call "
                "retract() or `peg-skill retract` first"
            )

    def _tip_in_base(self, task: Task) -> Pose | None:
        try:
            return self._cell.arm.read().flange_in_base @ task.tool.tip_in_flange
        except DeviceError:
            return None  # The call itself will meet the fault, and report it as a result.

    def _is_in_hole(self, task: Task) -> bool:
        if (tip := self._tip_in_base(task)) is None:
            return False
        return Zones(task).holds(task.hole.pose_in_base.inverse().apply(tip.position).tolist())

    def _seated_here(self, task: Task) -> Task:
        """The task as it would be if the peg were at the bottom of its hole now."""
        tip = self._tip_in_base(task)
        if tip is None or not np.isfinite(tip.position + tip.rotation).all():
            return task
        x, y, z = tip.apply(np.array((0, 0, task.part.target_depth))).tolist()
        return attrs.evolve(task, hole=attrs.evolve(task.hole, position=(x, y, z), rpy=tip.rpy))

    def _checked(self, tip_in_base: Pose) -> Pose:
        _require_instance(tip_in_base, Pose)
        position, rotation = tip_in_base.position, tip_in_base.rotation
        if position.shape != (3,) or rotation.shape != (3, 3):
            raise InputError(
                "a Pose takes a position of three numbers and a 3 x 3 rotation matrix; for "
                "angles, use Pose.from_rpy(position, (roll, pitch, yaw))"
            )
        if not np.isfinite(position + rotation).all():
            raise InputError(f"move_to needs a finite pose, not {tip_in_base}")
        if not self._cell.settings.safety.holds(position):
            raise InputError(f"{position.tolist()} is outside safety.workspace_mm; a Pose is in m")
        return Pose.from_matrix(position, rotation)


def _require_instance(given: object, kind: type) -> None:
    if not isinstance(given, kind):
        raise InputError(f"expected a peg_sdk.{kind.__name__}, not {type(given).__name__}")


def _phase_listener(on_phase: Callable[[Phase], object]) -> Listener:
    def listen(event: Event) -> None:
        if isinstance(event, PhaseChanged):
            on_phase(event.phase)

    return listen
