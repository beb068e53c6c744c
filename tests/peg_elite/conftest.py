import contextlib
import threading

import pytest

from peg_elite import power
from tests.peg_elite.rig import Rig


@pytest.fixture
def real_waits():
    """Asked for by tests that need the driver's own pauses at power-up."""


@pytest.fixture(autouse=True)
def short_waits(request, monkeypatch):
    if "real_waits" not in request.fixturenames:
        monkeypatch.setattr(power, "SERVO_SETTLE_S", 0.0)
        monkeypatch.setattr(power, "RETRY_S", 0.0)


@pytest.fixture
def make_rig():
    with contextlib.ExitStack() as stack:
        yield lambda *args, **switches: stack.enter_context(
            contextlib.closing(Rig(*args, **switches))
        )
    assert not [thread.name for thread in threading.enumerate() if thread.name.startswith("elite")]


@pytest.fixture
def rig(make_rig):
    return make_rig()
