from contextlib import ExitStack

import pytest

from peg_realsense.emulator import RealSenseEmulator
from peg_realsense.options import EmulatedOptions, EmulatorOptions
from peg_sdk import Context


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
