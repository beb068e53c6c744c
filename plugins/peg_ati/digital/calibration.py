"""A calibration as the sensor stores it."""

import numpy as np
from attrs import frozen

from peg_ati.units import FORCE_UNITS, TORQUE_UNITS, counts_per_unit, unit_of, unit_sizes
from peg_sdk import Array

REGISTERS = 169
LAYOUT = np.dtype(
    [
        ("serial_number", "S8"),
        ("part_number", "S32"),
        ("family", "S4"),
        ("date", "S20"),
        ("matrix", ">f4", (6, 6)),
        ("force_unit", "u1"),
        ("torque_unit", "u1"),
        ("ranges", ">f4", 6),
        ("counts_per_force", ">i4"),
        ("counts_per_torque", ">i4"),
        ("gains", ">u2", 6),
        ("offsets", ">u2", 6),
        ("unused", "V72"),
    ]
)


@frozen(eq=False)
class Calibration:
    """What the driver needs of a calibration.

    Attributes:
        si_per_gauge: From G0 to G5 to the load in SI, shape (6, 6).
        ranges: In SI, shape (6,).
        gains: The six registers to copy to the active ones, as are `offsets`.
        identity: For `describe`.
    """

    si_per_gauge: Array
    ranges: Array
    gains: bytes
    offsets: bytes
    identity: dict[str, str]


def first_register(number: int) -> int:
    """Return where calibration `number`, from 1, starts."""
    return 0x00E3 + 192 * (number - 1)


def parse_calibration(registers: bytes) -> Calibration:
    """Interpret the registers, raising `ValueError` for an empty or implausible slot."""
    stored = np.frombuffer(registers, LAYOUT)[0]

    def text(name: str) -> str:
        return bytes(stored[name]).split(b"\0")[0].decode("ascii", "replace").strip()

    with np.errstate(invalid="ignore"):
        matrix, ranges = stored["matrix"].astype(float), stored["ranges"].astype(float)
    if not (np.isfinite(matrix).all() and np.linalg.matrix_rank(matrix) == 6):
        raise ValueError("it holds no calibration matrix")
    if not (np.isfinite(ranges).all() and (ranges > 0).all()):
        raise ValueError("it holds no ranges")
    force_unit = unit_of(int(stored["force_unit"]), FORCE_UNITS)
    torque_unit = unit_of(int(stored["torque_unit"]), TORQUE_UNITS)
    sizes = unit_sizes(force_unit, torque_unit)
    counts = counts_per_unit(stored["counts_per_force"], stored["counts_per_torque"])
    return Calibration(
        si_per_gauge=(sizes / counts)[:, None] * matrix,
        ranges=ranges * sizes,
        gains=stored["gains"].tobytes(),
        offsets=stored["offsets"].tobytes(),
        identity={
            "model": f"Digital F/T {text('part_number')}",
            "serial_number": text("serial_number"),
            "calibrated": text("date"),
            "units": f"{force_unit}, {torque_unit}",
        },
    )
