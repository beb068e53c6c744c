"""The conformance check for policies."""

import time

import numpy as np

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

SPEED = 0.25
TIME_LIMIT_S = 5.0
GOAL = np.array((0.004, -0.003, 0.01))
STARTS = np.array(((0.12, -0.08, 0.15), (-0.03, 0.05, 0.06)))


def check_policy(
    policy: Policy, *, tolerance: float = 0.002, image: Image | None = None
) -> Measurements:
    """Check that a policy brings a point to its goal, in metres, repeatably and in time.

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
    paths = [_approach(policy, start, image, durations_s) for start in (*STARTS, STARTS[0])]
    require(
        np.allclose(paths[0], paths[-1], rtol=0, atol=1e-6),
        "the same approach took another path the second time; forget all state in reset(), and "
        "act without exploration noise",
    )
    miss = max(norm(path[-1] - GOAL) for path in paths)
    require(
        miss < tolerance,
        f"after {TIME_LIMIT_S:g} s the tip is {1e3 * miss:.1f} mm from its goal; act() must "
        "return a displacement from observation.position, in metres, that leads to the goal",
    )
    act_s = float(np.median(durations_s))
    require(
        act_s < 1 / policy.rate_hz,
        f"act() takes {1e3 * act_s:.0f} ms, longer than its period; lower rate_hz",
    )
    return {"miss_mm": 1e3 * miss, "act_ms": 1e3 * act_s}


def _approach(policy: Policy, start: Array, image: Image | None, durations_s: list[float]) -> Array:
    """Return the path of a point that obeys the policy at a limited speed."""
    policy.reset()
    path, velocity = [start], np.zeros(3)
    for _ in range(round(TIME_LIMIT_S * policy.rate_hz)):
        observation = Observation(path[-1].copy(), velocity, GOAL.copy(), image)
        started_s = time.perf_counter()
        displacement = policy.act(observation)
        durations_s.append(time.perf_counter() - started_s)
        require_array(displacement, (3,), "what act() returns")
        require(
            np.array_equal((observation.position, observation.goal), (path[-1], GOAL)),
            "act() changed its observation; work on copies",
        )
        require(
            norm(displacement) < 2,
            f"act() asks for {norm(displacement):.0f} m; give metres, not millimetres",
        )
        step = clip_norm(displacement, SPEED / policy.rate_hz)
        path.append(path[-1] + step)
        velocity = step * policy.rate_hz
    return np.array(path)
