"""The parsers alone: known vectors, and properties over arbitrary input."""

import socket
import struct
import time
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pymodbus.framer import FramerRTU

from peg_ati.digital import calibration, protocol
from peg_ati.digital.registers import Registers, split_request
from peg_ati.mini45 import Mini45
from peg_ati.net import rdt
from peg_ati.net.inbox import Inbox
from peg_ati.net.page import render_page
from peg_ati.net.settings import parse_settings
from peg_ati.newest import Newest
from peg_ati.options import SerialEmulatorOptions
from peg_sdk import DeviceError, RealClock

quick = settings(derandomize=True, deadline=None, max_examples=60, database=None)
gauges = st.lists(st.integers(-32768, 32767), min_size=6, max_size=6)
counter = st.integers(0, 2**32 - 1)

PAGE = {
    "cfgcpf": "1000",
    "cfgcpt": "100",
    "cfgfu": "1",
    "cfgtu": "1",
    "cfgmr": "30;30;60;40;40;40",
    "cfgtfx": "0;0;0;0;0;0",
    "cfgcalsn": "FT12345",
    "scfgtdu": "in",
    "scfgtau": "degrees",
    "setuserfilter": "0",
}


def registers():
    options = SerialEmulatorOptions()
    return Registers(options, Mini45(options))


def test_the_documented_sample_gives_the_documented_wrench():
    data = bytes.fromhex("00 01 00 03 FF FB 00 02 FF FC FE D4 4D")
    samples = protocol.decode_samples(data)
    stored = calibration.parse_calibration(registers().words[0xE3 : 0xE3 + 169].tobytes())
    assert protocol.encode_sample((1, 2, 3, -4, -5, -300)) == data
    assert samples.newest.tolist() == [1, 2, 3, -4, -5, -300]
    assert (samples.garbled, samples.error, samples.saturated) == (False, False, None)
    assert stored.si_per_gauge @ samples.newest == pytest.approx(
        (-9.314, 5.539, 0.073, 0.035, 0.063, 0.138), abs=6e-4
    )


def test_pounds_and_inches_match_hand_computed_values():
    box = parse_settings(render_page(PAGE | {"cfgtfx": "0;0;2;0;0;0"}))
    # 1 lbf along x, two inches out, and 1 lbf·in about z.
    assert box.si_per_count @ (1000, 0, 0, 0, 0, 100) == pytest.approx(
        (4.44822, 0, 0, 0, 0.225970, 0.112985), abs=1e-5
    )
    assert box.ranges[2:4] == pytest.approx((266.893, 4.51939), rel=1e-5)


@quick
@given(st.lists(st.tuples(gauges, st.booleans()), min_size=1, max_size=5))
def test_samples_survive_the_wire(sent):
    samples = protocol.decode_samples(b"".join(protocol.encode_sample(*one) for one in sent))
    saturated = [bool({32767, -32768} & set(values)) for values, _ in sent]
    assert samples.newest.tolist() == sent[-1][0]
    assert not samples.garbled
    assert samples.error == any(error for _, error in sent)
    if any(saturated):
        assert samples.saturated.tolist() == saturated
    else:
        assert samples.saturated is None


@quick
@given(gauges, st.integers(0, 38), st.integers(0, 6))
def test_a_flipped_bit_that_the_checksum_covers_is_noticed_in_any_sample(values, byte, bit):
    data = bytearray(3 * protocol.encode_sample(values))
    data[byte] ^= 1 << bit
    assert protocol.decode_samples(bytes(data)).garbled


@quick
@given(st.integers(0, 255), st.binary(max_size=40))
def test_the_crc_is_the_one_that_pymodbus_computes(function, data):
    frame = protocol.frame(function, data)
    assert frame[-2:] == FramerRTU.compute_CRC(frame[:-2]).to_bytes(2)


@quick
@given(st.binary(max_size=30), st.sampled_from([3, 4, 16, 70, 106]), st.binary(min_size=9))
def test_any_request_is_found_after_noise_and_gets_a_valid_reply(noise, function, data):
    bodies = {16: data[:4] + b"\x04" + data[4:8], 70: data[:1], 106: data[:1]}
    sent = protocol.frame(function, bodies.get(function, data[:4]))
    assert split_request(noise + sent[:-1])[0] is None
    assert split_request(noise + sent + b"next") == (sent, b"next")
    assert protocol.is_frame(registers().answer(sent))


@quick
@given(st.integers(0, 260), st.binary(min_size=1, max_size=16))
def test_a_damaged_calibration_is_refused_or_finite(start, damage):
    stored = bytearray(registers().words[0xE3 : 0xE3 + 169].tobytes())
    stored[start : start + len(damage)] = damage
    with suppress(ValueError):
        assert np.isfinite(calibration.parse_calibration(bytes(stored)).si_per_gauge).all()


@quick
@given(
    st.sampled_from(sorted(PAGE)),
    st.none() | st.text(max_size=12) | st.floats().map(str) | st.text("0123456789;.-e"),
)
def test_a_damaged_page_is_refused_or_finite(name, text):
    with suppress(ValueError):
        box = parse_settings(render_page(PAGE | {name: text}))
        assert np.isfinite(box.si_per_count).all()
        assert (box.ranges > 0).all()


@quick
@given(st.binary(max_size=60))
def test_bytes_that_are_no_page_are_refused(page):
    with pytest.raises(ValueError, match="settings page"):
        parse_settings(page)


@quick
@given(counter, st.integers(-(2**31), 2**31 - 1))
def test_counters_compare_across_the_wrap(start, step):
    assert rdt.ahead((start + step) % 2**32, start) == step


@quick
@given(st.lists(st.binary(min_size=36, max_size=36), min_size=1, max_size=5), st.integers(0, 80))
def test_the_inbox_gives_every_record_and_refuses_other_lengths(datagrams, length):
    near, far = socket.socketpair(socket.AF_UNIX, socket.SOCK_DGRAM)
    with near, far:
        inbox, before_s = Inbox(near, RealClock()), time.monotonic()
        for datagram in datagrams:
            far.send(datagram)
        taken = [(*record[:3], *record[3]) for record in inbox.take().tolist()]
        assert taken == [struct.unpack(">3I6i", datagram) for datagram in datagrams]
        assert before_s - 0.1 < inbox.arrival_s(0) <= time.monotonic()
        if length != 36:
            far.send(bytes(length))
            with pytest.raises(ValueError, match=f"datagram of {length} bytes"):
                inbox.take()


@pytest.mark.parametrize(("read_s", "raised"), [(10.008, True), (11.0, False)])
def test_a_passing_fault_is_raised_once_unless_long_ago(read_s, raised):
    newest = Newest(np.ones(6))
    newest.fail(10.0, "a blip")
    newest.accept(10.001, np.zeros(6))
    if raised:
        with pytest.raises(DeviceError, match="a blip"):
            newest.get(read_s)
    assert newest.get(read_s).time_s == 10.001
