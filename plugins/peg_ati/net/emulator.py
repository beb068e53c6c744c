"""A Net F/T box on loopback."""

import math
import random
import socket
import struct
import time
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from typing import Any

import numpy as np

from peg_ati.emulation import AtiEmulator
from peg_ati.mini45 import SERIAL_NUMBER, saturates
from peg_ati.net import rdt
from peg_ati.net.page import LOOPBACK, render_page, serve_page
from peg_ati.net.settings import wrench_matrix
from peg_ati.options import NetEmulatorOptions
from peg_ati.units import FORCE_UNITS, TORQUE_UNITS, code_of
from peg_sdk import Context, Pose

_IP_RECVERR = 11
_UDP_SEGMENT = 103
_MOST_DATAGRAMS = 45
_COUNTERS = struct.Struct(">II")
_SAMPLE = struct.Struct(">I6i")


class NetEmulator(AtiEmulator):
    """Serves a force sensor over RDT and HTTP.

    Attributes:
        commands: The code of every RDT request received.
        paths: Every HTTP path asked for.
    """

    def __init__(
        self, options: NetEmulatorOptions | None = None, context: Context | None = None
    ) -> None:
        self._options = options = options or NetEmulatorOptions()
        super().__init__(options)
        self.commands: list[int] = []
        self.paths: list[str] = []
        self._random = random.Random(context.seed if context else 0)
        self._samples_per_record = int(rdt.SAMPLE_RATE_HZ // options.rate)
        sensor_in_tool = Pose.from_rpy(options.tool_offset, options.tool_angles).inverse()
        self._to_counts = self._transducer.counts_per_si[:, None] * wrench_matrix(sensor_in_tool)
        self._starts_to_lose = options.lost_starts
        self._bias = np.zeros(6)
        self._power_on()

    def power_cycle(self) -> None:
        """Turn the box off and on, which ends the stream and clears its status."""
        with self._lock:
            self._power_on()

    def _power_on(self) -> None:
        self.status = 0
        self._streaming = self._saturated = False
        self._powered_s = time.monotonic()
        self._sampled = self._options.first_sample
        self._sample = _SAMPLE.pack(*[0] * 7)
        if not self._options.bias_survives_power_cycle:
            self._bias = np.zeros(6)

    def _listen(self, resources: ExitStack) -> tuple[int, dict[str, Any]]:
        self._socket = resources.enter_context(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
        self._socket.bind((LOOPBACK, 0))
        self._socket.setblocking(False)
        self._socket.setsockopt(socket.IPPROTO_IP, _IP_RECVERR, self._options.abandoned_stream_ends)
        return self._socket.fileno(), {
            "type": "ati_net",
            "host": LOOPBACK,
            "rdt_port": self._socket.getsockname()[1],
            "http_port": serve_page(self._page, self.paths, resources),
        }

    def _page(self) -> bytes | None:
        def listed(numbers: Iterable[float]) -> str:
            return ";".join(f"{number:.9g}" for number in numbers)

        if self._fault == "cut":
            return None
        options = self._options
        transform = (*np.multiply(options.tool_offset, 1e3), *np.degrees(options.tool_angles))
        fields: dict[str, str | None] = {
            "prodname": "Net F/T (emulated)",
            "runstat": f"0x{self._status_word():08x}",
            "cfgcalsn": SERIAL_NUMBER,
            "cfgcpf": str(options.counts_per_force),
            "cfgcpt": str(options.counts_per_torque),
            "cfgfu": str(code_of(options.force_unit, FORCE_UNITS)),
            "cfgtu": str(code_of(options.torque_unit, TORQUE_UNITS)),
            "scfgfu": options.force_unit,
            "scfgtu": options.torque_unit,
            "cfgmr": listed(self._transducer.ranges),
            "cfgtfx": listed(transform),
            "scfgtdu": "mm",
            "scfgtau": "degrees",
            "comrdte": "Enabled" if options.rdt_enabled else "Disabled",
            "comrdtrate": str(rdt.SAMPLE_RATE_HZ // self._samples_per_record),
            "comrdtbsiz": str(options.buffer_size),
            "setuserfilter": str(options.filter),
            "setbias": listed(np.rint(self._transducer.gauges(self._bias))),
        }
        return render_page(fields | (options.page or {}))

    def _status_word(self) -> int:
        return self.status | (rdt.SATURATION if self._saturated else 0)

    def _receive(self, now_s: float) -> None:
        try:
            request, client = self._socket.recvfrom(64)
        except OSError:
            self._client_left()
            return
        if len(request) != rdt.REQUEST.size or self._fault == "cut":
            return
        header, command, count = rdt.REQUEST.unpack(request)
        if header != rdt.HEADER:
            return
        self.commands.append(command)
        match command:
            case rdt.Command.STOP:
                self._streaming = False
            case rdt.Command.START | rdt.Command.START_BUFFERED if self._starts_to_lose:
                self._starts_to_lose -= 1
            case rdt.Command.START | rdt.Command.START_BUFFERED:
                self._streaming = self._options.rdt_enabled
                self._client, self._sent, self._wanted = client, 0, count or math.inf
                self._started_at = self._samples_since_power_on(now_s)
                buffered = command == rdt.Command.START_BUFFERED
                self._records_per_datagram = self._options.buffer_size if buffered else 1
            case rdt.Command.CLEAR_THRESHOLD if self.status == rdt.THRESHOLD_LATCHED:
                self.status = 0
            case rdt.Command.BIAS if (load := self._load(now_s)) is not None:
                self._bias = load
                self._streaming &= not self._options.bias_ends_stream

    def _client_left(self) -> None:
        """Handle the error that a closed port sends back, which only the switch lets through."""
        with suppress(BlockingIOError):
            while True:
                self._socket.recvmsg(1, 0, socket.MSG_ERRQUEUE)
                self._streaming = False

    def _samples_since_power_on(self, now_s: float) -> int:
        return int((now_s - self._powered_s) * rdt.SAMPLE_RATE_HZ)

    def _send_due(self, now_s: float) -> None:
        step, packed = self._samples_per_record, self._records_per_datagram
        due = (self._samples_since_power_on(now_s) - self._started_at) // step
        due = int(min(due - due % packed, self._wanted))
        # What a stalled host could not send in time shows as lost records.
        numbers = range(max(self._sent, due - _MOST_DATAGRAMS * packed) + 1, due + 1)
        self._sent, self._streaming = due, due < self._wanted
        if not numbers or self._fault == "cut":
            return
        if self._fault == "garbage":
            size = self._random.randrange(1, 2 * rdt.RECORD.itemsize)
            self._send(self._random.randbytes(size), size)
            return
        if self._take_sample(now_s):
            first = self._options.first_sample + self._started_at
        else:
            first, step = self._sampled, 0
        self._sampled = first + due * step
        records = [
            _COUNTERS.pack(number % 2**32, (first + number * step) % 2**32) + self._sample
            for number in numbers
        ]
        self._send(b"".join(records), packed * rdt.RECORD.itemsize)

    def _take_sample(self, now_s: float) -> bool:
        if (load := self._load(now_s)) is None:
            return False
        counts = [round(count) for count in self._to_counts.dot(load - self._bias).tolist()]
        latched = self._saturated and self._options.saturation_latches
        self._saturated = latched or saturates(self._transducer.gauges(load))
        if max(map(abs, counts)) >= 2**31:
            self._saturated = True
            counts = [min(max(count, -(2**31)), 2**31 - 1) for count in counts]
        self._sample = _SAMPLE.pack(self._status_word(), *counts)
        return True

    def _send(self, data: bytes, datagram_size: int) -> None:
        """Send a burst in one system call: the kernel cuts it into datagrams."""
        cut = (socket.IPPROTO_UDP, _UDP_SEGMENT, struct.pack("H", datagram_size))
        try:
            self._socket.sendmsg([data], [cut], 0, self._client)
        except OSError:
            self._client_left()
