"""Reading a run log, also one that was cut short."""

import json
import struct
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from mcap.exceptions import McapError
from mcap.records import Channel, McapRecord, Message, Metadata
from mcap.stream_reader import StreamReader
from zstandard import ZstdError

from peg_sdk.errors import InputError
from peg_sdk.records.log.topics import FORMAT, METADATA

MAX_RECORD_BYTES = 256 * 2**20
DAMAGE = (McapError, struct.error, ValueError, OverflowError, MemoryError, ZstdError)
"""What reading raises where a file ends in mid-record, or its bytes have changed."""


class Bookmark(NamedTuple):
    """A place between two calls, and each topic that has a channel by then."""

    offset: int = 0
    channels: tuple[tuple[str, int], ...] = ()


class RecordedCall:
    """The messages of one call of the skill.

    Attributes:
        start_ns: When it began, since the Unix epoch.
    """

    def __init__(self, start_ns: int) -> None:
        self.start_ns = start_ns
        self._messages: dict[str, list[Message]] = defaultdict(list)

    def times_s(self, topic: str) -> list[float]:
        """Return the time of each of a topic's messages, from the call's start."""
        return [1e-9 * (message.log_time - self.start_ns) for message in self._messages[topic]]

    def messages(self, topic: str) -> list[Any]:
        """Return a topic's messages, decoded from JSON."""
        return [json.loads(message.data) for message in self._messages[topic]]

    def message_at(self, topic: str, index: int) -> Any:
        """Return one of a topic's messages, without decoding the others."""
        return json.loads(self._messages[topic][index].data)

    @property
    def result(self) -> dict[str, Any] | None:
        """As `Result.to_json` gave it then; None if the log ends before the call did."""
        return next(iter(self.messages("/result")), None)


class RunLog:
    """A log on disk. Iterating reads it from the start and yields one call at a time.

    Attributes:
        about: The cell's text, seed, versions and devices, as far as they were recorded.
        is_complete: After iterating: whether the log was closed properly and is undamaged.
    """

    def __init__(self, path: Path | str) -> None:
        """Read the head of the log.

        Raises:
            InputError: The file is missing, no run log, or of a newer format.
        """
        self.path = Path(path)
        self.is_complete = False
        heads = (each for each in self._records() if isinstance(each, Metadata | Message))
        head = next(heads, None)
        if not (isinstance(head, Metadata) and head.name == METADATA):
            raise InputError(f"{path} is not a run log; `peg-skill run --record DIR` writes one")
        self.about: dict[str, str] = head.metadata
        if (found := self.about.get("format")) not in [str(n + 1) for n in range(FORMAT)]:
            raise InputError(
                f"{path} has log format {found}, and this peg-sdk reads up to {FORMAT}; "
                "upgrade peg-sdk"
            )

    def __iter__(self) -> Iterator[RecordedCall]:
        return self.calls_from(Bookmark())

    def calls_from(self, bookmark: Bookmark) -> Iterator[RecordedCall]:
        """Yield the calls that begin after a place in the file."""
        topics = {channel: topic for topic, channel in bookmark.channels}
        call = None
        for record in self._records(bookmark.offset):
            if isinstance(record, Channel):
                topics[record.id] = record.topic
            elif isinstance(record, Message):
                topic = topics.get(record.channel_id, "")
                if topic == "/call":
                    if call:
                        yield call
                    call = RecordedCall(record.log_time)
                if call:
                    call._messages[topic].append(record)
        if call:
            yield call

    def _records(self, offset: int = 0) -> Iterator[McapRecord]:
        try:
            with self.path.open("rb") as file:
                file.seek(offset)
                reader = StreamReader(
                    file, bool(offset), validate_crcs=True, record_size_limit=MAX_RECORD_BYTES
                )
                yield from reader.records
        except DAMAGE:
            return
        except OSError as error:
            raise InputError(f"cannot read {self.path}: {error.strerror}") from error
        self.is_complete = True
