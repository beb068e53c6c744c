from collections import Counter

import numpy as np
import pytest

from peg_mujoco.arms import named_arm
from peg_mujoco.collect import shard
from peg_mujoco.collect.explore import explore
from peg_mujoco.collect.scenes import Source
from peg_sdk import load_cell
from peg_sdk.cli.main import main
from peg_sdk.records import Dataset
from tests.peg_mujoco.vision.scenes import L_SHAPE, needs_opengl

pytestmark = needs_opengl


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    monkeypatch.setattr(shard, "FRAMES_PER_SHARD", 18)


def collect(folder, *arguments):
    with pytest.raises(SystemExit) as ending:
        main(["collect", "--out", str(folder), "--frames", "24", "--workers", "1", *arguments])
    return ending.value.code or 0


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_samples_agree_with_their_labels(tmp_path):
    assert collect(tmp_path) == 0
    dataset = Dataset(tmp_path)
    assert len(dataset) == 24
    for index in range(24):
        sample, following = dataset.transition(index)
        assert sample.position + sample.action == pytest.approx(following.position)
        assert sample.peg_px.equals(following.peg_px)
        true_offset = sample.tip_in_camera.position - sample.hole_in_camera.position
        distance = np.linalg.norm(sample.position - sample.true_goal)
        assert distance == pytest.approx(np.linalg.norm(true_offset), abs=0.00051)
    assert sample.image().shape == (480, 640, 3)


def test_resuming_or_using_more_workers_gives_the_same_files(tmp_path, capsys):
    collect(tmp_path / "one")
    whole = contents(tmp_path / "one")
    (tmp_path / "one" / "shard-000001.safetensors").unlink()
    collect(tmp_path / "one")
    assert "24 frames, 6 of them new" in capsys.readouterr().out
    collect(tmp_path / "two", "--workers", "2")
    assert contents(tmp_path / "one") == contents(tmp_path / "two") == whole


def test_an_earlier_dataset_is_kept_unless_overwriting_is_asked_for(tmp_path, capsys):
    collect(tmp_path, "--frames", "2")
    first = contents(tmp_path)
    assert collect(tmp_path, "--frames", "2", "--seed", "1") == 2
    assert "--overwrite" in capsys.readouterr().err
    assert collect(tmp_path, "--overwrite", "--set", "tool.tip_mm=[0, 0, 1000]") == 2
    assert contents(tmp_path) == first
    assert collect(tmp_path, "--frames", "2", "--seed", "1", "--overwrite") == 0
    assert contents(tmp_path) != first


def test_a_cell_gives_its_own_part_and_mount(tmp_path):
    mount = "mounts.camera={position_mm: [0, 90, 60], rpy_deg: [45, 0, 0]}"
    assert collect(tmp_path, "--cell", "blind", "--set", L_SHAPE, "--set", mount) == 0
    for sample in Dataset(tmp_path):
        assert sample.shape == "polygon"
        camera_in_tip = sample.tip_in_camera.inverse()
        assert camera_in_tip.position == pytest.approx((0, -0.09, 0.09), abs=0.0026)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("world.look=shifted", "never trained on"),
        ("world.renderer=raycast", "never trained on"),
        ("part.size_mm=20", "add --cell"),
    ],
)
def test_what_would_spoil_the_data_is_refused(tmp_path, capsys, override, message):
    assert collect(tmp_path / "data", "--set", override) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "data").exists()


def test_scenes_are_balanced_over_seen_shapes_and_mostly_near_the_opening():
    cell, rng = load_cell("blind"), np.random.default_rng(0)
    source = Source(task=cell.task, mounts=cell.mounts, varied=True)
    scenes = [source.draw(number, rng) for number in range(150)]
    shapes = Counter(scene.task.part.shape for scene in scenes)
    assert shapes == {"circle": 50, "square": 50, "triangle": 50}
    assert 0 < sum(scene.floor_depth == 0 for scene in scenes) < 15
    tips = np.array(
        [
            (
                scene.hole_in_base.inverse()
                @ named_arm("ec66").kinematics.forward(q)
                @ scene.peg_in_flange
            ).position
            for scene in scenes
            for q in explore(scene, 8, rng)
        ]
    )
    near = (tips[:, 2] <= 0.07) & (np.hypot(*tips.T[:2]) <= 0.025)
    assert 0.65 < near.mean() < 0.85
    assert tips[:, 2].min() > 0
    assert np.linalg.norm(tips, axis=1).max() > 0.3
