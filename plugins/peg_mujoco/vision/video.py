"""Writing images as a video or an animation."""

import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import cv2
import PIL.Image

from peg_sdk import Image, InputError


class VideoFormat(NamedTuple):
    """A frame rate, and a width and height in pixels."""

    rate_hz: float
    size: tuple[int, int]


FORMATS = {
    ".mp4": VideoFormat(25, (960, 720)),
    ".webp": VideoFormat(20, (640, 480)),
    ".gif": VideoFormat(10, (480, 360)),
}


def format_of(path: Path) -> VideoFormat:
    """Return the format that the file's name asks for.

    Raises:
        InputError: There is none, or the file could not be written.
    """
    if path.suffix.lower() not in FORMATS or path.is_dir():
        raise InputError(f"a film needs a file name ending in {', '.join(FORMATS)}, not {path}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise InputError(f"cannot write a film to {path}: {error.strerror}") from None
    return FORMATS[path.suffix.lower()]


def write_video(path: Path, images: Iterable[Image]) -> None:
    """Write RGB images of the format's size. An earlier file stays until this one is whole."""
    rate_hz, size = format_of(path)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        partial = Path(folder) / f"film{path.suffix.lower()}"
        if partial.suffix == ".mp4":
            writer = cv2.VideoWriter(str(partial), cv2.VideoWriter.fourcc(*"mp4v"), rate_hz, size)
            try:
                for image in images:
                    writer.write(cv2.cvtColor(image, cv2.COLOR_RGB2BGR))
            finally:
                writer.release()
        else:
            first, *rest = map(PIL.Image.fromarray, images)
            first.save(partial, save_all=True, append_images=rest, duration=1e3 / rate_hz, loop=0)
        partial.replace(path)
