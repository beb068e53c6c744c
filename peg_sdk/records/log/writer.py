"""A new MCAP file, and events written into it."""

import itertools
import json
import platform
import time
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import BinaryIO

from mcap.writer import Writer

from peg_sdk.cell.cell import Cell
from peg_sdk.cell.checks import DEVICES
from peg_sdk.cell.loading import dump_cell
from peg_sdk.cell.registry import GROUP
from peg_sdk.errors import InputError
from peg_sdk.interfaces.events import Event, Result, Started
from peg_sdk.records.log.messages import Json, messages_of
from peg_sdk.records.log.topics import FORMAT, METADATA, SUMMARY, TOPICS

LIBRARIES = ("peg-sdk", "numpy", "torch", "mujoco", "ruckig", "pyrealsense2")

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class LogWriter:
    """Writes on the caller's thread. Once built, its methods raise `OSError` if the disk fails.

    Attributes:
        path: Of the log.
    """

    def __init__(self, destination: Path, cell: Cell | None) -> None:
        """Create the log and write what is known beforehand; see `Recorder`."""
        about = {"format": str(FORMAT), "versions": _encode(_versions())} | _about(cell)
        self._channels: dict[str, int] = {}
        self._epoch_ns: int | None = None
        self._call: Json = {}
        self._time_ns = time.time_ns()
        try:
            self.path, self._file = _create(destination)
        except OSError as error:
            raise _cannot_record(destination, error) from error
        try:
            # Small chunks keep each hold of the GIL short.
            self._writer = Writer(self._file, chunk_size=256 * 1024)
            self._writer.start()
            self._writer.add_metadata(METADATA, about)
            self.flush()
        except OSError as error:
            self.abandon()
            self.path.unlink()
            raise _cannot_record(destination, error) from error

    def write(self, event: Event) -> None:
        """Add an event's messages. A result, which has no time, takes the last event's."""
        if not isinstance(event, Result):
            clock_ns = round(1e9 * event.time_s)
            if self._epoch_ns is None:
                self._epoch_ns = time.time_ns() - clock_ns
            self._time_ns = self._epoch_ns + clock_ns
        for topic, body in messages_of(event, self._epoch_ns or 0):
            self.add(topic, body)
        if isinstance(event, Started):
            hole = event.task.hole
            believed_mm = [1e3 * metres for metres in hole.position]
            self._call = {"start_ns": self._time_ns, "hole": hole.name, "believed_mm": believed_mm}
        elif isinstance(event, Result) and self._call:
            result = {key: value for key, value in event.to_json().items() if key != "curve"}
            summary = self._call | {"result": result, "topics": self._channels}
            self.flush()  # So that the call's chunks all come before it.
            self._writer.add_metadata(SUMMARY, {"json": _encode(summary)})
            self.flush()

    def add(self, topic: str, body: Json) -> None:
        """Add one message, at the last event's time."""
        if topic not in self._channels:
            name, schema = TOPICS[topic]
            schema_id = self._writer.register_schema(name, "jsonschema", _encode(schema).encode())
            self._channels[topic] = self._writer.register_channel(topic, "json", schema_id)
        data = _encode(body).encode()
        self._writer.add_message(self._channels[topic], self._time_ns, data, self._time_ns)

    def flush(self) -> None:
        """Hand all messages so far to the operating system, where they outlive this process."""
        self._writer.flush()  # type: ignore[no-untyped-call]

    def finish(self) -> None:
        """Write the index and close the file."""
        self._writer.finish()  # type: ignore[no-untyped-call]
        self._file.close()

    def abandon(self) -> None:
        """Close the file as it is, after a failure."""
        with suppress(OSError):  # Closing tries the failed write once more.
            self._file.close()


def _create(destination: Path) -> tuple[Path, BinaryIO]:
    if destination.suffix == ".mcap":
        destination.parent.mkdir(parents=True, exist_ok=True)
        return destination, destination.open("xb")
    destination.mkdir(parents=True, exist_ok=True)
    stem, counts = time.strftime("run-%Y%m%d-%H%M%S"), itertools.count(2)
    path = destination / f"{stem}.mcap"
    while True:
        try:
            return path, path.open("xb")
        except FileExistsError:
            path = destination / f"{stem}-{next(counts)}.mcap"


def _cannot_record(destination: Path, error: OSError) -> InputError:
    cause = "a file is in the way" if isinstance(error, FileExistsError) else error.strerror
    return InputError(f"cannot record to {destination}: {cause}; name another folder")


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    plugins = {entry.dist for entry in metadata.entry_points(group=GROUP)}
    return versions | {plugin.name: plugin.version for plugin in plugins if plugin}


def _about(cell: Cell | None) -> dict[str, str]:
    if cell is None:
        return {}
    devices = {kind: getattr(cell, kind) for kind in DEVICES}
    return {
        "cell": dump_cell(cell.settings),
        "seed": str(cell.seed),
        "simulated": _encode(cell.arm.simulated),
        "devices": _encode(
            {kind: device.describe() for kind, device in devices.items() if device and cell.is_open}
        ),
    }
