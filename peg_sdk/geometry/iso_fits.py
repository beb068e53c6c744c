"""The limits and fits of ISO 286, up to 200 mm. The tables are in micrometres."""

import re
from bisect import bisect_left
from typing import NamedTuple

from peg_sdk.errors import InputError

# fmt: off
_MAIN_RANGES_MM = (3, 6, 10, 18, 30, 50, 80, 120, 180, 250)
"""Each range of sizes runs from over the one before, up to and including its own number."""
_FINE_RANGES_MM = (3, 6, 10, 18, 24, 30, 40, 50, 65, 80, 100, 120, 140, 160, 180, 200)

_TOLERANCES = {
    4: (3, 4, 4, 5, 6, 7, 8, 10, 12, 14),
    5: (4, 5, 6, 8, 9, 11, 13, 15, 18, 20),
    6: (6, 8, 9, 11, 13, 16, 19, 22, 25, 29),
    7: (10, 12, 15, 18, 21, 25, 30, 35, 40, 46),
    8: (14, 18, 22, 27, 33, 39, 46, 54, 63, 72),
    9: (25, 30, 36, 43, 52, 62, 74, 87, 100, 115),
    10: (40, 48, 58, 70, 84, 100, 120, 140, 160, 185),
    11: (60, 75, 90, 110, 130, 160, 190, 220, 250, 290),
    12: (100, 120, 150, 180, 210, 250, 300, 350, 400, 460),
    13: (140, 180, 220, 270, 330, 390, 460, 540, 630, 720),
}
_SHAFT_DEVIATIONS = {
    "c": (-60, -70, -80, -95, -110, -110, -120, -130, -140, -150, -170, -180, -200, -210, -230,
          -240),
    "d": (-20, -30, -40, -50, -65, -80, -100, -120, -145, -170),
    "e": (-14, -20, -25, -32, -40, -50, -60, -72, -85, -100),
    "f": (-6, -10, -13, -16, -20, -25, -30, -36, -43, -50),
    "g": (-2, -4, -5, -6, -7, -9, -10, -12, -14, -15),
    "h": (0, 0, 0, 0, 0, 0, 0, 0, 0, 0),
    "k": (0, 1, 1, 1, 2, 2, 2, 3, 3, 4),
    "m": (2, 4, 6, 7, 8, 9, 11, 13, 15, 17),
    "n": (4, 8, 10, 12, 15, 17, 20, 23, 27, 31),
    "p": (6, 12, 15, 18, 22, 26, 32, 37, 43, 50),
    "r": (10, 15, 19, 23, 28, 28, 34, 34, 41, 43, 51, 54, 63, 65, 68, 77),
    "s": (14, 19, 23, 28, 35, 35, 43, 43, 53, 59, 71, 79, 92, 100, 108, 122),
}
"""The fundamental deviation: the upper limit up to h, and the lower one from k on."""
# fmt: on

_LETTERS = sorted([*_SHAFT_DEVIATIONS, "js"])
_NAME = re.compile(r"([A-Za-z]{1,2}) ?(\d{1,2}) *[-/ ]? *([A-Za-z]{1,2}) ?(\d{1,2})")


class Deviations(NamedTuple):
    """How far a size may be over its nominal one, in metres."""

    lower: float
    upper: float


def limits_of(fit: str, size: float) -> tuple[Deviations, Deviations]:
    """Return the hole's limits and the shaft's, for a fit such as "H7/g6" and a size in metres.

    Raises:
        InputError: It is no fit, or not one in the tables.
    """
    if not (match := _NAME.fullmatch(fit.strip())):
        raise InputError(f"{fit[:40]!r} is no ISO fit; write the hole's class first, as in H7/g6")
    hole, hole_grade, shaft, shaft_grade = match.groups()
    # Case alone tells hole from shaft, so G6/H7 could be either way round.
    if not (hole[0].isupper() and shaft.islower()):
        raise InputError(
            f"in {fit!r}, the hole's class comes first, in capitals, and the shaft's is in small "
            "letters, as in H7/g6"
        )
    size_mm = round(1e3 * size, 6)
    in_um = _hole(hole.lower(), int(hole_grade), size_mm), _shaft(shaft, int(shaft_grade), size_mm)
    of_hole, of_shaft = (Deviations(lower / 1e6, upper / 1e6) for lower, upper in in_um)
    return of_hole, of_shaft


def _shaft(letter: str, grade: int, size_mm: float) -> tuple[float, float]:
    if letter not in _LETTERS or not 5 <= grade <= max(_TOLERANCES):
        raise InputError(
            f"the tables have letters {', '.join(_LETTERS)} and grades 5 to {max(_TOLERANCES)}; "
            "for another class, state the tightest clearance_mm in place of the fit"
        )
    tolerance = _look_up(_TOLERANCES[grade], size_mm)
    if letter == "js":
        return -tolerance / 2, tolerance / 2
    deviation = 0 if letter == "k" and grade > 7 else _look_up(_SHAFT_DEVIATIONS[letter], size_mm)
    lower = deviation - tolerance if letter <= "h" else deviation
    return lower, lower + tolerance


def _hole(letter: str, grade: int, size_mm: float) -> tuple[float, float]:
    """A hole mirrors the shaft of its class, but for the standard's Δ in fine grades from K on."""
    lower, upper = _shaft(letter, grade, size_mm)
    if letter < "k":
        return -upper, -lower
    if letter <= "n" and grade > 8:
        raise InputError("the tables have K, M and N holes up to grade 8")
    tolerance, highest = upper - lower, float(-_look_up(_SHAFT_DEVIATIONS[letter], size_mm))
    if size_mm > 3 and (letter <= "n" or grade <= 7):
        highest += tolerance - _look_up(_TOLERANCES[grade - 1], size_mm)
    return highest - tolerance, highest


def _look_up(row: tuple[int, ...], size_mm: float) -> int:
    ranges = _MAIN_RANGES_MM if len(row) == len(_MAIN_RANGES_MM) else _FINE_RANGES_MM
    return row[bisect_left(ranges, size_mm)]
