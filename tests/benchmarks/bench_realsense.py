"""What the emulated 640x480 stream costs, and how well its frames are dated.

python -m tests.benchmarks.bench_realsense
"""

import time

import numpy as np

from peg_realsense.emulated import EmulatedCamera
from peg_realsense.emulator import RealSenseEmulator
from peg_realsense.options import EmulatedOptions, EmulatorOptions
from peg_sdk import Context
from tests.peg_realsense.scenes import D455, Scene

SECONDS = 5


def main():
    scene = Scene(intrinsics=D455, rate_hz=30)
    emulator = RealSenseEmulator(EmulatorOptions(), Context())
    with EmulatedCamera(EmulatedOptions(port=emulator.serve(scene)["port"]), Context()) as camera:
        receiver = time.pthread_getcpuclockid(camera._driver._receiver.ident)
        before_s = time.clock_gettime(receiver)
        errors = {}
        for _ in range(100 * SECONDS):
            time.sleep(0.01)
            frame = camera.read()
            errors[frame.time_s] = abs(frame.time_s - scene.exposure_of(frame))
        cpu_s = time.clock_gettime(receiver) - before_s
    emulator.close()
    print(f"driver thread: {1e3 * cpu_s / len(errors):.2f} ms of CPU a frame")
    print(f"error of Frame.time_s: at most {1e6 * np.max([*errors.values()]):.0f} us")


if __name__ == "__main__":
    main()
