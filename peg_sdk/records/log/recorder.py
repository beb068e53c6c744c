"""The listener that keeps a log."""

import atexit
import threading
import time
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Self

from peg_sdk.cell.cell import Cell
from peg_sdk.interfaces.events import Event, Sighting, Tick
from peg_sdk.records.log.writer import LogWriter

FLUSH_S = 0.4
BATCH_S = 0.1
"""In real time the thread works in batches: waking it for every tick would delay the tick."""
MAX_WAITING: dict[type, int] = {Tick: 8000, Sighting: 48}
"""At 125 Hz and 640x480 these are about 20 and 45 MB. Other events are few, and always kept."""


class Recorder:
    """A listener that writes every call made while it is open into one MCAP log.

    A call only queues the event; a thread writes. Nothing that befalls the log reaches the
    control loop, so look at `problem` afterwards.

        with Recorder("runs", cell) as recorder:
            InsertionSkill(cell, listeners=[recorder]).run()

    Attributes:
        path: Of the log.
        has_events: Whether it has been given any.
    """

    def __init__(self, destination: Path | str, cell: Cell | None = None) -> None:
        """Create the log. No file is ever overwritten.

        Args:
            destination: A folder in which to make a log named by date and time, or a new file
                whose name ends in `.mcap`.
            cell: Its settings, seed and, if it is open, its devices' identities head the log.

        Raises:
            InputError: The log cannot be created.
        """
        self._log = LogWriter(Path(destination).expanduser(), cell)
        self.path, self.has_events = self._log.path, False
        # Simulated time can wait for the disk, so that nothing is dropped. Real time cannot.
        self._may_wait = cell is not None and cell.clock.simulated
        self._room = {kind: threading.Semaphore(most) for kind, most in MAX_WAITING.items()}
        self._queue: SimpleQueue[Event | None] = SimpleQueue()
        self._is_closed = False
        self._dropped = self._dropped_on_record = 0
        self._failure = ""
        self._thread = threading.Thread(target=self._drain, name="peg-recorder", daemon=True)
        self._thread.start()
        atexit.register(self.close)

    def __call__(self, event: Event) -> None:
        self.has_events, room = True, self._room.get(type(event))
        if self._is_closed or (room and not room.acquire(blocking=self._may_wait)):
            self._dropped += 1
        else:
            self._queue.put(event)

    @property
    def problem(self) -> str | None:
        """What the log lacks and why, or None while it is whole."""
        if self._failure:
            return f"the end of {self.path} is lost: {self._failure}"
        if self._dropped:
            cause = "the disk was too slow, or the recorder had been closed"
            return f"{self._dropped} events are missing from {self.path}: {cause}"
        return None

    def close(self) -> None:
        """Write what is queued and finish the log. Harmless to repeat."""
        atexit.unregister(self.close)
        self._is_closed = True
        self._queue.put(None)
        self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _drain(self) -> None:
        try:
            self._write_until_closed()
        except Exception as error:
            is_disk = isinstance(error, OSError) and error.strerror
            self._failure = str(is_disk or repr(error))
            self._log.abandon()
            while self._take(None) is not None:
                pass

    def _write_until_closed(self) -> None:
        flush_at_s = time.monotonic() + FLUSH_S
        while True:
            with suppress(Empty):
                if (event := self._take(BATCH_S if self._may_wait else 0)) is None:
                    break
                self._log.write(event)
            if time.monotonic() >= flush_at_s:
                self._note_dropped()
                self._log.flush()
                flush_at_s = time.monotonic() + FLUSH_S
            if not self._may_wait:
                # Even a sleep of 0 lets go of the GIL, which a batch would hold 5 ms at a time.
                time.sleep(BATCH_S if self._queue.empty() else 0)
        self._queue.put(None)  # For `_drain` to find, should finishing fail.
        self._note_dropped()
        self._log.finish()

    def _take(self, timeout_s: float | None) -> Event | None:
        event = self._queue.get(timeout=timeout_s)
        if room := self._room.get(type(event)):
            room.release()
        return event

    def _note_dropped(self) -> None:
        if count := self._dropped - self._dropped_on_record:
            self._log.add("/dropped", {"events": count})
            self._dropped_on_record += count
