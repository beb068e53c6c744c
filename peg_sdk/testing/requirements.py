"""What the checks are written in."""

import math
import pickle
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np

from peg_sdk.errors import PegError, StateError
from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import norm

Measurements: TypeAlias = dict[str, float]
"""What a check measured. Each name ends in its unit."""

T = TypeVar("T")


class ConformanceError(PegError, AssertionError):
    """A plugin breaks a promise of its interface. The message says what to mend."""


def require(condition: object, problem: str) -> None:
    """Fail with `problem` unless `condition` is true."""
    if not condition:
        raise ConformanceError(problem)


def require_instance(value: object, kind: type, what: str) -> None:
    """Fail unless `value` is a `kind`, one of peg_sdk's public classes."""
    found = "a class" if isinstance(value, type) else f"of type {type(value).__name__}"
    require(isinstance(value, kind), f"{what} is {found}; it must be a peg_sdk.{kind.__name__}")


def require_array(value: Any, shape: tuple[int, ...], what: str) -> None:
    """Fail unless `value` is a numpy array of finite numbers with this shape."""
    require(
        isinstance(value, np.ndarray) and value.shape == shape,
        f"{what} must be a numpy array of shape {shape}, not {type(value).__name__} of shape "
        f"{np.shape(value)}",
    )
    require(np.isfinite(value).all(), f"{what} holds NaN or infinity")


def require_pose(pose: Pose, what: str) -> None:
    """Fail unless `pose` is a right-handed frame at a plausible distance in metres."""
    require_instance(pose, Pose, what)
    require_array(pose.position, (3,), f"{what}.position")
    require_array(pose.rotation, (3, 3), f"{what}.rotation")
    distance = norm(pose.position)
    require(distance < 10, f"{what} is {distance:.0f} m away; give metres, not millimetres")
    require(
        np.allclose(pose.rotation @ pose.rotation.T, np.eye(3), atol=1e-4)
        and np.linalg.det(pose.rotation) > 0,
        f"{what}.rotation mirrors or stretches; its columns must be right-handed unit axes",
    )


def require_refusal(call: Callable[[], object], when: str) -> None:
    """Fail unless `call` raises `StateError`."""
    try:
        call()
    except StateError:
        return
    except Exception as error:
        raise ConformanceError(f"{when} must raise StateError, not {error!r}") from error
    raise ConformanceError(f"{when} must raise StateError, but it returned")


def require_harmless(call: Callable[[], object], what: str) -> None:
    """Fail if `call` raises."""
    try:
        call()
    except Exception as error:
        raise ConformanceError(f"{what} must be harmless, but it raised {error!r}") from error


def require_rate(rate_hz: float) -> None:
    """Fail unless a policy's or locator's declared rate can be scheduled."""
    require(
        isinstance(rate_hz, int | float) and math.isfinite(rate_hz) and 0.1 <= rate_hz <= 1000,
        f"rate_hz is {rate_hz!r}; give calls a second, from 0.1 to 1000",
    )


def worker_copy(plugin: T) -> T:
    """Return the copy that a worker process would get."""
    try:
        copied: T = pickle.loads(pickle.dumps(plugin))
    except Exception as error:
        raise ConformanceError(
            f"it cannot be pickled for its worker process ({error}); make locks, files and "
            "sessions on first use, and leave them out in __getstate__"
        ) from error
    return copied
