"""One call that moves the arm: start it, do the work, and stop it whatever happens."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future

import attrs

from peg_sdk.errors import DeviceError, SafetyStop
from peg_sdk.interfaces.events import Listener, Outcome, Phase, Result, Started
from peg_sdk.settings.task import Task
from peg_sdk.skill.executor import Executor, Rig
from peg_sdk.skill.step import Ended
from peg_sdk.skill.steps.move import Brake, Settle

Work = Callable[[Executor], tuple[Outcome, str]]

GAVE_UP = (
    Outcome.HOLE_NOT_FOUND,
    Outcome.HOLE_NOT_SEEN,
    Outcome.BLOCKED,
    Outcome.NO_BOTTOM,
    Outcome.TIMEOUT,
)
"""Endings after which the arm is sound and may back out."""


class Running(Future[Result]):
    """A call on a thread of its own."""

    def __init__(self, call: Callable[[Callable[[], bool]], Result]) -> None:
        """Start `call`, which takes a function that says whether to stop."""
        super().__init__()
        self._is_halted = False
        self.set_running_or_notify_cancel()
        threading.Thread(target=self._make, args=(call,), name="peg-skill").start()

    def cancel(self) -> bool:
        """Stop the arm, unless the call is over. False, since a `Result` comes either way."""
        self._is_halted = True
        return False

    def _make(self, call: Callable[[Callable[[], bool]], Result]) -> None:
        try:
            self.set_result(call(lambda: self._is_halted))
        except BaseException as error:
            self.set_exception(error)


def perform(
    rig: Rig,
    task: Task,
    listeners: Sequence[Listener],
    is_cancelled: Callable[[], bool],
    *,
    prepare: Callable[[], None],
    work: Work,
    back_out: Callable[[Executor], None] | None = None,
    keep_to_corridor: bool = True,
) -> Result:
    """Run `work` on a started arm, and turn every way in which it can end into a result.

    Args:
        prepare: Anything slow, done before the arm starts.
        back_out: Done after `work` gives up.
    """
    began, control = rig.clock.now(), None
    try:
        for listener in listeners:
            listener(Started(began, task))
        prepare()
        rig.arm.start()
        control = Executor(rig, task, listeners, is_cancelled, keep_to_corridor=keep_to_corridor)
        outcome, reason = _work_or_back_out(control, work, back_out)
    except Ended as ended:
        outcome, reason = ended.outcome, str(ended)
    except DeviceError as error:
        outcome, reason = Outcome.DEVICE_FAULT, str(error)
    except SafetyStop as error:
        outcome, reason = Outcome.SAFETY_STOP, str(error)
    except Exception as error:
        outcome, reason = Outcome.PLUGIN_FAULT, f"{type(error).__name__}: {error}"
    except BaseException:
        rig.arm.stop()
        raise
    try:
        rig.arm.stop()
    except Exception as error:
        outcome = Outcome.STOP_FAILED
        reason = f"the stop failed, so the arm may still be moving ({error}); before that, {reason}"
    return Result(
        outcome=outcome,
        reason=reason,
        duration_s=rig.clock.now() - began,
        peak_force_n=control.peak_force if control else 0.0,
    )


def announce(result: Result, listeners: Sequence[Listener]) -> Result:
    """Tell every listener the result. One that raises cannot undo what the arm has done."""
    for listener in listeners:
        try:
            listener(result)
        except Exception as error:
            note = f"; a listener then raised {type(error).__name__}: {error}"
            result = attrs.evolve(result, reason=result.reason + note)
    return result


def _work_or_back_out(
    control: Executor, work: Work, back_out: Callable[[Executor], None] | None
) -> tuple[Outcome, str]:
    try:
        return work(control)
    except Ended as ended:
        if ended.outcome not in GAVE_UP:
            raise
        # Backing out has its own allowance: the way out at contact speed, with room to spare.
        way_out = max(control.zones.approach_height - control.guard.setpoint[2], 0.0)
        control.deadline = control.time + 3 + 3 * way_out / control.guard.contact_speed
        try:
            control.run(Brake(control))
            if back_out and way_out > 0:
                control.enter(Phase.RETRACT)
                back_out(control)
            control.run(Settle(control))
        except SafetyStop as error:
            raise SafetyStop(f"{error}; before that, {ended}") from None
        return ended.outcome, str(ended)
