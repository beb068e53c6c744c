"""The real driver and the real librealsense, behind the emulator."""

import threading
import time

import attrs
import numpy as np
import pytest

pytest.importorskip("pyrealsense2", exc_type=ImportError)

from peg_realsense.emulated import EmulatedCamera
from peg_realsense.options import EmulatedOptions
from peg_sdk import Context, DeviceError, StateError
from peg_sdk.testing import check_camera
from tests.peg_realsense.scenes import D455, Scene, next_frames


def driver_threads():
    names = ("realsense", "realsense-feed")
    return [thread for thread in threading.enumerate() if thread.name in names]


def test_pixels_and_intrinsics_arrive_unchanged(emulate):
    scene = Scene(intrinsics=D455, rate_hz=30)
    scene.image = np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8)
    with emulate(scene)[1] as camera:
        frame = camera.read()
        identity = camera.describe()
    assert np.array_equal(frame.image[1:], scene.image[1:])
    assert attrs.astuple(frame.intrinsics)[:6] == pytest.approx(attrs.astuple(D455)[:6])
    assert frame.intrinsics.distortion == pytest.approx(D455.distortion)
    assert (identity["usb"], identity["image"]) == ("3.2", "640x480")


@pytest.mark.parametrize("shrink", [1, 2])
def test_red_is_channel_zero_and_the_image_owns_its_memory(emulate, shrink):
    with emulate(Scene(color=(255, 0, 0)), {"shrink": shrink})[1] as camera:
        image = camera.read().image
    assert (image[1:] == (255, 0, 0)).all()
    assert image.flags.owndata


def test_halving_keeps_a_spot_where_the_intrinsics_project_it(emulate):
    scene = Scene(color=(0, 0, 0), intrinsics=attrs.evolve(D455, distortion=(0,) * 5), rate_hz=30)
    scene.image[100:104, 500:504] = 255
    ray = np.array([(501.5 - D455.cx) / D455.fx, (101.5 - D455.cy) / D455.fy, 1])
    with emulate(scene, {"shrink": 2})[1] as camera:
        frame = camera.read()
    assert frame.image.shape == (240, 320, 3)
    spot = np.argwhere(frame.image[..., 0] > 200).mean(axis=0)[::-1]
    assert frame.intrinsics.project(ray) == pytest.approx(spot, abs=1e-3)


@pytest.mark.parametrize("latency", [0, 0.05])
@pytest.mark.parametrize(("metadata", "late_s"), [(True, 0), (False, 0.008)])
def test_the_time_of_exposure_survives_the_journey(emulate, latency, metadata, late_s):
    scene = Scene()
    with emulate(scene, latency=max(latency, late_s), metadata=metadata)[1] as camera:
        errors = [frame.time_s - scene.exposure_of(frame) for frame in next_frames(camera, 9)]
    assert np.median(errors) == pytest.approx(late_s, abs=2e-4)


@pytest.mark.parametrize(
    ("stamps", "trust"), [("hardware_clock", True), ("system_time", True), ("global_time", False)]
)
def test_without_usable_stamps_the_stated_latency_dates_frames(emulate, stamps, trust):
    scene = Scene()
    options = {"latency": 0.2, "trust_stamps": trust}
    with emulate(scene, options, stamps=stamps, latency=0.2)[1] as camera:
        errors = [frame.time_s - scene.exposure_of(frame) for frame in next_frames(camera, 15)]
        assert camera.describe()["dated_by"] == "arrival, less the latency"
    assert 0 <= min(errors) < 0.05


@pytest.mark.parametrize("fault", ["stamps_backward", "stamps_ahead", "stamps_unfitted"])
def test_wild_stamps_leave_times_rising_and_fresh(emulate, fault):
    scene = Scene()
    emulator, camera = emulate(scene)
    with camera:
        frames = next_frames(camera, 5)
        emulator.inject(fault)
        frames += next_frames(camera, 10)
        emulator.inject(None)
        frames += next_frames(camera, 5)
    assert (np.diff([frame.time_s for frame in frames]) > 0).all()
    assert max(abs(frame.time_s - scene.exposure_of(frame)) for frame in frames) < 0.5


