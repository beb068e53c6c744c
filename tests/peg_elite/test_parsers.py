import contextlib
import json
import math
import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peg_elite.emulator import IdealArm, Switches
from peg_elite.emulator.controller import Controller
from peg_elite.emulator.methods import Methods
from peg_elite.emulator.wire import Responder
from peg_elite.frames import FrameParser
from peg_elite.protocol import Mode, State
from peg_elite.rpc import ReplyParser
from peg_sdk import DeviceError

quick = settings(derandomize=True, max_examples=80, deadline=None, database=None)
six_angles = st.lists(st.floats(-360, 360), min_size=6, max_size=6)
cuts = st.lists(st.integers(0, 5000), max_size=8)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=8) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=8,
)


def frame(joints_deg=(0,) * 6, size=1024, state=0, mode=2, collision=0, estop=0):
    """Lay a frame out field by field, independently of the offsets in the product."""
    data = struct.pack(
        ">IQB8d6d6d8diii8ii3d5dQQB6d6dB",
        *(size, 0, 0, *joints_deg, 0, 0, *[1.5] * 20, state, 1, 1, *[9] * 8, mode, *[2.5] * 8),
        *(255, 255, collision, *[1.5] * 12, estop),
    )
    return (data.ljust(1020, b"\x55") + bytes.fromhex("EC8056EC")).ljust(size)[:size]


def pieces(data, at):
    bounds = [0, *sorted(at), None]
    return [data[bounds[index] : bounds[index + 1]] for index in range(len(at) + 1)]


@quick
@given(st.lists(six_angles, min_size=1, max_size=4), st.sampled_from([365, 607, 1024, 1200]), cuts)
def test_frames_cut_anywhere_give_the_newest_joints(poses, size, at):
    parser, stream = FrameParser(), b"".join(frame(joints, size) for joints in poses)
    statuses = [status for piece in pieces(stream, at) if (status := parser.feed(piece))]
    assert statuses[-1] == (tuple(map(math.radians, poses[-1])), State.STOPPED, Mode.REMOTE)


@pytest.mark.parametrize(
    ("fields", "state"),
    [({"state": 4, "estop": 1}, State.ESTOP), ({"state": 4, "collision": 1}, State.COLLISION)],
)
def test_flags_outrank_the_state(fields, state):
    assert FrameParser().feed(frame(**fields)).state == state


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (frame()[:-1] + b"\0", "check word"),
        (frame() + frame(size=607), "frame size of 607"),
        (b"\xff" * 4, "frame size"),
        (frame((math.nan,) * 6), "impossible joint angles"),
        (frame(state=77), "state 77"),
    ],
    ids=range(5),
)
def test_damaged_frames_are_refused(data, message):
    with pytest.raises(DeviceError, match=message):
        FrameParser().feed(data)


@quick
@given(st.binary(min_size=1, max_size=300), st.integers(0, 1020))
def test_bytes_slipped_into_a_frame_never_pass_as_a_pose(extra, at):
    whole = frame((10, 20, 30, 40, 50, 60))
    with pytest.raises(DeviceError, match="garbage"):
        FrameParser().feed(whole + whole[:at] + extra + whole[at:] + whole)


@quick
@given(st.lists(json_values, max_size=4), cuts)
def test_replies_split_or_merged_anywhere_decode_twice(results, at):
    lines = [{"jsonrpc": "2.0", "result": json.dumps(r), "id": i} for i, r in enumerate(results)]
    parser, replies = ReplyParser(), []
    for piece in pieces("".join(json.dumps(line) + "\n" for line in lines).encode(), at):
        parser.feed(piece)
        replies += iter(parser.take, None)
    assert [(reply.id, reply.result) for reply in replies] == list(enumerate(results))


@quick
@given(st.binary(max_size=60) | json_values.map(lambda value: json.dumps(value).encode()))
def test_a_good_reply_survives_any_line_before_it(line):
    parser, reply = ReplyParser(), None
    parser.feed(line + b'\n{"jsonrpc":"2.0","result":"\\"V3.15.3\\"","id":3}\n')
    for _ in range(line.count(b"\n") + 2):
        with contextlib.suppress(DeviceError):
            reply = parser.take()
    assert reply == (3, "V3.15.3", None)


def test_an_endless_line_is_refused():
    parser = ReplyParser()
    parser.feed(b"x" * 70000)
    with pytest.raises(DeviceError, match="garbage"):
        parser.take()


def new_controller():
    arm = IdealArm()
    arm.open()
    return Controller(arm, Switches(), 0.0)


METHODS = Methods(new_controller())
KEYS = st.sampled_from(["index", "status", "targetPos", "speed", "t", "lookahead", "unit_type"])


@quick
@given(
    st.sampled_from([*METHODS.queries, *METHODS.commands, "other"]),
    st.dictionaries(KEYS, json_values) | json_values,
)
def test_the_emulator_answers_any_request_with_one_line(method, params):
    request = json.dumps({"method": method, "params": params, "id": 5}).encode()
    reply = Responder(new_controller()).respond(request)
    assert reply.count(b"\n") == 1
    assert len({"result", "error"} & json.loads(reply).keys()) == 1
