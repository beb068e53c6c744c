"""What both emulators share: the sending thread, faults, and a load to serve."""

import math
import select
import threading
import time
from abc import abstractmethod
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any, Literal, Self, TypeAlias, get_args

import numpy as np

from peg_ati.mini45 import Mini45
from peg_ati.options import EmulatorOptions
from peg_sdk import (
    Array,
    DeviceError,
    Emulator,
    ForceReading,
    ForceSensor,
    InputError,
    StateError,
    Wrench,
)

Fault: TypeAlias = Literal["cut", "frozen", "saturated", "garbage", "unplugged"]

_IDLE_S = 0.02
_SOURCE_STALE_S = 0.5
_OVERLOAD = np.array((0.0, 0.0, 1e4, 0.0, 0.0, 0.0))


class SettableLoad(ForceSensor):
    """A sensor that reads what it was last told, for an emulator to serve. It needs no `open`."""

    simulated = True

    def __init__(
        self, force: Sequence[float] = (0, 0, 0), torque: Sequence[float] = (0, 0, 0)
    ) -> None:
        self.set(force, torque)

    def set(self, force: Sequence[float] = (0, 0, 0), torque: Sequence[float] = (0, 0, 0)) -> None:
        """Change the load, in newtons and newton-metres. Safe from any thread."""
        if len(force) != 3 or len(torque) != 3:
            raise InputError("a load is three forces and three torques")
        self._wrench = Wrench(np.array(force, dtype=float), np.array(torque, dtype=float))

    def open(self) -> None:
        pass

    def close(self) -> None:
        pass

    def read(self) -> ForceReading:
        return ForceReading(time.monotonic(), self._wrench)


class AtiEmulator(Emulator[ForceSensor]):
    """Answers requests and sends the samples due, from one thread that mostly sleeps.

    Attributes:
        status: The status word that the device reports; set it to inject a hardware fault.
    """

    def __init__(self, options: EmulatorOptions) -> None:
        self.status = 0
        self._transducer = Mini45(options)
        self._burst_s = options.burst
        self._fault: Fault | None = None
        self._streaming = False
        self._lock = threading.Lock()
        self._resources: ExitStack | None = None
        self._source_stamp_s = self._source_changed_s = math.nan

    @property
    def streaming(self) -> bool:
        """Whether a client has started the stream and none has stopped it."""
        return self._streaming

    def serve(self, device: ForceSensor) -> dict[str, Any]:
        if self._resources is not None:
            raise StateError("this emulator is already serving; close it first")
        self._source = device
        with ExitStack() as resources:
            descriptor, section = self._listen(resources)
            done = threading.Event()
            thread = threading.Thread(
                target=self._run, args=(descriptor, done), name="ati-emulator", daemon=True
            )
            thread.start()
            resources.callback(thread.join)
            resources.callback(done.set)
            self._resources = resources.pop_all()
        return section

    def close(self) -> None:
        resources, self._resources = self._resources, None
        if resources is not None:
            resources.close()
        self._streaming = False

    def inject(self, fault: Fault | None) -> None:
        """Misbehave from now on, or with None behave again. "unplugged" is the same as `close`."""
        if fault is not None and fault not in get_args(Fault):
            raise InputError(f"no fault {fault!r}; choose from {', '.join(get_args(Fault))}")
        if fault == "unplugged":
            self.close()
            return
        with self._lock:
            self._fault = fault

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def _listen(self, resources: ExitStack) -> tuple[int, dict[str, Any]]:
        """Open the wire; return the descriptor that requests come on, and the cell section."""

    @abstractmethod
    def _receive(self, now_s: float) -> None:
        """Handle what has arrived."""

    @abstractmethod
    def _send_due(self, now_s: float) -> None:
        """Send the samples that have come due."""

    def _load(self, now_s: float) -> Array | None:
        """Return the load that the transducer feels, or None if it or its source is frozen."""
        if self._fault == "frozen":
            return None
        if self._fault == "saturated":
            return _OVERLOAD
        try:
            stamp_s, wrench = self._source.read()
        except DeviceError:
            return _OVERLOAD
        except StateError:
            return None
        if stamp_s != self._source_stamp_s:
            self._source_stamp_s, self._source_changed_s = stamp_s, now_s
        elif now_s - self._source_changed_s > _SOURCE_STALE_S:
            return None
        load = np.concatenate(wrench)
        return self._transducer.felt(load) if math.isfinite(sum(load.tolist())) else _OVERLOAD

    def _run(self, descriptor: int, done: threading.Event) -> None:
        while not done.is_set():
            wait_s = self._burst_s if self._streaming else _IDLE_S
            readable = select.select([descriptor], [], [], wait_s)[0]
            with self._lock:
                now_s = time.monotonic()
                if readable:
                    self._receive(now_s)
                if self._streaming:
                    self._send_due(now_s)
