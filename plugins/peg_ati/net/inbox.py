"""Empty a UDP socket in one system call, and know when each datagram arrived.

A 7 kHz stream leaves 56 datagrams in a 125 Hz period. Fetched one by one, each would hand the
interpreter lock to any busy thread for its 5 ms turn. Linux's recvmmsg, which the standard library
does not wrap, takes them all with the lock held.
"""

import ctypes
import errno
import os
import socket
import struct
import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peg_ati.net.rdt import RECORD
from peg_sdk import Clock

_SLOTS = 1024
_SO_TIMESTAMPNS = 35
_STAMP = struct.Struct("@Niill")  # struct cmsghdr, then struct timespec
_IOVEC = np.dtype([("base", np.uintp), ("length", np.uintp)])
_MSGHDR = np.dtype(
    [
        ("name", np.uintp),
        ("name_length", np.uint32),
        ("iov", np.uintp),
        ("iov_length", np.uintp),
        ("control", np.uintp),
        ("control_length", np.uintp),
        ("flags", np.int32),
    ],
    align=True,
)
_MMSGHDR = np.dtype([("header", _MSGHDR), ("length", np.uint32)], align=True)
_CLOCK_STEP_S = 0.005


class Inbox:
    """The records waiting on a socket."""

    def __init__(self, connection: socket.socket, clock: Clock) -> None:
        connection.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMPNS, 1)
        # The kernel doubles this, and charges over 512 bytes a datagram: one call holds them all.
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 192 * _SLOTS)
        self._clock = clock
        self._records = np.zeros(_SLOTS, RECORD)
        self._stamps = np.zeros((_SLOTS, _STAMP.size), np.uint8)
        self._vectors = np.zeros(_SLOTS, _IOVEC)
        self._vectors["base"] = _addresses(self._records)
        self._vectors["length"] = RECORD.itemsize
        self._messages = np.zeros(_SLOTS, _MMSGHDR)
        headers = self._messages["header"]
        headers["iov"], headers["iov_length"] = _addresses(self._vectors), 1
        headers["control"], headers["control_length"] = _addresses(self._stamps), _STAMP.size
        self._lengths = self._messages["length"]
        self._receive = ctypes.PyDLL(None, use_errno=True).recvmmsg
        self._arguments = (
            connection.fileno(),
            ctypes.c_void_p(self._messages.ctypes.data),
            _SLOTS,
            int(socket.MSG_DONTWAIT | socket.MSG_TRUNC),
            None,
        )
        self._before = self._after = (clock.now(), time.time())

    def take(self) -> NDArray[np.void]:
        """Return all waiting records, oldest first. They are overwritten by the next call.

        Raises:
            OSError: The network reports that the sender is gone.
            ValueError: A datagram is not one record long.
        """
        count = self._receive(*self._arguments)
        self._before, self._after = self._after, (self._clock.now(), time.time())
        if count < 0:
            if (code := ctypes.get_errno()) != errno.EAGAIN:
                raise OSError(code, os.strerror(code))
            count = 0
        if strays := set(self._lengths[:count].tolist()) - {RECORD.itemsize}:
            raise ValueError(f"a datagram of {strays.pop()} bytes, not {RECORD.itemsize}")
        return self._records[:count]

    def arrival_s(self, index: int) -> float:
        """Return when one of the records last taken arrived, on the cell's clock."""
        *_, seconds, nanoseconds = _STAMP.unpack_from(self._stamps.data, index * _STAMP.size)
        (before_s, wall_before_s), (after_s, wall_after_s) = self._before, self._after
        # The kernel stamps on the wall clock. If that was set meanwhile, assume the worst.
        if abs((wall_after_s - wall_before_s) - (after_s - before_s)) > _CLOCK_STEP_S:
            return before_s
        age_s: float = wall_after_s - (seconds + 1e-9 * nanoseconds)
        return after_s - max(age_s, 0.0)


def _addresses(rows: NDArray[Any]) -> NDArray[np.uintp]:
    return (rows.ctypes.data + rows.strides[0] * np.arange(len(rows))).astype(np.uintp)
