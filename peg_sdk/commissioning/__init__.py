"""Bringing a cell into service: check its devices, calibrate its tool, teach its hole."""

from peg_sdk.commissioning.calibration import Calibration, Calibrator
from peg_sdk.commissioning.checking import DeviceReport, check_devices
from peg_sdk.commissioning.editing import update_cell
from peg_sdk.commissioning.teaching import hole_at_tip

__all__ = [
    "Calibration",
    "Calibrator",
    "DeviceReport",
    "check_devices",
    "hole_at_tip",
    "update_cell",
]
