"""The driver on software devices and recordings."""

import itertools
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import numpy as np
import pytest

pytest.importorskip("pyrealsense2", exc_type=ImportError)

from peg_realsense.camera import RealSenseCamera
from peg_realsense.library import rs, software_context
from peg_realsense.options import RealSenseOptions
from peg_realsense.software_device import SoftwareCamera
from peg_realsense.stream import ColorStream
from peg_realsense.wire import Description, RawFrame
from peg_sdk import Context, DeviceError, RealClock, SettingError
from tests.peg_realsense.scenes import D455, SMALL, next_frames

SIZE = {"width": SMALL.width, "height": SMALL.height}


def flat(value, number=None):
    image = np.full((SMALL.height, SMALL.width, 3), value, np.uint8)
    return RawFrame(image, value if number is None else number, 1e3 * time.time())


def driver(context, **options):
    return RealSenseCamera(
        RealSenseOptions(**SIZE | {"warm_up_frames": 0} | options), Context(), context
    )


@contextmanager
def feeding(software, value):
    done = threading.Event()

    def feed():
        for number in itertools.takewhile(lambda _: not done.wait(0.005), itertools.count(1)):
            software.push(flat(value, number))

    thread = threading.Thread(target=feed)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path = tmp_path_factory.mktemp("recording") / "sixty.db3"
    software = SoftwareCamera(Description(intrinsics=SMALL, rates=(30,), exposure_priority=False))
    recorder = rs.recorder(str(path), software.device)
    software.sensor.open(software.sensor.get_stream_profiles()[0])
    software.sensor.start(rs.frame_queue(1))
    for value in range(1, 61):
        time.sleep(0.015)
        software.push(flat(value))
    software.sensor.stop()
    software.sensor.close()
    del recorder
    return path


def test_no_camera_fails_at_once():
    started_s = time.monotonic()
    with pytest.raises(DeviceError, match=r"none is connected\. Plug it into a USB 3 port"):
        driver(software_context()).open()
    assert time.monotonic() - started_s < 5  # librealsense alone takes 15 s.


def test_among_several_cameras_the_serial_number_chooses():
    left = SoftwareCamera(Description(intrinsics=SMALL, serial="011"))
    right = SoftwareCamera(Description(intrinsics=SMALL, serial="022"), left.context)
    with pytest.raises(DeviceError, match=r'several are connected; set camera\.serial .*"022"'):
        driver(left.context).open()
    with pytest.raises(DeviceError, match=r'serial number "033"; connected: .*"011"'):
        driver(left.context, serial="033").open()
    with feeding(left, 11), feeding(right, 22), driver(left.context, serial="022") as camera:
        assert camera.read().image.max() == 22


def test_a_mode_that_the_d455_lacks_points_to_halving():
    software = SoftwareCamera(Description(intrinsics=D455))
    with pytest.raises(DeviceError, match=r"no 320x240 .* 640x480 at 5, 15, 30, 60 Hz.*shrink: 2"):
        driver(software.context, width=320, height=240).open()


def test_a_silent_camera_is_left_stopped():
    software = SoftwareCamera(Description(intrinsics=SMALL))
    with pytest.raises(DeviceError, match=r"sent no new one for 0\.1 s"):
        driver(software.context, timeout=0.1).open()
    assert not software.sensor.get_active_streams()


def test_the_rate_is_held_in_dim_light():
    software = SoftwareCamera(Description(intrinsics=SMALL))
    assert software.sensor.get_option(rs.option.auto_exposure_priority) == 1
    with feeding(software, 1), driver(software.context):
        assert software.sensor.get_option(rs.option.auto_exposure_priority) == 0


def test_repeated_and_falling_numbers_are_not_new_but_a_restarted_count_is():
    software = SoftwareCamera(Description(intrinsics=SMALL))
    stream = ColorStream.from_camera(software.context, None, RealSenseOptions(**SIZE), RealClock())
    for number, is_new in [(50, 1), (50, 0), (49, 0), (50, 0), (51, 1), (1, 0), (2, 1), (3, 1)]:
        assert software.push(flat(number))
        assert (stream.next(5 if is_new else 0.05) is not None) == is_new, number
    stream.stop()


@pytest.mark.realtime
def test_keeping_every_image_of_a_recording_starves_nothing(recording):
    options = RealSenseOptions()
    stream = ColorStream.from_recording(software_context(), recording, options, RealClock())
    frames = [stream.next(5) for _ in range(60)]
    stream.stop()
    assert [frame.image.max() for frame in frames] == list(range(1, 61))
    assert all(frame.image.flags.owndata for frame in frames)


def test_a_recording_plays_once_and_may_not_guide_a_real_arm(recording):
    camera = RealSenseCamera(RealSenseOptions(recording=recording, timeout=1), Context())
    assert camera.simulated
    with camera, pytest.raises(DeviceError, match="the recording has ended"):  # noqa: PT012
        for _ in range(1000):
            last = camera.read()
            time.sleep(0.02)
    assert (last.image.max(), last.intrinsics) == (60, SMALL)


def test_the_library_is_new_enough_for_db3_recordings(recording):
    # An older one writes and reads only its own format, whatever the file's name.
    assert recording.read_bytes().startswith(b"SQLite format 3")


def test_only_the_colour_sensor_is_opened_so_the_intrinsics_stay_as_calibrated():
    software = SoftwareCamera(Description(intrinsics=SMALL))
    depth, mode = software.device.add_sensor("Stereo Module"), rs.video_stream()
    mode.type, mode.fmt, mode.bpp, mode.uid = rs.stream.depth, rs.format.z16, 2, 99
    mode.width, mode.height, mode.fps = SMALL.width, SMALL.height, 30
    depth.add_video_stream(mode, True)
    with feeding(software, 1), driver(software.context) as camera:
        assert {frame.intrinsics for frame in next_frames(camera, 3)} == {SMALL}
        assert software.sensor.get_active_streams()
        assert not depth.get_active_streams()


def test_a_missing_or_broken_recording_is_named(tmp_path):
    camera = RealSenseCamera(RealSenseOptions(recording=tmp_path / "notes.db3"), Context())
    with pytest.raises(DeviceError, match=r"no recording at .*notes\.db3"):
        camera.open()
    (tmp_path / "notes.db3").write_text("not a recording")
    with pytest.raises(DeviceError, match=r"notes\.db3 is not a RealSense recording"):
        camera.open()


def test_a_shrink_that_leaves_part_of_a_pixel_is_refused():
    with pytest.raises(SettingError, match="must divide both 480 and 270"):
        RealSenseOptions(width=480, height=270, shrink=4)


def test_listing_and_emulating_need_no_pyrealsense2():
    code = (
        "import sys; sys.modules['pyrealsense2'] = None\n"
        "import peg_realsense.plugin; assert 'cv2' not in sys.modules\n"
        "import peg_realsense.emulator, peg_realsense.camera"
    )
    errors = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert "camera.py" in errors
    assert "pip install pyrealsense2" in errors.splitlines()[-1]
