"""Without pyrealsense2 these tests are skipped, except in CI, where that is a failure."""

import importlib
import os
from contextlib import ExitStack

import pytest

from peg_realsense.emulator import RealSenseEmulator
from peg_realsense.options import EmulatedOptions, EmulatorOptions
from peg_sdk import Context

if os.environ.get("CI") == "true":
    importlib.import_module("pyrealsense2")
else:
    pytest.importorskip("pyrealsense2", exc_type=ImportError, reason="needs the realsense extra")


@pytest.fixture
def emulate():
    """Serve a scene; return the emulator and an unopened camera that reaches it."""
    from peg_realsense.emulated import EmulatedCamera

    def start(scene, camera=None, **switches):
        emulator = RealSenseEmulator(EmulatorOptions(**{"dark_frames": 0} | switches), Context())
        stack.callback(emulator.close)
        section = emulator.serve(scene)
        assert section.pop("type") == "realsense_emulated"
        options = EmulatedOptions(**section | {"warm_up_frames": 0} | (camera or {}))
        emulated = EmulatedCamera(options, Context())
        stack.callback(emulated.close)
        return emulator, emulated

    with ExitStack() as stack:
        yield start
