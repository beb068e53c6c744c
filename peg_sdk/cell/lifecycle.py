"""Open and close several devices, so that one's failure hides no other's."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from peg_sdk.errors import DeviceError, PegError
from peg_sdk.interfaces.device import Device

Failure = tuple[str, BaseException]


def open_all(devices: Mapping[str, Device]) -> None:
    """Open devices in order. If any fails, close the others again and report all that failed."""
    opened: dict[str, Device] = {}
    failures: list[Failure] = []
    for name, device in devices.items():
        try:
            device.open()
            opened[name] = device
        except BaseException as error:
            failures.append((name, error))
            if name == "world" or not isinstance(error, Exception):
                break  # Twins cannot open without it, and Ctrl-C means now.
    if failures:
        _raise(failures + _call_each(_closers(opened)))


def close_all(devices: Mapping[str, Device], callbacks: Sequence[Callable[[], object]]) -> None:
    """Call the callbacks, close the devices, and only then report all that failed."""
    steps = [("clean-up", callback) for callback in callbacks] + _closers(devices)
    if failures := _call_each(steps):
        _raise(failures)


def _closers(devices: Mapping[str, Device]) -> list[tuple[str, Callable[[], object]]]:
    """The arm first, as closing stops it, and the world last."""
    names = sorted(devices, key=lambda name: name == "world")
    return [(name, devices[name].close) for name in names]


def _call_each(steps: Iterable[tuple[str, Callable[[], object]]]) -> list[Failure]:
    failures: list[Failure] = []
    for name, step in steps:
        try:
            step()
        except BaseException as error:
            failures.append((name, error))
    return failures


def _raise(failures: list[Failure]) -> None:
    errors = [(name, error) for name, error in failures if isinstance(error, Exception)]
    if not errors:
        raise failures[0][1]
    first_name, first = errors[0]
    if len(errors) == 1:
        if isinstance(first, PegError):
            raise first
        raise DeviceError(first_name, _cause(first)) from first
    names = ", ".join(name for name, _ in errors)
    lines = "".join(f"\n  {name}: {_cause(error)}" for name, error in errors)
    raise DeviceError(names, f"{len(errors)} failures{lines}") from first


def _cause(error: Exception) -> str:
    if isinstance(error, DeviceError):
        return error.problem
    return str(error) if isinstance(error, PegError) else f"{type(error).__name__}: {error}"
