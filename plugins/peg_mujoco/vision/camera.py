"""The wrist camera's twin."""

import math
import threading

from peg_mujoco.options import CameraOptions
from peg_mujoco.twin import Twin
from peg_mujoco.vision.view import WristView, choose_renderer
from peg_sdk import Camera, Context, DeviceError, Frame

RATE_HZ = 30
LATENCY_S = 0.05

_LIGHT_WITH_LAMPS_OFF = 0.03


class MujocoCamera(Twin, Camera):
    """A D455's colour stream of the world: 640x480 at 30 Hz, each frame arriving 50 ms late.

    On the simulated clock a frame is drawn only when it is read, and only once. On the real clock
    a thread draws every frame, so that `read` never waits.
    """

    def __init__(self, options: CameraOptions, context: Context) -> None:
        super().__init__(context, "camera")
        self._light = _LIGHT_WITH_LAMPS_OFF if options.lights_off else 1.0
        self._light *= not options.lens_covered
        self._stamp_error = options.stamp_error
        self._renderer = ""
        self._view: WristView | None = None
        self._frame: Frame | None = None
        self._thread: threading.Thread | None = None
        self._closing = threading.Event()
        self._failure: Exception | None = None

    def open(self) -> None:
        self.close()
        self._world.require_open()
        self._renderer = choose_renderer(self._world.options.renderer, self._world.scene.look)
        self._expose()
        super().open()
        if not self._world.clock.simulated:
            self._closing.clear()
            self._thread = threading.Thread(target=self._stream, name="mujoco camera", daemon=True)
            self._thread.start()

    def read(self) -> Frame:
        self._require_open()
        if self._failure is not None:
            raise DeviceError("camera", f"drawing failed: {self._failure}") from self._failure
        return self._frame if self._thread and self._frame else self._expose()

    def close(self) -> None:
        super().close()
        if self._thread is not None:
            self._closing.set()
            self._thread.join()
        if self._view is not None:
            self._view.close()
        self._thread = self._view = self._frame = self._failure = None

    def describe(self) -> dict[str, str]:
        return {"model": "simulated RealSense D455", "renderer": self._renderer}

    def _expose(self) -> Frame:
        """Return the newest frame that has arrived, drawing it if that is still to do."""
        world = self._world
        number = math.floor((world.clock.now() - LATENCY_S) * RATE_HZ + 1e-6)
        time_s = number / RATE_HZ
        if self._frame is not None and self._frame.time_s >= time_s + self._stamp_error:
            return self._frame
        with world.lock:
            model, scene, qpos = world.model, world.scene, world.qpos_at(time_s).copy()
        if self._view is None or self._view.model is not model:
            if self._view is not None:
                self._view.close()
            self._view = WristView(model, scene, self._renderer)
        image = self._view.image(qpos, number, self._light)
        self._frame = Frame(time_s + self._stamp_error, image, self._view.intrinsics)
        return self._frame

    def _stream(self) -> None:
        wait_s = 0.0
        try:
            while not self._closing.wait(wait_s):
                exposed_s = self._expose().time_s - self._stamp_error
                wait_s = exposed_s + 1 / RATE_HZ + LATENCY_S - self._world.clock.now()
        except Exception as error:  # Raised from the next `read`, where it can stop the arm.
            self._failure = error
