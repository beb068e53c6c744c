"""The Digital F/T driver against the emulated sensor."""

import struct
import termios
import time
from contextlib import contextmanager, suppress

import numpy as np
import pytest
import serial
from pymodbus.client import ModbusSerialClient

from peg_ati.digital import SerialOptions, SerialSensor, protocol
from peg_ati.digital.registers import Registers
from peg_sdk import DeviceError, SettingError
from tests.peg_ati.rig import LOAD, age_s, eventually, fault_of, near, reads, rig, six

STATUS, UNLOCK, LOCK, START = map(
    bytes.fromhex, ("0A03001D00011577", "0A6AAAFF1D", "0A6A187F68", "0A4655A39D")
)


def raw_port(r):
    return serial.Serial(r.options.port, 1250000, parity="E", timeout=5)


@contextmanager
def independent_client(r):
    # A pseudo-terminal has no parity, and refuses pymodbus's second request for it.
    with ModbusSerialClient(r.options.port, baudrate=1250000, timeout=2, retries=0) as client:
        yield client


def test_pymodbus_reads_the_status_and_calibration():
    with rig("serial") as r, independent_client(r) as client:

        def registers(first, count):
            words = client.read_holding_registers(first, count=count, device_id=10).registers
            return struct.pack(f">{count}H", *words)

        assert registers(0x1D, 1) == b"\0\0"
        assert registers(0xE3 + 4, 5) == b"SI-580-20\0"
        matrix = np.frombuffer(registers(0xE3 + 32, 72), ">f4").reshape(6, 6)
        assert matrix[0] == pytest.approx((10.1, 114.5, 980.3, -31561.5, 1061.3, 31461.2))
        assert registers(0xE3 + 104, 1) == bytes((2, 3))
        assert struct.unpack(">6f", registers(0xE3 + 105, 12)) == (580, 580, 1160, 20, 20, 20)
        assert struct.unpack(">2i", registers(0xE3 + 117, 4)) == (1000000, 1000000)
        assert struct.unpack(">12H", registers(0xE3 + 121, 12))[5:7] == (633, 35384)
        assert not client.write_registers(0x0C, [77], device_id=10).isError()
        assert registers(0x0C, 1) == bytes((0, 77))
        assert client.write_registers(0, [1], device_id=10).isError()
        assert client.read_holding_registers(0xF000, count=1, device_id=10).exception_code == 2


def test_the_start_up_is_byte_for_byte_the_documented_one():
    with rig("serial") as r, r.sensor:
        requests = r.emulator.requests
    assert requests[0] == STATUS
    changes = [request for request in requests if request[1] != 3]
    assert (changes[0], *changes[3:5]) == (UNLOCK, LOCK, START)
    assert [request[:7].hex() for request in changes[1:3]] == ["0a10000000060c", "0a10000600060c"]


@pytest.mark.parametrize("needs_gains", [False, True])
def test_skipping_the_gains_gives_wrong_readings_if_they_are_needed(needs_gains):
    with rig("serial", needs_gains=needs_gains) as r:
        r.load.set()
        with raw_port(r) as port:
            for request, reply in ((UNLOCK, "0a6a01bea2"), (START, "0a4601a262")):
                port.write(request)
                assert port.read(5).hex() == reply
            assert any(port.read(13)) == needs_gains


@pytest.mark.parametrize(
    ("locked_write", "answer"), [("refused", "0a9004"), ("ignored", "0a1000"), ("silent", "0a0302")]
)
def test_a_locked_write_changes_nothing(locked_write, answer):
    with rig("serial", locked_write=locked_write) as r, raw_port(r) as port:
        port.write(protocol.frame(16, bytes.fromhex("0000 0001 02 0233")))
        port.write(protocol.frame(3, bytes.fromhex("0000 0001")))
        replies = port.read_until(protocol.frame(3, b"\x02\0\0"))
        assert replies[:3].hex() == answer
        assert replies.endswith(protocol.frame(3, b"\x02\0\0"))


@pytest.mark.parametrize("any_byte_stops", [False, True])
def test_a_few_bytes_stop_the_stream_only_if_so_switched(any_byte_stops):
    with rig("serial", streaming=True, any_byte_stops=any_byte_stops, echo=True) as r:
        r.emulator.inject("frozen")
        with raw_port(r) as port:
            port.write(b"x" * 13)
            port.read_until(b"x" * 13)
            eventually(lambda: r.emulator.streaming != any_byte_stops)


@pytest.mark.parametrize(
    "switches",
    [
        {"echo": True},
        {"streaming": True},
        {"streaming": True, "echo": True, "ragged": True, "any_byte_stops": True},
        {"start_delay": 0.0, "ragged": True},
        {"start_delay": 0.1},
        {"needs_gains": False},
        {"locked_write": "ignored"},
        {"locked_write": "silent"},
        {"baud": 115200},
        {"baud": 115200, "rate": 400},
        {"baud": 19200},
        {"baud": 19200, "rate": 60},
    ],
    ids=str,
)
def test_the_driver_works_whichever_way_the_sensor_behaves(switches):
    with rig("serial", **switches) as r, r.sensor:
        assert near(six(r.sensor), LOAD)
        r.load.set((1, 2, 3))
        eventually(lambda: reads(r.sensor, (1, 2, 3, 0, 0, 0)) and age_s(r.sensor) < 0.03)


