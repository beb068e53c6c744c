"""The one family of exceptions that peg-sdk raises."""


class PegError(Exception):
    """Base of every error that peg-sdk raises on purpose."""


class InputError(PegError, ValueError):
    """A file, option or argument is wrong. Nothing has moved."""


class SettingError(InputError):
    """One field of a settings class is wrong.

    Attributes:
        field: The attribute's Python name, from which a loader finds the key and line.
        problem: What is wrong and how to mend it.
    """

    def __init__(self, field: str, problem: str) -> None:
        super().__init__(field, problem)
        self.field = field
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.field}: {self.problem}"


class PluginError(InputError):
    """A plugin is missing, broken, or claims a name that another one has."""


class StateError(PegError):
    """A call came in the wrong lifecycle state, such as a read before `open`."""


class UnreachableError(PegError):
    """The arm has no joint angles for a pose."""


class DeviceError(PegError):
    """A device cannot be reached, refuses, or reports a fault.

    Attributes:
        device: Which one: its section of the cell, such as "arm", or a driver's own name.
        problem: What happened and what to do about it.
    """

    def __init__(self, device: str, problem: str) -> None:
        super().__init__(device, problem)
        self.device = device
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.device}: {self.problem}"


class SafetyStop(PegError):  # noqa: N818
    """The guard found a limit passed, or a set-point that must not be sent."""
