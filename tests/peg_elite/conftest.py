import contextlib
import threading

import pytest

from tests.peg_elite.rig import Rig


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
