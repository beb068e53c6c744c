import json

import cv2
import numpy as np
import PIL.Image
import PIL.ImageSequence
import pytest

from peg_mujoco.vision import video
from peg_sdk import Estimate, Phase, Pose, Sighting, Tick, Wrench
from peg_sdk.cli.main import main
from tests.peg_mujoco.vision.scenes import WITH_CAMERA, needs_opengl, twin


@pytest.fixture(autouse=True)
def small_films(monkeypatch):
    for suffix in video.FORMATS:
        monkeypatch.setitem(video.FORMATS, suffix, video.VideoFormat(2, (160, 120)))


def run(*arguments):
    with pytest.raises(SystemExit) as ending:
        main(["run", "blind", "--json", *map(str, arguments)])
    return ending.value.code or 0


def frames_of(path):
    if path.suffix != ".mp4":
        with PIL.Image.open(path) as film:
            return [np.array(frame.convert("RGB")) for frame in PIL.ImageSequence.Iterator(film)]
    capture, frames = cv2.VideoCapture(str(path)), []
    while (frame := capture.read()[1]) is not None:
        frames.append(frame)
    return frames


@pytest.mark.parametrize(
    ("name", "options"),
    [
        pytest.param(
            "run.mp4", [*WITH_CAMERA, "--set", "world.renderer=opengl"], marks=needs_opengl
        ),
        ("run.webp", [*WITH_CAMERA, "--set", "world.renderer=raycast"]),
        ("new folder/run.GIF", []),
    ],
)
def test_a_film_shows_the_run_and_does_not_change_it(tmp_path, capsys, name, options):
    path = tmp_path / name
    assert run(*options) == run(*options, "--video", path) == 0
    plain, filmed = map(json.loads, capsys.readouterr().out.splitlines())
    assert filmed == plain
    assert list(path.parent.iterdir()) == [path]
    frames = frames_of(path)
    assert len(frames) == pytest.approx(2 * (filmed["duration_s"] + 1), abs=2.5)
    assert np.abs(frames[0].astype(int) - frames[-1]).mean() > 5
    has_inset_border = frames[0][:2, -50:].mean() > 235
    assert has_inset_border == bool(options)


@pytest.mark.parametrize(
    ("name", "message"),
    [("run.avi", "ending in .mp4, .webp, .gif"), ("file/run.gif", "cannot write")],
)
def test_a_film_that_could_not_be_written_is_refused_first(tmp_path, capsys, name, message):
    (tmp_path / "file").touch()
    assert run("--video", tmp_path / name) == 2
    assert message in capsys.readouterr().err


def test_the_viewer_without_a_display_offers_a_film(monkeypatch, capsys):
    monkeypatch.setattr("sys.platform", "linux")
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    assert run("--view") == 2
    assert "needs a display, and there is none; run it on a desktop, or write a film" in (
        capsys.readouterr().err
    )


def test_the_inset_shows_what_the_locator_fitted(tmp_path):
    outline = np.array([(x, 240 * (x % 8 > 0)) for x in range(0, 640, 4)], dtype=float)
    with twin() as (world, camera), world.film(tmp_path / "run.gif") as listener:
        listener(Sighting(0, camera.read(), Estimate(Pose(), np.eye(4), (outline,))))
        listener(
            Tick(0, Phase.APPROACH, Pose(), Pose(), Wrench(np.zeros(3), np.zeros(3)), (), 0, 0)
        )
    red, green, blue = frames_of(tmp_path / "run.gif")[0][4:20, -55:-5].mean(axis=(0, 1))
    assert green > max(red, blue) + 80
