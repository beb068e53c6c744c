"""Requests and their replies, in Modbus RTU and in text."""

import struct

from pymodbus.framer import FramerRTU

from peg_robotiq import registers
from peg_robotiq.emulator.firmware import Firmware
from peg_robotiq.registers import COMMAND_REGISTER, REGISTERS, STATUS_REGISTER, Command

SLAVE = 9
_READS, _WRITE, _WRITE_AND_READ = (3, 4), 16, 23
_REFUSED, _NO_SUCH_FUNCTION, _NO_SUCH_REGISTER = 0x80, 1, 2


def answer_frame(firmware: Firmware, request: bytes) -> bytes | None:
    """Return the reply, which is empty for another slave's frame; None if it is not whole yet."""
    if len(request) < 4 or _framed(request[:-2]) != request:
        return None
    slave, function, data = request[0], request[1], request[2:-2]
    if slave != SLAVE:
        return b""
    try:
        if function in _READS:
            reply = _read(firmware, data)
        elif function == _WRITE:
            reply = _write(firmware, data)
        elif function == _WRITE_AND_READ:
            _write(firmware, data[4:])
            reply = _read(firmware, data[:4])
        else:
            return _framed(bytes((SLAVE, function | _REFUSED, _NO_SUCH_FUNCTION)))
    except (IndexError, struct.error):
        return _framed(bytes((SLAVE, function | _REFUSED, _NO_SUCH_REGISTER)))
    return _framed(bytes((SLAVE, function)) + reply)


def answer_line(firmware: Firmware, line: str, ack: str) -> str:
    """Return the reply to `GET NAME`, or to `SET` with names and values."""
    told = dict(zip(registers.COMMAND_NAMES, firmware.command, strict=True))
    match line.split():
        case ["GET", name]:
            values = told | dict(zip(registers.STATUS_NAMES, firmware.status(), strict=True))
            return f"{name} {values.get(name, 0)}\n"
        case ["SET", *words] if len(words) % 2 == 0 and all(map(str.isdigit, words[1::2])):
            told |= {
                name: min(int(it), 255) for name, it in zip(words[::2], words[1::2], strict=True)
            }
            firmware.write(Command(*(told[name] for name in registers.COMMAND_NAMES)))
            return ack
    return "?\n"


def _read(firmware: Firmware, data: bytes) -> bytes:
    span = _span(data, STATUS_REGISTER)
    words = firmware.status().words()[span]
    return struct.pack(f">B{len(words)}H", 2 * len(words), *words)


def _write(firmware: Firmware, data: bytes) -> bytes:
    words, span = firmware.command.words(), _span(data[:4], COMMAND_REGISTER)
    words[span] = struct.unpack(f">{span.stop - span.start}H", data[5:])
    firmware.write(Command.of(words))
    return data[:4]


def _span(data: bytes, first: int) -> slice:
    address, count = struct.unpack(">2H", data)
    if not first <= address < address + count <= first + REGISTERS:
        raise IndexError(address)
    return slice(address - first, address - first + count)


def _framed(body: bytes) -> bytes:
    return body + FramerRTU.compute_CRC(body).to_bytes(2, "big")
