import json
import pickle
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from peg_sdk import InputError, Intrinsics, Pose
from peg_sdk.records import Dataset, DatasetWriter, Sample, encode_image, pack_shard
from peg_sdk.records.coverage import coverage

STORED = Path(__file__).parent
INTRINSICS = Intrinsics(32, 24, 20.0, 21.0, 16.2, 11.9, (0.1, 0.0, 0.0, 0.0, 0.2))


def numbered(number, last=False):
    return Sample(
        jpeg=encode_image(np.full((24, 32, 3), (200, 10 * number, 0), np.uint8)),
        intrinsics=INTRINSICS,
        position=np.array((number, 0.0, 1.0)),
        velocity=np.array((0.0, 2.0, 0.0)),
        goal=np.zeros(3),
        action=np.array((-1.0 if last else 1.0, 0.0, 0.0)),
        next_offset=-1 if last else 1,
        shape="square",
        true_goal=np.array((0.003, 0.0, 0.0)),
        has_hole=not last,
        hole_in_camera=Pose.from_rpy((0, 0, 0.1), (0.1, 0.2, 0.3)),
        tip_in_camera=Pose((0, 0, 0.09)),
        peg_px=shapely.box(4, 2.5, 10.25, 8.5),
        opening_px=shapely.Polygon() if last else shapely.box(12, 12, 20, 20),
        hole_chamfer=0.0005,
        throat_px=shapely.Polygon() if last else shapely.box(13, 13, 19, 20),
    )


def fill(folder, shards=None, **options):
    writer = DatasetWriter(folder, 5, 3, {"seed": 1}, **options)
    for shard, count in list(writer.missing().items())[:shards]:
        samples = [numbered(3 * shard + row, last=row == count - 1) for row in range(count)]
        writer.write(shard, pack_shard(samples))


@pytest.mark.parametrize(("stored", "throat"), [(None, 42), ("dataset-v1", 64), ("dataset-v2", 42)])
def test_every_field_comes_back(tmp_path, stored, throat):
    fill(tmp_path)
    dataset = pickle.loads(pickle.dumps(Dataset(STORED / stored if stored else tmp_path)))
    assert [sample.position[0] for sample in dataset] == [0, 1, 2, 3, 4]
    sample = dataset[3]
    assert (sample.intrinsics, sample.shape, sample.has_hole) == (INTRINSICS, "square", True)
    assert sample.true_goal.tolist() == [0.003, 0, 0]
    assert sample.hole_in_camera.rpy == pytest.approx((0.1, 0.2, 0.3))
    assert np.allclose(sample.image(), (200, 30, 0), atol=2)
    assert sample.image(half=True).shape == (12, 16, 3)
    assert np.allclose(sample.image(half=True), (200, 30, 0), atol=2)
    assert sample.masks().sum(axis=(1, 2)) == pytest.approx((37.5, 64))
    assert (sample.throat_px.area, sample.hole_chamfer) == (throat, 0.0005 * (throat < 64))
    assert not dataset[-1].masks()[1].any()


def test_each_action_leads_to_the_next_sample(tmp_path):
    fill(tmp_path)
    for index in range(5):
        sample, following = Dataset(tmp_path).transition(index)
        assert (sample.position + sample.action).tolist() == following.position.tolist()


def test_an_unfinished_dataset_is_readable_and_resumes(tmp_path):
    fill(tmp_path, shards=1)
    (tmp_path / "shard-000001.partial").write_bytes(b"cut short by a kill")
    assert len(Dataset(tmp_path)) == 3
    assert DatasetWriter(tmp_path, 5, 3, {"seed": 1}).missing() == {1: 2}
    fill(tmp_path)
    assert len(Dataset(tmp_path)) == 5
    assert not list(tmp_path.glob("*.partial"))


def test_another_dataset_is_overwritten_only_on_request(tmp_path):
    fill(tmp_path)
    with pytest.raises(InputError, match=r"other arguments.*--overwrite"):
        DatasetWriter(tmp_path, 5, 3, {"seed": 2})
    assert len(Dataset(tmp_path)) == 5
    assert DatasetWriter(tmp_path, 5, 3, {"seed": 2}, overwrite=True).missing() == {0: 3, 1: 2}


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="holds other files"):
        fill(tmp_path, overwrite=True)
    with pytest.raises(InputError, match="cannot write to"):
        fill(tmp_path / "notes.txt")
    with pytest.raises(InputError, match="is not a dataset"):
        Dataset(tmp_path)


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "dataset.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match=r"format 99.*upgrade"):
        Dataset(tmp_path)


def test_an_earlier_format_is_not_added_to(tmp_path):
    shutil.copytree(STORED / "dataset-v1", tmp_path, dirs_exist_ok=True)
    with pytest.raises(InputError, match="earlier release"):
        fill(tmp_path)
    assert len(list(Dataset(tmp_path))) == 5


@pytest.mark.parametrize("kept", [0, 5, 200, -10])
def test_a_truncated_shard_is_named_and_written_again(tmp_path, kept):
    fill(tmp_path)
    shard = tmp_path / "shard-000001.safetensors"
    whole = shard.read_bytes()
    shard.write_bytes(whole[:kept])
    with pytest.raises(InputError, match=r"shard-000001\.safetensors is damaged"):
        Dataset(tmp_path)[4]
    fill(tmp_path)
    assert shard.read_bytes() == whole


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(0, 10**6))
def test_coverage_is_the_area_in_each_pixel(seed):
    rng = np.random.default_rng(seed)
    blobs = [shapely.MultiPoint(rng.uniform(-6, 16, (5, 2))).convex_hull for _ in range(2)]
    region = blobs[0].symmetric_difference(blobs[1]).difference(shapely.Point(4, 3).buffer(1.3))
    x, y = np.meshgrid(np.arange(10), np.arange(8))
    pixels = shapely.box(x - 0.5, y - 0.5, x + 0.5, y + 0.5)
    exact = shapely.area(shapely.intersection(pixels, region))
    assert np.allclose(coverage(region, (10, 8)), exact, atol=1e-4)


@pytest.mark.parametrize("mirror", [1, -1])
def test_masks_follow_a_warp_of_the_image(mirror):
    affine = np.array(((1.5 * mirror, 0.4, 20.0), (-0.3, 1.4, 9.0)))
    warped = cv2.warpAffine(numbered(0).masks()[0], affine, (48, 40))
    direct = numbered(0).masks((48, 40), affine)[0]
    centres = [np.indices(m.shape).reshape(2, -1) @ m.ravel() / m.sum() for m in (warped, direct)]
    assert np.allclose(*centres, atol=0.03)
