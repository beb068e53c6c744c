"""The Net F/T driver against the emulated box."""

import math
import socket
import struct
import time
from contextlib import contextmanager

import numpy as np
import pynetft
import pytest

from peg_ati.net import NetOptions, NetSensor, rdt
from peg_sdk import DeviceError, Pose, SettingError
from tests.peg_ati.rig import LOAD, age_s, eventually, fault_of, near, reads, rig, six

START, STOP, BIAS = (bytes.fromhex(f"1234 00{code} 00000000") for code in ("02", "00", "42"))


@contextmanager
def raw_client(r):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as client:
        client.settimeout(5)
        client.connect(("127.0.0.1", r.options.rdt_port))
        yield client


def independent_client(r):
    return pynetft.Client(
        pynetft.Config(
            sensor_host="127.0.0.1",
            rdt_port=r.options.rdt_port,
            http_port=r.options.http_port,
            receive_timeout=5.0,
            configuration_connect_timeout=5.0,
            configuration_timeout=5.0,
            recovery_policy=pynetft.RecoveryPolicy.FAIL_STOP,
        )
    )


@pytest.mark.parametrize(
    ("units", "scale"),
    [
        ({}, (1, 1)),
        ({"torque_unit": "Nmm", "counts_per_torque": 1000}, (1, 1000)),
        ({"force_unit": "lbf", "torque_unit": "lbf-in"}, (0.2248089, 8.850746)),
    ],
)
def test_pynetft_reads_the_load_in_the_boxs_units(units, scale):
    with rig("net", **units) as r, independent_client(r) as client:
        sample = next(client.samples(timeout=5))
        assert sample.wrench == pytest.approx(LOAD * np.repeat(scale, 3), rel=1e-5)


@pytest.mark.parametrize("bias_ends_stream", [False, True])
def test_pynetft_biases_the_box(bias_ends_stream):
    with rig("net", bias_ends_stream=bias_ends_stream) as r, independent_client(r) as client:
        samples = client.samples(timeout=5)
        next(samples)
        client.bias()
        eventually(lambda: near(next(samples).wrench, np.zeros(6)))


@pytest.mark.parametrize("fault", ["saturated", "frozen"])
def test_pynetft_recognises_injected_faults(fault):
    with rig("net") as r, independent_client(r) as client:
        samples = client.samples(timeout=5)
        next(samples)
        r.emulator.inject(fault)
        with pytest.raises(pynetft.SensorFaultError):
            eventually(lambda: next(samples) is None)


def test_a_counted_stream_is_numbered_from_one_and_steps_the_sample_counter():
    with rig("net", rate=500) as r, raw_client(r) as client:
        client.send(bytes.fromhex("1234 0002 00000003"))
        records = [struct.unpack(">3I6i", client.recv(99)) for _ in range(3)]
        eventually(lambda: not r.emulator.streaming)
    assert [record[0] for record in records] == [1, 2, 3]
    assert np.diff([record[1] for record in records]).tolist() == [14, 14]
    assert records[0][2:] == (0, 3000000, -7000000, 20000000, 400000, -200000, 100000)


def test_a_buffered_stream_packs_records():
    with rig("net", buffer_size=40) as r, raw_client(r) as client:
        client.send(bytes.fromhex("1234 0003 00000000"))
        assert len(client.recv(9999)) == 40 * 36


def test_the_driver_only_reads_one_page_and_starts_and_stops():
    with rig("net") as r:
        with r.sensor:
            r.sensor.read()
        eventually(lambda: not r.emulator.streaming)
        assert r.emulator.paths == ["/netftapi2.xml"]
        assert set(r.emulator.commands) == {2, 0}
    assert (rdt.request(rdt.Command.START), rdt.request(rdt.Command.STOP)) == (START, STOP)


@pytest.mark.parametrize(("asked", "used"), [(7000, "7000"), (500, "500"), (150, "152")])
def test_the_rate_reported_is_the_streams_not_the_pages(asked, used):
    with rig("net", rate=asked, page={"comrdtrate": "1000"}) as r, r.sensor:
        assert r.sensor.describe()["rate_hz"] == used


@pytest.mark.parametrize(
    ("switches", "words"),
    [
        ({"page": {"cfgcpf": None}}, "lacks cfgcpf"),
        ({"page": {"cfgcpt": "0"}}, "counts per unit"),
        ({"page": {"cfgcpf": "nan"}}, "cfgcpf is 'nan'"),
        ({"page": {"cfgtu": None, "scfgtu": "furlong"}}, "lacks cfgtu"),
        ({"page": {"cfgfu": "9"}}, "unit code 9"),
        ({"page": {"scfgtu": "N-mm"}}, "says Nm but its scfgtu says N-mm"),
        ({"page": {"cfgcalsn": "FT00000"}}, "raw gauges"),
        ({"page": {"cfgmr": "0;0;0;0;0;0"}}, "raw gauges"),
        ({"rdt_enabled": False}, "RDT is off"),
        ({"filter": 8}, "5 Hz low-pass filter"),
        ({"tool_angles": (0.1, 0.2, 0)}, "several axes"),
        ({"tool_offset": (0, 0, 0.1), "page": {"scfgtdu": "hands"}}, "unknown unit, 'hands'"),
    ],
)
def test_a_box_whose_counts_would_have_to_be_guessed_is_refused(switches, words):
    with rig("net", **switches) as r:
        with pytest.raises(DeviceError, match=words):
            r.sensor.open()
        assert not r.emulator.commands


