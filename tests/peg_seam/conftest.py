import pytest

from peg_seam.locator import SeamLocator
from peg_seam.marks import Marker
from tests.peg_seam.drawn import exact_marks


@pytest.fixture
def exact_locator(monkeypatch):
    """The locator with a perfect network, for frames drawn with `exact=True`."""
    monkeypatch.setattr(Marker, "mark", exact_marks)
    return SeamLocator()
