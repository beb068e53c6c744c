"""A device behind its maker's wire protocol."""

from abc import ABC, abstractmethod
from typing import Any, Generic, TypeVar

from peg_sdk.interfaces.device import Device

DeviceT = TypeVar("DeviceT", bound=Device)


class Emulator(ABC, Generic[DeviceT]):
    """Serves any open device of one kind, in real time and on loopback only."""

    @abstractmethod
    def serve(self, device: DeviceT) -> dict[str, Any]:
        """Start serving in the background; return the cell file section that reaches it."""

    @abstractmethod
    def close(self) -> None:
        """Stop serving and end all threads. The device stays open."""
