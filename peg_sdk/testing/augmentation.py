"""The conformance check for augmentations."""

import time

import numpy as np
from numpy.typing import NDArray

from peg_sdk.interfaces.augmentation import Augmentation
from peg_sdk.testing.requirements import Measurements, require, require_array, require_instance

SEEDS = 12
"""An augmentation may leave some batches as they are."""


def check_augmentation(
    augmentation: Augmentation, *, size: tuple[int, int] = (48, 64)
) -> Measurements:
    """Check that an augmentation changes images, repeatably, and moves nothing in them.

    Args:
        augmentation: The augmentation.
        size: The height and width of the images to try.
    """
    require_instance(augmentation, Augmentation, "the augmentation")
    original = np.random.default_rng(0).random((4, 3, *size), np.float32)
    durations_s = []

    def apply(seed: int) -> NDArray[np.float32]:
        images, started_s = original.copy(), time.process_time()
        result = augmentation.apply(images, np.random.default_rng(seed))
        durations_s.append(time.process_time() - started_s)
        require_array(result, original.shape, "what apply() returns")
        require(result.dtype == np.float32, f"apply() returned {result.dtype}; keep float32")
        require(np.array_equal(images, original), "apply() changed its input; work on a copy")
        require(np.abs(result).max() < 10, "the result is far outside 0 to 1; keep that scale")
        return result.copy()

    results = np.array([apply(seed) for seed in range(SEEDS)])
    require(
        all(np.array_equal(apply(seed), results[seed]) for seed in range(SEEDS)),
        "the same seed gave other images; draw every random number from rng",
    )
    changed = results[np.abs(results - original).max(axis=(1, 2, 3, 4)) > 1e-6]
    require(len(changed), f"none of {SEEDS} batches was changed; apply() must perturb images")
    require(
        _share_in_place(original, changed) > 0.75,
        "it shifts, turns or mirrors the image, so the hole is no longer where its label says; "
        "change only how things look",
    )
    return {"apply_cpu_ms": 1e3 * float(np.mean(durations_s))}


def _share_in_place(original: NDArray[np.float32], changed: NDArray[np.float32]) -> float:
    """Return the share of images that match their original best with no shift."""
    before, after = (
        np.fft.rfft2(grey - grey.mean(axis=(-2, -1), keepdims=True))
        for grey in (original.mean(axis=-3), changed.mean(axis=-3))
    )
    correlation = np.abs(np.fft.irfft2(after * before.conj()))
    return float(np.mean(correlation[..., 0, 0] == correlation.max(axis=(-2, -1))))
