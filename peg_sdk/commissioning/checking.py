"""Connect to each device and watch it, with nothing moving."""

import math
from collections import deque
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
from attrs import define, field

from peg_sdk.cell.cell import Cell
from peg_sdk.cell.checks import DEVICES
from peg_sdk.errors import DeviceError
from peg_sdk.geometry.rotation import Array
from peg_sdk.interfaces.arm import Arm, ArmState
from peg_sdk.interfaces.camera import Camera, Frame
from peg_sdk.interfaces.device import Device
from peg_sdk.interfaces.force_sensor import ForceReading, ForceSensor
from peg_sdk.interfaces.gripper import MAX_GRIP_AGE_S, Gripper, GripperState
from peg_sdk.settings.cell import CellSettings
from peg_sdk.settings.mounts import ForceSensorMount
from peg_sdk.skill.estimators.wrench_meter import PLAUSIBLE_LOAD
from peg_sdk.skill.estimators.zero import Noise
from peg_sdk.skill.steps.tare import why_too_noisy

POLL_S = 0.002
_LEAST_FOR_A_TREND = 8


@define
class DeviceReport:
    """What one device showed.

    Attributes:
        identity: As it describes itself.
        measured: Figures whose names end in their units.
        problems: What would stop a run.
        newest: Its last reading.
    """

    identity: dict[str, str] = field(factory=dict)
    measured: dict[str, Any] = field(factory=dict)
    problems: list[str] = field(factory=list)
    newest: ArmState | ForceReading | Frame | GripperState | None = None


def check_devices(cell: Cell, duration_s: float = 1.0) -> dict[str, DeviceReport]:
    """Watch each device for `duration_s`, and report by section. One's failure hides no other's.

    The cell may be open or closed, and is left as it was.
    """

    def connected(device: Device | None) -> AbstractContextManager[object]:
        return nullcontext() if cell.is_open or device is None else device

    safety, reports = cell.settings.safety, {}
    slow = {"camera": safety.max_frame_age, "gripper": MAX_GRIP_AGE_S}
    with connected(cell.world):
        for kind in (kind for kind in DEVICES if getattr(cell, kind) is not None):
            device = getattr(cell, kind)
            reports[kind] = report = DeviceReport()
            max_age_s = slow.get(kind, safety.max_reading_age)
            try:
                with connected(device):
                    _watch(device, cell, duration_s, max_age_s, report)
            except DeviceError as error:
                report.problems.append(error.problem)
    return reports


def _watch(
    device: Arm | ForceSensor | Camera | Gripper,
    cell: Cell,
    duration_s: float,
    max_age_s: float,
    report: DeviceReport,
) -> None:
    report.identity, clock = device.describe(), cell.clock
    readings: deque[Any] = deque(maxlen=2 if isinstance(device, Camera) else None)
    stamps_s: list[float] = []
    ages_s: list[float] = []
    end_s = clock.now() + duration_s
    while not ages_s or clock.now() < end_s:
        report.newest = reading = device.read()
        ages_s.append(clock.now() - reading.time_s)
        if not stamps_s or reading.time_s > stamps_s[-1]:
            stamps_s.append(reading.time_s)
            readings.append(reading)
        clock.sleep_until(clock.now() + POLL_S)
    report.identity = device.describe()

    seen_hz = (len(stamps_s) - 1) / (stamps_s[-1] - stamps_s[0]) if len(stamps_s) > 1 else 0.0
    report.measured = {
        "seen_rate_hz": round(seen_hz, 1),
        "median_age_ms": round(1e3 * float(np.median(ages_s)), 1),
        "max_age_ms": round(1e3 * max(ages_s), 1),
    }
    if (worst_s := max(map(abs, ages_s))) > max_age_s:
        report.problems.append(
            f"its readings were up to {1e3 * worst_s:.0f} ms old, and a run stops at "
            f"{1e3 * max_age_s:.0f} ms; check its connection, its rate and this computer's load"
        )
    if isinstance(device, Arm):
        _add_arm(list(readings), report)
    elif isinstance(device, ForceSensor):
        wrenches = np.array([reading.wrench for reading in readings])
        _add_force(np.array(stamps_s), wrenches, cell.settings, report)
        if not device.simulated:
            _add_renewal(np.array(stamps_s), wrenches, max_age_s, report)
    elif isinstance(device, Gripper):
        _, opening, _, is_holding = readings[-1]
        report.measured |= {"opening_mm": round(1e3 * opening, 1), "is_holding": is_holding}
    else:
        _add_camera(list(readings), report)


