"""What has become of each hole, on disk before the arm acts on it."""

import json
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Self

import cattrs
from attrs import define

from peg_sdk.errors import InputError
from peg_sdk.files import write_whole
from peg_sdk.settings.task import Triple

FORMAT = 1


class HoleState(StrEnum):
    """How far a hole has got."""

    EMPTY = "empty"
    ENTERING = "entering"
    """A part is on its way in."""
    SEATED = "seated"
    """It is seated, and may still be held."""
    FILLED = "filled"
    SET_ASIDE = "set_aside"


@define
class HoleRecord:
    """One hole. Places are in the base frame.

    Attributes:
        refused: How many parts would not go in.
        reason: Why the last of them would not.
    """

    stated_mm: Triple
    state: HoleState = HoleState.EMPTY
    found_mm: Triple | None = None
    refused: int = 0
    reason: str = ""


@define
class Journal:
    """One pallet.

    Attributes:
        holds_reject: Whether the part in the gripper is on its way to be let go.
    """

    holes: list[HoleRecord]
    holds_reject: bool = False

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read what `write` wrote.

        Raises:
            InputError: The file is something else, or of a newer format.
        """
        try:
            stored = json.loads(path.read_bytes())
            if (version := stored["pallet_format"]) == FORMAT:
                return cattrs.structure(stored, cls)
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        except (ValueError, KeyError, TypeError, cattrs.BaseValidationError):
            raise InputError(f"{path} exists and is no pallet's journal; name another") from None
        raise InputError(
            f"{path} has format {version}, and this peg-sdk reads {FORMAT}; upgrade it"
        )

    def write(self, path: Path) -> None:
        """Replace the file whole."""
        with suppress(OSError):  # Writing says what is wrong.
            path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, json.dumps({"pallet_format": FORMAT, **cattrs.unstructure(self)}))

    def numbers(self, *states: HoleState) -> list[int]:
        """Return those of the holes in some states, counting from 1."""
        return [number for number, hole in enumerate(self.holes, 1) if hole.state in states]
