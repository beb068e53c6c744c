"""Holding a curve of force against depth to its windows."""

from typing import NamedTuple

import numpy as np

from peg_sdk.geometry.rotation import Array
from peg_sdk.interfaces.curve import Verdict
from peg_sdk.settings.seating import BOTTOM_ZONE, ForceWindow, Seating

BOTTOM_RISE = 0.00025
"""In m: the bottom's push seems to build up over this much, as the bending is not known exactly."""


class Fault(NamedTuple):
    """Why a part is rejected, in a word and in a sentence, and by which window if by one."""

    verdict: Verdict
    reason: str
    window: ForceWindow | None = None


def before_bottom(depths: Array, forces: Array) -> tuple[Array, Array]:
    """Return a curve that ends on the bottom without its last rise."""
    first = int(np.searchsorted(depths, depths[-1] - BOTTOM_RISE))
    end = first + int(forces[first:].argmin()) + 1
    return depths[:end], forces[:end]


def within(span: tuple[float, float], depths: Array, forces: Array) -> tuple[Array, Array]:
    """Return a stretch of a curve. Its ends are interpolated, as a part may jump past them."""
    ends = np.clip(span, depths[0], depths[-1])
    inside = (span[0] < depths) & (depths <= span[1])
    first, last = np.interp(ends, depths, forces)
    at = np.concatenate((ends[:1], depths[inside], ends[1:]))
    return at, np.concatenate(([first], forces[inside], [last]))


def greatest_fall(forces: Array) -> tuple[int, int]:
    """Return the indices of the peak and the later trough that are furthest apart."""
    trough = int((np.maximum.accumulate(forces) - forces).argmax())
    return int(forces[: trough + 1].argmax()), trough


def too_high(force: float, depth: float, most: float, window: ForceWindow | None) -> Fault:
    """Return the fault of a push over `most`."""
    kind = "a latch that cannot close" if window and window.click else "a burr"
    return Fault(
        Verdict.TOO_HIGH,
        f"the force is too high: {force:.1f} N at {1e3 * depth:.1f} mm, where "
        f"{window or 'part.seating'} allows {most:g} N; look for an oversize or crooked part, "
        f"{kind} or an obstruction",
        window,
    )


def too_low(force: float, depth: float, window: ForceWindow) -> Fault:
    """Return the fault of a push under a window."""
    return Fault(
        Verdict.TOO_LOW,
        f"the force is too low: {force:.1f} N at {1e3 * depth:.1f} mm, where {window} needs "
        f"{window.force[0]:g} N; look for an undersize or worn part, a missing seal or a weak grip",
        window,
    )


def judge(seating: Seating, depths: Array, forces: Array, *, is_home: bool = False) -> Fault | None:
    """Return the fault in the first window that has one, or else between windows.

    Args:
        seating: What is expected.
        depths: In m, never falling.
        forces: In N.
        is_home: Whether the curve ends on the bottom. If not, a click may be yet to come.
    """
    is_above_bottom = depths < depths[-1] - BOTTOM_ZONE if is_home else True
    unexplained = forces * is_above_bottom
    if is_home:
        depths, forces = before_bottom(depths, forces)
    for window in seating.windows:
        start, end = window.depth
        if start > depths[-1] and not is_home:
            break
        at, felt = within(window.depth, depths, forces)
        if fault := _judge_window(window, at, felt, is_passed=is_home or depths[-1] >= end):
            return fault
    if unexplained[peak := unexplained.argmax()] > seating.ceiling:
        return too_high(forces[peak], depths[peak], seating.ceiling, None)
    return None


def _judge_window(
    window: ForceWindow, depths: Array, forces: Array, *, is_passed: bool
) -> Fault | None:
    least, most = window.force
    if forces[highest := forces.argmax()] > most:
        return too_high(forces[highest], depths[highest], most, window)
    if window.click is None:
        # No push is asked for by a least of 0, and noise or a rebound may read under that.
        is_low = least > 0 and forces[lowest := forces.argmin()] < least
        return too_low(forces[lowest], depths[lowest], window) if is_low else None
    if not is_passed:
        return None
    peak, trough = greatest_fall(forces)
    if (fall := forces[peak] - forces[trough]) < window.click:
        return Fault(
            Verdict.NO_CLICK,
            f"there was no click: the force fell by {fall:.1f} N, where {window} needs "
            f"{window.click:g} N; look for a broken or missing latch",
            window,
        )
    return too_low(forces[peak], depths[peak], window) if forces[peak] < least else None
