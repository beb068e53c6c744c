"""Reading how each call of a log ended, without unpacking its periods and frames."""

import io
import json
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO, NamedTuple

from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.records import Metadata
from mcap.writer import MCAP0_MAGIC

from peg_sdk.interfaces.events import Phase
from peg_sdk.records.log.reader import DAMAGE, MAX_RECORD_BYTES, Bookmark, RecordedCall, RunLog
from peg_sdk.records.log.topics import SUMMARY

_HEADER = struct.Struct("<BQ")

CUT_SHORT = {
    "success": False,
    "outcome": "unknown",
    "reason": "the log ends before this call did: the program was killed, or the disk filled",
}


class Summary(NamedTuple):
    """One call.

    Attributes:
        hole: Its name, if it has one.
        result: As `Result.to_json`, less the curve. It always has `call`.
        bookmark: From where the call can be read whole.
    """

    start_ns: int
    hole: str | None
    believed_mm: list[float]
    result: dict[str, Any]
    bookmark: Bookmark


def skim(log: RunLog) -> Iterator[Summary]:
    """Yield each call's summary. Those that have none on record are read the slow way."""
    bookmark, has_more = Bookmark(), False
    with log.path.open("rb") as file, suppress(*DAMAGE):
        for opcode, size in _top_level_records(file):
            has_more |= opcode == Opcode.CHUNK
            if opcode != Opcode.METADATA or size > MAX_RECORD_BYTES:
                continue
            record = Metadata.read(ReadDataStream(io.BytesIO(file.read(size))))
            if record.name == SUMMARY:
                found = json.loads(record.metadata["json"])
                channels = tuple(found.pop("topics").items())
                yield Summary(**found, bookmark=bookmark)
                bookmark, has_more = Bookmark(file.tell(), channels), False
    if has_more:
        yield from (_summary_of(call, bookmark) for call in log.calls_from(bookmark))


def _top_level_records(file: BinaryIO) -> Iterator[tuple[int, int]]:
    """Yield each one's kind and size, with the file at its content."""
    offset = len(MCAP0_MAGIC)
    while True:
        file.seek(offset)
        opcode, size = _HEADER.unpack(file.read(_HEADER.size))
        if opcode == Opcode.DATA_END:
            return
        yield opcode, size
        offset += _HEADER.size + size


def _summary_of(call: RecordedCall, bookmark: Bookmark) -> Summary:
    believed = call.message_at("/call", 0)["hole_in_base"]["position"]
    is_insertion = any(it["phase"] == Phase.APPROACH for it in call.messages("/phase"))
    result = {"call": "run" if is_insertion else "move_to"} | (call.result or CUT_SHORT)
    result.pop("curve", None)
    return Summary(call.start_ns, None, [1e3 * believed[axis] for axis in "xyz"], result, bookmark)
