"""A CAD file, and what the user has said of it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from peg_sdk.errors import PegError, SettingError
from peg_sdk.geometry.rotation import Array

Unit: TypeAlias = Literal["mm", "cm", "m", "inch"]
Axis: TypeAlias = Literal["+x", "-x", "+y", "-y", "+z", "-z"]

METRES: Mapping[Unit, float] = {"mm": 1e-3, "cm": 1e-2, "m": 1.0, "inch": 0.0254}
MAX_MEGABYTES = {".dxf": 10, ".stl": 100, ".obj": 100, ".step": 10, ".stp": 10}
_MOST_CHOICES_SHOWN = 12


class Source(NamedTuple):
    """Faults are `SettingError`s of `file`, `file_unit`, `file_axis` or `file_contour`.

    Attributes:
        path: Of the file.
        key: What the cell file calls it, for messages.
        unit: Of its numbers.
        axis: The way in which the held part goes in, in the file's frame.
        contour: Which of several, counted from 1.
    """

    path: Path
    key: str = "file"
    unit: Unit | None = None
    axis: Axis | None = None
    contour: int | None = None

    @property
    def suffix(self) -> str:
        """It gives the format."""
        return self.path.suffix.lower()

    def fault(self, problem: str, about: str = "") -> SettingError:
        """Return the error for a problem with the file, or with its unit, axis or contour."""
        return SettingError(f"{self.key}_{about}" if about else self.key, f"{self.path} {problem}")

    def asking(self, about: str, problem: str, choices: Mapping[str, str]) -> SettingError:
        """Return the error that lists what a key may be set to."""
        lines = [f"\n  {self.key}_{about}: {value}  # {what}" for value, what in choices.items()]
        if len(lines) > _MOST_CHOICES_SHOWN:
            lines[_MOST_CHOICES_SHOWN:] = [f"\n  and {len(lines) - _MOST_CHOICES_SHOWN} more"]
        return self.fault(f"{problem}; add one of these to part:{''.join(lines)}", about)

    def picked(self, choices: Sequence[str], what: str) -> int:
        """Return the index of the stated contour, or of the only one."""
        if self.contour is None and len(choices) == 1:
            return 0
        if self.contour is not None and self.contour <= len(choices):
            return self.contour - 1
        numbered = {str(number): choice for number, choice in enumerate(choices, 1)}
        raise self.asking("contour", f"has {len(choices)} {what}", numbered)

    def check(self) -> None:
        """Refuse a file that is missing, of another kind or too large, without reading it."""
        if self.suffix not in MAX_MEGABYTES:
            raise self.fault(f"is not one of {', '.join(MAX_MEGABYTES)}; export it as one")
        with self.parsing():
            if not self.path.is_file():
                raise self.fault("is not a file; a relative path starts at the cell file")
            megabytes, most = self.path.stat().st_size / 1e6, MAX_MEGABYTES[self.suffix]
        if megabytes > most:
            raise self.fault(
                f"has {megabytes:.1f} MB, and the limit is {most}; export only the part that mates"
            )

    @contextmanager
    def parsing(self) -> Iterator[None]:
        """Turn whatever a library raises on a damaged file into a fault of that file."""
        try:
            yield
        except PegError:
            raise
        except Exception as error:
            if isinstance(error, OSError) and error.strerror:
                raise self.fault(f"cannot be read: {error.strerror}") from None
            kind, cause = (
                self.suffix[1:].upper(),
                str(error).replace(str(self.path), self.path.name)[:100] or type(error).__name__,
            )
            raise self.fault(f"is no sound {kind} file ({cause}); export it again") from None


class Prism(NamedTuple):
    """A straight length of a part or of its hole, in metres.

    Attributes:
        ring: Its outline, shape (n, 2), as seen looking into the hole.
        start: How far from the leading end it begins, its chamfer included.
        chamfer: The 45° chamfer that its lead-in amounts to.
    """

    ring: Array
    start: float = 0.0
    chamfer: float = 0.0


class Reading(NamedTuple):
    """What a file holds: prisms from the leading end on, and in words how it was understood."""

    prisms: list[Prism]
    how: str