@pytest.mark.parametrize("fault", ["freeze", "stall", "garbage", "cut"])
def test_a_stream_that_stops_keeps_its_stamp_and_then_raises_stale(emulate, fault):
    emulator, camera = emulate(Scene(), {"timeout": 0.7})
    with camera:
        emulator.inject(fault)
        stopped_s = time.monotonic()
        time.sleep(0.2)
        with pytest.raises(DeviceError, match=r"realsense camera: .* stale, \d\.\d s old"):  # noqa: PT012
            while time.monotonic() < stopped_s + 10:
                assert camera.read().time_s < stopped_s + 0.1
                time.sleep(0.02)


def test_a_silent_camera_fails_in_bounded_time_and_connects_later(emulate):
    emulator, camera = emulate(Scene(), {"timeout": 0.7})
    emulator.inject("stall")
    started_s = time.monotonic()
    with pytest.raises(DeviceError, match=r"listed, but after 0 frames .* Unplug it"):
        camera.open()
    assert time.monotonic() - started_s < 5
    assert not driver_threads()
    emulator.inject(None)
    with camera:
        assert len(next_frames(camera, 2)) == 2


def test_the_first_image_is_bright_also_after_a_reconnect(emulate):
    _, camera = emulate(Scene(), {"warm_up_frames": 30}, dark_frames=20)
    for _ in range(2):
        with camera:
            assert camera.read().image[1:].min() == 200


def test_too_short_a_warm_up_shows_the_dark_frames(emulate):
    with emulate(Scene(), dark_frames=300)[1] as camera:
        assert camera.read().image[1:].max() < 20


def test_usb_2_without_the_mode_names_the_usb_type_and_the_modes(emulate):
    _, camera = emulate(Scene(intrinsics=D455), usb=2)
    message = r"no 640x480 colour mode at 30 Hz on USB 2\.1\. On offer: 640x480 at 5, 15 Hz.*USB 3"
    with pytest.raises(DeviceError, match=message):
        camera.open()
    assert not driver_threads()


def test_usb_2_with_the_mode_streams(emulate):
    with emulate(Scene(), usb=2, usb2_max_rate=30, exposure_priority=False)[1] as camera:
        assert camera.describe()["usb"] == "2.1"


def test_the_rate_reported_is_the_one_measured(emulate):
    with emulate(Scene(rate_hz=10), {"warm_up_frames": 8})[1] as camera:
        assert 5 < float(camera.describe()["measured_rate_hz"]) < 11


def test_blur_softens_an_edge(emulate):
    scene = Scene()
    scene.image[:, 32:] = 0
    with emulate(scene, blur=2)[1] as camera:
        assert 50 < camera.read().image[24, 32, 0] < 150


def test_a_second_program_is_turned_away_and_the_first_streams_on(emulate):
    _, first = emulate(Scene())
    with first:
        with pytest.raises(DeviceError, match="one program at a time"):
            EmulatedCamera(first._options, Context()).open()
        assert len(next_frames(first, 2)) == 2


def test_a_missing_emulator_says_how_to_start_one(emulate):
    emulator, camera = emulate(Scene())
    emulator.close()
    with pytest.raises(DeviceError, match=r"no emulator serves port \d+ .*peg-skill emulate"):
        camera.open()


def test_reading_before_open_is_refused():
    with pytest.raises(StateError, match="not open"):
        EmulatedCamera(EmulatedOptions(port=1), Context()).read()


def test_it_passes_the_conformance_check(emulate):
    _, camera = emulate(Scene(color=(220, 30, 30)), {"warm_up_frames": 30}, dark_frames=20)
    assert check_camera(camera, sees_red=True)["seen_rate_hz"] > 5
