"""The conformance check for policies."""

import math
import time
from copy import deepcopy

import numpy as np

from peg_sdk.coordinates import LATERAL, LINEAR, Z
from peg_sdk.geometry.rotation import Array, clip_norm, norm
from peg_sdk.interfaces.camera import Image
from peg_sdk.interfaces.policy import Observation, Policy
from peg_sdk.testing.requirements import (
    Measurements,
    require,
    require_array,
    require_instance,
    require_rate,
    worker_copy,
)
from peg_sdk.testing.specimens import drawn_view

SPEED, SLIDING_SPEED, TURN_SPEED = 0.25, 0.01, 1.0
"""In m/s and rad/s."""
TIME_LIMIT_S = 5.0
GOAL, GOAL_YAW = np.array((0.004, -0.003, 0.01)), 0.02
STARTS = np.array(((0.12, -0.08, 0.15), (-0.03, 0.05, 0.06)))
START_YAW, YAW_TOLERANCE = -0.3, math.radians(1)

TOLD = Observation(
    GOAL, np.zeros(3), GOAL, goal_yaw=GOAL_YAW, goal_error=0.003, radius=0.02, clearance=0.001
)
PUSHES = (5.0, 3.5, 0.0, 3.5, -0.2, 12.0)
"""In N, by turns. A peg that begins to drop feels nothing, or a slight pull."""


def check_policy(
    policy: Policy, *, tolerance: float = 0.002, image: Image | None = None
) -> Measurements:
    """Check that a policy brings a point to its goal, in metres, repeatably and in time.

    One that turns the peg must bring it to the goal's yaw. One that acts in contact must slide on
    a rim, and bear any push; whether it finds holes shows only on the twin.

    Args:
        policy: The policy.
        tolerance: How near the goal it must come, in metres.
        image: What a policy that uses images is shown; by default a drawing of a hole.
    """
    require_instance(policy, Policy, "the policy")
    require_rate(policy.rate_hz)
    if policy.uses_image:
        policy = worker_copy(policy)
        image = drawn_view().image if image is None else image
    else:
        image = None
    durations_s: list[float] = []
    runs = [_insert(policy, start, image, durations_s) for start in (*STARTS, STARTS[0])]
    require(
        np.allclose(np.vstack(runs[0]), np.vstack(runs[-1]), rtol=0, atol=1e-6),
        "the same approach took another path the second time; forget all state in reset(), and "
        "act without exploration noise",
    )
    miss = max(norm(approach[-1, LINEAR] - GOAL) for approach, _ in runs)
    require(
        miss < tolerance,
        f"after {TIME_LIMIT_S:g} s the tip is {1e3 * miss:.1f} mm from its goal; act() must "
        "return a displacement from observation.position, in metres, that leads to the goal",
    )
    askew = max(abs(approach[-1, -1] - GOAL_YAW) for approach, _ in runs)
    require(
        askew < YAW_TOLERANCE,
        f"after {TIME_LIMIT_S:g} s the peg is {math.degrees(askew):.1f}° from its goal's yaw; the "
        "fourth number must be a turn from observation.yaw, in radians, that leads to goal_yaw",
    )
    require(
        not policy.acts_in_contact or np.ptp(runs[0][1][:, LATERAL], axis=0).any(),
        "it never moves across the rim; answer a displacement in x and y where observation.on_rim "
        "is true, or leave acts_in_contact false",
    )
    act_s = float(np.median(durations_s))
    require(
        act_s < 1 / policy.rate_hz,
        f"act() takes {1e3 * act_s:.0f} ms, longer than its period; lower rate_hz",
    )
    return {"miss_mm": 1e3 * miss, "act_ms": 1e3 * act_s}


def _insert(
    policy: Policy, start: Array, image: Image | None, durations_s: list[float]
) -> tuple[Array, Array]:
    """Return the positions and yaws of a point that obeys the policy: in the air, and on a rim."""
    policy.reset()
    steps = range(round(TIME_LIMIT_S * policy.rate_hz))
    yaw = START_YAW if policy.turns_peg else GOAL_YAW
    approach = [TOLD._replace(position=start, yaw=yaw, image=image)]
    for _ in steps:
        approach.append(_obey(policy, approach[-1], durations_s))
    beside = GOAL + np.array((TOLD.goal_error, 0, 0))
    on_rim = [TOLD._replace(position=beside, yaw=GOAL_YAW, image=image, on_rim=True)]
    for step in steps if policy.acts_in_contact else ():
        force = np.array((0, 0, PUSHES[step % len(PUSHES)]))
        lever = TOLD.radius / 2 * np.array((math.cos(step / 10), math.sin(step / 10), 0))
        wrench = np.concatenate((force, np.cross(lever, force)))
        on_rim.append(_obey(policy, on_rim[-1]._replace(wrench=wrench), durations_s))
    return _path_of(approach), _path_of(on_rim)


def _obey(policy: Policy, now: Observation, durations_s: list[float]) -> Observation:
    """Return the next observation, after a step at a limited speed."""
    shown, where = deepcopy(now), f" on the rim at {now.wrench[Z]:g} N" * now.on_rim
    started_s = time.perf_counter()
    answer = policy.act(shown)
    durations_s.append(time.perf_counter() - started_s)
    require_array(answer, (3 + policy.turns_peg,), f"what act() returns{where}")
    require(
        np.array_equal((shown.position, shown.goal), (now.position, now.goal)),
        "act() changed its observation; work on copies",
    )
    require(
        (length := norm(answer[LINEAR])) < (0.2 if now.on_rim else 2),
        f"act() asks for {length:.2g} m{where}; give metres, not millimetres",
    )
    turn = float(answer[-1]) if policy.turns_peg else 0.0
    require(abs(turn) < math.tau, f"act() turns by {turn:.0f} rad; give radians, not degrees")
    if now.on_rim:
        step = np.append(clip_norm(answer[LATERAL], SLIDING_SPEED / policy.rate_hz), 0.0)
    else:
        step = clip_norm(answer[LINEAR], SPEED / policy.rate_hz)
    most_turn = TURN_SPEED / policy.rate_hz
    yaw = now.yaw + min(max(turn, -most_turn), most_turn)
    return now._replace(position=now.position + step, velocity=step * policy.rate_hz, yaw=yaw)


def _path_of(observations: list[Observation]) -> Array:
    return np.array([(*each.position, each.yaw) for each in observations])
