"""The conformance check for worlds."""

import math
import time

from peg_sdk.interfaces.clock import Clock
from peg_sdk.interfaces.world import Truth, World
from peg_sdk.settings.task import Task
from peg_sdk.testing.device import opened
from peg_sdk.testing.requirements import (
    Measurements,
    require,
    require_harmless,
    require_instance,
    require_pose,
)
from peg_sdk.testing.specimens import TASK

REST_S = 0.3


def check_world(world: World, *, task: Task = TASK) -> Measurements:
    """Check a world's lifecycle, its clock, and its ground truth while nothing moves.

    Args:
        world: Unopened, with its arm starting clear of the hole. It is left closed.
        task: What to stage; by default a 30 mm square peg.
    """
    require_instance(world, World, "the world")
    with opened(world):
        require_instance(getattr(world, "clock", None), Clock, "world.clock")
        world.stage(task)
        _check_rest(world.truth())
        speed = _check_clock(world.clock)
        _check_rest(world.truth())
        require_harmless(world.release, "release()")
        require_harmless(lambda: world.stage(task), "stage() after release()")
        _check_rest(world.truth())
    return {"times_real_time": speed}


def _check_rest(truth: Truth) -> None:
    require_instance(truth, Truth, "what truth() returns")
    require_pose(truth.tip_in_hole, "tip_in_hole")
    require(
        truth.tip_in_hole.position[2] > 0,
        "a peg that was only staged is below the rim; the hole frame's z points out of the hole",
    )
    require(not truth.seated, "a peg that was only staged counts as seated; test its depth too")
    require(
        0 <= truth.peak_force_n < 0.5 and not truth.stray_contact,
        f"with nothing moving, the truth has a peak of {truth.peak_force_n:.3g} N or a stray "
        "contact; count contacts only, not weight, and begin again in stage()",
    )


def _check_clock(clock: Clock) -> float:
    """Return how many times faster than real time it runs."""
    start_s = clock.now()
    time.sleep(0.01)
    require(
        (clock.now() == start_s) == clock.simulated,
        "a clock with simulated = True passes time only inside sleep_until(); any other runs on",
    )
    wanted_s, started_s = clock.now() + REST_S, time.perf_counter()
    clock.sleep_until(wanted_s)
    speed = REST_S / (time.perf_counter() - started_s)
    woke_s = clock.now()
    require(
        -0.002 < woke_s - wanted_s < (0.01 if clock.simulated else math.inf),
        f"sleep_until({wanted_s:.3f}) returned at {woke_s:.3f}; it takes a time, in seconds, not "
        "a duration",
    )
    clock.sleep_until(start_s)
    require(
        0 <= clock.now() - woke_s < (1e-9 if clock.simulated else math.inf),
        "sleep_until() a time that has passed moved the clock; return at once",
    )
    return speed
