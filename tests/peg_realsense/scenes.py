"""A camera to serve, and ways to watch one."""

import time

import numpy as np

from peg_sdk import Camera, Frame, Intrinsics

D455 = Intrinsics(
    640, 480, 381.87, 381.37, 325.15, 239.29, (-0.05698, 0.06602, 0.00021, 0.00069, -0.02085)
)
SMALL = Intrinsics(64, 48, 38.0, 38.0, 31.5, 23.5)


class Scene(Camera):
    """Shows one colour. The first pixel holds the frame's count, from which its time follows."""

    def __init__(self, color=(200, 200, 200), intrinsics=SMALL, rate_hz=100):
        self.image = np.full((intrinsics.height, intrinsics.width, 3), color, np.uint8)
        self.intrinsics = intrinsics
        self.rate_hz = rate_hz
        self.start_s = time.monotonic()

    def open(self):
        pass

    def close(self):
        pass

    def read(self):
        count = int((time.monotonic() - self.start_s) * self.rate_hz)
        image = self.image.copy()
        image[0, 0] = list(count.to_bytes(3))
        return Frame(self.start_s + count / self.rate_hz, image, self.intrinsics)

    def exposure_of(self, frame):
        return self.start_s + int.from_bytes(frame.image[0, 0].tobytes()) / self.rate_hz


def next_frames(camera, count):
    """Return the next `count` frames that differ from the one before."""
    frames, deadline = [camera.read()], time.monotonic() + 20
    while len(frames) <= count:
        assert time.monotonic() < deadline, "frames stopped coming"
        time.sleep(0.002)
        if (frame := camera.read()) is not frames[-1]:
            frames.append(frame)
    return frames[1:]
