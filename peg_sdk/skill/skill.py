"""The insertion skill, as programs call it."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial

import attrs
import numpy as np

from peg_sdk.cell.cell import Cell
from peg_sdk.errors import DeviceError, InputError, StateError
from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import vector_from_rotation
from peg_sdk.interfaces.events import Event, Listener, Outcome, Phase, PhaseChanged, Result
from peg_sdk.settings.task import Hole, Part, Task, Tool
from peg_sdk.skill.arrival import come_to_hole, keep_tare, prepare_vision
from peg_sdk.skill.call import GAVE_UP, Running, announce, perform
from peg_sdk.skill.executor import Executor, Rig
from peg_sdk.skill.station import Station, claim
from peg_sdk.skill.steps.insertion import Insertion
from peg_sdk.skill.steps.move import Move, Settle, lifted
from peg_sdk.skill.steps.tare import Tare
from peg_sdk.skill.steps.touch import Contact, Withdraw
from peg_sdk.skill.transitions import insert
from peg_sdk.skill.zones import Zones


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
        return self._run(hole, part, tool, lambda: False)

    def _run(
        self, hole: Hole | None, part: Part | None, tool: Tool | None, is_halted: Callable[[], bool]
    ) -> Result:
        for given, kind in (hole, Hole), (part, Part), (tool, Tool):
            if given is not None:
                _require_instance(given, kind)
        with self._station() as station:
            cell = self._cell
            usual, previous = cell.settings.task, station.task
            task = Task(hole=hole or usual.hole, part=part or usual.part, tool=tool or usual.tool)
            if cell.locator is None and (problem := task.why_too_shallow()):
                raise InputError(problem)
            if self._is_in_hole(previous or task):
                raise StateError(
                    "the peg is still in the hole or on its rim; release the part and call "
                    "retract() or `peg-skill retract` first"
                )
            cell.stage(task)
            station.task = task
            insertion: Insertion | None = None

            def work(control: Executor) -> tuple[Outcome, str]:
                nonlocal insertion
                insertion = come_to_hole(cell, control, station, previous)
                return Outcome.SEATED, insert(control, insertion)

            result = perform(
                self._rig(),
                task,
                self._listeners,
                lambda: self._cancelled or is_halted(),
                prepare=lambda: prepare_vision(cell, station, task),
                work=work,
                back_out=self._withdraw,
            )
            self._note_contact(station, result)
            if result.outcome == Outcome.PLUGIN_FAULT:
                station.end_inference()  # A worker that has hung or died is replaced.
            if insertion:
                result = attrs.evolve(
                    result,
                    depth_m=insertion.depth,
                    depth_uncertainty_m=insertion.depth_error,
                    attempts=insertion.attempts,
                )
        return announce(result, self._listeners)

    def retract(self) -> Result:
        """Withdraw along the last hole's axis to its approach height."""

        def work(control: Executor) -> tuple[Outcome, str]:
            if station.bias is None:
                control.run(Tare(control))
            else:
                keep_tare(control, station.bias)
            control.enter(Phase.RETRACT)
            self._withdraw(control)
            control.run(Settle(control))
            return Outcome.DONE, "the tool is clear of the hole"

        with self._station() as station:
            result = self._move(station, work)
        return announce(result, self._listeners)

    def move_to(self, tip_in_base: Pose) -> Result:
        """Move the tip frame, whose z points back up the peg, to a pose under the same guard.

        The path is straight, except that under the last hole's approach height it goes only
        parallel to that hole's axis, and at contact speed. Any new contact stops it.

        Raises:
            InputError: The pose is not finite, or is outside the workspace.
            StateError: As for `run`.
        """
        _require_instance(tip_in_base, Pose)
        if not (
            np.isfinite(tip_in_base.position).all() and np.isfinite(tip_in_base.rotation).all()
        ):
            raise InputError(f"move_to needs a finite pose, not {tip_in_base}")
        low, high = self._cell.settings.safety.workspace
        if (tip_in_base.position < low).any() or (tip_in_base.position > high).any():
            raise InputError(
                f"{tip_in_base.position.tolist()} is outside safety.workspace_mm; a Pose is in m"
            )

        def work(control: Executor) -> tuple[Outcome, str]:
            tip = control.base_in_hole @ tip_in_base
            target = np.concatenate((tip.position, vector_from_rotation(tip.rotation)))
            path = [lifted(control, control.guard.setpoint), lifted(control, target), target]
            control.guard.rehearse(path)
            pressed = 0.0
            if station.may_be_pressed and station.bias is not None:
                pressed = keep_tare(control, station.bias)
            else:
                control.run(Tare(control))
                station.bias = control.meter.bias
            control.enter(Phase.MOVE)
            for waypoint in path:
                control.run(
                    Move(control, waypoint, self._cell.settings.skill.contact_threshold, pressed)
                )
            control.run(Settle(control))
            return Outcome.DONE, "the tip is at the pose"

        with self._station() as station:
            if self._is_in_hole(station.task or self._cell.settings.task):
                raise StateError("the peg is still in the hole; call retract() before move_to()")
            result = self._move(station, work)
        return announce(result, self._listeners)

    def start(
        self, hole: Hole | None = None, part: Part | None = None, tool: Tool | None = None
    ) -> Future[Result]:
        """Begin `run` on a thread and return at once. The future's `cancel` stops only it."""
        return Running(partial(self._run, hole, part, tool))

    async def run_async(
        self, hole: Hole | None = None, part: Part | None = None, tool: Tool | None = None
    ) -> Result:
        """Await `run`. Cancelling the awaiting task stops the arm before it propagates."""
        import asyncio

        running = self.start(hole, part, tool)
        awaited = asyncio.wrap_future(running)
        try:
            return await asyncio.shield(awaited)
        except asyncio.CancelledError:
            running.cancel()
            await awaited
            raise

    def cancel(self) -> None:
        """Stop the present call, or the next if none is under way, within one period.

        It only sets a flag, so it is safe from any thread or signal handler.
        """
        self._cancelled = True

    @contextmanager
    def _station(self) -> Iterator[Station]:
        self._cell.require_movable()
        with claim(self._cell, self.cancel) as station:
            try:
                yield station
            finally:
                self._cancelled = False

    def _rig(self) -> Rig:
        cell, settings = self._cell, self._cell.settings
        if settings.mounts is None:
            raise InputError("the cell has no mounts section")
        return Rig(cell.arm, cell.force_sensor, cell.clock, settings.mounts, settings.safety)

    def _is_in_hole(self, task: Task) -> bool:
        try:
            flange_in_base = self._cell.arm.read().flange_in_base
        except DeviceError:
            return False  # The call itself will meet the fault, and report it as a result.
        tip = task.hole.pose_in_base.inverse() @ flange_in_base @ task.tool.tip_in_flange
        return Zones(task).holds(tip.position.tolist())

    def _withdraw(self, control: Executor) -> None:
        contact = Contact(control, self._cell.compliance, self._cell.settings.skill)
        control.run(Withdraw(contact))

    def _move(self, station: Station, work: Callable[[Executor], tuple[Outcome, str]]) -> Result:
        result = perform(
            self._rig(),
            station.task or self._cell.settings.task,
            self._listeners,
            lambda: self._cancelled,
            prepare=lambda: None,
            work=work,
            keep_to_corridor=False,
        )
        self._note_contact(station, result)
        return result

    def _note_contact(self, station: Station, result: Result) -> None:
        if result.outcome == Outcome.SAFETY_STOP:
            threshold = self._cell.settings.skill.contact_threshold
            station.may_be_pressed |= result.peak_force_n > threshold
        elif result.success or result.outcome in GAVE_UP:
            station.may_be_pressed = False


def _require_instance(given: object, kind: type) -> None:
    if not isinstance(given, kind):
        raise InputError(f"expected a peg_sdk.{kind.__name__}, not {type(given).__name__}")


def _phase_listener(on_phase: Callable[[Phase], object]) -> Listener:
    def listen(event: Event) -> None:
        if isinstance(event, PhaseChanged):
            on_phase(event.phase)

    return listen
