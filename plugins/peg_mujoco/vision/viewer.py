"""A run on the twin, live in MuJoCo's own window."""

import math
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import mujoco

from peg_mujoco.model import build_model
from peg_mujoco.simulation import Simulation
from peg_mujoco.vision.appearance import dress
from peg_mujoco.vision.lens import OUTSIDE_GROUPS
from peg_mujoco.vision.onlooker import for_onlookers, onlooker_in_base
from peg_mujoco.vision.view import place
from peg_sdk import Event, InputError, Listener, Pose, Tick

_PERIOD_S = 1 / 30
_END_HELD_S = 1.0


@contextmanager
def view(world: Simulation) -> Iterator[Listener]:
    """Open the window and yield a listener for the skill, which slows a run to real time.

    The window shows a copy of the model, so nothing done in it can change the run.
    """
    model = for_onlookers(build_model(world.scene, dress))
    data = mujoco.MjData(model)
    place(model, data, world.qpos_at(world.time_s))
    earlier_threads = set(threading.enumerate())
    window = _launch(model, data)
    window_threads = set(threading.enumerate()) - earlier_threads
    shown_s, shown_at = -math.inf, time.monotonic()

    def show(event: Event) -> None:
        nonlocal shown_s, shown_at
        if isinstance(event, Tick) and event.time_s >= shown_s + _PERIOD_S and window.is_running():
            if world.clock.simulated:
                due = shown_at + min(event.time_s - shown_s, 2 * _PERIOD_S)
                time.sleep(max(0.0, due - time.monotonic()))
            shown_s, shown_at = event.time_s, time.monotonic()
            with window.lock():
                place(model, data, world.qpos_at(event.time_s))
            window.sync()

    try:
        with window.lock():
            window.opt.geomgroup[:] = OUTSIDE_GROUPS
            eye = onlooker_in_base(world.scene, data)
            x, y, z = eye.rotation[:, 2]
            window.cam.lookat[:] = (world.scene.hole_in_base @ Pose((0, 0, 0.15))).position
            window.cam.azimuth = math.degrees(math.atan2(y, x))
            window.cam.elevation, window.cam.distance = math.degrees(math.asin(z)), 1.2
        yield show
        time.sleep(_END_HELD_S * window.is_running())
    finally:
        window.close()
        for thread in window_threads:  # The process would crash if it ended while they draw.
            thread.join(timeout=10)


def _launch(model: mujoco.MjModel, data: mujoco.MjData) -> Any:
    mend = "run it on a desktop, or write a film with --video FILE"
    if sys.platform == "linux" and not ({"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)):
        raise InputError(f"the viewer needs a display, and there is none; {mend}")
    import glfw
    from mujoco import viewer

    reporting, glfw.ERROR_REPORTING = glfw.ERROR_REPORTING, "raise"
    try:
        glfw.init()  # Here first: the viewer would fail on its own thread and never return.
        return viewer.launch_passive(model, data, show_left_ui=False, show_right_ui=False)
    except (glfw.GLFWError, RuntimeError) as error:
        raise InputError(f"the viewer cannot open a window ({error}); {mend}") from None
    finally:
        glfw.ERROR_REPORTING = reporting
