import numpy as np
import pytest

from peg_sdk import Augmentation, Pose
from peg_sdk.records import (
    Dataset,
    DatasetWriter,
    Sample,
    encode_image,
    load_weights,
    pack_shard,
)
from peg_sdk.training.job import Job
from peg_seam.inputs import PEG, turned, upright_turn
from peg_seam.locator import SeamLocator
from peg_seam.options import SeamOptions, SeamTrainerOptions
from peg_seam.training.batches import Batches
from peg_seam.training.crops import DecodedFrame
from peg_seam.training.trainer import SeamTrainer
from tests.peg_seam.drawn import LENS, PEG_COLOUR, TOP, Approach


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    approach, samples = Approach(), []
    for frame, flange in approach.frames():
        hole, tip, opening, peg, _ = approach.regions(flange)
        vectors = dict.fromkeys(
            ("position", "velocity", "goal", "action", "true_goal"), np.zeros(3)
        )
        labels = {
            "hole_in_camera": hole,
            "tip_in_camera": tip,
            "opening_px": opening,
            "peg_px": peg,
        }
        rest = {"intrinsics": LENS, "next_offset": 1, "shape": "square", "has_hole": True}
        samples.append(Sample(jpeg=encode_image(frame.image), **vectors, **labels, **rest))
    folder = tmp_path_factory.mktemp("data")
    DatasetWriter(folder, len(samples), len(samples), {}).write(0, pack_shard(samples))
    return folder


def trainer(steps, **options):
    return SeamTrainer(SeamTrainerOptions(steps=steps, batch_size=2, bfloat16=False, **options))


def test_training_lowers_the_loss_and_writes_weights_that_a_locator_loads(data, tmp_path):
    losses = []
    job = Job(folder=tmp_path, dataset=data, progress=lambda *args: losses.append(args[3]["loss"]))
    weights = job.run(trainer(100))
    assert losses[1] < 0.75 * losses[0]
    SeamLocator(SeamOptions(weights=weights))


def test_an_interrupted_training_ends_with_the_same_weights(data, tmp_path):
    def interrupt(*_):
        raise KeyboardInterrupt

    whole = Job(folder=tmp_path / "whole", dataset=data).run(trainer(4))
    cut = {"folder": tmp_path / "cut", "dataset": data, "checkpoint_interval_s": 0}
    with pytest.raises(KeyboardInterrupt):
        Job(**cut, progress=interrupt).run(trainer(4))
    assert load_weights(tmp_path / "cut/checkpoint.safetensors", "checkpoint").spec["step"] == 3
    ours, theirs = (load_weights(p, "seam").arrays for p in (whole, Job(**cut).run(trainer(4))))
    assert all(np.array_equal(ours[name], theirs[name]) for name in ours)


def test_training_can_start_from_earlier_weights(data, tmp_path, throatless_weights):
    losses = []
    for start in ("random", "shipped", throatless_weights):
        job = Job(
            folder=tmp_path / str(len(losses)),
            dataset=data,
            progress=lambda *a: losses.append(a[3]),
        )
        job.run(trainer(2, start=start))
    assert max(losses[1]["loss"], losses[2]["loss"]) < losses[0]["loss"] / 3


def test_labels_stay_on_the_edges_through_every_warp(data):
    frame, rng = DecodedFrame(Dataset(data)[0]), np.random.default_rng(0)
    errors = []
    for _ in range(40):
        image, masks, _ = frame.crop(rng)
        grey = (255 * image - TOP) @ (0.299, 0.587, 0.114)
        share = grey / ((PEG_COLOUR - TOP) @ (0.299, 0.587, 0.114))
        on_edge = abs(masks[..., PEG] - 0.5) < 0.4
        errors += abs(share - masks[..., PEG])[on_edge].tolist()
    assert len(errors) > 1000
    assert np.mean(errors) < 0.06


def test_the_recipes_augmentation_reaches_the_images_and_not_the_labels(data):
    class Inverted(Augmentation):
        def apply(self, images, rng):
            return 1 - images

    plain, inverted = (Batches(Dataset(data), 2, 0, a)[0] for a in (None, Inverted()))
    assert np.allclose(inverted[0], -plain[0], atol=1e-3)
    assert np.array_equal(inverted[2], plain[2])


@pytest.mark.parametrize("roll", np.linspace(0, 6, 7))
def test_the_peg_is_turned_to_point_down_however_the_camera_is_rolled(data, roll):
    tip = Pose.from_rpy((0, 0, 0), (0, 0, roll)) @ Dataset(data)[0].tip_in_camera
    end, higher = LENS.project(tip.apply(np.array(((0, 0, 0), (0, 0, 0.01)))))
    right, down = turned(upright_turn(tip, LENS)) @ (end - higher)
    assert down > 2.3 * abs(right)
