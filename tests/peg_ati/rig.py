"""An emulator with its driver, and ways to wait on a machine that may be busy."""

import time
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np

from peg_ati.digital import SerialEmulator, SerialEmulatorOptions, SerialOptions, SerialSensor
from peg_ati.net import NetEmulator, NetEmulatorOptions, NetOptions, NetSensor, SettableLoad
from peg_sdk import DeviceError

LOAD = np.array((3.0, -7.0, 20.0, 0.4, -0.2, 0.1))
RESOLUTION = np.array((0.07, 0.07, 0.07, 0.002, 0.002, 0.002))
"""Half a count on every gauge, with a little to spare."""

_KINDS = {
    "net": (NetEmulator, NetEmulatorOptions, NetSensor, NetOptions),
    "serial": (SerialEmulator, SerialEmulatorOptions, SerialSensor, SerialOptions),
}


@contextmanager
def rig(kind, driver=None, source=None, **switches):
    """Serve LOAD, and give a driver that is not yet open."""
    emulator_class, switches_class, sensor_class, options_class = _KINDS[kind]
    load = source or SettableLoad(LOAD[:3], LOAD[3:])
    with emulator_class(switches_class(**switches)) as emulator:
        section = emulator.serve(load)
        del section["type"]
        options = options_class(**section | (driver or {}))
        sensor = sensor_class(options)
        try:
            yield SimpleNamespace(load=load, emulator=emulator, options=options, sensor=sensor)
        finally:
            sensor.close()


def six(sensor):
    return np.concatenate(sensor.read().wrench)


def near(values, expected, tolerance=RESOLUTION):
    return bool((np.abs(np.subtract(values, expected)) <= tolerance).all())


def eventually(condition, timeout_s=5.0):
    deadline_s = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline_s, "the condition never held"
        time.sleep(0.002)
    return result


def reads(sensor, expected, tolerance=RESOLUTION):
    """Whether the sensor is healthy and shows a load."""
    try:
        return near(six(sensor), expected, tolerance)
    except DeviceError:
        return False


def fault_of(sensor):
    """The message of the fault that a read raises, or an empty one."""
    try:
        sensor.read()
    except DeviceError as error:
        return str(error)
    return ""


def age_s(sensor):
    stamp_s = sensor.read().time_s
    return time.monotonic() - stamp_s
