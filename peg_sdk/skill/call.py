"""One call that moves the arm: start it, do the work, and stop it whatever happens."""

from collections.abc import Callable, Sequence

import attrs

from peg_sdk.coordinates import LINEAR, Z
from peg_sdk.errors import DeviceError, SafetyStop
from peg_sdk.geometry.rotation import norm
from peg_sdk.interfaces.events import Listener, Outcome, Result, Started
from peg_sdk.skill.executor import Executor
from peg_sdk.skill.job import Job
from peg_sdk.skill.sensing import Rig
from peg_sdk.skill.sight import Eyes
from peg_sdk.skill.step import Ended, Step
from peg_sdk.skill.steps.extract import withdrawal
from peg_sdk.skill.steps.lifting import STUCK_LAGS

Work = Callable[[Executor], tuple[Outcome, str]]

GAVE_UP = (
    Outcome.HOLE_NOT_FOUND,
    Outcome.HOLE_NOT_SEEN,
    Outcome.BLOCKED,
    Outcome.NO_BOTTOM,
    Outcome.REJECTED,
    Outcome.MISSED,
    Outcome.DROPPED,
    Outcome.TIMEOUT,
)
"""Endings after which the arm is sound and may back out."""


def perform(
    rig: Rig,
    job: Job,
    listeners: Sequence[Listener],
    is_cancelled: Callable[[], bool],
    *,
    call: str,
    work: Work,
    prepare: Callable[[], Eyes | None] = lambda: None,
    back_out: Callable[[Job], Step] = withdrawal,
) -> Result:
    """Run `work` on a started arm, and turn every way in which it can end into a result.

    Args:
        call: The name of the skill's method.
        prepare: Anything slow, done before the arm starts. It returns the camera, if one is used.
        back_out: Makes the step that follows if `work` gives up.
    """
    began, executor = rig.clock.now(), None
    try:
        for listener in listeners:
            listener(Started(began, job.task))
        eyes = prepare()
        rig.arm.start()
        executor = Executor(rig, job, listeners, is_cancelled, eyes)
        outcome, reason = _work_or_back_out(executor, work, back_out)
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
    finally:
        if executor:
            job.memory.note_ending(may_be_touching=executor.may_be_touching)
    try:
        rig.arm.stop()
    except Exception as error:
        outcome = Outcome.STOP_FAILED
        reason = f"the stop failed, so the arm may still be moving ({error}); before that, {reason}"
    if executor and outcome in (Outcome.SAFETY_STOP, Outcome.STUCK):
        executor.show_failure()
    return Result(
        outcome=outcome,
        reason=reason,
        duration_s=rig.clock.now() - began,
        peak_force_n=executor.peak_force if executor else 0.0,
        call=call,
        check_s=executor.check_s if executor else 0.0,
        curve=job.findings.press_log.curve(job.task.part) if job.findings.press_log else None,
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
    executor: Executor, work: Work, back_out: Callable[[Job], Step]
) -> tuple[Outcome, str]:
    try:
        return work(executor)
    except Ended as ended:
        if ended.outcome not in GAVE_UP:
            raise
        executor.show_failure()
        job, state = executor.job, executor.state
        way_out = max(job.zones.travel_height - state.setpoint[Z], 0.0)
        braking_s = norm(state.velocity[LINEAR]) / job.limits.acceleration
        allowance_s = 3 + 2 * STUCK_LAGS * job.timing.lag_s + braking_s
        if job.task.part.seating:  # A fit that nearly holds the pull lets go very slowly.
            allowance_s += job.safety.time_limit
        executor.deadline = state.time_s + allowance_s + 3 * way_out / job.limits.contact_speed
        try:
            executor.run(back_out(job))
        except (SafetyStop, Ended) as error:
            if isinstance(error, Ended) and error.outcome == Outcome.STUCK:
                return error.outcome, f"{error}; before that, {ended}"
            if isinstance(error, Ended) and error.outcome != Outcome.TIMEOUT:
                raise
            raise SafetyStop(f"while backing out, {error}; before that, {ended}") from None
        return ended.outcome, str(ended)
