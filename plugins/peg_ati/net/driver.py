"""The `ati_net` force sensor."""

import select
import socket
import threading
import time
from contextlib import suppress

from peg_ati.net import rdt
from peg_ati.net.inbox import Inbox
from peg_ati.net.settings import BoxSettings, fetch_settings
from peg_ati.newest import DEVICE, Newest
from peg_ati.options import NetOptions
from peg_sdk import (
    Clock,
    Context,
    DeviceError,
    ForceReading,
    ForceSensor,
    RealClock,
    StateError,
    is_loopback,
)

_RETRY_START_S = 0.2
_BACKLOG_RECORDS = 128
_BACKLOG_AGE_S = 0.005
_FRESH_WAIT_S = 0.05


class NetSensor(ForceSensor):
    """A sensor on a Net F/T box. It has no thread, and sends nothing but start and stop."""

    def __init__(self, options: NetOptions, context: Context | None = None) -> None:
        self.emulated = is_loopback(options.host)
        self._options = options
        self._clock = context.clock if context else RealClock()
        self._lock = threading.Lock()
        self._stream: _Stream | None = None

    def open(self) -> None:
        with self._lock:
            if self._stream is None:
                options = self._options
                box = fetch_settings(options.host, options.http_port, options.connect_timeout)
                self._stream = _Stream(options, box, self._clock)

    def close(self) -> None:
        with self._lock:
            stream, self._stream = self._stream, None
            if stream is not None:
                stream.close()

    def read(self) -> ForceReading:
        with self._lock:
            return self._opened().read()

    def describe(self) -> dict[str, str]:
        stream = self._opened()
        return stream.box.identity | {"rate_hz": f"{stream.rate_hz:.0f}"}

    def _opened(self) -> "_Stream":
        if self._stream is None:
            raise StateError("the ati_net sensor is not open")
        return self._stream


class _Stream:
    """One started stream.

    Attributes:
        rate_hz: The output rate, by the box's two counters.
    """

    def __init__(self, options: NetOptions, box: BoxSettings, clock: Clock) -> None:
        self.box = box
        self.rate_hz = 0.0
        self._address = f"{options.host}:{options.rdt_port}"
        self._clock = clock
        self._newest = Newest(box.ranges)
        self._counters: tuple[int, int] | None = None
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self._inbox = Inbox(self._socket, clock)
            self._socket.connect((options.host, options.rdt_port))
            self._start(options.connect_timeout)
        except BaseException as error:
            self.close()
            if isinstance(error, OSError):
                raise DeviceError(DEVICE, self._unreachable(error)) from error
            raise

    def close(self) -> None:
        with self._socket, suppress(OSError):
            self._socket.send(rdt.request(rdt.Command.STOP))

    def read(self) -> ForceReading:
        if self._drain():
            # A full socket keeps the oldest records, so after a pause the newest is yet to come.
            select.select([self._socket], [], [], _FRESH_WAIT_S)
            self._drain()
        return self._newest.get(self._clock.now())

    def _start(self, timeout_s: float) -> None:
        """Ask until two samples have come, which shows the box to be alive and gives its rate."""
        deadline_s = time.monotonic() + timeout_s
        while not self.rate_hz:
            if time.monotonic() > deadline_s:
                raise DeviceError(
                    DEVICE,
                    f"no fresh samples from the Net F/T box at {self._address} in {timeout_s:g} s; "
                    "check that no firewall blocks UDP and no other program takes the stream",
                )
            if self._counters is None:
                self._socket.send(rdt.request(rdt.Command.START))
            select.select([self._socket], [], [], min(_RETRY_START_S, timeout_s))
            self._drain()
            self._newest.raise_fault(self._clock.now())

    def _drain(self) -> bool:
        """Take in what has arrived; return whether the socket seems to have overflowed."""
        try:
            records = self._inbox.take()
        except OSError as error:
            self._newest.fail(self._clock.now(), self._unreachable(error))
            return False
        except ValueError as error:
            self._newest.fail(
                self._clock.now(),
                f"garbled data from {self._address} ({error}); check the network and rdt_port",
            )
            return False
        if not len(records):
            return False

        # Datagrams may come out of order, and a frozen box repeats its F/T counter.
        counters = records["ft"]
        steps = (counters - counters[0]).view("i4")
        newest = int(steps.argmax())
        sent, sampled, status, counts = records[newest].item()
        arrival_s = self._inbox.arrival_s(newest)

        statuses = records["status"].tolist()
        for fault in set(statuses) - {0, rdt.THRESHOLD_LATCHED}:
            last = len(statuses) - 1 - statuses[::-1].index(fault)
            self._newest.fail(self._inbox.arrival_s(last), rdt.explain(fault))
        if status in (0, rdt.THRESHOLD_LATCHED) and self._advance(sent, sampled):
            self._newest.accept(
                arrival_s - self.box.filter_lag_s, self.box.si_per_count.dot(counts)
            )
        return len(records) >= _BACKLOG_RECORDS and self._clock.now() - arrival_s > _BACKLOG_AGE_S

    def _advance(self, sent: int, sampled: int) -> bool:
        """Note a record's counters; return whether its sample is a new one."""
        if self._counters is not None:
            records = rdt.ahead(sent, self._counters[0])
            samples = rdt.ahead(sampled, self._counters[1])
            # Far behind is no late datagram: the counter went half-way round during a pause.
            if -rdt.SAMPLE_RATE_HZ < samples <= 0:
                return False
            if not self.rate_hz and 0 < records <= samples:
                self.rate_hz = rdt.SAMPLE_RATE_HZ * records / samples
        self._counters = sent, sampled
        return True

    def _unreachable(self, error: OSError) -> str:
        return (
            f"no stream from the Net F/T box at {self._address} ({error}); check its power and "
            "cable, and rdt_port"
        )
