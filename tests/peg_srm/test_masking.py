import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peg_srm.masking import SpectrumMasking, erase_ring
from peg_srm.plugin import SrmOptions
from tests.peg_srm.textbook import erase_ring_textbook


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(2, 25), st.integers(2, 25), st.integers(0, 1000))
def test_output_equals_the_textbook_form_at_any_size(height, width, seed):
    rng = np.random.default_rng(seed)
    images = rng.random((2, 3, height, width), dtype=np.float32)
    inner, outer = np.sort(rng.uniform(0, 0.6, 2))
    expected = erase_ring_textbook(images, inner, outer)
    np.testing.assert_allclose(erase_ring(images, inner, outer), expected, atol=1e-5)


def test_a_wave_inside_the_ring_goes_and_one_outside_stays():
    rows, columns = np.mgrid[:240, :320]
    inside, outside = np.sin(2 * np.pi * 0.1 * columns), np.cos(2 * np.pi * 0.25 * rows)
    masked = erase_ring((inside + outside).astype(np.float32), 0.09, 0.11)
    np.testing.assert_allclose(masked, outside, atol=1e-4)


def erased_frequencies(options, seed):
    impulses = np.zeros((2, 3, 2, 400), np.float32)
    impulses[..., 0] = 1
    before = impulses.copy()
    masked = SpectrumMasking(options).apply(impulses, np.random.default_rng(seed))
    np.testing.assert_array_equal(impulses, before)
    np.testing.assert_allclose(masked[0], masked[1], atol=1e-6)
    assert masked.dtype == np.float32
    return np.fft.rfftfreq(400)[abs(np.fft.rfft(masked[0, 0, 0])) < 0.5]


def test_half_of_all_batches_lose_one_narrow_ring():
    rings = [erased_frequencies(SrmOptions(), seed) for seed in range(300)]
    rings = [ring for ring in rings if ring.size]
    assert len(rings) == pytest.approx(145, abs=30)
    assert 0.03 < max(np.ptp(ring) for ring in rings) <= 0.035
    assert min(ring[0] for ring in rings) < 0.02 < 0.48 < max(ring[0] for ring in rings)


def test_independent_radii_erase_wide_rings():
    options = SrmOptions(probability=1, radii="independent")
    widths = [erased_frequencies(options, seed).size / 400 for seed in range(100)]
    assert np.mean(widths) == pytest.approx(0.5 / 3, abs=0.04)