def test_bursts_cut_at_arbitrary_bytes_are_neither_misframed_nor_stale():
    with rig("serial", burst=0.016, ragged=True) as r, r.sensor:
        ages = []
        for _ in range(80):
            time.sleep(0.008)
            assert near(six(r.sensor), LOAD)
            ages.append(age_s(r.sensor))
        assert np.median(ages) < 0.02


@pytest.mark.parametrize("count", [1, 6, 12])
def test_lost_bytes_restart_the_stream_and_never_give_a_wrong_reading(count):
    with rig("serial") as r, r.sensor:

        def restarted():
            try:
                assert near(six(r.sensor), LOAD)
            except DeviceError:
                return False
            return r.emulator.requests.count(START) > 1

        r.emulator.lose_bytes(count)
        eventually(restarted)


def test_a_backlog_that_the_port_could_hold_needs_no_restart():
    with rig("serial") as r, r.sensor:
        with r.sensor._stream._lock:
            time.sleep(0.06)
        r.load.set()
        eventually(lambda: reads(r.sensor, 0))
        assert r.emulator.requests.count(START) == 1


def test_an_overflowed_backlog_never_passes_for_fresh():
    with rig("serial") as r, r.sensor:
        with r.sensor._stream._lock:
            time.sleep(1.0)
            r.load.set()
            time.sleep(0.1)
            stepped_s = time.monotonic()

        def is_fresh():
            with suppress(DeviceError):
                reading = r.sensor.read()
                assert reading.time_s < stepped_s or near(np.concatenate(reading.wrench), 0)
                return reading.time_s > stepped_s
            return False

        eventually(is_fresh)


@pytest.mark.parametrize("sets_error", [False, True])
def test_saturation_is_noticed_with_or_without_the_error_bit(sets_error):
    with rig("serial", saturation_sets_error=sets_error) as r, r.sensor:
        r.load.set(torque=(60, 0, 0))
        eventually(lambda: "saturated" in fault_of(r.sensor))
        r.load.set()
        eventually(lambda: reads(r.sensor, 0))


def test_the_error_bit_leads_to_the_status_and_a_power_cycle_mends_it():
    with rig("serial") as r, r.sensor:
        r.emulator.status = 1 << 5
        eventually(lambda: "0x0020 (supply low)" in fault_of(r.sensor))
        r.emulator.power_cycle()
        eventually(lambda: reads(r.sensor, LOAD))


def test_gains_that_did_not_stick_are_noticed(monkeypatch):
    monkeypatch.setattr(Registers, "locked", property(lambda _: True, lambda *_: None), False)
    with rig("serial", locked_write="ignored") as r, pytest.raises(DeviceError, match="its gains"):
        r.sensor.open()


def test_an_empty_calibration_slot_is_refused():
    with rig("serial", driver={"calibration": 2}) as r:
        with pytest.raises(DeviceError, match="calibration 2 cannot be used: it holds no"):
            r.sensor.open()
        assert START not in r.emulator.requests


def test_a_second_open_fails_and_leaves_the_first_alone():
    with rig("serial") as r, r.sensor:
        with pytest.raises(DeviceError, match="another program has it open"):
            SerialSensor(r.options).open()
        r.load.set()
        eventually(lambda: reads(r.sensor, 0))


def test_a_hang_up_is_a_device_error():
    with rig("serial") as r, r.sensor:
        r.emulator.inject("unplugged")
        eventually(lambda: f"{r.options.port} was disconnected" in fault_of(r.sensor))


def test_an_adapter_that_refuses_parity_is_named_and_not_retried_without(monkeypatch):
    asked = []

    def refuse(_, __, settings):
        asked.append(settings[2] & termios.PARENB)
        raise termios.error(22, "Invalid argument")

    with rig("serial") as r:
        monkeypatch.setattr(termios, "tcsetattr", refuse)
        words = f"cannot open {r.options.port} at 1250000 baud, 8 data bits, even parity"
        with pytest.raises(DeviceError, match=words):
            r.sensor.open()
    assert asked == [termios.PARENB]


def test_a_silent_sensor_fails_in_bounded_time():
    with rig("serial", driver={"reply_timeout": 0.05}) as r:
        r.emulator.inject("cut")
        with pytest.raises(DeviceError, match=r"no reply on .* at 1250000 baud; check"):
            r.sensor.open()


def test_a_missing_port_says_how_to_find_it(tmp_path):
    with pytest.raises(DeviceError, match="plug the adapter in"):
        SerialSensor(SerialOptions(port=str(tmp_path / "tty"))).open()


@pytest.mark.parametrize("port", ["", "COM3", "<port>", "socket://box.invalid:1"])
def test_a_port_must_be_a_device_path(port):
    with pytest.raises(SettingError, match="is not a device"):
        SerialOptions(port=port)
