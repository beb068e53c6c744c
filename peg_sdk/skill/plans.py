"""The work of each call: what is rehearsed before anything moves, and which steps then run."""

from collections.abc import Callable

import numpy as np

from peg_sdk.coordinates import LINEAR, Z, coordinates_of
from peg_sdk.errors import SafetyStop
from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.interfaces.events import Outcome
from peg_sdk.skill.diagnosis import success
from peg_sdk.skill.executor import Executor
from peg_sdk.skill.job import Job
from peg_sdk.skill.step import Step
from peg_sdk.skill.steps.approach import STANDOFF
from peg_sdk.skill.steps.extract import withdrawal
from peg_sdk.skill.steps.feel_around import FeelAround
from peg_sdk.skill.steps.free import lifted
from peg_sdk.skill.steps.gripping import Close, Open, Reach
from peg_sdk.skill.steps.move import Move, way_out
from peg_sdk.skill.steps.tare import Tare
from peg_sdk.skill.steps.unload import Unload
from peg_sdk.skill.surroundings import Surroundings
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
    job, clear = executor.job, lifted(executor.job.zones, executor.state.setpoint)
    try:
        executor.guard.rehearse([clear])
    except SafetyStop as error:
        raise SafetyStop(f"the tool cannot be withdrawn: {error}; jog it clear") from None
    _run(executor, Tare, Unload)
    here = executor.state.setpoint
    is_open = job.memory.fingers_are_open
    executor.run(Move(job, lifted(job.zones, here)) if is_open else withdrawal(job))
    if not job.memory.was_free:
        _run(executor, Tare, FeelAround)
    return Outcome.DONE, "the tool is clear of the hole"


def move(executor: Executor, tip_in_base: Pose) -> tuple[Outcome, str]:
    """Go to a pose."""
    target = coordinates_of(executor.job.task.hole.pose_in_base.inverse() @ tip_in_base)
    _rehearse_way(executor, target)
    _run(executor, Tare, Unload, FeelAround)
    executor.run(Move(executor.job, target))
    return Outcome.DONE, "the tip is at the pose"


def release(executor: Executor) -> tuple[Outcome, str]:
    """Let go, and tare without the part."""
    job, memory = executor.job, executor.job.memory
    job.holds_part = False
    executor.run(Open(job))
    # A force that is left is the part's missing weight, or a contact. The next call finds out.
    memory.was_free &= norm(executor.state.wrench[LINEAR]) < executor.state.thresholds.contact
    memory.may_be_pressed = False
    executor.run(Tare(job))
    return Outcome.DONE, "the fingers are open"


def take(
    executor: Executor, depth: float, slow_from: float, pull: Callable[[Job], Step]
) -> tuple[Outcome, str]:
    """Grasp a part that stands in the task's hole, and draw it out.

    Args:
        depth: Of the peg's end.
        slow_from: The tip's height at which the fingers could first touch the part.
        pull: Makes the step that draws it out.
    """
    job = executor.job
    # Fingers that have yet to open do that well above everything.
    height = job.zones.slow_height if job.memory.fingers_are_open else job.zones.travel_height
    above, down = np.zeros((2, 6))
    above[Z], down[Z] = max(height + STANDOFF, slow_from), -depth
    _rehearse_way(executor, above, down)
    _run(executor, Tare, Unload, FeelAround)
    executor.run(Move(job, above, comes_to_rest=not job.memory.fingers_are_open))
    if not job.memory.fingers_are_open:
        executor.run(Open(job))
        above[Z] = max(job.zones.slow_height + STANDOFF, slow_from)
        executor.run(Move(job, above, comes_to_rest=False))
    executor.run(Reach(job, depth))
    _run(executor, Close, pull)
    job.memory.may_be_pressed = False
    executor.run(Tare(job))  # With the part's weight.
    return Outcome.DONE, "the gripper holds the part, clear of where it stood"


def _rehearse_way(executor: Executor, target: Array, *beyond: Array) -> None:
    way = Surroundings(executor.job, executor.state.setpoint, target).corners()
    executor.guard.rehearse([*way, *beyond])


def _run(executor: Executor, *steps: Callable[[Job], Step]) -> None:
    for step in steps:
        executor.run(step(executor.job))
