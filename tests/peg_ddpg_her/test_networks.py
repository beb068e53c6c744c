import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from peg_ddpg_her.autoencoder import Decoder, as_batch, from_patches, shrink, to_patches
from peg_ddpg_her.features import features_of
from peg_ddpg_her.layers import seeded

OFFSETS = st.tuples(*[st.sampled_from([0, 1e-7, -1e-4, 0.003, 0.2, -0.4])] * 3)


@settings(derandomize=True, deadline=None)
@given(OFFSETS)
def test_half_an_action_along_the_first_axis_is_the_way_to_the_goal(offset):
    features = features_of(np.array([(0, 0, 0, 0.1, 0, 0, *offset)]), "relative", "cpu")
    distance = np.linalg.norm(offset)
    expected = np.multiply(offset, min(1, 0.075 / max(distance, 1e-12)))
    step = features.to_metres(torch.tensor([[0.5, 0, 0]]))[0]
    np.testing.assert_allclose(step, expected, atol=1e-7)
    action = torch.tensor([[0.3, -0.7, 0.2]])
    np.testing.assert_allclose(features.to_actions(features.to_metres(action)), action, atol=1e-5)
    assert features.inputs.isfinite().all()


def test_patches_are_squares_of_the_image_and_go_back_together():
    images = np.random.default_rng(0).random((2, 3, 240, 320), dtype=np.float32)
    patches = to_patches(images)
    np.testing.assert_allclose(
        patches[1, 2, 5] + 0.5, images[1, :, 16:24, 40:48].ravel(), atol=1e-6
    )
    np.testing.assert_allclose(from_patches(patches), images, atol=1e-6)


def test_the_quick_reconstruction_loss_is_the_squared_error_of_the_drawn_image():
    with seeded(0):
        decoder, latents = Decoder(), 30 * torch.randn(2, 256)
    patches = to_patches(np.random.default_rng(0).random((2, 3, 240, 320), dtype=np.float32))
    quick, plain = (
        decoder.squared_error(latents, patches),
        (decoder(latents) - patches).square().sum(),
    )
    assert quick.item() == pytest.approx(plain.item(), rel=1e-4)
    parameters = list(decoder.parameters())
    gradients = (torch.autograd.grad(loss, parameters) for loss in (quick, plain))
    for ours, theirs in zip(*gradients, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-3 * theirs.abs().max().item())


def test_a_wide_image_is_cropped_and_not_squeezed_and_red_stays_first():
    image = np.zeros((720, 1280, 3), np.uint8)
    image[210:510, 490:790, 0] = 255
    rows, columns = np.nonzero(shrink(image)[..., 0])
    assert np.ptp(rows) == np.ptp(columns) == 99
    assert as_batch([image])[0, :, 120, 160].tolist() == [1, 0, 0]
