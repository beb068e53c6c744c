"""Turn Ctrl-C and termination into an orderly stop."""

import signal
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Self

from peg_sdk.interfaces.events import Outcome

SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]

PATIENCE_S = 3.0
"""How long the stop has before a repeated signal breaks into the code that is running."""


class Interrupts:
    """While its `with` block runs, a signal calls `cancel` and raises nothing.

    An exception could land inside the very call that stops the arm, so a second Ctrl-C changes
    nothing at first. One that comes after `PATIENCE_S` raises `KeyboardInterrupt`, once, to get
    out of a plugin that hangs; closing the cell then stops the arm.

    Attributes:
        received: The first signal's number, or None.
    """

    def __init__(self, cancel: Callable[[], object]) -> None:
        self.received: int | None = None
        self._cancel = cancel
        self._patient_until = float("inf")
        self._handlers = ExitStack()

    def __enter__(self) -> Self:
        for number in SIGNALS:
            if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                self._handlers.callback(signal.signal, number, signal.signal(number, self._handle))
        return self

    def __exit__(self, *_: object) -> None:
        self._handlers.close()

    def exit_status(self, outcome: Outcome) -> int:
        """Return 128 + the signal if one came and the stop worked, else the outcome's status."""
        if self.received and outcome is not Outcome.STOP_FAILED:
            return 128 + self.received
        return outcome.exit_status

    def _handle(self, number: int, _: object) -> None:
        self._cancel()
        if self.received is None:
            self.received = number
            self._patient_until = time.monotonic() + PATIENCE_S
        elif time.monotonic() > self._patient_until:
            self._patient_until = float("inf")
            raise KeyboardInterrupt
