"""What holds for the Net F/T and the Digital F/T alike."""

import math
import threading
import time

import numpy as np
import pytest

from peg_ati.net import SettableLoad
from peg_sdk import DeviceError, ForceReading, InputError, StateError
from tests.peg_ati.rig import LOAD, age_s, eventually, fault_of, near, reads, rig, six

pytestmark = pytest.mark.parametrize("kind", ["net", "serial"])


def test_each_axis_keeps_its_slot_and_sign(kind):
    with rig(kind) as r, r.sensor:
        for load in np.vstack((np.eye(6), -np.eye(6))) * (10, 10, 10, 1, 1, 1):
            r.load.set(load[:3], load[3:])
            eventually(lambda load=load: reads(r.sensor, load))


@pytest.mark.parametrize(
    ("force_unit", "torque_unit", "per_force", "per_torque"),
    [
        ("N", "Nm", 1_000_000, 500_000),
        ("N", "Nmm", 1_000_000, 1000),
        ("lbf", "lbf-in", 640_000, 80_000),
        ("klbf", "lbf-ft", 10**9, 10**6),
        ("kN", "kNm", 10**8, 10**9),
        ("kgf", "kgf-cm", 10**6, 10**4),
        ("gf", "Nm", 1000, 10**6),
    ],
)
def test_any_units_on_the_wire_read_the_same_in_si(
    kind, force_unit, torque_unit, per_force, per_torque
):
    units = {"force_unit": force_unit, "torque_unit": torque_unit}
    with rig(kind, counts_per_force=per_force, counts_per_torque=per_torque, **units) as r:
        r.sensor.open()
        assert near(six(r.sensor), LOAD)


@pytest.mark.parametrize("rate", [1000, 7000])
def test_a_slow_reader_sees_a_step_made_during_a_pause(kind, rate):
    with rig(kind, rate=rate) as r, r.sensor:
        for _ in range(2):
            time.sleep(0.1)
            r.sensor.read()
        time.sleep(1.0)
        r.load.set((0, 0, -15))
        stepped_s = time.monotonic()
        time.sleep(0.2)
        reading = r.sensor.read()
        assert near(np.concatenate(reading.wrench), (0, 0, -15, 0, 0, 0))
        assert reading.time_s > stepped_s


def test_data_left_waiting_by_a_dead_link_keeps_its_old_stamp(kind):
    with rig(kind) as r, r.sensor:
        time.sleep(0.02)
        r.emulator.inject("cut")
        time.sleep(0.4)
        assert fault_of(r.sensor) or age_s(r.sensor) > 0.3


@pytest.mark.parametrize("fault", ["cut", "frozen"])
def test_a_stream_that_stops_goes_stale_and_comes_back(kind, fault):
    with rig(kind) as r, r.sensor:
        r.emulator.inject(fault)
        eventually(lambda: fault_of(r.sensor) or age_s(r.sensor) > 0.1)
        r.emulator.inject(None)
        eventually(lambda: not fault_of(r.sensor) and age_s(r.sensor) < 0.02)


@pytest.mark.parametrize(("fault", "words"), [("saturated", "saturated"), ("garbage", "garbled")])
def test_a_fault_names_the_sensor_and_clears(kind, fault, words):
    with rig(kind) as r, r.sensor:
        r.emulator.inject(fault)
        eventually(lambda: words in fault_of(r.sensor))
        assert fault_of(r.sensor).startswith("force_sensor: ")
        r.emulator.inject(None)
        eventually(lambda: reads(r.sensor, LOAD))


@pytest.mark.parametrize(
    ("calibration", "limit"), [("SI-145-5", 290), ("SI-290-10", 580), ("SI-580-20", 1160)]
)
def test_a_load_beyond_the_rated_range_is_a_fault_before_gauges_saturate(kind, calibration, limit):
    with rig(kind, calibration=calibration, quantized=True) as r, r.sensor:
        r.load.set((0, 0, 0.99 * limit))
        eventually(lambda: reads(r.sensor, (0, 0, 0.99 * limit, 0, 0, 0), 0.2))
        r.load.set((0, 0, 1.01 * limit))
        eventually(lambda: f"beyond its rated range of {limit} N" in fault_of(r.sensor))


def test_a_turned_sensor_reports_in_its_own_axes(kind):
    with rig(kind, yaw=math.pi / 2) as r, r.sensor:
        assert near(six(r.sensor), (-7, -3, 20, -0.2, -0.4, 0.1))


def test_reconnecting_under_load_still_reads_the_load(kind):
    with rig(kind) as r:
        for _ in range(3):
            with r.sensor:
                assert near(six(r.sensor), LOAD)
                assert r.sensor.describe()["serial_number"] == "FT99999"
            eventually(lambda: not r.emulator.streaming)


def test_reads_outside_open_are_refused_and_no_thread_is_left(kind):
    before = set(threading.enumerate())
    with rig(kind) as r:
        with pytest.raises(StateError, match="not open"):
            r.sensor.read()
        r.sensor.open()
        r.sensor.close()
        with pytest.raises(StateError, match="not open"):
            r.sensor.read()
    assert set(threading.enumerate()) <= before


def test_changing_a_reading_does_not_change_the_next(kind):
    with rig(kind) as r, r.sensor:
        r.emulator.inject("frozen")
        r.sensor.read().wrench.force[:] = 0
        assert near(six(r.sensor), LOAD)


def test_a_saturated_sensor_is_refused_at_open_and_a_later_open_works(kind):
    with rig(kind) as r:
        r.emulator.inject("saturated")
        with pytest.raises(DeviceError, match="saturated"):
            r.sensor.open()
        r.emulator.inject(None)
        with r.sensor:
            assert near(six(r.sensor), LOAD)


def test_a_failing_source_shows_as_saturation(kind):
    with rig(kind) as r, r.sensor:
        r.load.set((math.nan, 0, 0))
        eventually(lambda: "saturated" in fault_of(r.sensor))


def test_a_stale_source_is_not_served_as_fresh(kind):
    class Stuck(SettableLoad):
        stuck = False

        def read(self):
            reading = super().read()
            return ForceReading(1.0, reading.wrench) if self.stuck else reading

    with rig(kind, source=Stuck()) as r, r.sensor:
        r.load.stuck = True
        eventually(lambda: fault_of(r.sensor) or age_s(r.sensor) > 0.3)


def test_misusing_an_emulator_is_explained(kind):
    with rig(kind) as r:
        with pytest.raises(InputError, match="choose from cut, frozen"):
            r.emulator.inject("melted")
        with pytest.raises(StateError, match="already serving"):
            r.emulator.serve(r.load)
