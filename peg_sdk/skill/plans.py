"""The work of each call: what is rehearsed before anything moves, and which steps then run."""

import numpy as np

from peg_sdk.coordinates import Z
from peg_sdk.errors import SafetyStop
from peg_sdk.geometry.pose import Pose
from peg_sdk.interfaces.events import Outcome
from peg_sdk.skill.diagnosis import success
from peg_sdk.skill.executor import Executor
from peg_sdk.skill.steps.extract import withdrawal
from peg_sdk.skill.steps.feel_around import FeelAround
from peg_sdk.skill.steps.free import lifted
from peg_sdk.skill.steps.move import Move, way_out, way_to
from peg_sdk.skill.steps.tare import Tare
from peg_sdk.skill.steps.unload import Unload
from peg_sdk.skill.transitions import INSERTION, follow


def insert(executor: Executor) -> tuple[Outcome, str]:
    """Seat the peg."""
    job, deepest = executor.job, np.zeros(6)
    deepest[Z] = -job.task.part.target_depth
    corners = way_out(job, executor.state.setpoint)
    executor.guard.rehearse([*corners, lifted(job.zones, np.zeros(6)), deepest])
    follow(INSERTION, executor)
    return Outcome.SEATED, success(job, executor.state)


def retract(executor: Executor) -> tuple[Outcome, str]:
    """Withdraw from the task's hole."""
    job = executor.job
    try:
        executor.guard.rehearse([lifted(job.zones, executor.state.setpoint)])
    except SafetyStop as error:
        raise SafetyStop(f"the tool cannot be withdrawn: {error}; jog it clear") from None
    for step in (Tare, Unload, withdrawal):
        executor.run(step(job))
    if not job.memory.was_free:
        executor.run(Tare(job))
        executor.run(FeelAround(job))
    return Outcome.DONE, "the tool is clear of the hole"


def move(executor: Executor, tip_in_base: Pose) -> tuple[Outcome, str]:
    """Go to a pose."""
    job = executor.job
    executor.guard.rehearse(way_to(job, executor.state.setpoint, tip_in_base))
    for step in (Tare, Unload, FeelAround):
        executor.run(step(job))
    executor.run(Move(job, tip_in_base))
    return Outcome.DONE, "the tip is at the pose"
