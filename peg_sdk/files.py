"""Write a file whole or not at all."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from peg_sdk.errors import InputError

PARTIAL_SUFFIX = ".partial"
"""Ends the name of a file that is being written. Only a kill or a power cut leaves one."""


def write_whole(path: Path | str, content: str | bytes) -> None:
    """Write bytes, or text as UTF-8. An earlier file keeps its permissions and its symlinks.

    Raises:
        InputError: It cannot be written. An earlier file is as it was, and no new one is left.
    """
    data = content.encode() if isinstance(content, str) else content
    target = Path(path)
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"{path} cannot be written: it is read-only")
        if target.exists() and not target.is_file():
            target.write_bytes(data)  # A pipe or /dev/null must not be replaced by a file.
        else:
            _replace(Path(os.path.realpath(target)), data)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}") from None


def _replace(target: Path, data: bytes) -> None:
    partial = target.with_name(f".{uuid4().hex}{PARTIAL_SUFFIX}")
    try:
        with partial.open("xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(target, partial)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