@pytest.mark.parametrize(
    "page",
    [{"scfgtu": "N·mm"}, {"scfgtu": "Newton-millimeters"}, {"scfgtu": None}, {"cfgtu": None}],
)
def test_the_spelling_of_units_does_not_matter(page):
    with rig("net", torque_unit="Nmm", counts_per_torque=1000, page=page) as r, r.sensor:
        assert near(six(r.sensor), LOAD)


@pytest.mark.parametrize("angles", [(0, 0, 0), (0, 0, math.pi / 2), (math.pi, 0, 0)])
@pytest.mark.parametrize("offset", [(0, 0, 0), (0, 0, 0.1), (0.02, -0.03, 0.05)])
def test_a_push_on_the_tip_has_torque_at_the_sensor_whatever_the_tool_transform(offset, angles):
    with rig("net", tool_offset=offset, tool_angles=angles) as r:
        r.load.set((10, 0, 0), (0, 1, 0))
        with r.sensor:
            wrench = r.sensor.read().wrench
    assert near(np.concatenate(wrench), (10, 0, 0, 0, 1, 0), 1e-5)
    assert near(wrench.moved(Pose((0, 0, -0.1))).torque, 0, 1e-5)


def test_the_emulated_box_applies_its_tool_transform():
    with rig("net", tool_offset=(0, 0, 0.1), tool_angles=(0, 0, math.pi / 2)) as r:
        r.load.set((10, 0, 0), (0, 1, 0))
        with independent_client(r) as client:
            assert near(next(client.samples(timeout=5)).wrench, (0, -10, 0, 0, 0, 0), 1e-5)


def test_a_filters_lag_counts_as_age():
    with rig("net", filter=5) as r, r.sensor:
        assert min(age_s(r.sensor) for _ in range(100)) > 0.0045


@pytest.mark.parametrize(
    ("status", "words"),
    [(0x80000040, "supply high"), (0x00010000, "threshold"), (0x80000000, "no known cause")],
)
def test_any_status_but_the_two_healthy_ones_is_a_fault(status, words):
    with rig("net") as r, r.sensor:
        r.emulator.status = status
        eventually(lambda: words in fault_of(r.sensor))
        r.emulator.status = 0x80010000
        eventually(lambda: reads(r.sensor, LOAD))


@pytest.mark.parametrize("latches", [False, True])
def test_saturation_lasts_as_long_as_the_box_says(latches):
    with rig("net", saturation_latches=latches) as r:
        with r.sensor:
            r.emulator.inject("saturated")
            eventually(lambda: "0x80020000" in fault_of(r.sensor))
            r.emulator.inject(None)
            time.sleep(0.05)
            eventually(lambda: bool(fault_of(r.sensor)) == latches)
        r.emulator.power_cycle()
        with r.sensor:
            assert near(six(r.sensor), LOAD)


@pytest.mark.parametrize("survives", [False, True])
def test_a_bias_left_by_another_program_is_reported_and_left_alone(survives):
    with rig("net", bias_survives_power_cycle=survives) as r, raw_client(r) as other:
        other.send(BIAS)
        eventually(lambda: r.emulator.commands)
        r.emulator.power_cycle()
        with r.sensor:
            assert r.sensor.describe()["stored_bias"] == ("yes" if survives else "none")
            assert near(six(r.sensor), 0 if survives else LOAD)


@pytest.mark.parametrize("ends", [False, True])
def test_the_driver_takes_over_from_an_abandoned_stream(ends):
    with rig("net", abandoned_stream_ends=ends) as r:
        with raw_client(r) as other:
            other.send(START)
            other.recv(99)
        time.sleep(0.05)
        eventually(lambda: r.emulator.streaming != ends)
        with r.sensor:
            assert near(six(r.sensor), LOAD)


def test_a_stream_taken_by_another_client_goes_stale():
    with rig("net") as r, r.sensor, raw_client(r) as other:
        other.send(START)
        eventually(lambda: age_s(r.sensor) > 0.1)


def test_a_lost_start_is_sent_again():
    with rig("net", lost_starts=2) as r, r.sensor:
        assert near(six(r.sensor), LOAD)


def test_the_sample_counter_may_wrap():
    with rig("net", first_sample=2**32 - 1400) as r, r.sensor:
        wrapped_s = time.monotonic() + 0.25
        eventually(lambda: r.sensor.read().time_s > wrapped_s)


def test_a_wall_clock_set_back_does_not_freshen_old_data(monkeypatch):
    with rig("net") as r, r.sensor:
        time.sleep(0.01)
        r.emulator.inject("cut")
        time.sleep(0.2)
        wall = time.time
        monkeypatch.setattr(time, "time", lambda: wall() - 3600)
        assert age_s(r.sensor) > 0.15


@pytest.mark.parametrize("fault", [None, "frozen"])
def test_a_silent_or_frozen_box_fails_in_bounded_time(fault):
    with rig("net", driver={"connect_timeout": 0.5}, lost_starts=0 if fault else 100) as r:
        r.emulator.inject(fault)
        with pytest.raises(DeviceError, match=r"no fresh samples .* firewall"):
            r.sensor.open()


def test_an_unplugged_box_is_named():
    with rig("net") as r:
        r.emulator.inject("unplugged")
        with pytest.raises(DeviceError, match=r"cannot read http://127.0.0.1:\d+/netftapi2.xml"):
            r.sensor.open()


@pytest.mark.parametrize("host", ["", "<address>", "http://box.invalid", "box.invalid:80", "a..b"])
def test_a_host_must_be_an_address(host):
    with pytest.raises(SettingError, match="is not an address"):
        NetOptions(host=host)


def test_there_is_no_default_host():
    with pytest.raises(TypeError, match="host"):
        NetSensor(NetOptions())
