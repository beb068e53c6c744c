import pytest

from peg_sdk import installed_plugins


@pytest.fixture
def registry():
    """The installed plugins and the mock devices."""
    registry = installed_plugins.__wrapped__()
    registry.add("rig", "tests.cell.rig")
    return registry
