import ctypes
import gc
import json
import os
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

from peg_mujoco.vision import backend
from peg_mujoco.vision.view import WristView, choose_renderer
from peg_sdk import DeviceError, InputError, StateError
from tests.peg_mujoco.vision.scenes import RENDERERS, WITH_CAMERA, needs_opengl, twin


@pytest.mark.parametrize("renderer", RENDERERS)
def test_frames_come_at_30_hz_50_ms_late_and_are_drawn_once(renderer):
    with twin(f"world.renderer={renderer}") as (world, camera):
        assert camera.describe()["renderer"] == renderer
        frames = {}
        for period in range(10, 30):
            world.clock.sleep_until(0.008 * period)
            frame = camera.read()
            assert 0.05 - 1e-9 <= world.clock.now() - frame.time_s < 0.05 + 1 / 30
            assert frames.setdefault(frame.time_s, frame).image is frame.image
        assert np.diff(list(frames)) == pytest.approx([1 / 30] * 5)
        assert frame.image.shape == (480, 640, 3)
        assert frame.image.flags.owndata
    with pytest.raises(StateError, match="camera is not open"):
        camera.read()


def test_a_frame_shows_the_arm_as_it_was_when_exposed():
    with twin() as (world, camera):
        turned = np.array(world.joints())
        for period in range(1, 30):
            turned[0] += 0.002
            world.send(tuple(turned))
            world.clock.sleep_until(0.008 * period)
        frame = camera.read()
        view, number = WristView(world.model, world.scene), round(30 * frame.time_s)
        assert np.array_equal(frame.image, view.image(world.qpos_at(frame.time_s), number))
        assert not np.array_equal(frame.image, view.image(world.data.qpos, number))
        view.close()


def test_noise_depends_on_the_frame_and_not_on_which_were_read():
    def images(*times):
        with twin() as (world, camera):
            return [world.clock.sleep_until(time_s) or camera.read().image for time_s in times]

    first, second = images(0.1, 0.2)
    assert np.array_equal(second, images(0.2)[0])
    assert 1 < (first.astype(float) - second).std() < 4


@pytest.mark.parametrize(("fault", "brightest"), [("lens_covered", 2), ("lights_off", 8)])
def test_a_camera_that_cannot_see_gives_dark_noise(fault, brightest):
    with twin(f"camera.{fault}=true") as (_, camera):
        assert 0 < camera.read().image.mean() < brightest


def test_the_shifted_look_is_ray_cast_through_a_distorting_lens():
    with twin("world.look=shifted") as (_, camera):
        assert camera.describe()["renderer"] == "raycast"
        assert camera.read().intrinsics.distortion[0] == -0.05698
    with pytest.raises(InputError, match="always ray-cast"):
        choose_renderer("opengl", "shifted")


@needs_opengl
def test_new_scenes_are_seen_and_old_ones_are_freed():
    from OpenGL import GL

    def textures():
        with backend.current_context():
            newest = int(GL.glGenTextures(1))  # Names rise with every scene that came before.
            GL.glDeleteTextures([newest])
            return sum(GL.glIsTexture(name) for name in range(1, newest + 500))

    gc.collect()
    before, colors = textures(), set()
    with twin() as (world, camera):
        for number in range(1, 9):
            world.arrange()
            world.stage(world.scene.task)
            world.clock.sleep_until(0.1 * number)
            colors.add(tuple(camera.read().image.mean(axis=(0, 1)).round()))
        assert before < textures() < before + 16
    assert len(colors) == 8
    assert textures() == before


def test_in_real_time_a_thread_draws_and_holds_up_neither_reader_nor_world(monkeypatch):
    drawing, go_on = threading.Event(), threading.Event()

    def stall(*_):
        drawing.set()
        go_on.wait(60)
        raise RuntimeError("out of memory")

    def read_for(seconds):
        for _ in range(100 * seconds):
            camera.read()
            time.sleep(0.01)

    with twin("world.real_time=true") as (world, camera):
        monkeypatch.setattr(WristView, "image", stall)
        assert drawing.wait(60)
        with world.lock:
            assert camera.read().time_s <= time.monotonic() - 0.049
        go_on.set()
        with pytest.raises(DeviceError, match="drawing failed: out of memory"):
            read_for(60)
    assert "mujoco camera" not in [thread.name for thread in threading.enumerate()]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have OpenGL")
def test_with_no_gl_library_auto_ray_casts_and_opengl_names_the_fix(monkeypatch):
    def missing(name):
        raise OSError(f"{name}: cannot open shared object file")

    for name in ("MUJOCO_GL", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(backend, "_search", backend._search.__wrapped__)
    monkeypatch.setattr(ctypes, "CDLL", missing)
    assert choose_renderer("auto") == "raycast"
    with pytest.raises(DeviceError, match=r"libEGL.*apt install libegl1"):
        choose_renderer("opengl")


@pytest.mark.parametrize(
    ("mujoco_gl", "renderer"),
    [pytest.param({}, "opengl", marks=needs_opengl), ({"MUJOCO_GL": "disable"}, "raycast")],
)
def test_a_run_with_no_display_works_and_says_how_it_drew(mujoco_gl, renderer):
    unset = ("MUJOCO_GL", "PYOPENGL_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY")
    environment = {key: value for key, value in os.environ.items() if key not in unset} | mujoco_gl
    command = [sys.executable, "-m", "peg_sdk.cli", "run", "blind", "--json", *WITH_CAMERA]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.stderr == ""
    assert json.loads(done.stdout)["renderer"] == renderer
