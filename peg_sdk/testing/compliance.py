"""The conformance check for compliance controllers."""

from collections import deque

import numpy as np

from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.geometry.wrench import Wrench
from peg_sdk.interfaces.arm import ArmTiming
from peg_sdk.interfaces.compliance import ComplianceController, ContactModel
from peg_sdk.testing.requirements import Measurements, require, require_array, require_instance

CONTACT = ContactModel(ArmTiming(0.008, 0.016), stiffness=(1e4, 4e4), max_speed=0.025)
REFERENCE_N = 5.0
PRESSING = np.array((0, 0, REFERENCE_N, 0, 0, 0))
PRESS_S = 15.0
AXES = ("along x", "along y", "along z", "about x", "about y", "about z")


def check_compliance(
    controller: ComplianceController, *, contact: ContactModel = CONTACT
) -> Measurements:
    """Check that a controller yields the right way, and presses steadily on a simulated wall.

    Args:
        controller: The controller.
        contact: The loop to close; by default 16 ms of delay on 10 to 40 N/mm.
    """
    require_instance(controller, ComplianceController, "the controller")
    first = _response(controller, contact, PRESSING)
    require(
        norm(first) < 1e-4,
        f"pressing with just the reference force gave the velocity {first.round(4)}; it must "
        "start from rest, where a force of +reference_force along z is balance",
    )
    for axis, name in enumerate(AXES):
        for sign in (1, -1):
            push = sign * np.eye(6)[axis] * (4.0 if axis < 3 else 0.2)
            along = sign * _response(controller, contact, PRESSING + push)[axis]
            require(
                along > 0 or (along == 0 and axis != 2),
                f"it does not yield to a load {name}; the wrench is what the surroundings do to "
                "the peg, so the velocity must take its sign",
            )
    speed = norm(_response(controller, contact, np.array((300, 300, 500, 0, 0, 0)))[:3])
    require(
        speed <= 1.001 * contact.max_speed,
        f"a hard push gave {speed:.3g} m/s; give metres a second, and clamp to contact.max_speed",
    )
    peak_n = max(_press(controller, contact, stiffness) for stiffness in contact.stiffness)
    require(
        np.allclose(_response(controller, contact, PRESSING), first, atol=1e-9),
        "it remembers the last contact; clear all state in reset()",
    )
    return {"peak_force_n": peak_n}


def _step(controller: ComplianceController, load: Array, deviation: Array) -> Array:
    wrench, given = Wrench(load[:3].astype(float), load[3:].astype(float)), deviation.copy()
    velocity = controller.step(wrench, given, REFERENCE_N)
    require_array(velocity, (6,), "what step() returns")
    require(
        np.array_equal((np.concatenate(wrench), given), (load, deviation)),
        "step() changed its arguments; work on copies",
    )
    return velocity.copy()


def _response(controller: ComplianceController, contact: ContactModel, load: Array) -> Array:
    """Return the velocity after a few periods of a constant load."""
    controller.reset(contact)
    return [_step(controller, load, np.zeros(6)) for _ in range(5)][-1]


def _press(controller: ComplianceController, contact: ContactModel, stiffness: float) -> float:
    """Press on a wall that the tip just touches, through the arm's delay; return the peak force."""
    controller.reset(contact)
    period_s, delay_s = contact.timing
    deviation = np.zeros(6)
    queued_heights = deque([0.0] * (1 + round(delay_s / period_s)))
    forces = []
    for _ in range(round(max(PRESS_S, 100 * delay_s) / period_s)):
        forces.append(stiffness * max(0.0, -queued_heights.popleft()))
        deviation += period_s * _step(controller, np.eye(6)[2] * forces[-1], deviation)
        queued_heights.append(deviation[2])
    last = np.array(forces[-len(forces) // 5 :])
    require(
        max(forces) < 3 * REFERENCE_N and np.abs(last - REFERENCE_N).max() < 0.25 * REFERENCE_N,
        f"asked for {REFERENCE_N:g} N on {1e-3 * stiffness:g} N/mm with {1e3 * delay_s:g} ms of "
        f"delay, it peaked at {max(forces):.1f} N and ended between {last.min():.1f} and "
        f"{last.max():.1f} N; derive the gains from the contact, or refuse it in reset()",
    )
    return max(forces)