def _add_arm(states: list[ArmState], report: DeviceReport) -> None:
    flange = states[-1].flange_in_base
    positions = np.array([state.flange_in_base.position for state in states])
    report.measured |= {
        "noise_mm": round(1e3 * float(positions.std(axis=0).max()), 4),
        "flange_position_mm": (1e3 * flange.position).round(2).tolist(),
        "flange_rpy_deg": np.degrees(flange.rpy).round(2).tolist(),
    }


def _add_force(
    times_s: Array, wrenches: Array, settings: CellSettings, report: DeviceReport
) -> None:
    """Take the readings as an array of shape (n, 2, 3)."""
    if not (np.abs(wrenches) < PLAUSIBLE_LOAD).all():
        report.problems.append("it gave an impossible reading; check its calibration and units")
        return
    (force, torque), (force_noise, torque_noise) = wrenches.mean(axis=0), wrenches.std(axis=0)
    report.measured |= {
        "force_noise_n": force_noise.round(3).tolist(),
        "torque_noise_nm": torque_noise.round(4).tolist(),
        "raw_force_n": force.round(2).tolist(),
        "raw_torque_nm": torque.round(3).tolist(),
    }
    mount = (
        settings.mounts.force_sensor if settings.mounts else ForceSensorMount(position=(0, 0, 0))
    )
    report.measured["takes_off_weight"] = mount.compensated
    if len(wrenches) < _LEAST_FOR_A_TREND:
        return
    minutes, forces = (times_s - times_s.mean()) / 60, wrenches[:, 0]
    slopes = minutes @ forces / (minutes @ minutes)
    noise = Noise.of(np.hstack((forces - np.outer(minutes, slopes), wrenches[:, 1])))
    # Generous, since a filter makes successive readings alike.
    doubt = 8 * noise.force / math.sqrt(minutes @ minutes)
    drift = max(float(np.abs(slopes).max()) - doubt, 0.0)
    report.measured["least_drift_n_per_min"] = round(drift, 2)
    if drift > mount.drift:
        report.problems.append(
            f"its zero drifts by {drift:.1f} N a minute or more; let it warm up, or raise "
            f"mounts.force_sensor.drift_n from {mount.drift:g}"
        )
    if problem := why_too_noisy(noise, settings.skill, settings.safety, mount.drift):
        report.problems.append(problem)


def _add_renewal(times_s: Array, wrenches: Array, max_age_s: float, report: DeviceReport) -> None:
    changed_s = times_s[1:][np.diff(wrenches, axis=0).any(axis=(1, 2))]
    held_s = float(np.diff([times_s[0], *changed_s, times_s[-1]]).max())
    if held_s > max_age_s:
        report.problems.append(
            f"its values stood still for {1e3 * held_s:.0f} ms under fresh stamps, and a run stops "
            f"at {1e3 * max_age_s:.0f} ms; check its rate and filter"
        )


def _add_camera(frames: list[Frame], report: DeviceReport) -> None:
    image = frames[-1].image
    report.measured |= {
        "size_px": [image.shape[1], image.shape[0]],
        "brightness_of_255": round(float(image.mean()), 1),
    }
    if len(frames) == 2 and frames[0].image.shape == image.shape:
        change = image.astype(np.int16) - frames[0].image
        report.measured["noise_of_255"] = round(float(change.std()) / math.sqrt(2), 2)
