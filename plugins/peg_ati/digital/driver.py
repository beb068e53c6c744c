"""The `ati_serial` force sensor."""

import threading

from peg_ati.digital import protocol
from peg_ati.digital.link import PORT_BUFFER_BYTES, Link
from peg_ati.newest import DEVICE, SATURATED, Newest
from peg_ati.options import SerialOptions
from peg_sdk import Clock, Context, DeviceError, ForceReading, ForceSensor, RealClock, StateError

_KEEP_S = 0.012
_RETRY_S = 0.5
_LONGEST_START_S = 0.1


class SerialSensor(ForceSensor):
    """A Digital F/T sensor. It changes nothing in the sensor that outlasts a power cycle."""

    def __init__(self, options: SerialOptions, context: Context | None = None) -> None:
        self.emulated = str(options.port).startswith("/dev/pts/")
        self._options = options
        self._clock = context.clock if context else RealClock()
        self._stream: _Stream | None = None

    def open(self) -> None:
        if self._stream is None:
            self._stream = _Stream(self._options, self._clock)

    def close(self) -> None:
        stream, self._stream = self._stream, None
        if stream is not None:
            stream.close()

    def read(self) -> ForceReading:
        return self._opened().read()

    def describe(self) -> dict[str, str]:
        return self._opened().describe()

    def _opened(self) -> "_Stream":
        if self._stream is None:
            raise StateError("the ati_serial sensor is not open")
        return self._stream


class _Stream:
    """One connection.

    `read` empties the port itself. A keeper thread does so while nobody reads, since the port
    holds only 45 ms of data, and restarts the stream after a fault. While `_broken` is set the
    port is the keeper's alone, so that `read` never waits for those attempts.
    """

    def __init__(self, options: SerialOptions, clock: Clock) -> None:
        self._options = options
        self._clock = clock
        self._top_rate_hz = protocol.top_rate_hz(options.baud)
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._broken: str | None = None
        self._link = Link(options)
        try:
            self._start()
            self._newest.raise_fault(clock.now())
        except BaseException:
            self._link.close()
            raise
        self._keeper = threading.Thread(target=self._keep, name="ati-serial", daemon=True)
        self._keeper.start()

    def close(self) -> None:
        self._closing.set()
        self._keeper.join()
        with self._lock:
            self._broken = "the port was closed"
            self._link.close()

    def read(self) -> ForceReading:
        with self._lock:
            self._catch_up()
            if (problem := self._broken) is not None:
                raise DeviceError(DEVICE, problem)
            return self._newest.get(self._clock.now())

    def describe(self) -> dict[str, str]:
        with self._lock:
            span_s = self._drained_s - self._first_sample_s
            rate = {"rate_hz": f"{self._samples / span_s:.0f}"} if span_s > 0.1 else {}
            return self._calibration.identity | rate

    def _keep(self) -> None:
        while not self._closing.wait(_KEEP_S):
            if self._broken is not None:
                self._recover()
            elif self._clock.now() - self._drained_s > 0.9 * _KEEP_S:
                with self._lock:
                    self._catch_up()

    def _recover(self) -> None:
        try:
            self._start()
        except DeviceError as error:
            self._broken = error.problem
            self._closing.wait(_RETRY_S)
        else:
            self._broken = None

    def _catch_up(self) -> None:
        if self._broken is not None:
            return
        try:
            data = self._link.take()
            if len(data) == PORT_BUFFER_BYTES:  # The host stalled, and more is queued behind.
                data += b"".join(iter(self._link.take, b""))
            self._decode(data)
        except DeviceError as error:
            self._broken = error.problem

    def _start(self) -> None:
        self._calibration = self._link.start()
        self._newest = Newest(self._calibration.ranges)
        self._partial, self._samples = b"", 0
        self._drained_s = self._clock.now()
        while not self._samples:
            if not self._link.wait(_LONGEST_START_S + self._options.reply_timeout):
                raise DeviceError(
                    DEVICE, "the sensor agreed to stream but sends nothing; power it off and on"
                )
            self._drained_s = self._clock.now()
            self._decode(self._link.take())
        self._first_sample_s, self._samples = self._drained_s, 0

    def _decode(self, data: bytes) -> None:
        before_s, self._drained_s = self._drained_s, self._clock.now()
        data = self._partial + data
        count, extra = divmod(len(data), protocol.SAMPLE_BYTES)
        self._partial = data[len(data) - extra :]
        if not count:
            return
        samples = protocol.decode_samples(data[: len(data) - extra])
        if samples.garbled:
            raise DeviceError(
                DEVICE,
                f"garbled data on {self._options.port}; check the RS-485 cable, its shield and "
                "its termination, and that this computer does not stall for 45 ms",
            )
        self._samples += count
        # Bytes bear no arrival time. These came since the last look, and no faster than the top
        # rate, so neither a stream that stopped nor an overflowed backlog passes for fresh.
        time_s = min(self._drained_s, before_s + count / self._top_rate_hz)
        if samples.saturated is not None:
            self._newest.fail(time_s, SATURATED)
            if samples.saturated[-1]:
                return
        elif samples.error:
            raise DeviceError(DEVICE, "the sensor flags an error; its status is being read")
        self._newest.accept(time_s, self._calibration.si_per_gauge.dot(samples.newest))
