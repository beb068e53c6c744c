"""A Digital F/T sensor on a pseudo-terminal."""

import os
import random
import termios
import time
import tty
from contextlib import ExitStack, suppress
from typing import Any

from peg_ati.digital import protocol
from peg_ati.digital.registers import Registers, split_request
from peg_ati.emulation import AtiEmulator
from peg_ati.mini45 import saturates
from peg_ati.options import SerialEmulatorOptions
from peg_sdk import Context

_STARTED = protocol.frame(protocol.Function.START, protocol.DONE)
_MOST_SAMPLES = 160


class SerialEmulator(AtiEmulator):
    """Serves a force sensor over Modbus RTU and the raw stream.

    Attributes:
        requests: Every valid Modbus request received.
    """

    def __init__(
        self, options: SerialEmulatorOptions | None = None, context: Context | None = None
    ) -> None:
        self._options = options = options or SerialEmulatorOptions()
        super().__init__(options)
        self.requests: list[bytes] = []
        self._random = random.Random(context.seed if context else 0)
        self._rate_hz = min(options.rate, protocol.top_rate_hz(options.baud))
        self._bytes_to_lose = 0
        self._power_on()

    def power_cycle(self) -> None:
        """Turn the sensor off and on, which ends the stream and clears its gains and status."""
        with self._lock:
            self._power_on()

    def lose_bytes(self, count: int) -> None:
        """Leave out the stream's next few bytes, as an overrun adapter does."""
        with self._lock:
            self._bytes_to_lose = count

    def _power_on(self) -> None:
        self.status = 0
        self._registers = Registers(self._options, self._transducer)
        self._streaming = False
        self._received = b""

    def _listen(self, resources: ExitStack) -> tuple[int, dict[str, Any]]:
        # The far end stays open here too, or the terminal would hang up between clients.
        self._wire, self._terminal = os.openpty()
        resources.callback(os.close, self._wire)
        resources.callback(os.close, self._terminal)
        tty.setraw(self._terminal)
        os.set_blocking(self._wire, False)
        if self._options.streaming:
            self._begin_stream(time.monotonic())
        port = os.ttyname(self._terminal)
        return self._wire, {"type": "ati_serial", "port": port, "baud": self._options.baud}

    def _receive(self, now_s: float) -> None:
        try:
            data = os.read(self._wire, 4096)
        except BlockingIOError:  # The client flushed what it had written.
            return
        self._allow_reopening()
        if self._options.echo:
            self._write(data)
        if self._fault == "cut":
            return
        if self._streaming:
            self._jammed += len(data)
            needed = 1 if self._options.any_byte_stops else protocol.STOP_BYTES
            self._streaming = self._jammed < needed
            return
        request, self._received = split_request(self._received + data)
        while request is not None:
            self.requests.append(request)
            self._registers.words[protocol.STATUS_REGISTER] = self.status & 0xFFFF
            reply = self._registers.answer(request)
            self._write(self._garbled(reply))
            if reply == _STARTED:
                self._begin_stream(now_s + self._options.start_delay)
            request, self._received = split_request(self._received)

    def _allow_reopening(self) -> None:
        """Set a harmless flag that a client will clear.

        A pseudo-terminal has no parity, and refuses settings in which nothing else changes.
        """
        settings = termios.tcgetattr(self._terminal)
        if not settings[tty.IFLAG] & termios.IGNBRK:
            settings[tty.IFLAG] |= termios.IGNBRK
            termios.tcsetattr(self._terminal, termios.TCSANOW, settings)

    def _begin_stream(self, first_sample_s: float) -> None:
        self._streaming, self._first_sample_s = True, first_sample_s
        self._sent = self._jammed = 0
        self._held = b""
        self._calibrated = self._registers.gains_are_set or not self._options.needs_gains

    def _send_due(self, now_s: float) -> None:
        due = int((now_s - self._first_sample_s) * self._rate_hz + 1)
        count = min(due - self._sent, _MOST_SAMPLES)
        if count <= 0:
            return
        self._sent = due
        # With no counter on the wire, a frozen sensor can only fall silent.
        if self._fault == "cut" or (load := self._load(now_s)) is None:
            return
        gauges = self._transducer.gauges(load)
        if not self._calibrated:
            gauges = 0.5 * gauges + 1000
        error = self.status != 0 or (self._options.saturation_sets_error and saturates(gauges))
        counts = [min(max(round(gauge), -32768), 32767) for gauge in gauges.tolist()]
        data = self._held + protocol.encode_sample(counts, error) * count
        cut = len(data) - self._options.ragged * self._random.randrange(protocol.SAMPLE_BYTES)
        lost = min(self._bytes_to_lose, cut)
        self._held, self._bytes_to_lose = data[cut:], self._bytes_to_lose - lost
        self._write(self._garbled(data[lost:cut]))

    def _garbled(self, data: bytes) -> bytes:
        return self._random.randbytes(len(data)) if self._fault == "garbage" else data

    def _write(self, data: bytes) -> None:
        with suppress(BlockingIOError):  # What nobody reads is lost, as on a real line.
            os.write(self._wire, data)
