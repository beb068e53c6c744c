import pytest

from peg_sdk.records import Weights, load_weights, save_weights
from peg_seam.locator import SeamLocator
from peg_seam.marks import Marker
from peg_seam.network import SHIPPED_WEIGHTS
from tests.peg_seam.drawn import exact_marks


@pytest.fixture
def exact_locator(monkeypatch):
    """The locator with a perfect network, for frames drawn with `exact=True`."""
    monkeypatch.setattr(Marker, "mark", exact_marks)
    return SeamLocator()


@pytest.fixture
def throatless_weights(tmp_path):
    """A file laid out as release 0.1.0 wrote them, which marks only opening and peg."""
    arrays = dict(load_weights(SHIPPED_WEIGHTS).arrays)
    arrays["hint.weight"] = arrays["hint.weight"][:, :2]
    for name in ("head.weight", "head.bias"):
        arrays[name] = arrays[name][[8, 9, 10, 11, 4, 5, 6, 7]]
    path = tmp_path / "throatless.safetensors"
    save_weights(path, Weights(kind="seam", arrays=arrays, spec={"channels": ["opening", "peg"]}))
    return path
