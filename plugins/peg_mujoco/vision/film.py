"""A film of a run on the twin: the view from outside, with the wrist camera's inset."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import cv2
import mujoco
import numpy as np

from peg_mujoco.model import build_model
from peg_mujoco.scene import Scene
from peg_mujoco.simulation import Simulation
from peg_mujoco.vision.appearance import dress
from peg_mujoco.vision.lens import OUTSIDE_GROUPS
from peg_mujoco.vision.onlooker import for_onlookers, onlooker_in_base
from peg_mujoco.vision.opengl import OpenGLRenderer
from peg_mujoco.vision.raycast import RaycastRenderer
from peg_mujoco.vision.renderer import Renderer, RendererName, Window
from peg_mujoco.vision.video import VideoFormat, format_of, write_video
from peg_mujoco.vision.view import WristView, choose_renderer, place
from peg_sdk import (
    Array,
    Estimate,
    Event,
    Image,
    Intrinsics,
    Listener,
    Phase,
    Result,
    Sighting,
    Tick,
    norm,
)

_END_HELD_S = 1.0
_SIGHTING_SHOWN_S = 0.2
_INSET_SHARE = 0.36
_OUTLINE_COLORS = ((60, 255, 90), (255, 200, 40))


class _Look(NamedTuple):
    """What the wrist camera saw, and the outlines that the locator fitted to it."""

    time_s: float
    qpos: Array
    outlines_px: tuple[Array, ...]


class _Shot(NamedTuple):
    time_s: float
    scene: Scene
    qpos: Array
    look: _Look | None
    label: str


class _Notes:
    """A listener that keeps only joint angles, so that filming never slows the control loop."""

    def __init__(self, world: Simulation) -> None:
        self._world = world
        self._look: _Look | None = None
        self.shots: list[_Shot] = []

    def __call__(self, event: Event) -> None:
        if isinstance(event, Sighting):
            outlines = event.finding.outlines_px if isinstance(event.finding, Estimate) else ()
            self._look = _Look(event.time_s, self._world.qpos_at(event.frame.time_s), outlines)
        elif isinstance(event, Tick):
            force = "" if event.phase is Phase.TARE else f"{norm(event.wrench.force):.0f} N"
            label = f"{event.phase}  {force}"
            qpos = self._world.qpos_at(event.time_s)
            self.shots.append(_Shot(event.time_s, self._world.scene, qpos, self._look, label))
        elif isinstance(event, Result) and self.shots:
            self.shots[-1] = self.shots[-1]._replace(label=event.outcome.replace("_", " "))


@contextmanager
def film(world: Simulation, path: Path, *, inset: bool) -> Iterator[Listener]:
    """Yield a listener for the skill, and after the block draw what it heard into `path`."""
    video = format_of(path)
    renderer = choose_renderer(world.options.renderer, world.options.look)
    notes = _Notes(world)
    yield notes
    if notes.shots:
        write_video(path, _images(notes.shots, video, renderer, inset))


def _images(
    shots: list[_Shot], video: VideoFormat, renderer: RendererName, inset: bool
) -> Iterator[Image]:
    times = [shot.time_s for shot in shots]
    moments = np.arange(times[0], times[-1] + _END_HELD_S, 1 / video.rate_hz)
    chosen = [shots[bisect_right(times, moment) - 1] for moment in moments]
    for scene, group in groupby(chosen, key=lambda shot: shot.scene):
        wrist_model = build_model(scene, dress)
        model = for_onlookers(wrist_model)
        data = mujoco.MjData(model)
        with ExitStack() as stack:
            wrist = WristView(wrist_model, scene, renderer) if inset else None
            if wrist is not None:
                stack.callback(wrist.close)
            outside = stack.enter_context(closing(_outside(model, scene, video.size, renderer)))
            for number, shot in enumerate(group):
                place(model, data, shot.qpos)
                image = outside.render(data, onlooker_in_base(scene, data))
                if wrist is not None:
                    _add_inset(image, wrist, shot, number)
                _add_caption(image, f"simulated  {shot.time_s - times[0]:.1f} s  {shot.label}")
                yield image


def _outside(
    model: mujoco.MjModel, scene: Scene, size: tuple[int, int], renderer: RendererName
) -> Renderer:
    width, height = size
    # Off centre, to leave a corner for the inset.
    lens = Intrinsics(width, height, fx=width, fy=width, cx=0.4 * width, cy=height / 2)
    whole = Window(0, 0, width, height)
    if renderer == "opengl":
        return OpenGLRenderer(model, lens, OUTSIDE_GROUPS, whole, mipmaps=True)
    return RaycastRenderer(model, scene, lens, OUTSIDE_GROUPS, whole)


def _add_inset(image: Image, wrist: WristView, shot: _Shot, number: int) -> None:
    look = shot.look
    if look is None or shot.time_s - look.time_s > _SIGHTING_SHOWN_S:
        look = _Look(shot.time_s, shot.qpos, ())
    seen = wrist.image(look.qpos, number)
    for outline, color in zip(look.outlines_px, _OUTLINE_COLORS, strict=False):
        cv2.polylines(seen, [outline.round().astype(np.int32)], True, color, 2, cv2.LINE_AA)
    scale = _INSET_SHARE * image.shape[1] / seen.shape[1]
    small = cv2.resize(seen, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    framed = np.pad(small, ((2, 2), (2, 2), (0, 0)), constant_values=255)
    image[: len(framed), -framed.shape[1] :] = framed


def _add_caption(image: Image, text: str) -> None:
    band = len(image) // 14
    image[-band:] //= 3
    origin = (band // 3, len(image) - band // 3)
    cv2.putText(
        image, text, origin, cv2.FONT_HERSHEY_SIMPLEX, band / 50, (255,) * 3, 1, cv2.LINE_AA
    )
